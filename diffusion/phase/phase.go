package phase

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/shape"
)

const (
	// DefaultParticles is the sample size behind the paper's tables.
	DefaultParticles = 1000
	// MinParticles, MaxParticles, MaxDim and MaxTubes bound what Analyse accepts.
	MinParticles, MaxParticles = 50, 20_000
	MaxDim                     = 12_288
	MaxTubes                   = 8
	// The squared Jacobian goes as length⁻⁴, which float64 holds for sizes between these.
	leastScale, mostScale = 1e-60, 1e60
)

// Options adjust Analyse. The zero value is ready to use.
type Options struct {
	// Particles is the number of samples in each reverse run.
	Particles int
	Seed      uint64
	// TubeRadii adds tubes of other radii than the shape's own (J.6.1).
	TubeRadii []float64
	// Starts lists the laws to start late from. Left empty, it means all, or for Brief all but Scaled.
	Starts []Start
	// EveryStep has the late starts walk through every DDPM step, as the paper's do, where they
	// would take about a tenth as many second-order strides.
	EveryStep bool
	// Brief makes about a tenth of the denoiser calls. Its late starts are fewer and take longer strides,
	// and it has no reverse shares, Field, Edge or Thermodynamics.
	Brief bool
	// Budget, unless 0, is about the most seconds of processor time to take. It lowers the default number
	// of particles, and turns Brief on where too few would be left.
	Budget float64
	// Progress, if set, hears the share done of each stage, from any goroutine.
	Progress func(stage string, done float64)
}

// Curves holds the share of particles outside each tube, and the late starts.
type Curves struct {
	Seed      uint64 `json:"seed"`
	Particles int    `json:"particles"`
	// Brief is that of the Options, as the budget left it. Summarised says that every distance is a lower bound
	// from eleven numbers for each point, as it is for images and in more than 128 coordinates.
	Brief      bool `json:"brief,omitempty"`
	Summarised bool `json:"summarised,omitempty"`
	// Sigma is the noise level of each step of the subject's schedule, from 0.
	Sigma []float64 `json:"sigma"`
	// Tubes is empty where the radius is unknown and none was chosen. Its first tube is the one
	// that Table, Edge and the transitions refer to.
	Tubes []Tube `json:"tubes"`
	// Floor is the distance between two samples of the data, and FloorSpread its standard deviation.
	Floor       Distance `json:"floor"`
	FloorSpread Distance `json:"floor_spread"`
	Sweeps      []Sweep  `json:"sweeps"`
	Table       []Row    `json:"table"`
}

// Result is what Analyse found.
type Result struct {
	Curves
	Ridges Ridges `json:"ridges"`
	// Field is nil for data on a line, and Edge where there is no tube with an edge.
	// They and Thermodynamics are nil in a brief analysis.
	Field          *Field          `json:"field"`
	Edge           *Edge           `json:"edge"`
	Thermodynamics *Thermodynamics `json:"thermodynamics"`
}

// study is one analysis under way.
type study struct {
	Subject
	Options
	ctx context.Context
	// clean holds the points that the forward particles start from, in model units.
	clean cloud.Cloud
	axes  cloud.Axes
	// unused holds the points of the subject's Sample that the axes have not seen.
	unused cloud.Cloud
}

// A purpose numbers a stream of random numbers. Particles' own streams count up from 0.
type purpose int

const (
	forClean purpose = -1 - iota
	forKernel
	forReference
	forProbes
	forThermodynamics
	forDealing
)

func (s *study) random(p purpose) *rand.Rand { return diffusion.Stream(s.Seed, int(p)) }

// Check reports whether Analyse accepts the options.
func (o Options) Check() error {
	if o.Particles != 0 && (o.Particles < MinParticles || o.Particles > MaxParticles) {
		return fmt.Errorf("the number of particles must be from %d to %d, not %d", MinParticles, MaxParticles, o.Particles)
	}
	if len(o.TubeRadii) > MaxTubes {
		return fmt.Errorf("%d tube radii are too many; give at most %d", len(o.TubeRadii), MaxTubes)
	}
	for _, radius := range o.TubeRadii {
		if !(radius > 0 && radius < 1e300) {
			return fmt.Errorf("a tube's radius must be a positive length, not %g", radius)
		}
	}
	if !(o.Budget >= 0) {
		return fmt.Errorf("the budget must be a positive time, not %g seconds", o.Budget)
	}
	return checkStarts(o.Starts)
}

