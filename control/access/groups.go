package access

import (
	"fmt"
	"slices"
	"strings"
)

// GroupRule gives the members of an identity provider's group a grant in a workspace, or without a
// workspace makes them admins of the server.
type GroupRule struct {
	Group, Workspace string
	Grant
}

// everybody is the group that every user of the provider is in.
const everybody = "*"

// UnmarshalText reads GROUP=WORKSPACE:ROLE, GROUP=WORKSPACE:ROLE+jars or GROUP=server-admin.
func (r *GroupRule) UnmarshalText(text []byte) error {
	rule := string(text)
	malformed := fmt.Errorf("%q is not GROUP=WORKSPACE:ROLE, with +jars or without, or GROUP=server-admin", rule)
	at := strings.LastIndex(rule, "=") // A group's name may contain "=" too.
	if at <= 0 {
		return malformed
	}

	*r = GroupRule{Group: rule[:at]}
	granted := rule[at+1:]
	if granted == string(ServerAdmin) {
		return nil
	}

	granted, jars := strings.CutSuffix(granted, "+"+string(Jars))
	workspace, role, _ := strings.Cut(granted, ":")
	r.Workspace = workspace
	r.Grant = Grant{Role: Role(role), Jars: jars}
	if workspace == "" || r.Role.rank() < 0 {
		return malformed
	}
	return nil
}

// Entitlement is what the rules give to one user.
type Entitlement struct {
	// ServerAdmin is nil if no rule is about admins of the server.
	ServerAdmin *bool
	Grants      map[string]Grant
}

// Entitle returns the highest grants that any of a user's groups has.
func Entitle(rules []GroupRule, groups []string) Entitlement {
	e := Entitlement{Grants: map[string]Grant{}}
	for _, r := range rules {
		applies := r.Group == everybody || slices.Contains(groups, r.Group)
		if r.Workspace == "" {
			already := e.ServerAdmin != nil && *e.ServerAdmin
			e.ServerAdmin = new(applies || already)
		} else if applies {
			held := e.Grants[r.Workspace]
			held.Jars = held.Jars || r.Jars
			if r.Role.rank() > held.Role.rank() {
				held.Role = r.Role
			}
			e.Grants[r.Workspace] = held
		}
	}
	return e
}
