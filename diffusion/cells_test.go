package diffusion

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
)

func TestCellStartKeepsTheMomentsAndNoPoint(t *testing.T) {
	for _, size := range []struct{ n, dim int }{{20, 2}, {90, 1}, {3000, 3}, {500, 160}} {
		random, points := Stream(1, size.n), cloud.New(size.n, size.dim)
		for k := range points.Coords {
			points.Coords[k] = random.ExpFloat64() * float64(1+k%size.dim%3)
		}
		points.Coords[0] = 100 // An outlier would be a cell of its own.
		axes, _ := points.PrincipalAxes()
		start, err := CellStart(points, random.Perm(size.n), axes, random)
		if err != nil {
			t.Fatal(err)
		}
		mean, variance := make([]float64, size.dim), 0.0
		for _, gaussian := range start {
			if gaussian.Weight*float64(size.n) < leastCellPoints-1e-9 {
				t.Errorf("%+v: a cell has the share %g", size, gaussian.Weight)
			}
			floats.AddScaled(mean, gaussian.Weight, gaussian.Mean)
			variance += gaussian.Weight * (math.Pow(floats.Distance(gaussian.Mean, axes.Mean, 2), 2) + float64(size.dim)*gaussian.Spread*gaussian.Spread)
			for _, factor := range gaussian.Factors {
				variance += gaussian.Weight * floats.Dot(factor, factor)
			}
		}
		if !floats.EqualApprox(mean, axes.Mean, 1e-9) || math.Abs(variance/floats.Dot(axes.Spread, axes.Spread)-1) > 1e-9 {
			t.Errorf("%+v: mean %v, total variance %g", size, mean, variance)
		}
	}
}

func TestNoCellIsOneRepeatedPoint(t *testing.T) {
	for _, repeats := range []int{25, 400, 10_000} {
		random, points := Stream(1, repeats), cloud.New(400+repeats, 1)
		for i := range points.Coords {
			points.Coords[i] = 50
			if i < 400 {
				points.Coords[i] = random.NormFloat64()
			}
		}
		axes, _ := points.PrincipalAxes()
		start, err := CellStart(points, random.Perm(401), axes, random)
		if err != nil || len(start) < 2 {
			t.Fatalf("start %v, error %v", start, err)
		}
		for _, gaussian := range start {
			if math.Abs(gaussian.Mean[0]-50) < 0.05 {
				t.Errorf("a point repeated %d times is the cell %+v", repeats, gaussian)
			}
		}
	}
}
