package serve

import (
	"context"
	"maps"
	"math"
	"net/http"
	"net/netip"
	"strconv"
	"sync"
	"time"

	"github.com/labstack/echo/v4"
	"golang.org/x/time/rate"
)

// DefaultRate is the requests a second that a limited client may keep up.
const DefaultRate = 10

const (
	// burstSeconds is how much of its rate a client can save up.
	burstSeconds = 5
	// openRequests is how many requests a client may have in flight. Those beyond its places in
	// the server's queues wait outside them.
	openRequests                                     = 8
	samplingPlaces, measuringPlaces, uploadingPlaces = 2, 1, 2
	mostClients                                      = 1 << 15
)

// share is what one client has used.
type share struct {
	bucket                         *rate.Limiter
	open                           int
	sampling, measuring, uploading chan struct{}
}

// clients remembers the shares in use. Beyond mostClients, newcomers have one share between them.
type clients struct {
	rate float64

	mu     sync.Mutex
	shares map[netip.Prefix]*share
	swept  time.Time
}

func newClients(perSecond float64) *clients {
	return &clients{rate: perSecond, shares: map[netip.Prefix]*share{}}
}

// admit charges a client for a request, or says how long it should wait. Each share that it
// returns must go to release.
func (cs *clients) admit(client netip.Prefix, now time.Time) (*share, time.Duration) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	s := cs.find(client, now)
	if s.open == openRequests {
		return nil, time.Second
	}
	if !s.bucket.AllowN(now, 1) {
		return nil, time.Duration((1 - s.bucket.TokensAt(now)) / cs.rate * float64(time.Second))
	}
	s.open++
	return s, 0
}

func (cs *clients) release(s *share) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	s.open--
}

func (cs *clients) find(client netip.Prefix, now time.Time) *share {
	if now.Sub(cs.swept) > burstSeconds*time.Second {
		// An idle client with a full bucket is no different from a new one.
		maps.DeleteFunc(cs.shares, func(_ netip.Prefix, s *share) bool {
			return s.open == 0 && s.bucket.TokensAt(now) >= float64(s.bucket.Burst())
		})
		cs.swept = now
	}
	if cs.shares[client] == nil && len(cs.shares) >= mostClients {
		client = netip.Prefix{}
	}
	if cs.shares[client] == nil {
		cs.shares[client] = &share{
			bucket:    rate.NewLimiter(rate.Limit(cs.rate), int(math.Ceil(cs.rate*burstSeconds))),
			sampling:  make(chan struct{}, samplingPlaces),
			measuring: make(chan struct{}, measuringPlaces),
			uploading: make(chan struct{}, uploadingPlaces),
		}
	}
	return cs.shares[client]
}

type shareKey struct{}

// limitClient holds a client to its rate and its number of open requests.
func (s *Server) limitClient(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		request := c.Request()
		if !s.policy.limits(request) {
			return next(c)
		}
		if relayed(request) && len(s.policy.proxies) == 0 {
			s.warnOfProxy()
		}
		share, wait := s.clients.admit(s.policy.client(request), time.Now())
		if share == nil {
			c.Response().Header().Set("Retry-After", strconv.Itoa(max(1, int(math.Ceil(wait.Seconds())))))
			return refuse(http.StatusTooManyRequests, "rate_limited", "", "a client may send %g requests a second and have %d open; wait for the seconds in Retry-After", s.clients.rate, openRequests)
		}
		defer s.clients.release(share)
		c.SetRequest(request.WithContext(context.WithValue(request.Context(), shareKey{}, share)))
		return next(c)
	}
}

// enqueue runs a request's work in a queue, where a limited client has so few places that others find room.
func (s *Server) enqueue(ctx context.Context, q *queue, needs cost, work func(context.Context) error) error {
	limits, began := s.config.Limits, time.Now()
	leave, err := s.takePlace(ctx, func(own *share) chan struct{} {
		if q == s.measuring {
			return own.measuring
		}
		return own.sampling
	})
	if err != nil {
		return err
	}
	defer leave()
	limits.Wait -= time.Since(began)
	return q.run(ctx, limits, needs, work)
}

// takePlace waits for one of a limited client's places.
func (s *Server) takePlace(ctx context.Context, placesOf func(*share) chan struct{}) (leave func(), err error) {
	own, limited := ctx.Value(shareKey{}).(*share)
	if !limited {
		return func() {}, nil
	}
	places := placesOf(own)
	select {
	case places <- struct{}{}:
		return func() { <-places }, nil
	case <-time.After(s.config.Limits.Wait):
		return nil, errBusy
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
