package server

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"log/slog"
	"net/http"
	"regexp"
	"runtime/debug"
	"strconv"
	"time"

	"github.com/gin-gonic/gin"
)

const requestIDHeader = "X-Request-Id"

var wellFormedID = regexp.MustCompile(`^[\w.-]{1,64}$`)

func requestID(c *gin.Context) string { return c.Writer.Header().Get(requestIDHeader) }

// observe gives a request its id, survives its panic, and counts and logs it.
// The log has no query and no body, where secrets may be.
func (s *Server) observe(c *gin.Context) {
	id := c.GetHeader(requestIDHeader)
	began := time.Now()
	if !wellFormedID.MatchString(id) {
		id = rand.Text()
	}
	c.Header(requestIDHeader, id)
	defer func() {
		switch cause := recover(); cause {
		case nil:
		case http.ErrAbortHandler:
			panic(cause)
		default:
			s.fail(c, fmt.Errorf("panic: %v\n%s", cause, debug.Stack()))
		}
		took := time.Since(began)
		status := c.Writer.Status()
		operation := cmp.Or(c.GetString(operationKey), "other")
		s.metrics.requests.WithLabelValues(operation, strconv.Itoa(status)).Inc()
		s.metrics.seconds.WithLabelValues(operation).Observe(took.Seconds())
		level := slog.LevelInfo
		if status < http.StatusBadRequest && c.GetBool(readsOnlyKey) {
			level = slog.LevelDebug // The console validates on every keystroke.
		}
		s.log.Log(c.Request.Context(), level, "request", "request", id, "method", c.Request.Method,
			"path", c.Request.URL.Path, "status", status, "took", took.Round(time.Microsecond))
	}()
	c.Next()
}

// What a route tells observe about itself.
const (
	operationKey = "operation"
	readsOnlyKey = "readsOnly"
)
