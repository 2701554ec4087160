// Package preset holds the site's example clouds: some whose radius can be measured, and some that show why
// an estimate fails.
package preset

import (
	"fmt"
	"math"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/shape"
)

// Recipe says how an example is drawn. Where it has a Shape, `tubular shape` draws the same points from
// the same values and seed.
type Recipe struct {
	Shape   string  `json:"shape,omitempty"`
	Ambient int     `json:"ambient"`
	Points  int     `json:"points"`
	Noise   float64 `json:"noise"`
	// curve stands in for a shape. Its angle runs once round the circle.
	curve func(angle float64) []float64
}

var recipes = map[string]Recipe{
	"peanut":   {curve: peanut, Ambient: 2, Points: 700, Noise: 0.002},
	"knot":     {curve: trefoil, Ambient: 3, Points: 2000, Noise: 0.005},
	"torus":    {Shape: "torus:R=3,r=1", Ambient: 3, Points: 4000},
	"ellipse":  {Shape: "ellipse:a=2,b=1", Ambient: 16, Points: 1500, Noise: 0.005},
	"sparse":   {Shape: "ellipse:a=3,b=1", Ambient: 2, Points: 24},
	"noisy":    {Shape: "ellipse:a=2,b=1", Ambient: 2, Points: 2000, Noise: 0.15},
	"crossing": {curve: figureEight, Ambient: 2, Points: 1500, Noise: 0.002},
}

// Draw draws the example of that name.
func Draw(name string, seed uint64) (cloud.Cloud, Recipe, error) {
	recipe, found := recipes[name]
	if !found {
		return cloud.Cloud{}, recipe, fmt.Errorf("there is no example %q; pick one from the list", name)
	}
	forPoints, forNoise := diffusion.Stream(seed, 0), diffusion.Stream(seed, 1)
	points := cloud.New(recipe.Points, recipe.Ambient)
	if recipe.curve != nil {
		// One point on each of some equal arcs leaves no gap in the picture.
		for i, point := range points.Rows() {
			copy(point, recipe.curve(2*math.Pi*(float64(i)+forPoints.Float64())/float64(recipe.Points)))
		}
	} else {
		known, err := shape.ParseIn(recipe.Shape, recipe.Ambient)
		if err != nil {
			return cloud.Cloud{}, recipe, err
		}
		points = known.Sample(recipe.Points, forPoints)
	}
	for i := range points.Coords {
		points.Coords[i] += recipe.Noise * forNoise.NormFloat64()
	}
	return points, recipe, nil
}

// peanut has two unequal lobes, and a waist that is narrower than either bends. Its points crowd at the ends,
// where plain noise puts few, so a late start goes wrong.
func peanut(angle float64) []float64 {
	angle -= 0.5 * math.Sin(angle)
	sin, cos := math.Sincos(angle - 0.4*math.Sin(2*angle))
	return []float64{cos * (2 - 0.45*sin*sin), sin*(0.25+1.5*cos*cos)*(1+0.2*cos) + 0.1*cos*cos}
}

func trefoil(angle float64) []float64 {
	return []float64{math.Sin(angle) + 2*math.Sin(2*angle), math.Cos(angle) - 2*math.Cos(2*angle), -math.Sin(3 * angle)}
}

// figureEight is Bernoulli's lemniscate.
func figureEight(angle float64) []float64 {
	sin, cos := math.Sincos(angle)
	return []float64{2 * cos / (1 + sin*sin), 2 * sin * cos / (1 + sin*sin)}
}
