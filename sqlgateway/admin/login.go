package admin

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net/netip"
	"os"
	"path/filepath"
	"strings"

	"sluice/control/access"
	"sluice/control/sso"
	"sluice/control/store"
	"sluice/internal/base/fault"
	"sluice/sqlgateway/api"
)

const (
	firstAdmin = "admin"
	// firstPasswordFile lies in the data folder.
	firstPasswordFile = "admin-password"
	// widerAttempts is how many times auth.attempts one name may fail from all addresses, or one address with all names.
	widerAttempts = 10
)

// Bootstrap makes the first admin, if a login is needed and there is no user.
// A password that it makes up goes into a file in dataFolder.
func (a *Accounts) Bootstrap(ctx context.Context, dataFolder string, log *slog.Logger) error {
	if !a.NeedsLogin {
		return nil
	}
	if users, err := a.Store.Users(ctx); err != nil || len(users) > 0 {
		return err
	}
	password := cmp.Or(a.Config.AdminPassword, rand.Text())
	hash, err := access.HashPassword(password)
	if err != nil {
		return fmt.Errorf("auth.admin_password: %w", err)
	}
	err = a.Store.CreateUser(ctx, &store.User{Name: firstAdmin, PasswordHash: hash, Admin: true, Created: store.Now()})
	if fault.KindOf(err) == fault.Conflict { // Another server was quicker.
		return nil
	}
	if err != nil {
		return err
	}

	place := "the setting auth.admin_password"
	if a.Config.AdminPassword == "" {
		place = filepath.Join(dataFolder, firstPasswordFile)
		if err := writePassword(place, password); err != nil {
			return errors.Join(err, a.Store.DeleteUser(ctx, firstAdmin))
		}
	}
	log.Warn("made the first user; log in and change its password", "user", firstAdmin, "see", place)
	return nil
}

func writePassword(path, password string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(password+"\n"), 0o600)
}

// Login is a user's name and password.
type Login struct {
	User     string `json:"user"`
	Password string `json:"password"`
}

// BrowserSession is the outcome of a login. After a failure it has only the user, if there is such a one.
type BrowserSession struct{ User, Secret string }

// LogIn begins a session for a caller at an address.
func (a *Accounts) LogIn(ctx context.Context, q Login, address string) (BrowserSession, error) {
	name, err := a.checkPassword(ctx, q, address)
	if err != nil {
		return BrowserSession{User: name}, err
	}
	return a.beginSession(ctx, name)
}

var errWrongPassword = fault.Unauthenticated.New("the name or the password is wrong")

// checkPassword gives the user's name if there is such a user, whether the password is right or not.
func (a *Accounts) checkPassword(ctx context.Context, q Login, address string) (string, error) {
	limit := a.Config.Attempts
	lockout := a.Config.Lockout
	name := strings.ToLower(strings.TrimSpace(q.User))
	attempt := &store.LoginAttempt{ID: store.NewID(), Name: store.Digest(name), Address: networkOf(address), Created: store.Now()}
	counts, err := a.Store.AddAttempt(ctx, attempt, store.Now().Add(-lockout))
	if err != nil {
		return "", err
	}
	if counts.OfBoth > limit || max(counts.OfName, counts.OfAddress) > widerAttempts*limit {
		return "", cmp.Or(a.Store.DropAttempt(ctx, attempt), fault.Busy.New("too many logins have failed; try again in %s", lockout))
	}
	user, err := a.Store.User(ctx, name)
	if fault.KindOf(err) == fault.NotFound {
		user = &store.User{}
	} else if err != nil {
		return "", err
	}
	if !access.IsPassword(q.Password, user.PasswordHash) || user.Disabled {
		return user.Name, errWrongPassword
	}
	return user.Name, a.Store.ForgiveAttempts(ctx, attempt)
}

// networkOf counts the addresses of an IPv6 /64 as one, since one machine has them all.
func networkOf(address string) string {
	if ip, err := netip.ParseAddr(address); err == nil && ip.Unmap().Is6() {
		return netip.PrefixFrom(ip, 64).Masked().String()
	}
	return address
}

func (a *Accounts) beginSession(ctx context.Context, user string) (BrowserSession, error) {
	secret := access.NewToken()
	token := &store.Token{
		ID:       store.NewID(),
		Hash:     access.HashToken(secret),
		Browser:  true,
		UserName: user,
		Grant:    access.Everything,
		Admin:    true,
		Created:  store.Now(),
		Expires:  store.Now().Add(a.Config.Session),
	}
	return BrowserSession{User: user, Secret: secret}, a.Store.CreateToken(ctx, token)
}

// LogOut ends the caller's session, on every server.
func (a *Accounts) LogOut(ctx context.Context, caller api.Caller) error {
	if !caller.Credential.Browser {
		return nil
	}
	return a.Store.DeleteToken(ctx, caller.Credential.Hash)
}

// PasswordChange is a user's own.
type PasswordChange struct {
	Old string `json:"old"`
	New string `json:"new"`
}

// ChangePassword ends all of the caller's sessions, and begins a new one.
func (a *Accounts) ChangePassword(ctx context.Context, caller api.Caller, q PasswordChange, address string) (BrowserSession, error) {
	hash, err := access.HashPassword(q.New)
	if err == nil {
		_, err = a.checkPassword(ctx, Login{caller.User, q.Old}, address)
	}
	if errors.Is(err, errWrongPassword) { // The caller is still known.
		err = fault.Forbidden.New("the old password is wrong")
	}
	if err == nil {
		_, err = a.Store.ChangeUser(ctx, caller.User, func(u *store.User) error {
			u.PasswordHash = hash
			return nil
		})
	}
	if err != nil {
		return BrowserSession{}, err
	}
	return a.beginSession(ctx, caller.User)
}

// LogInAs begins a session for one whom the identity provider vouches for, who becomes a user at the first.
// The provider's id finds the user, never the name, so nobody can name themselves into another's account.
func (a *Accounts) LogInAs(ctx context.Context, p *sso.Person) (BrowserSession, error) {
	subject := store.Digest([]string{p.Issuer, p.Subject})
	user, err := a.Store.UserBySubject(ctx, subject)
	if fault.KindOf(err) == fault.NotFound {
		user = &store.User{Name: strings.ToLower(p.Name), Subject: &subject, Created: store.Now()}
		err = checkUserName(user.Name)
		if err == nil {
			err = a.Store.CreateUser(ctx, user)
		}
	}
	if err != nil {
		return BrowserSession{}, err
	}
	entitled := access.Entitle(a.Config.OIDC.Groups, p.Groups)
	_, err = a.Store.ChangeUser(ctx, user.Name, func(u *store.User) error {
		u.Admin = *cmp.Or(entitled.ServerAdmin, &u.Admin)
		if u.Disabled {
			return fault.Forbidden.New("the user %s is disabled", u.Name)
		}
		return nil
	})
	if err == nil {
		err = a.Store.SetGroupGrants(ctx, user.Name, entitled.Grants)
	}
	if err != nil {
		return BrowserSession{User: user.Name}, err
	}
	return a.beginSession(ctx, user.Name)
}
