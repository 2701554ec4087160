package reach

import (
	"fmt"
	"math"
	"strconv"

	"github.com/tubular/tubular/geometry/implicit"
	"github.com/tubular/tubular/geometry/mesh"
)

// Verdict says whether a cloud supports a radius, and if not, why.
type Verdict string

const (
	// Resolved data lies on a smooth shape whose radius its points fix.
	Resolved Verdict = "resolved"
	// Sparse data has too few points for its shape.
	Sparse Verdict = "sparse"
	// Noisy data has noise near its radius, or fills its space.
	Noisy Verdict = "noisy"
	// Singular data has a corner, a crease, a crossing or parts of different dimensions.
	Singular Verdict = "singular"
	// Flat data lies on a line or a plane, whose radius is infinite.
	Flat Verdict = "flat"
)

// Limit names which of R1 and R2 is the radius.
type Limit string

const (
	// Curvature means that R1 is the smaller.
	Curvature Limit = "curvature"
	// Bottleneck means that R2 is the smaller.
	Bottleneck Limit = "bottleneck"
)

// MarshalJSON writes null where nothing is known to limit the radius.
func (l Limit) MarshalJSON() ([]byte, error) {
	if l == "" {
		return []byte("null"), nil
	}
	return strconv.AppendQuote(nil, string(l)), nil
}

// Interval holds the radius with a confidence of about 95%. In JSON it is [low, high], with a null
// high where High is +Inf.
type Interval struct{ Low, High float64 }

// MarshalJSON implements json.Marshaler.
func (i Interval) MarshalJSON() ([]byte, error) {
	if Finite(i.High) == nil {
		return fmt.Appendf(nil, "[%v,null]", i.Low), nil
	}
	return fmt.Appendf(nil, "[%v,%v]", i.Low, i.High), nil
}

// Finite returns a pointer to the length, or nil where it is infinite, as Result's fields have it.
func Finite(length float64) *float64 {
	if math.IsInf(length, 0) || math.IsNaN(length) {
		return nil
	}
	return &length
}

// Quantiles describe the local radius over the points. A quantile that is infinite is nil.
type Quantiles struct {
	P01 *float64 `json:"p01"`
	P05 *float64 `json:"p05"`
	P25 *float64 `json:"p25"`
	P50 *float64 `json:"p50"`
	P75 *float64 `json:"p75"`
	P95 *float64 `json:"p95"`
}

// Result is what Measure found. All lengths and points are in the cloud's own units.
type Result struct {
	Verdict Verdict `json:"verdict"`
	// Reason says in one sentence why there is no radius.
	Reason string `json:"reason,omitempty"`
	// UnlikeUnits says that the reason is the columns' units, in which no length means much.
	UnlikeUnits bool `json:"unlike_units,omitempty"`
	// Radius is nil unless the verdict is Resolved.
	Radius *float64 `json:"radius"`
	// Interval runs from 0 to an upper bound where there is no radius.
	Interval Interval `json:"interval"`
	// R1 is the least radius of curvature, and R2 half the narrowest bottleneck. Each is nil where
	// there is none, or it could not be measured.
	R1        *float64 `json:"r1"`
	R2        *float64 `json:"r2"`
	LimitedBy Limit    `json:"limited_by"`
	// Witness holds the point of highest curvature, the two ends of the bottleneck, or the places
	// where the shape is singular.
	Witness [][]float64 `json:"witness"`

	Dimension int `json:"dimension"`
	// Noise is the standard deviation of the points along each direction off the shape, or 0 if unknown.
	Noise float64 `json:"-"`
	// FittedNoise is Noise, but nil where no shape was fitted, so that it is unknown.
	FittedNoise *float64 `json:"noise"`
	Components  int      `json:"components"`
	// Edges reports a boundary. The radius is then that of the interior, and EdgeGap is the
	// narrowest gap that an edge looks across, if there is one.
	Edges   bool     `json:"edges"`
	EdgeGap *float64 `json:"edge_gap"`
	// LocalRadius describes the radius of the tube point by point, whatever the verdict.
	LocalRadius *Quantiles `json:"local_radius"`
	// PointsNeeded is roughly how many points would resolve Sparse data.
	PointsNeeded int `json:"points_needed,omitempty"`

	// Method names the fit that the radius comes from.
	Method string `json:"method"`
	// PointsUsed counts the distinct points that were fitted, outliers included.
	PointsUsed int `json:"points_used"`
	Duplicates int `json:"duplicates"`
	Outliers   int `json:"outliers"`
	// Faces counts the triangles of a mesh.
	Faces int `json:"faces,omitempty"`

	// Smoothed holds the radii of the shape at some scales, finest first, once AddSmoothed has found them.
	Smoothed []*Smoothed `json:"smoothed,omitempty"`

	// Variables names the coordinates of a result of MeasureEquations.
	Variables []string `json:"-"`

	// A cloud has a fit, and equations have a zeroSet.
	fit     *fit
	zeroSet *implicit.ZeroSet
	// mesh is nil for a cloud. piecesDiffer says that its faces join other pieces than the fit does.
	mesh         *mesh.Mesh
	piecesDiffer bool
	// ambiguous says that the points allow a finer reading than any equation of a higher dimension.
	ambiguous bool
}

// SetNoise records the noise that a fit found.
func (r *Result) SetNoise(deviation float64) { r.Noise, r.FittedNoise = deviation, &deviation }
