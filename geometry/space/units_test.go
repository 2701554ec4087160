package space

import (
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
)

func TestRowsComeBackAsTheyWereWritten(t *testing.T) {
	for _, c := range []struct {
		signature  string
		angles     Angles
		names      []string
		rows, last []float64
	}{
		{"s2", LatLon, nil, []float64{35, -120, 0, 90}, []float64{0, 1, 0}},
		{"s2:0.25", LatLon, nil, []float64{-35, 10, 0, 270}, []float64{0, -2, 0}},
		{"s2", LatLon, []string{"Longitude", "Latitude"}, []float64{350, -35, 90, 0}, []float64{0, 1, 0}},
		{"s2", LatLon, []string{"colony_lon", "colony_lat"}, []float64{10, -35, 90, 0}, []float64{0, 1, 0}},
		{"s2", LatLon, []string{"colony_lat", "colony_lon"}, []float64{-35, 10, 0, 90}, []float64{0, 1, 0}},
		{"s2", LatLon, []string{"x", "lat"}, []float64{10, -35, 90, 0}, []float64{0, 1, 0}},
		{"s2", "", nil, []float64{0.5774, 0.5774, 0.5774, 0, 0, 1}, []float64{0, 0, 1}},
		{"t2", Degrees, nil, []float64{-170, 10, 90, 270}, []float64{math.Pi / 2, -math.Pi / 2}},
		{"t1,s1", Radians, nil, []float64{6, -3, 1, math.Pi / 2}, []float64{1, 0, 1}},
		{"e1,s2,t1,h1", LatLon, nil, []float64{1e6, 1, 2, 3, 1.4142, 1, 7, 0, 0, -90, 1, 0}, []float64{7, 1, 0, 0, -math.Pi / 2, 1, 0}},
	} {
		rows := cloud.Cloud{Dim: len(c.rows) / 2, Coords: c.rows}
		units, err := NewUnits(mustParse(t, c.signature), c.angles, rows, c.names)
		if err != nil {
			t.Fatal(err)
		}
		points, err := units.Points(rows)
		if err != nil {
			t.Fatal(err)
		}
		if back := units.Rows(points); !floats.EqualApprox(points.At(1), c.last, 1e-12) || !floats.EqualApprox(back.Coords, c.rows, 1e-4) {
			t.Errorf("%s: %v became %v and then %v", c.signature, c.rows, points.Coords, back.Coords)
		}
	}
}

func TestErrorsNameTheRowAndTheFactor(t *testing.T) {
	for _, c := range []struct {
		signature string
		angles    Angles
		rows      []float64
		want      string
	}{
		{"s2", LatLon, []float64{90, 0, 90.5, 0}, "row 2: factor 1 (s2): the latitude 90.5"},
		{"s2", LatLon, []float64{0, 360, 0, -999}, "row 2: factor 1 (s2): the angle -999"},
		{"e1,s2", "", []float64{5, 1, 0, 0, 5, 1.01, 0, 0}, "row 2: factor 2 (s2): the point has length 1.01"},
		{"h1", "", []float64{1, 0, -1, 0}, "row 2: factor 1 (h1): the point is off the hyperboloid"},
		{"p1:-4", "", []float64{0.49, 0.5}, "row 2: factor 1 (p1:-4)"},
		{"t1", "", []float64{6.2832, 170}, "--angles degrees"},
		{"e1", "", []float64{0, math.NaN()}, "row 2"},
		{"s2", "", []float64{1, 2, 3, 4}, "row 1: 2 columns where 3 are needed (factor s2 takes 3); for latitude"},
		{"t2", LatLon, []float64{1, 2, 3, 4}, "needs an s2 factor"},
		{"s2", Degrees, []float64{1, 2, 3, 4}, "no angle columns"},
		{"t1", "turns", []float64{1, 2}, "unknown angles"},
	} {
		rows := cloud.Cloud{Dim: len(c.rows) / 2, Coords: c.rows}
		units, err := NewUnits(mustParse(t, c.signature), c.angles, rows, nil)
		if err == nil {
			_, err = units.Points(rows)
		}
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s %v: got %v, want %q", c.signature, c.rows, err, c.want)
		}
	}
}

func TestPlacesAreNamedOrRefused(t *testing.T) {
	for header, latitude := range map[string]string{
		"lng,Latitude": "Latitude", "East,North": "North", "Y,X": "Y", "a,b": "a", "plate_a,plate_b": "plate_a",
		"X,Y": "", "POINT_X,POINT_Y": "", "x (deg),y (deg)": "", "lat1,lat2": "",
	} {
		names := strings.Split(header, ",")
		units, err := NewUnits(mustParse(t, "s2"), LatLon, cloud.New(1, 2), names)
		if (err != nil) != (latitude == "") || (err == nil && !strings.Contains(units.Places(names), latitude+`" as the latitude`)) {
			t.Errorf("%s: took %s, %v", header, units.Places(names), err)
		}
	}
}
