package dimension

import (
	"context"
	"errors"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/principal"
	"github.com/tubular/tubular/internal/kernel"
)

// hidesInNoise reports tangents that first show from afar, and are those of the flat space that holds the whole cloud.
// Noise in many columns scrambles the neighbours, so a thinner shape may lie unseen in that space, as a roll does in three.
func hidesInNoise(readings []reading, found finding, rank int) bool {
	// Without noise, a gap shows by latestMembers for each tangent.
	const latestMembers = 16
	// With fewer columns for each tangent, the noise in them hides little, and what looks like it may be real.
	const fewestColumns = 4
	dim := int(found.dimension)
	isLate := readings[found.first].neighbours > latestMembers*dim
	return found.method == ByTangents && dim > 1 && fewestColumns*dim <= rank && isLate && endsTheSpan(readings, found, rank)
}

// withinSpan measures again along the result's leading axes, which leaves most of the noise out.
// It returns that measurement if it shows fewer tangents, and else the result itself.
func (r *Result) withinSpan(ctx context.Context, options Options) (*Result, error) {
	const spareAxes = 8
	s, dim := r.space, int(r.Dimension)
	axes, err := principal.Leading(ctx, s.held.Head(sampleRows), dim+spareAxes)
	if err != nil {
		return nil, err
	}
	inner, err := s.along(axes.Directions.Head(dim)).measure(ctx, plainMetric(dim), options)
	if errors.Is(err, ErrTooFewPoints) {
		return r, nil
	}
	if err != nil {
		return nil, err
	}
	isEdgeOfSolid := dim >= leastCapped && inner.Dimension == r.Dimension-1
	isSteady := inner.Plateau != nil && inner.Plateau[0] < inner.Plateau[1]
	if inner.Method != ByTangents || !isSteady || isEdgeOfSolid {
		return r, nil
	}
	unit := s.typicalUnit()
	for i := range inner.Scales {
		inner.Scales[i].Scale *= unit
	}
	inner.Plateau = &Interval{unit * inner.Plateau[0], unit * inner.Plateau[1]}
	inner.Noise, inner.Span, inner.DependentColumns, inner.NoiseColumns = r.Noise, r.Span, r.DependentColumns, r.NoiseColumns
	return inner, nil
}

// along gives the same points in the coordinates of some axes.
func (s *space) along(axes cloud.Cloud) *census {
	return &census{rows: projectedRows{s, kernel.NewBlock(axes)}, rowOf: s.rowOf, pointOf: s.pointOf}
}

type projectedRows struct {
	from *space
	axes kernel.Block
}

func (p projectedRows) Size() (rows, columns int) { return len(p.from.pointOf), p.axes.Len() }

func (p projectedRows) ReadRows(dst []float64, first int) error {
	row, point := make([]float64, len(p.from.unit)), make([]float64, p.from.held.Dim)
	for i, projected := range (cloud.Cloud{Dim: p.axes.Len(), Coords: dst}).Rows() {
		if err := p.from.rows.ReadRows(row, first+i); err != nil {
			return err
		}
		p.from.apply(point, row)
		p.axes.Dots(projected, point)
	}
	return nil
}
