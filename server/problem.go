package server

import (
	"context"
	"errors"
	"net/http"

	"github.com/gin-gonic/gin"

	"sluice/control/store"
	"sluice/internal/base/fault"
	"sluice/internal/sql/diag"
	"sluice/sqlgateway/api"
)

// Problem is the body of every failure, as RFC 9457 defines it.
type Problem struct {
	Type        string         `json:"type"`
	Title       string         `json:"title"`
	Status      int            `json:"status"`
	Detail      string         `json:"detail"`
	RequestID   string         `json:"requestId" doc:"Finds the request in the server's log."`
	Diagnostics []diag.Located `json:"diagnostics,omitempty" doc:"What is wrong with the script, when the status is 422."`
}

// statusClientLeft only appears in logs and metrics, since nobody is there to receive it.
const statusClientLeft = 499

var statuses = map[fault.Kind]int{
	fault.Invalid:         http.StatusBadRequest,
	fault.Unauthenticated: http.StatusUnauthorized,
	fault.Forbidden:       http.StatusForbidden,
	fault.NotFound:        http.StatusNotFound,
	fault.Conflict:        http.StatusConflict,
	fault.Gone:            http.StatusGone,
	fault.TooLarge:        http.StatusRequestEntityTooLarge,
	fault.Busy:            http.StatusTooManyRequests,
	fault.Unavailable:     http.StatusServiceUnavailable,
}

// fail answers with the problem that err describes. The text of an unclassified error is only logged.
func (s *Server) fail(c *gin.Context, err error) {
	if _, ok := errors.AsType[gatewayFailure](err); ok {
		writeProblem(c, Problem{Status: http.StatusInternalServerError, Detail: err.Error()})
		return
	}
	if rejected, ok := errors.AsType[*api.Rejection](err); ok {
		writeProblem(c, Problem{Status: http.StatusUnprocessableEntity, Detail: err.Error(), Diagnostics: rejected.Diagnostics})
		return
	}
	if status, classified := statuses[fault.KindOf(err)]; classified {
		writeProblem(c, Problem{Status: status, Detail: err.Error()})
		return
	}
	switch cause := context.Cause(c.Request.Context()); {
	case fault.KindOf(cause) != fault.Internal:
		s.fail(c, cause)
	case cause != nil:
		c.AbortWithStatus(statusClientLeft)
	case store.IsFull(err):
		s.log.Warn("a disk is full", "request", requestID(c), "error", err)
		s.fail(c, fault.Unavailable.New("the disk of the store, or of the server, is full; try again once it has room"))
	case store.IsOutage(err):
		s.log.Warn("the store does not answer", "request", requestID(c), "error", err)
		s.fail(c, fault.Unavailable.New("the store does not answer; try again shortly"))
	default:
		s.log.Error("request failed", "request", requestID(c), "error", err)
		writeProblem(c, Problem{Status: http.StatusInternalServerError, Detail: "something went wrong in the server; its log says what"})
	}
}

func writeProblem(c *gin.Context, p Problem) {
	c.Abort()
	if c.Writer.Written() {
		return
	}
	p.Type, p.Title, p.RequestID = "about:blank", http.StatusText(p.Status), requestID(c)
	if p.Status == http.StatusTooManyRequests || p.Status == http.StatusServiceUnavailable {
		c.Header("Retry-After", "5")
	}
	if isGatewayRequest(c) {
		c.PureJSON(p.Status, gatewayErrors(p))
		return
	}
	c.Header("Content-Type", "application/problem+json")
	c.PureJSON(p.Status, p)
}
