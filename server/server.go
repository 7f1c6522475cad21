// Package server offers the gateway's use cases over HTTP and WebSocket, and
// serves the console. It holds no SQL logic.
package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/gin-gonic/gin"

	"sluice/control/config"
	"sluice/control/sso"
	"sluice/internal/base/fault"
	"sluice/sqlgateway"
)

const (
	apiRoot = "/api/v1/"
	// drainTimeout is how long requests may take to end once the server is closing.
	drainTimeout = 10 * time.Second
)

// Server is the HTTP side of one Sluice process.
type Server struct {
	gateway  *sqlgateway.Server
	config   config.Config
	log      *slog.Logger
	metrics  *metrics
	router   *gin.Engine
	streams  sync.WaitGroup
	provider *sso.Provider
	// peers reaches the other servers.
	peers *http.Transport
}

func init() { gin.SetMode(gin.ReleaseMode) }

// New routes requests to gateway.
func New(gateway *sqlgateway.Server, cfg config.Config, log *slog.Logger) (*Server, error) {
	peers, err := Trusting(cfg.TLS.CA, cfg.TLS.Cert)
	if err != nil {
		return nil, fmt.Errorf("tls: %w", err)
	}
	s := &Server{
		gateway:  gateway,
		config:   cfg,
		log:      log,
		metrics:  newMetrics(gateway.Monitor),
		router:   gin.New(),
		provider: sso.New(cfg.Auth.OIDC),
		peers:    peers,
	}
	s.router.RemoteIPHeaders = []string{"X-Forwarded-For"}
	s.router.RedirectTrailingSlash = false
	s.router.HandleMethodNotAllowed = true
	s.router.UseEscapedPath = true // A table's name may hold a slash.
	s.router.UnescapePathValues = false
	s.router.Use(s.observe, s.guard)
	s.router.NoRoute(s.serveConsole)
	s.router.NoMethod(func(c *gin.Context) {
		writeProblem(c, Problem{Status: http.StatusMethodNotAllowed, Detail: "this address takes " + c.Writer.Header().Get("Allow")})
	})
	for _, r := range routeTable(gateway) {
		s.router.Handle(r.Method, ginPath(r.Path), s.handler(&r))
	}
	return s, s.router.SetTrustedProxies(cfg.Auth.Proxies)
}

// Serve answers requests until ctx ends, and then lets those under way finish.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	requests, abandon := context.WithCancelCause(context.WithoutCancel(ctx))
	defer abandon(nil)
	defer s.peers.CloseIdleConnections()
	server := &http.Server{
		Handler:           withGatewayPaths(s.router),
		BaseContext:       func(net.Listener) context.Context { return requests },
		ReadHeaderTimeout: 30 * time.Second,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          slog.NewLogLogger(s.log.Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}

	s.log.Info("shutting down")
	s.gateway.Drain()
	deadline, cancel := context.WithTimeout(requests, drainTimeout)
	defer cancel()
	err := server.Shutdown(deadline)
	s.awaitStreams(deadline)
	if errors.Is(err, context.DeadlineExceeded) {
		abandon(fault.Unavailable.New("the server is shutting down"))
		return server.Close()
	}
	return err
}
