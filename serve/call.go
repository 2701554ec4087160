package serve

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/tubular/tubular/models"
)

// The headers that carry what CSV, .npy and PNG have no room for. None holds a user's text.
const (
	digestHeader      = "Tubular-Digest"
	seedHeader        = "Tubular-Seed"
	samplerHeader     = "Tubular-Sampler"
	evaluationsHeader = "Tubular-Evaluations"
	distanceHeader    = "Tubular-Distance"
	columnsHeader     = "Tubular-Columns"
	gapRowsHeader     = "Tubular-Rows-With-Gaps"
	timingHeader      = "Server-Timing"
)

// exposedHeaders are those that a page of another origin must be let read.
var exposedHeaders = []string{
	digestHeader, seedHeader, samplerHeader, evaluationsHeader, distanceHeader, columnsHeader, gapRowsHeader, timingHeader, "Retry-After",
	manifoldHeader, distortionHeader,
}

// A call is one request to a route.
type call struct {
	api     *api
	request *http.Request
	limits  Limits
	// model is nil on a route that needs none.
	model models.Model
	spool spool
	body  []byte
	outlet
}

// A job is a request that has passed every check.
type job struct {
	cost cost
	// long jobs go to the measuring queue.
	long bool
	work func(context.Context) (answer, error)
}

func (a *api) answer(e echo.Context, r route) error {
	c := &call{api: a, request: e.Request(), limits: a.config.Limits, outlet: outlet{response: e.Response()}}
	err := recoverPanic(func(e echo.Context) error { return c.serve(e, r) })(e)
	if errors.Is(err, errSent) {
		return nil
	}
	if c.response.Committed {
		c.abandon(a.explain(err).body)
	}
	return err
}

// serve reads a short body at once, so that a bad request is refused without a wait. A long one
// joins the queue only once it has arrived.
func (c *call) serve(e echo.Context, r route) error {
	if err := c.accept(e, r); err != nil {
		return err
	}
	rest, err := c.readStart(r.request.takesFiles())
	if err != nil {
		return err
	}
	if rest != nil {
		return c.serveUpload(r, rest)
	}
	j, err := r.prepare(c)
	switch {
	case err != nil:
		return err
	case j.long:
		return c.run(c.api.measuring, j.cost, j.work)
	}
	return c.run(c.api.sampling, j.cost, j.work)
}

func (c *call) serveUpload(r route, readRest func() error) error {
	leave, err := c.api.takePlace(c.request.Context(), func(s *share) chan struct{} { return s.uploading })
	if err != nil {
		return err
	}
	// Once the queue has reserved memory for the request, it is no longer an upload.
	release := sync.OnceFunc(func() {
		c.spool.release(c.api.uploads)
		leave()
	})
	defer release()
	if err := c.spool.fill(c.api.uploads); err != nil {
		return err
	}
	return c.run(c.api.measuring, c.uploadCost(), func(ctx context.Context) (answer, error) {
		if err := readRest(); err != nil {
			return answer{}, err
		}
		release()
		j, err := r.prepare(c)
		if err != nil {
			return answer{}, err
		}
		return j.work(ctx)
	})
}

// accept finds the model and the format.
func (c *call) accept(e echo.Context, r route) (err error) {
	if r.applies != nil {
		if c.model, err = c.api.findModel(e); err != nil {
			return err
		}
		if err := r.applies(c.model); err != nil {
			return blameClient(err, http.StatusUnprocessableEntity, "not_applicable", "name")
		}
		c.setHeader(digestHeader, c.model.Info().Digest)
	}
	c.response.Header().Add("Vary", "Accept")
	c.format, err = negotiate(c.request.Header.Values("Accept"), r.formats)
	return err
}

// errSent is how a call ends well. As an error, it spares offTurn the wait for another turn.
var errSent = errors.New("the answer is sent")

func (c *call) run(q *queue, needs cost, work func(context.Context) (answer, error)) error {
	return c.api.enqueue(c.request.Context(), q, needs, func(ctx context.Context) error {
		c.began = time.Now()
		a, err := work(ctx)
		if err == nil {
			err = a.write(ctx, &c.outlet)
		}
		if err != nil {
			return blameClient(err, http.StatusUnprocessableEntity, "not_computable", "")
		}
		return offTurn(ctx, func() error { return cmp.Or(c.finish(), errSent) })
	})
}

// seed gives the seed asked for, or draws one that is small enough to survive JavaScript's numbers.
func (c *call) seed(asked *uint64) uint64 {
	seed := valueOr(asked, uint64(rand.Uint32()))
	c.setHeader(seedHeader, strconv.FormatUint(seed, 10))
	return seed
}

func valueOr[T any](value *T, fallback T) T {
	if value == nil {
		return fallback
	}
	return *value
}
