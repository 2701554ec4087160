// Package serve is Tubular's HTTP service: samples from trained models, the radius of an uploaded
// cloud, and the site. It keeps no state between requests, and neither trains nor writes files.
package serve

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/tubular/tubular/models"
)

// Config is what a Server serves, and to whom.
type Config struct {
	// Models holds each model under its name, as OpenModels returns them. They stay the caller's to close.
	Models map[string]*models.Model
	// Site is served at /.
	Site fs.FS
	// Token, if set, must come with every request to the API, as a bearer token.
	// Without one, the server answers only on loopback.
	Token  string
	Limits Limits
	Log    *slog.Logger
}

// Server is an http.Handler that can also listen by itself.
type Server struct {
	http.Handler
	config Config
	// Long measurements have their own queue, so that they cannot hold up sampling.
	sampling, measuring *queue
}

// New wires up the routes.
func New(config Config) (*Server, error) {
	site, err := loadSite(config.Site)
	if err != nil {
		return nil, err
	}
	router := echo.New()
	s := &Server{Handler: router, config: config, sampling: newQueue(config.Limits.Sampling), measuring: newQueue(config.Limits.Measuring)}
	router.HTTPErrorHandler = s.sendError
	router.Use(s.logRequest, recoverPanic, secureHeaders)

	// Probes come with whatever Host their orchestrator likes, and no token. Models are loaded
	// before the server listens, so whenever it answers it is ready.
	router.Match(reads, "/healthz", func(c echo.Context) error { return c.JSON(http.StatusOK, Health{Status: "ok"}) })
	router.Match(reads, "/readyz", func(c echo.Context) error { return c.JSON(http.StatusOK, Health{Status: "ready"}) })

	s.addAPI(router, s.checkOrigin, s.checkToken)
	for path, file := range site {
		router.Match(reads, path, file.send, s.checkOrigin)
	}
	return s, nil
}

var reads = []string{http.MethodGet, http.MethodHead}

// Listen opens the address, unless it could be reached from other machines and there is no token.
func Listen(address, token string) (net.Listener, error) {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("cannot listen on %s (%w); give HOST:PORT, such as 127.0.0.1:8080", address, err)
	}
	if !resolved.IP.IsLoopback() && token == "" {
		return nil, fmt.Errorf("%s can be reached from other machines; set TUBULAR_TOKEN to a secret that clients must send, or listen on 127.0.0.1", address)
	}
	listener, err := net.ListenTCP("tcp", resolved)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with --addr", err)
	}
	return listener, nil
}

// Serve answers until ctx is cancelled, and then finishes the requests in flight.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	limits := s.config.Limits
	server := &http.Server{
		Handler:           s,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       limits.Wait + limits.Transfer,
		WriteTimeout:      limits.Wait + limits.Work + 2*limits.Transfer,
		IdleTimeout:       time.Minute,
		MaxHeaderBytes:    16 << 10,
		ErrorLog:          slog.NewLogLogger(s.config.Log.Handler(), slog.LevelError),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return errors.Join(err, server.Shutdown(context.Background()))
	case <-ctx.Done():
		// The timeouts above bound this wait.
		return server.Shutdown(context.Background())
	}
}

// logRequest records the route, never the path, query or body, which are the client's own text.
func (s *Server) logRequest(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		began := time.Now()
		if err := next(c); err != nil {
			c.Error(err)
		}
		level := slog.LevelDebug
		if c.Request().Method == http.MethodPost || c.Response().Status >= http.StatusBadRequest {
			level = slog.LevelInfo
		}
		s.config.Log.Log(c.Request().Context(), level, "request", "route", c.Path(), "status", c.Response().Status, "took", time.Since(began))
		return nil
	}
}
