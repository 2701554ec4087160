package conditional

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/diffusion/riemann"
	"github.com/tubular/tubular/diffusion/tube"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/geometry/space"
)

var inf, gap = math.Inf(1), math.NaN()

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s: got %.6g, want %.6g ± %g", what, got, want, tolerance)
	}
}

func is(column int, value float64) schema.Condition { return in(column, value, value) }

func in(column int, low, high float64) schema.Condition {
	return schema.Condition{Column: column, Low: low, High: high}
}

func sorted(rows [][]float64, column int) (values []float64) {
	for _, row := range rows {
		values = append(values, row[column])
	}
	slices.Sort(values)
	return values
}

// apart is the Kolmogorov–Smirnov distance between two sets of rows, in one column.
func apart(a, b [][]float64, column int) float64 {
	return stat.KolmogorovSmirnov(sorted(a, column), nil, sorted(b, column), nil)
}

// A bump is a component of a test's mixture: round with the deviation, and stretched along an axis.
type bump struct {
	weight, deviation float64
	row, axis         []float64
}

// mixtureOf has the bumps, with their variances times blur.
func mixtureOf(units space.Units, chart riemann.Chart, bumps []bump, blur float64) *riemann.Mixture {
	standard := chart.Standard()
	width := standard.Width()
	var components []riemann.Component
	for _, b := range bumps {
		mean, _ := chart.ToStandard(must(units.Points(cloud.Cloud{Dim: len(b.row), Coords: b.row})))
		c := riemann.Component{Mean: mean.Coords, Covariance: make([]float64, width*width)}
		c.Weights[1] = b.weight
		axis := make([]float64, width)
		copy(axis, b.axis)
		standard.Tangent(axis, c.Mean, axis)
		for i := range width {
			floats.ScaleTo(c.Covariance[i*width:(i+1)*width], blur*axis[i], axis)
			c.Covariance[i*width+i] += blur * b.deviation * b.deviation
		}
		for _, part := range standard.Parts() {
			for i := part.From; i < part.To; i++ {
				c.Times = append(c.Times, c.Covariance[i*width+i])
				if part.Embedded() {
					break
				}
			}
		}
		components = append(components, c)
	}
	return must(riemann.NewMixture(standard, components))
}

// difference is the correction that takes one field to another.
type difference struct{ to, from riemann.Field }

func (d difference) Score(dst cloud.Cloud, divergence []float64, x cloud.Cloud, times []float64) error {
	less, lessDivergence := dst.Clone(), slices.Clone(divergence)
	if err := d.from.Score(less, lessDivergence, x, times); err != nil {
		return err
	}
	err := d.to.Score(dst, divergence, x, times)
	floats.Sub(dst.Coords, less.Coords)
	floats.Sub(divergence, lessDivergence)
	return err
}

// An oracle is a known mixture, and models of it that need no training.
type oracle struct {
	units space.Units
	chart riemann.Chart
	bumps []bump
	truth *riemann.Mixture
}

func newOracle(signature string, angles space.Angles, bumps ...bump) oracle {
	o := oracle{units: space.Units{Space: must(space.Parse(signature)), Angles: angles}, bumps: bumps}
	o.chart.Space = o.units.Space
	width := o.chart.Standard().Width()
	o.chart.Center, o.chart.Scale = make([]float64, width), slices.Repeat([]float64{1}, width)
	o.truth = mixtureOf(o.units, o.chart, bumps, 1)
	return o
}

func (o oracle) rows(n int) cloud.Cloud {
	x := o.truth.Sample(slices.Repeat([]*rand.Rand{diffusion.Stream(99, 0)}, n), 0)
	return o.units.Rows(o.chart.FromStandard(x))
}

func (o oracle) logDensity(rows cloud.Cloud) []float64 {
	x, logDensity := o.chart.ToStandard(must(o.units.Points(rows)))
	floats.Add(logDensity, o.truth.LogDensity(x))
	return logDensity
}

// alone is the mixture without a network.
func (o oracle) alone() *Model {
	model := riemann.Model{Chart: o.chart, Field: o.truth, Finest: o.truth.Finest()}
	return Curved(model, must(model.FindStart()), o.units)
}

// corrected has the true score, as a correction to a mixture whose variances are half again too large.
func (o oracle) corrected() *Model {
	blurred := mixtureOf(o.units, o.chart, o.bumps, 1.5)
	model := riemann.Model{Chart: o.chart, Field: blurred, Finest: o.truth.Finest() / 2}.Corrected(difference{o.truth, blurred})
	return Curved(model, must(model.FindStart()), o.units)
}

func (o oracle) Dim() int { return o.units.Columns() }

func (o oracle) Denoise(dst, x cloud.Cloud, sigma float64) error {
	err := o.truth.Score(dst, nil, x, slices.Repeat([]float64{sigma * sigma}, x.Len()))
	floats.AddScaledTo(dst.Coords, x.Coords, sigma*sigma, dst.Coords)
	return err
}

// flatModel has an exact denoiser, and the cells of some points.
func flatModel(denoiser diffusion.Denoiser, points cloud.Cloud, radius float64) *Model {
	random := diffusion.Stream(1, 0)
	cells := must(diffusion.CellStart(points, random.Perm(points.Len()), must(points.PrincipalAxes()), random))
	units := schema.Units{Center: make([]float64, points.Dim), Scale: 1}
	return must(Flat(denoiser, &tube.Schedule{Start: cells, Finest: 0.01}, units, radius))
}

func plane() oracle {
	return newOracle("e2", "",
		bump{0.5, 0.1, []float64{-0.5, -1}, []float64{0.5, 0.3}},
		bump{0.3, 0.15, []float64{0.6, 1}, []float64{0.4, -0.3}},
		bump{0.2, 0.1, []float64{0, 0.2}, nil})
}

func quakes() oracle {
	return newOracle("s2,e1", space.LatLon,
		bump{0.5, 0.1, []float64{35, 175, 0}, []float64{0, 0.2, 0.1, 0.4}},
		bump{0.3, 0.2, []float64{-10, -70, 1}, []float64{0.1, 0, 0.1, -0.3}},
		bump{0.2, 0.5, []float64{65, 20, 0.5}, nil})
}

func angles() oracle {
	return newOracle("t3", space.Degrees,
		bump{0.5, 0.15, []float64{175, -60, 0}, []float64{0.3, 0.3, -0.2}},
		bump{0.4, 0.2, []float64{-150, 170, 90}, []float64{0.3, -0.2, 0}},
		bump{0.1, 1.2, []float64{0, 0, 0}, nil})
}

// scattered has a narrow bump, a middling one and a wide one, at random places of any space.
func scattered(signature string) oracle {
	s, random := must(space.Parse(signature)), diffusion.Stream(3, 0)
	var bumps []bump
	for _, deviation := range []float64{0.1, 0.2, 0.5} {
		b := bump{1. / 3, deviation, make([]float64, s.Width()), make([]float64, s.Width())}
		s.SamplePrior(b.row, 0.4, random)
		for i := range b.axis {
			b.axis[i] = deviation / 2 * random.NormFloat64()
		}
		bumps = append(bumps, b)
	}
	return newOracle(signature, "", bumps...)
}