// Analyse runs every measurement on the subject. The result depends on the seed alone.
func Analyse(ctx context.Context, subject Subject, options Options) (*Result, error) {
	s, err := newStudy(ctx, subject, options)
	if err != nil {
		return nil, err
	}
	if s.Brief {
		return s.measure(s.measureForward, s.measureRidges, s.measureSweeps)
	}
	return s.measure(s.measureTubes, s.measureRidges, s.measureSweeps, s.measureField, s.measureEdge, s.measureThermodynamics)
}

// Survey finds the same Ridges as Analyse, and its tubes but for their Reverse. It draws no samples.
func Survey(ctx context.Context, subject Subject, options Options) (*Result, error) {
	s, err := newStudy(ctx, subject, options)
	if err != nil {
		return nil, err
	}
	return s.measure(s.measureForward, s.measureRidges)
}

func (s *study) measure(parts ...func(*Result) error) (*Result, error) {
	result := s.emptyResult()
	for _, measure := range parts {
		if err := measure(result); err != nil {
			return nil, err
		}
	}
	return result, nil
}

func (s *study) emptyResult() *Result {
	result := &Result{Curves: Curves{Seed: s.Seed, Particles: s.Particles, Brief: s.Brief, Summarised: s.summarised()}}
	for step := range s.lastStep() + 1 {
		result.Sigma = append(result.Sigma, s.Scale*s.sigmaAt(step))
	}
	return result
}

func newStudy(ctx context.Context, subject Subject, options Options) (*study, error) {
	dim := subject.Denoiser.Dim()
	if err := options.CheckFor(dim); err != nil {
		return nil, err
	}
	if subject.Scale < leastScale || subject.Scale > mostScale {
		return nil, fmt.Errorf("the data's spread is %.3g, and a phase analysis needs it from %g to %g; use other units", subject.Scale, leastScale, mostScale)
	}
	s := &study{Subject: subject, Options: options.Fitted(dim, subject.CallSeconds), ctx: ctx}
	s.Starts = s.starts()
	if s.Progress == nil {
		s.Progress = func(string, float64) {}
	}
	s.clean = s.toModel(s.Draw(max(s.Particles, cleanPoints(dim)), s.random(forClean)))
	return s, s.findAxes()
}

// CheckFor reports whether Analyse accepts the options for points of dim coordinates.
func (o Options) CheckFor(dim int) error {
	if err := CheckDim(dim); err != nil {
		return err
	}
	if err := o.Check(); err != nil {
		return err
	}
	if most := MostParticles(dim); o.Particles > most {
		return fmt.Errorf("%d particles of %d coordinates are too many to hold; ask for at most %d", o.Particles, dim, most)
	}
	return nil
}

// CheckDim reports whether Analyse accepts points of dim coordinates.
func CheckDim(dim int) error {
	if dim > MaxDim {
		return fmt.Errorf("a phase analysis takes at most %d coordinates, not %d; use fewer, or encode the data first", MaxDim, dim)
	}
	return nil
}

// tubeShapes lists the tubes to watch: the shape's own, the chosen ones, then the components'.
func (s *study) tubeShapes() (whole, pieces []shape.Component) {
	if s.Radius > 0 {
		whole = append(whole, shape.Component{Shape: s.Shape, Name: cmp.Or(s.RadiusName, "injectivity radius"), Radius: s.Radius})
	}
	for _, radius := range s.TubeRadii {
		whole = append(whole, shape.Component{Shape: s.Shape, Name: fmt.Sprintf("chosen %g", radius), Radius: radius})
	}
	if len(s.Components) > 1 {
		pieces = s.Components[:min(len(s.Components), MaxTubes)]
	}
	return whole, pieces
}
