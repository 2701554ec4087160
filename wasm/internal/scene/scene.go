// Package scene turns a cloud into what a screen can draw: a few thousand points in the unit ball
// of two or three dimensions, each with a level on a colour scale, and the marks of its tube.
package scene

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
)

// MaxPoints is the most points that a scene shows.
const MaxPoints = 12_000

// farAway is off any screen, yet within float32.
const farAway = 1e6

// Position is a place in a scene.
type Position [3]float32

// Scene is a view of a cloud.
type Scene struct {
	// Positions are in the unit ball, but for a number of Strays far outside it. Their third
	// coordinate is 0 where the scene is Flat.
	Positions []Position `json:"positions"`
	Strays    int        `json:"strays"`
	Flat      bool       `json:"flat"`
	// Points and Dim are the size of the whole cloud.
	Points int `json:"points"`
	Dim    int `json:"dim"`
	// Variance is the share of the cloud's variance that the view holds: 1 up to three dimensions.
	Variance float64 `json:"variance"`
	// Unit is the length, in the cloud's units, of 1 in the scene, and Origin is where its space has its origin.
	Unit   float64  `json:"unit"`
	Origin Position `json:"origin"`
	// Wires holds the ends of a mesh's edges, as places among the Positions.
	Wires [][2]int32 `json:"wires,omitempty"`

	points cloud.Cloud
	// filling holds points on a mesh's faces.
	filling cloud.Cloud
	shown   []int
	centre  []float64
	axes    cloud.Cloud
}

// New shows a cloud in its own axes, or above three dimensions in its first principal axes.
// A larger cloud than MaxPoints is shown by a random subset, always the same one.
func New(points cloud.Cloud) (*Scene, error) {
	s := &Scene{Points: points.Len(), Dim: points.Dim, Flat: points.Dim < 3, Variance: 1, points: points}
	s.shown = rand.New(rand.NewPCG(1, 1)).Perm(s.Points)[:min(s.Points, MaxPoints)]
	slices.Sort(s.shown)
	subset := points.Pick(s.shown)
	s.centre, s.axes = subset.Mean(), cloud.New(min(s.Dim, 3), s.Dim)
	for k := range s.axes.Len() {
		s.axes.At(k)[k] = 1
	}
	if s.Dim > 3 {
		var err error
		if s.axes, err = leadingAxes(subset); err != nil {
			return nil, err
		}
		s.Variance = s.heldVariance(subset)
	}
	s.frame(subset)
	s.Positions = s.Place(subset.Rows())
	s.Origin = s.Place(cloud.New(1, s.Dim).Rows())[0]
	return s, nil
}

// frame centres and scales the view on the bulk of the points, so that a stray one cannot shrink
// the rest to a dot.
func (s *Scene) frame(points cloud.Cloud) {
	n := points.Len()
	projected, values := make([][]float64, n), make([]float64, n)
	for i := range projected {
		projected[i] = s.project(points.At(i))
	}
	middle := make([]float64, s.axes.Len())
	for k := range middle {
		for i := range values {
			values[i] = projected[i][k]
		}
		slices.Sort(values)
		middle[k] = (values[n/100] + values[n-1-n/100]) / 2
		floats.AddScaled(s.centre, middle[k], s.axes.At(k))
	}
	for i := range values {
		values[i] = floats.Distance(projected[i], middle, 2)
	}
	slices.Sort(values)
	inside := sort.Search(n, func(i int) bool { return values[i] > 2*values[n-1-n/100] })
	s.Strays, s.Unit = n-inside, cmp.Or(values[inside-1], 1)
}

// Place finds points of the cloud's space, such as a witness, in the scene.
func (s *Scene) Place(points [][]float64) []Position {
	positions := make([]Position, len(points))
	for i, point := range points {
		for k, coordinate := range s.project(point) {
			positions[i][k] = float32(min(max(coordinate/s.Unit, -farAway), farAway))
		}
	}
	return positions
}

func (s *Scene) project(point []float64) []float64 {
	offset := floats.SubTo(make([]float64, s.Dim), point, s.centre)
	projected := make([]float64, s.axes.Len())
	for k := range projected {
		projected[k] = floats.Dot(offset, s.axes.At(k))
	}
	return projected
}
