package server

import (
	"cmp"
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/gorilla/websocket"

	"sluice/control/access"
	"sluice/internal/base/fault"
	"sluice/sqlgateway/admin"
)

// WorkspaceHeader names a request's workspace. Where no header can be sent, the parameter "workspace" does.
const WorkspaceHeader = "Sluice-Workspace"

// auditTimeout bounds the recording of an outcome, which does not end with its request.
const auditTimeout = 5 * time.Second

// handler admits a request, has it answered, and audits it unless it only reads.
func (s *Server) handler(r *route) gin.HandlerFunc {
	return func(g *gin.Context) {
		g.Set(operationKey, r.ID)
		g.Set(readsOnlyKey, r.readsOnly)
		c := &call{Context: g, server: s, route: r}
		err := c.admit()
		if err == nil {
			err = r.handle(c)
		}
		if fault.KindOf(err) == fault.Unauthenticated {
			c.challenge()
		}
		if err != nil {
			s.fail(g, err)
		}
		c.completeAudit(err)
	}
}

func (c *call) admit() (err error) {
	shown := c.credentials()
	need := admin.Need{Right: c.route.right(), ServerWide: c.route.serverWide}
	c.caller, err = c.server.gateway.Accounts.Admit(c.Request.Context(), shown, need)
	// A browser adds the cookie to other sites' requests too, but then it also names their origin, which the
	// guard has judged. It names one with every request but a plain GET.
	plainGet := c.Request.Method == http.MethodGet && !websocket.IsWebSocketUpgrade(c.Request)
	if err == nil && shown.Browser && c.server.config.NeedsLogin() && !plainGet && c.GetHeader("Origin") == "" {
		err = fault.Forbidden.New("a request with a session's cookie needs an Origin header; a program should send an API token")
	}
	if err != nil && c.caller.User != "" {
		return cmp.Or(c.beginAudit(""), err)
	}
	return err
}

func (c *call) credentials() admin.Credentials {
	shown := admin.Credentials{Workspace: cmp.Or(c.GetHeader(WorkspaceHeader), c.Query("workspace"))}
	if _, password, ok := c.Request.BasicAuth(); ok && strings.HasPrefix(password, access.TokenPrefix) {
		shown.Token = password
	} else if scheme, token, _ := strings.Cut(c.GetHeader("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		shown.Token = strings.TrimSpace(token)
	} else if cookie, err := c.Request.Cookie(sessionCookie); err == nil {
		shown.Token = cookie.Value
		shown.Browser = true
	}
	return shown
}

// challenge offers Basic only outside the console's API, where it would make a browser ask for a password.
func (c *call) challenge() {
	if !strings.HasPrefix(c.route.Path, apiRoot) {
		c.Writer.Header().Add("WWW-Authenticate", `Basic realm="Sluice"`)
	}
	c.Writer.Header().Add("WWW-Authenticate", `Bearer realm="Sluice"`)
}

// beginAudit records a request before it has any effect. The user is by default the caller.
func (c *call) beginAudit(user string) (err error) {
	if q, ok := c.request.(interface{ Runs() bool }); c.route.readsOnly && (!ok || !q.Runs()) {
		return nil
	}
	attempt := admin.Attempt{
		User:      user,
		Address:   c.ClientIP(),
		RequestID: requestID(c.Context),
		Action:    c.route.ID,
		Path:      c.Request.URL.Path,
	}
	c.auditID, err = c.server.gateway.Audit.Begin(c.Request.Context(), c.caller, attempt)
	return err
}

// completeAudit keeps only the status of a request that failed, whose fields may hold anything.
func (c *call) completeAudit(failure error) {
	if c.auditID == "" {
		return
	}
	status := cmp.Or(c.auditStatus, c.Writer.Status())
	if failure != nil || status >= http.StatusBadRequest {
		c.request, c.answer = nil, nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(c.Request.Context()), auditTimeout)
	defer cancel()
	if err := c.server.gateway.Audit.Complete(ctx, c.caller, c.auditID, status, c.request, c.answer); err != nil {
		c.server.log.Warn("a request's outcome could not be audited", "request", requestID(c.Context), "status", status, "error", err)
	}
}
