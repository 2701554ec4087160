package space

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A Layout says what each column of a row is, for work on rows of which only some cells are known.
type Layout struct {
	Units
	Extents []Extent
	Spans   []Span
}

// An Extent is the range in which a column is written. A periodic one is a full turn.
type Extent struct {
	Low, High float64
	Periodic  bool
}

// A Span is a factor's range of columns.
type Span struct {
	From, To int
	// Apart says that each column is one coordinate: a line, or an angle of a torus.
	Apart bool
	// Tied says that the columns obey one equation, as the coordinates of a sphere do.
	Tied bool
	// Signed says that the columns are a quaternion, which is tied, and the same if all change sign.
	// Matrix says that they are a rotation matrix.
	Signed, Matrix bool

	field field
	// unit is that of the columns: in radians for angles, and else 1.
	unit float64
	// latitude is the column of a place's latitude.
	latitude int
}

// Layout describes the columns.
func (u Units) Layout() Layout {
	l := Layout{Units: u}
	for _, f := range u.fields() {
		span := Span{From: f.from, To: f.to, field: f, unit: 1, latitude: f.from}
		span.Apart = f.part.Linear() || f.part.Periodic()
		span.Matrix = f.rotation.isMatrix()
		span.Signed = f.form == asRotation && !span.Matrix
		span.Tied = span.Signed || f.form == asCoordinates && f.part.Embedded()
		if f.isAngular() {
			span.unit = math.Pi / u.halfTurn()
		}
		if slices.Contains(u.LongitudeFirst, f.from) {
			span.latitude++
		}
		l.Spans = append(l.Spans, span)
		for column := f.from; column < f.to; column++ {
			l.Extents = append(l.Extents, u.extent(span, column))
		}
	}
	return l
}

func (u Units) extent(s Span, column int) Extent {
	part, isAngle := s.field.part, s.field.isAngular()
	switch {
	case s.field.form == asRotation:
		return Extent{Low: -1 - rotationRounding, High: 1 + rotationRounding}
	case s.field.form == asLatLon && column == s.latitude:
		return Extent{Low: -90, High: 90}
	case isAngle && slices.Contains(u.FromZero, column):
		return Extent{High: 2 * u.halfTurn(), Periodic: true}
	case isAngle:
		return Extent{Low: -u.halfTurn(), High: u.halfTurn(), Periodic: true}
	case part.Spherical(), part.Stereographic() && part.Curvature < 0:
		return Extent{Low: -part.Radius(), High: part.Radius()}
	case s.isTime(column):
		return Extent{Low: part.Radius(), High: math.Inf(1)}
	}
	return Extent{Low: math.Inf(-1), High: math.Inf(1)}
}

// Near returns the way of writing a value that is nearest to another. Only angles have several.
func (e Extent) Near(value, other float64) float64 {
	if !e.Periodic {
		return value
	}
	turn := e.High - e.Low
	return value - turn*math.Round((value-other)/turn)
}

// Write returns a value as its column writes it.
func (e Extent) Write(value float64) float64 {
	if value >= e.Low && value <= e.High {
		return value
	}
	return e.Near(value, (e.Low+e.High)/2)
}

// Read writes the point of one row, as Points does.
func (l Layout) Read(dst, row []float64) error {
	for _, s := range l.Spans {
		if err := l.read(s.field, s.field.part.Of(dst), row[s.From:s.To]); err != nil {
			return err
		}
	}
	return nil
}

// InBall reports whether the span's columns must lie within a ball.
func (s Span) InBall() bool { return s.field.part.Stereographic() && s.field.part.Curvature < 0 }

// Unit is that of the span's columns: in radians for angles, and else 1.
func (s Span) Unit() float64 { return s.unit }

// LogVolume is the log of the factor's volume for each unit of the span's columns, with angles in radians.
// It is 0 for tied columns, which have no volume of their own.
func (s Span) LogVolume(row []float64) float64 {
	part, x := s.field.part, row[s.From:s.To]
	switch {
	case s.field.form == asLatLon:
		return math.Log(part.Radius() * part.Radius() * math.Cos(row[s.latitude]*s.unit))
	case s.field.form == asAngles && part.Spherical():
		return math.Log(part.Radius())
	case part.Stereographic():
		return float64(part.Dim) * math.Log(2/(1+part.Curvature*floats.Dot(x, x)))
	}
	return 0
}

// Loose lists those of the open columns that Settle should scale: none unless the span is tied, and
// on a hyperboloid the time alone, if it is open.
func (s Span) Loose(isOpen func(column int) bool) (loose []int) {
	for column := s.From; column < s.To && s.Tied; column++ {
		if !isOpen(column) {
			continue
		}
		loose = append(loose, column)
		if s.isTime(column) {
			break
		}
	}
	return loose
}

func (s Span) isTime(column int) bool {
	return s.Tied && s.field.part.Curvature < 0 && column == s.From
}

// Settle scales the loose columns so that the row obeys the span's equation, and returns their length before
// and after. That is NaN where no scale will do. With m of them, and the length ρ, the factor's volume is
// e^logVolume = R·ρ^(m−2) for each unit of their direction and of the other columns.
func (s Span) Settle(row []float64, loose []int) (before, after, logVolume float64) {
	part := s.field.part
	square, logScale := 1/part.Curvature, math.Log(part.Radius())
	if s.Signed {
		// The columns are those of the unit sphere.
		square, logScale = 1, float64(part.Dim)*logScale
	}
	for column := s.From; column < s.To; column++ {
		switch value := row[column]; {
		case slices.Contains(loose, column):
			before += value * value
		case s.isTime(column):
			square += value * value
		default:
			square -= value * value
		}
	}
	if s.isTime(loose[0]) {
		square = -square
	}
	if s.Signed && square > -2*rounding {
		// The other parts of a half turn may be rounded to just over length 1.
		square = max(square, 1e-24)
	}
	before, after = math.Sqrt(before), math.Sqrt(square)
	for _, column := range loose {
		row[column] *= after / before
	}
	return before, after, logScale + float64(len(loose)-2)*math.Log(after)
}
