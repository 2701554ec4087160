package shape

import "math"

// A Place is a point of a picture.
type Place [3]float64

// Place shows a point in three coordinates: its first three, but where the shape lies in a plane
// and more than one coordinate is left, the third is the distance from that plane. A planar
// shape's picture therefore keeps every distance to the shape.
func (k Known) Place(x []float64) Place {
	var place Place
	copy(place[:], x)
	if k.Form.Dim() <= 2 && len(x) > 3 {
		squared := 0.0
		for _, v := range x[2:] {
			squared += v * v
		}
		place[2] = math.Sqrt(squared)
	}
	return place
}

// A Sketch holds the lines that draw a shape and its tube, in the coordinates of Known.Place.
type Sketch struct {
	// Lines lie on the shape.
	Lines [][]Place `json:"lines"`
	// The tube's outline, from any side, is that of the places within Thickness of the lines in Core.
	Core      [][]Place `json:"core"`
	Thickness float64   `json:"thickness"`
	// Ribs lie on the tube's surface, above a planar shape's plane.
	Ribs [][]Place `json:"ribs"`
	// Extent is the greatest distance of the tube from the origin.
	Extent float64 `json:"extent"`
	Planar bool    `json:"planar"`
}

// Sketch draws the shape. A sphere of more than two dimensions is drawn as one of two.
func (k Known) Sketch() Sketch {
	s := Sketch{Thickness: k.Radius(), Planar: k.Form.Dim() <= 2, Ribs: [][]Place{}}
	switch form := k.Form.(type) {
	case Ellipse:
		s.addCurve(form, 0, 2*math.Pi)
	case Arcs:
		for _, arc := range form.Pieces() {
			s.addCurve(Ellipse{arc.Radius, arc.Radius}, arc.From, arc.To)
		}
	case Torus:
		s.addRevolved(form.Major, form.Minor, 24)
	case Sphere:
		switch form.N {
		case 0:
			s.addPoint(-form.Radius)
			s.addPoint(form.Radius)
		case 1:
			s.addCurve(Ellipse{form.Radius, form.Radius}, 0, 2*math.Pi)
		default:
			s.addRevolved(0, form.Radius, 6)
		}
	}
	for _, line := range s.Core {
		for _, place := range line {
			s.Extent = max(s.Extent, math.Hypot(place[0], place[1])+s.Thickness)
		}
	}
	return s
}

// trace follows an angle from one value to another, in steps of at most 2°.
func trace(from, to float64, at func(cos, sin float64) Place) []Place {
	pieces := math.Ceil((to - from) * 90 / math.Pi)
	line := make([]Place, int(pieces)+1)
	for i := range line {
		sin, cos := math.Sincos(from + (to-from)*float64(i)/pieces)
		line[i] = at(cos, sin)
	}
	return line
}

func (s *Sketch) addCurve(e Ellipse, from, to float64) {
	line := trace(from, to, func(cos, sin float64) Place { return Place{e.A * cos, e.B * sin} })
	s.Lines, s.Core = append(s.Lines, line), append(s.Core, line)
	for i := 0; i < len(line); i += 5 {
		x, y, _ := polar(line[i][0]/(e.A*e.A), line[i][1]/(e.B*e.B))
		s.addRib(line[i], x, y)
	}
}

func (s *Sketch) addPoint(x float64) {
	line := []Place{{x}, {x}}
	s.Lines, s.Core = append(s.Lines, line), append(s.Core, line)
	for i := range 6 {
		sin, cos := math.Sincos(math.Pi * float64(i) / 6)
		s.addRib(line[0], cos, sin)
	}
}

// addRib arches over a place, along the unit vector (x, y).
func (s *Sketch) addRib(over Place, x, y float64) {
	s.Ribs = append(s.Ribs, trace(0, math.Pi, func(cos, sin float64) Place {
		return Place{over[0] + s.Thickness*cos*x, over[1] + s.Thickness*cos*y, s.Thickness * sin}
	}))
}

// addRevolved turns a circle of radius minor, major away from the third axis, round that axis.
func (s *Sketch) addRevolved(major, minor float64, meridians int) {
	ring := func(radius, height float64) []Place {
		return trace(0, 2*math.Pi, func(cos, sin float64) Place { return Place{radius * cos, radius * sin, height} })
	}
	s.Core, s.Thickness = [][]Place{ring(major, 0)}, s.Thickness+minor
	for i := range 12 {
		if sin, cos := math.Sincos(math.Pi * float64(i) / 6); major+minor*cos > 0 {
			s.Lines = append(s.Lines, ring(major+minor*cos, minor*sin))
		}
	}
	sweep := 2 * math.Pi
	if major == 0 {
		// Each of a sphere's meridians is a whole circle, and so serves both sides.
		sweep = math.Pi
	}
	for i := range meridians {
		y, x := math.Sincos(sweep * float64(i) / float64(meridians))
		s.Lines = append(s.Lines, trace(0, 2*math.Pi, func(cos, sin float64) Place {
			return Place{(major + minor*cos) * x, (major + minor*cos) * y, minor * sin}
		}))
	}
}
