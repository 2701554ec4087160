package schema

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/geometry/space"
)

// A Schema describes the rows that a model learned, and that it gives back.
type Schema struct {
	// Dimension counts the columns, and Columns names them, or is nil.
	Dimension int
	Columns   []string
	// Types has an entry for each column of a table that was learned as it is. It is nil where every
	// column is a plain number, and rows have no gaps.
	Types []Column
	// Units lead from points to a network's coordinates. They are zero where those are the same.
	Units
	// Curved says which columns are angles, places or coordinates of which factor. It is nil where
	// a row is a point of flat space as it stands.
	Curved *space.Units
	// Image is the size of a row as a picture, or nil.
	Image *Image
	// Chances says that each number is the chance of a 1.
	Chances bool
	// Classes counts the values of a network's class input, or is 0. A row does not hold its class, but a
	// condition may name it as the ClassColumn, which then comes after the last.
	Classes int
	// ClassLabels and ClassNames are nil, or have a word for each class. Without labels, the classes are numbered from 0.
	ClassLabels, ClassNames []string
}

// ClassColumn is the name under which a condition sets a network's class input.
const ClassColumn = "label"

// Bounded reports whether every number lies in [0, 1].
func (s Schema) Bounded() bool { return s.Image != nil || s.Chances }

// Match brings a table, called own in messages, into the schema's columns, and returns its rows as
// points. The notes say which column was taken as what. With Types, the points are those of MatchRows.
func (s Schema) Match(table *pointfile.Table, own string) (points cloud.Cloud, notes []string, err error) {
	if s.Types != nil {
		notes, err = s.MatchRows(table, own)
		return table.Points, notes, err
	}
	if table.HasCells() {
		coordinates, err := table.Coordinates()
		if err != nil {
			return points, nil, fmt.Errorf("%s: %w", own, err)
		}
		*table = *coordinates
		if len(table.LeftOut) > 0 {
			notes = append(notes, own+": "+table.Summary())
		}
	}
	if s.Image != nil {
		if _, err := AsImages(table, *s.Image); err != nil {
			return points, nil, fmt.Errorf("%s: %w", own, err)
		}
		return table.Points, notes, nil
	}
	if other, found := s.otherRotations(table); found {
		converted, err := s.convertRotations(other, table)
		if err != nil {
			return points, nil, fmt.Errorf("%s: %w", own, err)
		}
		notes = append(notes, converted...)
	}
	*table = *s.withoutSurplus(table)
	note, err := table.Align(own, s.Dimension, s.Columns, "the model")
	if note != "" {
		notes = append(notes, note)
	}
	// A manifold's own error for a wrong count names its factors.
	if err != nil && (s.Curved == nil || table.Points.Dim == s.Dimension) {
		return points, nil, err
	}
	if s.Curved != nil {
		s.Curved = new(s.Curved.Named(table.Columns))
	}
	points, err = s.Points(table)
	return points, append(notes, s.Notes(table)...), err
}

// Points reads a table that has the schema's columns. An error names the line at fault.
func (s Schema) Points(table *pointfile.Table) (cloud.Cloud, error) {
	rows := table.Points
	if s.Curved != nil {
		points, err := s.Curved.Points(rows)
		return points, NameRow(err, table)
	}
	if !s.Chances {
		return rows, nil
	}
	if k := slices.IndexFunc(rows.Coords, func(v float64) bool { return v < 0 || v > 1 }); k >= 0 {
		const cure = "rescale them, or train with --pixels HxW or --likelihood squared"
		return rows, fmt.Errorf("%s holds %g, and a Bernoulli likelihood needs numbers from 0 to 1; %s", table.Where(k/rows.Dim), rows.Coords[k], cure)
	}
	return rows, nil
}

// Rows is the inverse of Points.
func (s Schema) Rows(points cloud.Cloud) cloud.Cloud {
	if s.Curved == nil {
		return points
	}
	return s.Curved.Rows(points)
}

// Notes say which of a table's columns are latitudes, which longitudes, and how rotations are read.
func (s Schema) Notes(table *pointfile.Table) []string {
	if s.Curved == nil || table.Points.Dim != s.Dimension {
		return nil
	}
	taken := s.Curved.RotationNotes(table.Used)
	if places := s.Curved.Places(table.Used); places != "" {
		taken = append(taken, places)
	}
	if taken == nil {
		return nil
	}
	return []string{"taking " + strings.Join(taken, ", and ")}
}

// OnSpace is the schema of a table whose rows write points of a space, with angles in the given form.
func OnSpace(table *pointfile.Table, manifold space.Space, angles space.Angles) (Schema, error) {
	units, err := space.NewUnits(manifold, angles, table.Points, table.Columns)
	return Schema{Dimension: table.Points.Dim, Columns: table.Columns, Curved: &units}, NameRow(err, table)
}

// NameRow adds the file's own line to an error about a row.
func NameRow(err error, table *pointfile.Table) error {
	if failure, ok := errors.AsType[*space.RowError](err); ok {
		return fmt.Errorf("row %d (%s): %s", failure.Row+1, table.Where(failure.Row), failure.Problem)
	}
	return err
}
