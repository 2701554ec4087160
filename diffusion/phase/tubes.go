package phase

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/kernel"
	"github.com/tubular/tubular/geometry/shape"
	"github.com/tubular/tubular/internal/parallel"
)

const particleChunk = 128

// A Tube is the set within Radius of the shape, or of one component. A component's tube counts
// only its own particles: those that start on it going forward, or end on it in reverse.
type Tube struct {
	Name   string  `json:"name"`
	Radius float64 `json:"radius"`
	// Forward and Reverse are the share of particles outside at each step from 0, and nil for a
	// component that no particle belongs to. Γ(t) of equation (6) is 1 − Forward[t].
	Forward []float64 `json:"forward"`
	Reverse []float64 `json:"reverse"`
	// Slope is dΓ/dt per step, smoothed. Inflection is t_c of Proposition 4.2, where Γ falls
	// fastest; it is nil where too few particles leave to place it, or all leave at once.
	Slope      []float64  `json:"slope"`
	Inflection *Level     `json:"inflection"`
	Crossings  []Crossing `json:"crossings"`
}

// A Crossing is the first step with at least Share of the particles outside, or nil if there is none.
type Crossing struct {
	Share   float64 `json:"share"`
	Forward *Level  `json:"forward"`
	Reverse *Level  `json:"reverse"`
}

// A watcher follows one particle in and out of one tube.
type watcher struct {
	outside [diffusion.Steps + 1]bool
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
}

func (s *study) newWatch(n int) *watch {
	whole, pieces := s.tubeShapes()
	w := &watch{Subject: s.Subject, tubes: append(whole, pieces...), pieces: len(pieces), watchers: make([][]watcher, n), owner: make([]int, n)}
	for i := range n {
		w.watchers[i] = make([]watcher, len(w.tubes))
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
	if step == 0 && w.pieces > 0 {
		distances := make([]float64, len(w.Components))
		for k, piece := range w.Components {
			distances[k] = piece.Nearest(foot, point)
		}
		w.owner[i] = len(w.tubes) - w.pieces + floats.MinIdx(distances)
	}
}

// shares is the share of tube k's particles that are outside it at each step, and their number.
func (w *watch) shares(k int) (shares []float64, count float64) {
	shares = make([]float64, diffusion.Steps+1)
	for i := range w.watchers {
		if k >= len(w.tubes)-w.pieces && w.owner[i] != k {
			continue
		}
		count++
		for step, outside := range &w.watchers[i][k].outside {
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
		x, noise := make([]float64, dim), make([]float64, dim)
		for i := from; i < to; i++ {
			stream := diffusion.Stream(s.Seed, MaxParticles+i)
			for j := range noise {
				noise[j] = stream.NormFloat64()
			}
			for step := range diffusion.Steps + 1 {
				floats.AddScaledTo(x, s.clean.At(i), diffusion.SigmaAt(step), noise)
				w.see(worker, i, step, math.Sqrt(diffusion.AlphaBar(step)), x)
			}
		}
	})
}

// watchReverse runs the whole ancestral chain.
func (s *study) watchReverse() (*watch, error) {
	w, streams := s.newWatch(s.Particles), diffusion.Streams(s.Seed, 0, s.Particles)
	plan := diffusion.DDPM(diffusion.StepLevels(diffusion.Steps, diffusion.Steps))
	start := diffusion.StandardStart(s.clean.Dim).Draw(streams, plan[0].Sigma)
	_, err := plan.Run(s.ctx, s.Denoiser, start, streams, func(done int, x cloud.Cloud) {
		s.Progress("following particles in reverse", float64(done)/diffusion.Steps)
		step := diffusion.Steps - done
		// Cancellation is the only failure, and is reported below.
		_ = parallel.For(s.ctx, x.Len(), particleChunk, func(worker, from, to int) {
			for i := from; i < to; i++ {
				w.see(worker, i, step, math.Sqrt(diffusion.AlphaBar(step)), x.At(i))
			}
		})
	})
	if err != nil {
		return nil, err
	}
	return w, s.ctx.Err()
}

func (s *study) measureTubes(result *Result) error {
	result.Tubes = []Tube{}
	if whole, _ := s.tubeShapes(); len(whole) == 0 {
		return nil
	}
	forward, err := s.watchForward()
	if err != nil {
		return err
	}
	reverse, err := s.watchReverse()
	if err != nil {
		return err
	}
	for k, watched := range forward.tubes {
		tube := Tube{Name: watched.Name, Radius: watched.Radius}
		tube.Reverse, _ = reverse.shares(k)
		var count float64
		if tube.Forward, count = forward.shares(k); count > 0 {
			tube.Slope, tube.Inflection = s.inflection(tube.Forward, count)
		}
		for _, share := range []float64{0.1, 0.5, 0.9, 0.95, 0.99, 0.999} {
			tube.Crossings = append(tube.Crossings, Crossing{share, s.crossing(tube.Forward, share), s.crossing(tube.Reverse, share)})
		}
		result.Tubes = append(result.Tubes, tube)
	}
	return nil
}

func firstReaching(shares []float64, share float64) int {
	return slices.IndexFunc(shares, func(v float64) bool { return v >= share })
}

func (s *study) crossing(shares []float64, share float64) *Level {
	step := firstReaching(shares, share)
	if step < 0 {
		return nil
	}
	return new(s.level(float64(step)))
}

// inflection smooths Γ's one-step differences with a Gaussian a fifth as wide as the middle half
// of its fall, and finds the steepest place.
func (s *study) inflection(outside []float64, particles float64) (slope []float64, steepest *Level) {
	const leastLeavers = 100
	fall := floats.Max(outside) - outside[0]
	middleHalf := firstReaching(outside, outside[0]+0.75*fall) - firstReaching(outside, outside[0]+0.25*fall)
	width := max(float64(middleHalf)/5, 1)
	slope = make([]float64, len(outside))
	for step := range slope {
		total := 0.0
		for from := max(step-int(4*width), 0); from < min(step+int(4*width), len(outside)-1); from++ {
			offset := (float64(from-step) + 0.5) / width
			weight := math.Exp(-offset * offset / 2)
			slope[step] += weight * (outside[from] - outside[from+1])
			total += weight
		}
		slope[step] /= total
	}
	if fall*particles < leastLeavers || middleHalf < 2 {
		return slope, nil
	}
	return slope, new(s.level(float64(floats.MinIdx(slope))))
}
