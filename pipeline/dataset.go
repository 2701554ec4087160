package pipeline

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/diffusion/latent"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/holdout"
	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/geometry/shape"
	"github.com/tubular/tubular/internal/memory"
)

const (
	// shapePoints is the size of the training set that "The Geometry of Phase Transitions in Diffusion
	// Models" draws from a shape.
	shapePoints            = 50_000
	leastRows, mostColumns = 20, 4096
	// Streams with negative numbers are no training step's.
	shapeStream, splitStream = math.MinInt32, math.MinInt32 + 1
)

// A dataset is what one stage learns.
type dataset struct {
	*pointfile.Table
	// shape is the known shape that the rows lie on, or nil. Without a table, they are yet to be drawn from it.
	shape *shape.Known
	// image is the size of the rows as pictures, or nil.
	image *schema.Image
	// grid is that of latents which lie over an image, or nil.
	grid *latent.Grid
	// notes say how the table was read.
	notes []string
}

// checkTable refuses a table that was put together by hand, and whose parts disagree.
func checkTable(table *pointfile.Table) error {
	if table == nil || table.Points.Len() == 0 {
		return errors.New("the table has no rows")
	}
	switch rows, dim := table.Points.Len(), table.Points.Dim; {
	case len(table.Points.Coords) != rows*dim:
		return fmt.Errorf("the table's %d numbers do not make rows of %d", len(table.Points.Coords), dim)
	case table.Columns != nil && len(table.Columns) != dim:
		return fmt.Errorf("the table has %d names for %d columns", len(table.Columns), dim)
	case table.Groups != nil && len(table.Groups) != rows:
		return fmt.Errorf("the table has %d groups for %d rows; give each row its group", len(table.Groups), rows)
	}
	return nil
}

func (d dataset) checkSize() error {
	if d.Table == nil {
		return checkColumns(shapePoints, d.shape.Dim())
	}
	switch n, dim := d.Points.Len(), d.Points.Dim; {
	case n == 0:
		return errors.New("the table has no rows")
	case n < leastRows && d.image != nil:
		return fmt.Errorf("training needs at least %d images, and the data holds %d; name a folder of them", leastRows, n)
	case n < leastRows:
		return fmt.Errorf("the data ends at %s with only %d points, and training needs at least %d", d.Where(n-1), n, leastRows)
	case d.image != nil:
		return memory.ImageTraining.Check(n, dim)
	default:
		return checkColumns(n, dim)
	}
}

func checkColumns(rows, columns int) error {
	if columns > mostColumns {
		return fmt.Errorf("the points have %d coordinates, and training takes at most %d; use fewer", columns, mostColumns)
	}
	return memory.PointTraining.Check(rows, columns)
}

// split holds out about a tenth of the points for validation, in whole groups.
func (r *run) split(ctx context.Context, data dataset, points cloud.Cloud, tracks bool) (training, heldOut cloud.Cloud, _ error) {
	if err := r.group(ctx, data, points, tracks); err != nil {
		return training, heldOut, err
	}
	if r.groups.Count == 1 && r.groups.Reason == holdout.Named {
		return training, heldOut, errors.New("all the rows are in one group, so none can be held out; " +
			"name another column with --group")
	}
	if r.groups.Count == 1 {
		return training, heldOut, errOnePoint
	}
	trained, held := r.groups.Split(diffusion.Stream(r.seed(), splitStream))
	r.heldOut = len(held)
	if r.closing.held == nil {
		r.closing.trained, r.closing.held, r.closing.groups = trained, held, r.groups
	}
	return points.Pick(trained), points.Pick(held[:min(len(held), holdout.MostRows)]), nil
}

var groupNotes = map[holdout.Reason]string{
	holdout.Named: "the %d rows are in %d named groups; validation holds out whole groups",
	holdout.Twins: "the %d rows are %d points and their twins; validation keeps twins on one side",
	holdout.Chains: "the %d rows lie along %d tracks or stretches; " +
		"validation holds out whole ones (--group COLUMN names the groups, and --group none says that rows are independent)",
}

// group finds the groups once for all stages, and tracks among them unless those are the shape to be learned.
func (r *run) group(ctx context.Context, data dataset, points cloud.Cloud, tracks bool) (err error) {
	r.Progress("looking for twins and tracks", 0)
	switch {
	case r.groups.Of != nil:
		return nil
	case data.shape != nil:
		r.groups = holdout.Apart(points.Len())
	case data.Groups != nil:
		r.groups = holdout.FromLabels(data.Groups, holdout.Named)
	case r.Independent:
		r.groups = holdout.ExactTwins(points)
	default:
		r.groups, err = holdout.Find(ctx, points, tracks)
	}
	if r.groups.Reason != "" && r.groups.Count > 1 && err == nil {
		r.Note(fmt.Sprintf(groupNotes[r.groups.Reason], points.Len(), r.groups.Count))
	}
	return err
}
