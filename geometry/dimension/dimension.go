package dimension

import (
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/principal"
)

// LeastPoints is the fewest distinct points that have a dimension.
const LeastPoints = 10

// ErrTooFewPoints is wrapped by the error for fewer than LeastPoints.
var ErrTooFewPoints = errors.New("too few points")

// ErrNotFinite is wrapped by the error for a row with a NaN or an infinity.
var ErrNotFinite = errors.New("a coordinate is not finite")

// sampleRows fix the columns' widths to a few percent.
const sampleRows = 4096

// Options adjust Measure. The zero value is ready to use.
type Options struct {
	// Progress, if set, hears the share done of each stage.
	Progress func(stage string, done float64)
}

func (o Options) progress(stage string, done float64) {
	if o.Progress != nil {
		o.Progress(stage, done)
	}
}

// Measure estimates the dimension of the manifold that the rows lie on or near. The answer does not depend on the
// columns' units, on copies of columns or on repeated rows. It reads the rows twice, keeps about 40 bytes for each,
// and draws no random numbers of its own. It fails for coordinates that are not finite, for too few points,
// and when ctx is cancelled.
func Measure(ctx context.Context, rows Rows, options Options) (*Result, error) {
	options.progress("comparing the rows and the columns", 0)
	c, sample, err := censusAndSample(ctx, rows)
	if err != nil {
		return nil, err
	}
	m, err := chooseMetric(ctx, sample)
	if err != nil {
		return nil, err
	}
	r, err := c.measure(ctx, m, options)
	if err != nil {
		return nil, err
	}
	if r.Noise == nil && len(m.noisy) > 0 {
		columns := principal.Transposed(sample)
		r.Noise = new(medianOf(m.noisy, func(column int) float64 { return stat.StdDev(columns.At(column), nil) }))
	}
	if c.length > 0 && !math.IsInf(c.length, 0) && liesRoundOrigin(sample, c.length) {
		r.Sphere = new(c.length)
		r.keepBelow(float64(sample.Dim - 1))
	}
	// So few points span a space of their own, whatever they lie on. That it is full shows only a lower bound.
	if r.Span >= r.PointsUsed-1 && r.Span < len(m.columns) && r.Interval[1] >= float64(r.Span) {
		r.Interval[1], r.Plateau = float64(sample.Dim), nil
		for i := range r.Scales {
			r.Scales[i].OnPlateau = false
		}
	}
	return r, nil
}

// liesRoundOrigin tells points on a sphere from a small cloud far away, whose lengths are all alike too.
func liesRoundOrigin(sample cloud.Cloud, length float64) bool {
	const leastShare = 25 * sphereTolerance
	offsets := centred(sample.Clone()).Coords
	return sample.Dim > 1 && stat.PopStdDev(offsets, nil)*math.Sqrt(float64(sample.Dim)) > leastShare*length
}

func (r *Result) keepBelow(most float64) {
	if r.Method != ByTangents {
		r.Dimension = min(r.Dimension, most)
		r.Interval = Interval{min(r.Interval[0], most), min(r.Interval[1], most)}
	}
}

func censusAndSample(ctx context.Context, rows Rows) (*census, cloud.Cloud, error) {
	n, columns := rows.Size()
	if n == 0 || columns == 0 {
		return nil, cloud.Cloud{}, fmt.Errorf("%w: there are none", ErrTooFewPoints)
	}
	c, err := takeCensus(ctx, rows)
	if err != nil {
		return nil, cloud.Cloud{}, err
	}
	if c.len() < LeastPoints {
		return nil, cloud.Cloud{}, fmt.Errorf("%w: %d distinct, and a dimension needs at least %d", ErrTooFewPoints, c.len(), LeastPoints)
	}
	sample, err := c.head(min(sampleRows, max(mostAnchors, heldValues/columns)))
	return c, sample, err
}

// measureIn is Measure under a given metric.
func measureIn(ctx context.Context, rows Rows, m *metric) (*Result, error) {
	c, err := takeCensus(ctx, rows)
	if err != nil {
		return nil, err
	}
	return c.measure(ctx, m, Options{})
}

func (c *census) measure(ctx context.Context, m *metric, options Options) (*Result, error) {
	if len(m.columns) == 0 {
		return nil, errTwins
	}
	s, err := newSpace(c, m)
	if err != nil {
		return nil, err
	}
	v, err := s.survey(ctx, wholeCloud, options.progress)
	if err != nil {
		return nil, err
	}
	readings := v.read(nil)
	found, err := v.conclude(ctx, readings)
	if err != nil {
		return nil, err
	}
	found = found.unlessFleeting(readings, v.rank)
	r := v.result(readings, found)
	r.addPieces(v.pieces())
	r.Noise, err = v.noise(ctx, found)
	if err == nil && hidesInNoise(readings, found, v.rank) {
		return r.withinSpan(ctx, options)
	}
	return r, err
}
