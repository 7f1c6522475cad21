package server

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"
	"time"

	"sluice/control/sso"
	"sluice/internal/base/fault"
	"sluice/sqlgateway/admin"
)

const (
	sessionCookie = "sluice_session"
	// attemptCookie ties the identity provider's answer to the browser that asked.
	attemptCookie = "sluice_attempt"
	attemptTime   = 10 * time.Minute
	// failureCookie tells the console why such a login failed. In the address, anybody could write it.
	failureCookie = "sluice_login_failure"
	callbackPath  = apiRoot + "login/oidc/callback"
)

// overTLS also knows a proxy that ends TLS, by what the browser or the configuration says.
func (c *call) overTLS() bool {
	return c.Request.TLS != nil || strings.HasPrefix(cmp.Or(c.GetHeader("Origin"), c.server.config.Auth.OIDC.Console), "https:")
}

// setCookie removes the cookie if the value is empty.
func (c *call) setCookie(name, value string, lifetime time.Duration) {
	if value == "" {
		lifetime = -time.Second
	}
	http.SetCookie(c.Writer, &http.Cookie{
		Name: name, Value: value, Path: "/", MaxAge: int(lifetime / time.Second),
		HttpOnly: name != failureCookie, Secure: c.overTLS(), SameSite: http.SameSiteLaxMode,
	})
}

func (c *call) setSession(secret string) {
	c.setCookie(sessionCookie, secret, c.server.config.Auth.Session)
	c.Status(c.route.Status)
}

// concludeLogin audits a login, which only now has a user. One that was throttled is left out, or it would fill the log.
func (c *call) concludeLogin(session admin.BrowserSession, err error) error {
	if fault.KindOf(err) != fault.Busy {
		err = cmp.Or(c.beginAudit(session.User), err)
	}
	if err == nil {
		c.setSession(session.Secret)
	}
	return err
}

func (c *call) logIn(in admin.Login) error {
	return c.concludeLogin(c.server.gateway.Accounts.LogIn(c.Request.Context(), in, c.ClientIP()))
}

func (c *call) logOut(struct{}) error {
	err := c.server.gateway.Accounts.LogOut(c.Request.Context(), c.caller)
	if err == nil {
		c.setSession("")
	}
	return err
}

func (c *call) changePassword(in admin.PasswordChange) error {
	session, err := c.server.gateway.Accounts.ChangePassword(c.Request.Context(), c.caller, in, c.ClientIP())
	if err == nil {
		c.setSession(session.Secret)
	}
	return err
}

func (c *call) ssoCallback() (string, error) {
	settings := c.server.config.Auth.OIDC
	if settings.Issuer == "" {
		return "", fault.NotFound.New("this server has no identity provider (the setting auth.oidc.issuer)")
	}
	own := "http://" + c.Request.Host
	if c.Request.TLS != nil {
		own = "https://" + c.Request.Host
	}
	return cmp.Or(strings.TrimSuffix(settings.Console, "/"), own) + callbackPath, nil
}

func (c *call) beginSSO(struct{}) error {
	callback, err := c.ssoCallback()
	if err != nil {
		return err
	}
	attempt := sso.NewAttempt(callback)
	page, err := c.server.provider.Begin(c.Request.Context(), attempt)
	if err == nil {
		c.setCookie(attemptCookie, attempt.Secret, attemptTime)
	}
	return c.redirect(page, err)
}

type ssoAnswer struct {
	State string `query:"state"`
	Code  string `query:"code"`
	Error string `query:"error"`
}

func (c *call) finishSSO(in ssoAnswer) error {
	callback, err := c.ssoCallback()
	if err != nil {
		return err
	}
	secret, _ := c.Cookie(attemptCookie)
	c.setCookie(attemptCookie, "", 0)
	if in.Error != "" {
		return c.redirect("", fault.Unauthenticated.New("the identity provider did not let you in"))
	}
	person, err := c.server.provider.Finish(c.Request.Context(), sso.Attempt{Secret: secret, Callback: callback}, in.State, in.Code)
	if err == nil {
		err = c.concludeLogin(c.server.gateway.Accounts.LogInAs(c.Request.Context(), person))
	}
	return c.redirect("/", err)
}

// redirect sends the browser to a page, or after a failure back to the console with the reason.
func (c *call) redirect(page string, failure error) error {
	if failure != nil {
		if fault.KindOf(failure) == fault.Internal {
			return failure
		}
		page = "/"
		c.auditStatus = statuses[fault.KindOf(failure)]
		c.server.log.Warn("a login through the identity provider failed", "request", requestID(c.Context), "error", failure)
		c.setCookie(failureCookie, url.PathEscape(failure.Error()), time.Minute)
	}
	c.Header("Location", page)
	c.Status(c.route.Status)
	return nil
}
