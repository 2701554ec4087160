package space

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
)

// Angles says how a file writes angles. The zero value means the space's own coordinates.
type Angles string

// Under any of these an s1 factor is one angle, like t1.
const (
	Radians Angles = "radians"
	Degrees Angles = "degrees"
	// LatLon writes each s2 factor as a latitude and a longitude, and every angle in degrees.
	LatLon Angles = "latlon"
)

// rounding is how far a value may miss, relative to its size: enough for three printed digits.
const rounding = 2e-3

// Units converts between a file's rows and the points of a space.
type Units struct {
	Space  Space  `json:"manifold"`
	Angles Angles `json:"angles,omitempty"`
	// FromZero lists the columns whose angles run from 0 to a full turn, not half a turn either way.
	FromZero []int `json:"from_zero,omitempty"`
	// LongitudeFirst lists the columns that hold a longitude ahead of its latitude.
	LongitudeFirst []int `json:"longitude_first,omitempty"`
	// Rotations has the form of each so3 factor.
	Rotations []RotationForm `json:"rotations,omitempty"`
}

// A RowError says why a row is not a point of the space.
type RowError struct {
	// Row counts from 0.
	Row int
	// Problem names the factor, the cause and the cure.
	Problem string
}

func (e *RowError) Error() string { return fmt.Sprintf("row %d: %s", e.Row+1, e.Problem) }

// NewUnits notes how the rows, with these column names or none, write the points of s,
// so that Rows can write new points in the same way.
func NewUnits(s Space, angles Angles, rows cloud.Cloud, names []string) (Units, error) {
	u := Units{Space: s, Angles: angles}.ForColumns(rows.Dim)
	if err := u.Check(); err != nil {
		return u, err
	}
	if err := u.checkColumns(rows); err != nil {
		return u, err
	}
	for _, f := range u.fields() {
		for column := f.from; column < f.to && f.isAngular(); column++ {
			if u.runsFromZero(rows, column) {
				u.FromZero = append(u.FromZero, column)
			}
		}
	}
	u.Rotations = u.namedRotations(names, true)
	return u.Named(names), u.checkPlaceNames(names)
}

func (u Units) runsFromZero(rows cloud.Cloud, column int) bool {
	least, most := math.Inf(1), math.Inf(-1)
	for i := range rows.Len() {
		least, most = min(least, rows.At(i)[column]), max(most, rows.At(i)[column])
	}
	return least >= 0 && most > u.halfTurn()*(1+rounding)
}

// Check reports angles that are unknown or that the space has no use for.
func (u Units) Check() error {
	has := func(wanted form) bool {
		return slices.ContainsFunc(u.fields(), func(f field) bool { return f.form == wanted })
	}
	switch {
	case u.Space.Width() == 0:
		return errors.New("no manifold is given; name one, such as s2")
	case !slices.Contains([]Angles{"", Radians, Degrees, LatLon}, u.Angles):
		return fmt.Errorf("unknown angles %.40q; use latlon, degrees or radians", u.Angles)
	case u.Angles == LatLon && !has(asLatLon):
		return fmt.Errorf("--angles latlon needs an s2 factor, and %s has none; for a torus use --angles degrees", u.Space)
	case u.Angles != "" && !has(asLatLon) && !has(asAngles):
		return fmt.Errorf("%s has no angle columns; leave --angles out, or use --angles latlon for places on s2", u.Space)
	}
	return u.checkRotationForms()
}

// form is how a factor's point is written.
type form int

const (
	asCoordinates form = iota
	asAngles
	asLatLon
	asRotation
)

// A field is a factor and its range of a file's columns.
type field struct {
	part     Part
	form     form
	from, to int
	rotation RotationForm
}

func (f field) isAngular() bool { return f.form == asAngles || f.form == asLatLon }

func (u Units) fields() []field {
	fields, column, rotations := make([]field, len(u.Space.parts)), 0, 0
	for i, p := range u.Space.parts {
		f := field{part: p, from: column, to: column + p.Dim}
		switch {
		case p.Periodic(), p.Spherical() && p.Dim == 1 && u.Angles != "":
			f.form = asAngles
		case p.Spherical() && p.Dim == 2 && u.Angles == LatLon:
			f.form = asLatLon
		case p.Antipodal():
			f.form, f.rotation = asRotation, u.rotationForm(rotations)
			f.to, rotations = column+f.rotation.columns(), rotations+1
		default:
			f.to = column + p.Width()
		}
		fields[i], column = f, f.to
	}
	return fields
}

// Columns is the number of values in a row.
func (u Units) Columns() (columns int) {
	for _, f := range u.fields() {
		columns = f.to
	}
	return columns
}

func (u Units) halfTurn() float64 {
	if u.Angles == Degrees || u.Angles == LatLon {
		return 180
	}
	return math.Pi
}

func (u Units) checkColumns(rows cloud.Cloud) error {
	if rows.Dim == u.Columns() {
		return nil
	}
	var needs []string
	cure := "choose columns with --columns, or check the manifold"
	for _, f := range u.fields() {
		needs = append(needs, fmt.Sprintf("factor %s takes %d", f.part, f.to-f.from))
		if f.form == asRotation {
			cure = "a rotation is a quaternion of 4 columns or a matrix of 9; choose them with --columns"
		}
		if f.part.Spherical() && f.part.Dim == 2 && f.form != asLatLon && rows.Dim < u.Columns() {
			cure = "for latitude and longitude use --angles latlon"
		}
	}
	return &RowError{Problem: fmt.Sprintf("%d columns where %d are needed (%s); %s", rows.Dim, u.Columns(), strings.Join(needs, ", "), cure)}
}

// Points reads rows as points of the space. Rounded values are moved onto it;
// a row that misses it by more gives a *RowError.
func (u Units) Points(rows cloud.Cloud) (cloud.Cloud, error) {
	if err := u.checkColumns(rows); err != nil {
		return cloud.Cloud{}, err
	}
	points, fields := cloud.New(rows.Len(), u.Space.Width()), u.fields()
	for i := range rows.Len() {
		for j, f := range fields {
			if err := u.read(f, f.part.Of(points.At(i)), rows.At(i)[f.from:f.to]); err != nil {
				return cloud.Cloud{}, &RowError{Row: i, Problem: fmt.Sprintf("factor %d (%s): %v", j+1, f.part, err)}
			}
		}
	}
	return points, nil
}

func (u Units) read(f field, dst, values []float64) error {
	if size := floats.Norm(values, math.Inf(1)); floats.HasNaN(values) || size > 1e100 {
		return errors.New("a value is not a number or is too large; remove the row")
	}
	switch f.form {
	case asCoordinates:
		f.part.geometry.project(dst, values)
		return f.part.geometry.check(values, dst)
	case asRotation:
		err := f.rotation.read(dst, values)
		floats.Scale(f.part.Radius(), dst)
		return err
	}
	return u.readAngles(f, dst, values)
}

// Rows writes points of the space as a file's rows.
func (u Units) Rows(points cloud.Cloud) cloud.Cloud {
	rows, fields := cloud.New(points.Len(), u.Columns()), u.fields()
	for i := range points.Len() {
		for _, f := range fields {
			dst, x := rows.At(i)[f.from:f.to], f.part.Of(points.At(i))
			switch f.form {
			case asCoordinates:
				copy(dst, x)
			case asRotation:
				f.rotation.write(dst, x)
			default:
				u.writeAngles(f, dst, x)
			}
		}
	}
	return rows
}
