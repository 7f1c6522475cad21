package sqlgateway

import (
	"cmp"
	"context"
	"regexp"

	"sluice/control/access"
	"sluice/control/store"
	"sluice/internal/base/fault"
)

// Only ASCII in lower case, so that no name looks like another in the audit log.
var userName = regexp.MustCompile(`^[a-z0-9][a-z0-9_.+@'-]{0,199}$`)

func checkUserName(name string) error {
	if !userName.MatchString(name) || name == access.Local.User {
		return fault.Invalid.New("a user's name has up to 200 small letters, digits and _ . + @ ' -, starts with a letter or a digit, and is not %q", access.Local.User)
	}
	return nil
}

// Account is a user as admins see one.
type Account struct {
	store.User
	Login string `json:"login" enum:"password,sso,none" doc:"With none it has only tokens, as a scheduler does."`
}

func accountOf(u *store.User) *Account {
	switch {
	case u.Subject != nil:
		return &Account{*u, "sso"}
	case u.PasswordHash != "":
		return &Account{*u, "password"}
	}
	return &Account{*u, "none"}
}

// NewUser is a user to add.
type NewUser struct {
	Name     string `json:"name"`
	Password string `json:"password,omitempty" doc:"Without one the user has only the tokens that an admin makes."`
	Admin    bool   `json:"admin,omitempty" audit:"true"`
}

func hashIfGiven(password string) (string, error) {
	if password == "" {
		return "", nil
	}
	return access.HashPassword(password)
}

// AddUser adds a user, who is in no workspace yet.
func (w *Workspace) AddUser(ctx context.Context, q NewUser) (*Account, error) {
	hash, err := hashIfGiven(q.Password)
	err = cmp.Or(checkUserName(q.Name), err)
	if err != nil {
		return nil, err
	}
	user := &store.User{Name: q.Name, PasswordHash: hash, Admin: q.Admin, Created: store.Now()}
	return accountOf(user), w.store.CreateUser(ctx, user)
}

// Users lists users by name.
func (w *Workspace) Users(ctx context.Context, p store.Paging) (page store.Page[*Account], err error) {
	all, err := w.store.Users(ctx)
	if err != nil {
		return page, err
	}
	accounts := make([]*Account, len(all))
	for i, u := range all {
		accounts[i] = accountOf(u)
	}
	return store.PageOf(accounts, p, func(a *Account) string { return a.Name })
}

// UserName names a user.
type UserName struct {
	User string `json:"-" path:"user"`
}

// UserChange changes a user. What it leaves out stays as it is.
type UserChange struct {
	UserName
	Password string `json:"password,omitempty" audit:"presence" doc:"A new one ends the user's sessions."`
	Admin    *bool  `json:"admin,omitempty" audit:"true"`
	Disabled *bool  `json:"disabled,omitempty" audit:"true" doc:"Neither the user's password nor their tokens count."`
}

// errOwnAccount keeps a server from losing its last admin.
var errOwnAccount = fault.Conflict.New("only another admin can demote, disable or delete you")

// ChangeUser changes a user, with effect from their next request.
func (w *Workspace) ChangeUser(ctx context.Context, q UserChange) (*Account, error) {
	hash, err := hashIfGiven(q.Password)
	if err != nil {
		return nil, err
	}
	user, err := w.store.ChangeUser(ctx, q.User, func(u *store.User) error {
		u.PasswordHash, u.Admin, u.Disabled = cmp.Or(hash, u.PasswordHash), *cmp.Or(q.Admin, &u.Admin), *cmp.Or(q.Disabled, &u.Disabled)
		switch {
		case hash != "" && u.Subject != nil:
			return fault.Conflict.New("%s logs in through the identity provider, and has no password here", u.Name)
		case u.Name == w.User() && (!u.Admin || u.Disabled):
			return errOwnAccount
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return accountOf(user), nil
}

// DeleteUser removes a user. What they have made stays.
func (w *Workspace) DeleteUser(ctx context.Context, q UserName) error {
	if q.User == w.User() {
		return errOwnAccount
	}
	return w.store.DeleteUser(ctx, q.User)
}
