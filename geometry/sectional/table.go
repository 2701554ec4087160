package sectional

import (
	"context"
	"fmt"
	"strings"

	"github.com/tubular/tubular/geometry/metric"
	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/geometry/space"
)

// OfData is OfMatrix, OfGraph or OfCloud, whichever suits what metric.Read found.
func OfData(ctx context.Context, data *metric.Data, seed uint64) (Result, error) {
	switch data.Kind {
	case metric.OfMatrix:
		return OfMetric(ctx, data.Matrix.Len(), data.Matrix.At, seed)
	case metric.OfGraph:
		return alongEdges(ctx, data.Graph, seed)
	}
	return OfCloud(ctx, data.Cloud, seed)
}

// SpaceOptions make a table's rows the points of a space.
type SpaceOptions struct {
	// Angles alone means s2 for latlon, and else a torus.
	Manifold, Angles string
	// Note, unless nil, is told what was guessed.
	Note func(text string)
}

// InSpace is OfMetric on the distances of the space that the rows are points of.
func InSpace(ctx context.Context, table *pointfile.Table, o SpaceOptions, seed uint64) (Result, error) {
	angles := space.Angles(strings.ToLower(o.Angles))
	s, err := space.Implied(o.Manifold, angles, table.Points.Dim)
	if err != nil {
		return Result{}, fmt.Errorf("--manifold: %w", err)
	}
	columns, err := schema.OnSpace(table, s, angles)
	if err != nil {
		return Result{}, err
	}
	for _, note := range columns.Notes(table) {
		if o.Note != nil {
			o.Note(note)
		}
	}
	points, err := columns.Points(table)
	if err != nil {
		return Result{}, err
	}
	return OfMetric(ctx, points.Len(), func(i, j int) float64 { return s.Distance(points.At(i), points.At(j)) }, seed)
}
