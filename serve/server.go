package serve

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/labstack/echo/v4"
	"golang.org/x/sync/semaphore"

	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/models/onnx"
)

// Config is what a Server serves, and to whom.
type Config struct {
	// Models holds each model under its name, as OpenModels returns them. They stay the caller's to close.
	Models map[string]models.Model
	// Device is what the models run on, for /readyz to name and watch.
	Device onnx.Device
	// Site is served at /.
	Site fs.FS
	Access
	Limits Limits
	// Drain is how long a server that has been told to stop goes on taking requests, while /readyz
	// tells its balancer to send them elsewhere.
	Drain time.Duration
	Log   *slog.Logger
}

// Server is an http.Handler that can also listen by itself.
type Server struct {
	http.Handler
	config Config
	policy policy
	// Long measurements have their own queue, so that they cannot hold up sampling.
	sampling, measuring *queue
	uploads             *semaphore.Weighted
	clients             *clients
	connections         *connections
	metrics             metrics
	// routeNames maps each route's pattern to its name in the log and the metrics.
	routeNames  map[string]string
	warnOfProxy func()
	draining    atomic.Bool
}

// Health answers GET /healthz and /readyz.
type Health struct {
	Status string `json:"status"`
	// Provider is the ONNX Runtime provider in use, "cpu", "cuda" or "webgpu". Only /readyz gives it.
	Provider string `json:"provider,omitempty"`
}

const (
	deviceLost      = "device_lost"
	mostConnections = 4096
	headerTimeout   = 10 * time.Second
	// idleTimeout outlasts the minute of most proxies, so that they are the ones to hang up.
	idleTimeout = 75 * time.Second
)

var reads = []string{http.MethodGet, http.MethodHead}

// New checks the configuration and wires up the routes.
func New(config Config) (*Server, error) {
	policy, err := newPolicy(config.Access)
	if err != nil {
		return nil, err
	}
	site, err := loadSite(config.Site)
	if err != nil {
		return nil, err
	}
	s := &Server{
		config:      config,
		policy:      policy,
		sampling:    newQueue(config.Limits.Sampling),
		measuring:   newQueue(config.Limits.Measuring),
		uploads:     semaphore.NewWeighted(config.Limits.Uploads),
		clients:     newClients(cmp.Or(config.Rate, DefaultRate)),
		connections: newConnections(mostConnections),
		routeNames:  map[string]string{},
		warnOfProxy: sync.OnceFunc(func() {
			config.Log.Warn("requests come through a proxy, whose clients share one rate limit; name it with --trust-proxy")
		}),
	}
	s.metrics = s.newMetrics()
	s.Handler = s.newRouter(site)
	return s, nil
}

func (s *Server) newRouter(site map[string]staticFile) *echo.Echo {
	router := echo.New()
	router.HTTPErrorHandler = s.sendError
	router.Use(linger, s.observe, recoverPanic, secureHeaders, s.shareWithOrigins)

	// Probes come with whatever Host their orchestrator likes, and no token.
	router.Match(reads, "/healthz", s.liveness)
	router.Match(reads, "/readyz", s.readiness)
	router.Match(reads, "/metrics", echo.WrapHandler(s.metrics.handler), s.checkOrigin, s.checkOperator)
	router.Match(reads, "/openapi.json", sendOpenAPI, s.checkOrigin)
	s.addAPI(router, s.checkOrigin, s.limitClient, s.checkToken, s.connections.hold)
	for _, route := range router.Routes() {
		s.routeNames[route.Path] = route.Path
	}
	for path, file := range site {
		router.Match(reads, path, file.send, s.checkOrigin)
		s.routeNames[path] = "site"
	}
	return router
}

// liveness fails once a GPU is lost, since only a new process can open it again.
func (s *Server) liveness(c echo.Context) error {
	if s.config.Device.Lost() != nil {
		return c.JSON(http.StatusServiceUnavailable, Health{Status: deviceLost})
	}
	return c.JSON(http.StatusOK, Health{Status: "ok"})
}

// readiness has no starting state, since the models are loaded before the server answers at all.
func (s *Server) readiness(c echo.Context) error {
	provider := cmp.Or(s.config.Device.Best().Name, "cpu")
	switch {
	case s.config.Device.Lost() != nil:
		return c.JSON(http.StatusServiceUnavailable, Health{Status: deviceLost, Provider: provider})
	case s.draining.Load():
		return c.JSON(http.StatusServiceUnavailable, Health{Status: "draining", Provider: provider})
	}
	return c.JSON(http.StatusOK, Health{Status: "ready", Provider: provider})
}

// Serve answers until ctx is cancelled, drains, and then finishes the requests in flight.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	limits := s.config.Limits
	server := &http.Server{
		Handler:           s,
		ReadHeaderTimeout: headerTimeout,
		ReadTimeout:       limits.arrival(),
		WriteTimeout:      limits.Longest(),
		IdleTimeout:       idleTimeout,
		MaxHeaderBytes:    16 << 10,
		ConnContext:       s.connections.accept,
		ConnState:         s.connections.forgetClosed,
		ErrorLog:          slog.NewLogLogger(s.config.Log.Handler(), slog.LevelError),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(pacedListener{listener, limits.Transfer}) }()
	var err error
	select {
	case err = <-failed:
	case <-ctx.Done():
		s.draining.Store(true)
		s.config.Log.Info("stopping once the requests in flight are answered; a second signal stops at once")
		time.Sleep(s.config.Drain)
	}
	// The timeouts above bound this wait.
	return errors.Join(err, server.Shutdown(context.Background()))
}
