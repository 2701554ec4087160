// Package tubemetrics sets points beside the tube round a shape: the nearest point of the shape to
// each, the distance to it, and the share that lies within the injectivity radius.
package tubemetrics

import (
	"context"
	"errors"
	"math"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/reach"
	"github.com/tubular/tubular/geometry/shape"
	"github.com/tubular/tubular/internal/parallel"
)

// A Tube is a shape and what is known of its injectivity radius.
type Tube struct {
	Shape   shape.Shape   `json:"-"`
	Verdict reach.Verdict `json:"verdict"`
	// Radius is nil for flat data, whose tube is the whole space, and where none is resolved.
	Radius *float64 `json:"radius"`
	// Smoothed is set where the tube is that of the data's shape at a scale. Radius is then nil, and the Verdict Smoothed.
	Smoothed *reach.Smoothed `json:"smoothed,omitempty"`
}

// OfSpec is the tube of a known shape, such as "torus:R=3,r=1", in R^dim.
func OfSpec(spec string, dim int) (Tube, error) {
	known, err := shape.ParseIn(spec, dim)
	if err != nil {
		return Tube{}, err
	}
	return Tube{Shape: known, Verdict: reach.Resolved, Radius: reach.Finite(known.Radius())}, nil
}

// OfCloud is the tube of a measured cloud.
func OfCloud(measured *reach.Result) Tube {
	return Tube{Shape: measured.Shape(), Verdict: measured.Verdict, Radius: measured.Radius}
}

// OfEquations is the tube of a result of reach.MeasureEquations. It fails if that has no shape.
func OfEquations(measured *reach.Result) (Tube, error) {
	tube := OfCloud(measured)
	if tube.Shape == nil {
		return Tube{}, errors.New("the zero set has no regular point to measure distances from")
	}
	return tube, nil
}

// Smoothed stands in place of a verdict on the data's own shape, which a tube at a scale does not need.
const Smoothed reach.Verdict = "smoothed"

// OfSmoothed is the tube of a cloud's shape at a scale. It fails if that has no radius.
func OfSmoothed(smoothed *reach.Smoothed) (Tube, error) {
	return Tube{Shape: smoothed.Shape(), Verdict: Smoothed, Smoothed: smoothed}, smoothed.Refusal()
}

// Exists reports whether the data supports a tube at all.
func (t Tube) Exists() bool { return t.Radius != nil || t.Smoothed != nil || t.Verdict == reach.Flat }

func (t Tube) holds(distance float64) bool {
	if t.Smoothed != nil {
		return distance < *t.Smoothed.Radius
	}
	return t.Radius == nil || distance < *t.Radius
}

// A Summary is how some queries lie about a tube. Inside and ShareInside are nil where there is no tube.
type Summary struct {
	Tube
	Queries      int      `json:"queries"`
	Inside       *int     `json:"inside"`
	ShareInside  *float64 `json:"share_inside"`
	MeanDistance float64  `json:"mean_distance"`
	MaxDistance  float64  `json:"max_distance"`
}

// Metrics are a Summary, and each query's nearest point and the distance to it.
type Metrics struct {
	Summary
	Nearest   cloud.Cloud
	Distances []float64
}

// Measure projects one or more queries, of the shape's dimension, onto the shape. progress may be nil.
func (t Tube) Measure(ctx context.Context, queries cloud.Cloud, progress func(stage string, done float64)) (*Metrics, error) {
	n := queries.Len()
	m := &Metrics{Summary{Tube: t, Queries: n}, cloud.New(n, queries.Dim), make([]float64, n)}
	err := parallel.For(ctx, n, 256, func(_, from, to int) {
		for i := from; i < to; i++ {
			m.Distances[i] = t.Shape.Nearest(m.Nearest.At(i), queries.At(i))
		}
		if progress != nil {
			progress("finding nearest points", float64(to)/float64(n))
		}
	})
	if err != nil {
		return nil, err
	}
	m.MeanDistance, m.MaxDistance = floats.Sum(m.Distances)/float64(n), floats.Max(m.Distances)
	if math.IsNaN(m.MeanDistance) || math.IsInf(m.MeanDistance, 0) || floats.HasNaN(m.Nearest.Coords) {
		return nil, errors.New("a query is too far from the shape for its distance to be computed; look for extreme values")
	}
	if t.Exists() {
		inside := floats.Count(t.holds, m.Distances)
		m.Inside, m.ShareInside = &inside, new(float64(inside)/float64(n))
	}
	return m, nil
}

// Table has a row for each query: its nearest point, the distance and, where there is a tube, 1 if it
// is inside or 0 if not. names are those of the queries' columns, or nil.
func (m *Metrics) Table(names []string) (columns []string, rows cloud.Cloud) {
	for j := range m.Nearest.Dim {
		name := "x" + strconv.Itoa(j+1)
		if names != nil {
			name = names[j]
		}
		columns = append(columns, "nearest_"+name)
	}
	if columns = append(columns, "distance"); m.Exists() {
		columns = append(columns, "inside")
	}
	rows = cloud.New(len(m.Distances), len(columns))
	for i, distance := range m.Distances {
		row := rows.At(i)
		row[copy(row, m.Nearest.At(i))] = distance
		if m.Exists() && m.holds(distance) {
			row[m.Nearest.Dim+1] = 1
		}
	}
	return columns, rows
}
