package phase

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/shape"
	"github.com/tubular/tubular/internal/kernel"
	"github.com/tubular/tubular/internal/parallel"
)

const particleChunk = 128

// A watcher follows one particle in and out of one tube.
type watcher struct {
	outside []bool
	// Distance changes no faster than position, so the shape need not be asked again until the
	// particle has moved by slack from anchor.
	anchor     []float64
	slack      float64
	wasOutside bool
}

// A watch follows particles through tubes: the whole shape's first, then the components'.
type watch struct {
	Subject
	tubes    []shape.Component
	pieces   int
	watchers [][]watcher
	// owner is each particle's component's place among the tubes.
	owner   []int
	scratch []cloud.Cloud
	// sigmas holds each step's σ, and thetas its θ.
	sigmas, thetas []float64
}

func (s *study) newWatch(n int) *watch {
	whole, pieces := s.tubeShapes()
	w := &watch{Subject: s.Subject, tubes: append(whole, pieces...), pieces: len(pieces), watchers: make([][]watcher, n), owner: make([]int, n)}
	for i := range n {
		w.watchers[i] = make([]watcher, len(w.tubes))
		for k := range w.tubes {
			w.watchers[i][k].outside = make([]bool, s.lastStep()+1)
		}
	}
	for step := range s.lastStep() + 1 {
		w.sigmas = append(w.sigmas, s.sigmaAt(step))
		w.thetas = append(w.thetas, s.thetaAt(step))
	}
	for range parallel.Workers() {
		w.scratch = append(w.scratch, cloud.New(2, s.clean.Dim))
	}
	return w
}

// see records that particle i is at factor·x, in model units, at the step.
func (w *watch) see(worker, i, step int, factor float64, x []float64) {
	point, foot := w.scratch[worker].At(0), w.scratch[worker].At(1)
	w.toData(point, factor, x)
	for k, tube := range w.tubes {
		v := &w.watchers[i][k]
		if v.anchor == nil || kernel.SquaredDistance(point, v.anchor) >= v.slack*v.slack {
			distance := tube.Nearest(foot, point)
			v.anchor, v.slack, v.wasOutside = append(v.anchor[:0], point...), math.Abs(distance-tube.Radius), distance > tube.Radius
		}
		v.outside[step] = v.wasOutside
	}
	if step == 0 {
		w.assign(i, foot, point)
	}
}

// assign gives particle i to the component nearest to its clean point.
func (w *watch) assign(i int, foot, point []float64) {
	if w.pieces == 0 {
		return
	}
	distances := make([]float64, len(w.Components))
	for k, piece := range w.Components {
		distances[k] = piece.Nearest(foot, point)
	}
	w.owner[i] = len(w.tubes) - w.pieces + floats.MinIdx(distances)
}

func (w *watch) counts(i, tube int) bool { return tube < len(w.tubes)-w.pieces || w.owner[i] == tube }

// follow records particle i's whole forward path.
func (w *watch) follow(worker, i int, clean, noise []float64) {
	point, foot := w.scratch[worker].At(0), w.scratch[worker].At(1)
	w.toData(point, 1, clean)
	w.assign(i, foot, point)
	p := newPath(w, clean, noise, point, foot)
	for k, tube := range w.tubes {
		if w.counts(i, k) {
			p.settle(tube, w.watchers[i][k].outside, 0, len(w.sigmas)-1)
		}
	}
}

// shares is the share of tube k's particles that are outside it at each step, and their number.
func (w *watch) shares(k int) (shares []float64, count float64) {
	shares = make([]float64, len(w.sigmas))
	for i := range w.watchers {
		if !w.counts(i, k) {
			continue
		}
		count++
		for step, outside := range w.watchers[i][k].outside {
			if outside {
				shares[step]++
			}
		}
	}
	if count == 0 {
		return nil, 0
	}
	for step := range shares {
		shares[step] /= count
	}
	return shares, count
}

// watchForward gives each particle one noise vector for all steps. Each step's law is that of
// the forward process, and the curve is smooth enough to differentiate.
func (s *study) watchForward() (*watch, error) {
	n, dim := s.clean.Len(), s.clean.Dim
	w := s.newWatch(n)
	return w, parallel.For(s.ctx, n, particleChunk, func(worker, from, to int) {
		s.Progress("following particles forward", float64(from)/float64(n))
		noise := make([]float64, dim)
		for i := from; i < to; i++ {
			stream := diffusion.Stream(s.Seed, MaxParticles+i)
			for j := range noise {
				noise[j] = stream.NormFloat64()
			}
			w.follow(worker, i, s.clean.At(i), noise)
		}
	})
}

// watchReverse runs the whole ancestral chain.
func (s *study) watchReverse() (*watch, error) {
	w, last := s.newWatch(s.Particles), s.lastStep()
	sampler := diffusion.Sampler{Start: diffusion.StandardStart(s.clean.Dim), Plan: s.chain(last)}
	_, err := sampler.Watch(s.ctx, s.Denoiser, s.Seed, 0, s.Particles, func(done int, x cloud.Cloud) {
		s.Progress("following particles in reverse", float64(done)/float64(last))
		step := last - done
		// Cancellation is the only failure, and is reported below.
		_ = parallel.For(s.ctx, x.Len(), particleChunk, func(worker, from, to int) {
			for i := from; i < to; i++ {
				w.see(worker, i, step, w.thetas[step], x.At(i))
			}
		})
	})
	if err != nil {
		return nil, err
	}
	return w, s.ctx.Err()
}
