package serve

import (
	"log/slog"
	"net/http"
	"strconv"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/tubular/tubular/models/onnx"
)

// metrics are labelled only from fixed sets, so that no client can make them grow.
type metrics struct {
	handler  http.Handler
	requests *prometheus.CounterVec
	latency  *prometheus.HistogramVec
}

func (s *Server) newMetrics() metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add := promauto.With(prometheus.WrapRegistererWithPrefix("tubular_", registry))
	gauge := func(name, help string, labels prometheus.Labels, read func() int) {
		add.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help, ConstLabels: labels}, func() float64 { return float64(read()) })
	}
	counter := func(name, help string, read func() uint64) {
		add.NewCounterFunc(prometheus.CounterOpts{Name: name, Help: help}, func() float64 { return float64(read()) })
	}

	for name, q := range map[string]*queue{"sampling": s.sampling, "measuring": s.measuring} {
		labels := prometheus.Labels{"queue": name}
		gauge("queue_running", "Requests at work.", labels, func() int { running, _ := q.depth(); return running })
		gauge("queue_waiting", "Requests that wait for a turn.", labels, func() int { _, waiting := q.depth(); return waiting })
	}
	gauge("connections", "Open connections.", nil, s.connections.count)
	counter("network_calls_total", "Network calls that requests asked for.", func() uint64 { return onnx.ReadStats().Calls })
	counter("batches_total", "Runs of ONNX Runtime that served those calls.", func() uint64 { return onnx.ReadStats().Batches })
	counter("batch_rows_total", "Rows in those batches.", func() uint64 { return onnx.ReadStats().Rows })

	return metrics{
		handler:  promhttp.HandlerFor(registry, promhttp.HandlerOpts{}),
		requests: add.NewCounterVec(prometheus.CounterOpts{Name: "requests_total", Help: "Requests answered."}, []string{"route", "status"}),
		latency: add.NewHistogramVec(prometheus.HistogramOpts{
			Name: "request_duration_seconds", Help: "Time from a request's headers to the end of its answer.",
			Buckets: []float64{.0005, .001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 5, 10, 30, 60, 300},
		}, []string{"route"}),
	}
}

// observe counts and logs each request by its route's pattern. The path, query, headers and body
// are the client's own, and so is its address: none of them is recorded.
func (s *Server) observe(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		began := time.Now()
		// Deferred, so that an answer which is broken off by a panic counts too.
		defer func() {
			route, status, took := s.routeName(c), c.Response().Status, time.Since(began).Seconds()
			s.metrics.requests.WithLabelValues(route, strconv.Itoa(status)).Inc()
			s.metrics.latency.WithLabelValues(route).Observe(took)
			level := slog.LevelDebug
			if c.Request().Method == http.MethodPost || status >= http.StatusBadRequest {
				level = slog.LevelInfo
			}
			s.config.Log.LogAttrs(c.Request().Context(), level, "request", slog.String("route", route), slog.Int("status", status), slog.Float64("seconds", took))
		}()
		if err := next(c); err != nil {
			c.Error(err)
		}
		return nil
	}
}

func (s *Server) routeName(c echo.Context) string {
	if name, ok := s.routeNames[c.Path()]; ok {
		return name
	}
	return "unknown"
}
