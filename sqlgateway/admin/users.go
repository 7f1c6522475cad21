package admin

import (
	"cmp"
	"context"
	"regexp"

	"sluice/control/access"
	"sluice/control/store"
	"sluice/internal/base/fault"
	"sluice/sqlgateway/api"
)

// Only ASCII in lower case, so that no name looks like another in the audit log.
var userName = regexp.MustCompile(`^[a-z0-9][a-z0-9_.+@'-]{0,199}$`)

func checkUserName(name string) error {
	if !userName.MatchString(name) || name == access.Local.User {
		const rule = "a user's name has up to 200 small letters, digits and _ . + @ ' -, starts with a letter or a digit"
		return fault.Invalid.New("%s, and is not %q", rule, access.Local.User)
	}
	return nil
}

// Account is a user as admins see one.
type Account struct {
	Name     string   `json:"name"`
	Admin    bool     `json:"admin" doc:"An admin of the server, who also holds every right in every workspace."`
	Disabled bool     `json:"disabled"`
	Created  api.Time `json:"created"`
	Login    string   `json:"login" enum:"password,sso,none" doc:"With none it has only tokens, as a scheduler does."`
}

func accountOf(u *store.User) *Account {
	login := "none"
	switch {
	case u.Subject != nil:
		login = "sso"
	case u.PasswordHash != "":
		login = "password"
	}
	return &Account{Name: u.Name, Admin: u.Admin, Disabled: u.Disabled, Created: api.Time(u.Created), Login: login}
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
func (a *Accounts) AddUser(ctx context.Context, _ api.Caller, q NewUser) (*Account, error) {
	hash, err := hashIfGiven(q.Password)
	err = cmp.Or(checkUserName(q.Name), err)
	if err != nil {
		return nil, err
	}
	user := &store.User{Name: q.Name, PasswordHash: hash, Admin: q.Admin, Created: store.Now()}
	return accountOf(user), a.Store.CreateUser(ctx, user)
}

// Users lists users by name.
func (a *Accounts) Users(ctx context.Context, _ api.Caller, p api.Paging) (page api.Page[*Account], err error) {
	all, err := a.Store.Users(ctx)
	if err != nil {
		return page, err
	}
	return api.PageOf(api.Map(all, accountOf), p, func(account *Account) string { return account.Name })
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
func (a *Accounts) ChangeUser(ctx context.Context, caller api.Caller, q UserChange) (*Account, error) {
	hash, err := hashIfGiven(q.Password)
	if err != nil {
		return nil, err
	}
	user, err := a.Store.ChangeUser(ctx, q.User, func(u *store.User) error {
		u.PasswordHash = cmp.Or(hash, u.PasswordHash)
		u.Admin = *cmp.Or(q.Admin, &u.Admin)
		u.Disabled = *cmp.Or(q.Disabled, &u.Disabled)
		switch {
		case hash != "" && u.Subject != nil:
			return fault.Conflict.New("%s logs in through the identity provider, and has no password here", u.Name)
		case u.Name == caller.User && (!u.Admin || u.Disabled):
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
func (a *Accounts) DeleteUser(ctx context.Context, caller api.Caller, q UserName) error {
	if q.User == caller.User {
		return errOwnAccount
	}
	return a.Store.DeleteUser(ctx, q.User)
}
