package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/tubular/tubular/geometry/implicit"
	"github.com/tubular/tubular/geometry/reach"
	"github.com/tubular/tubular/geometry/shape"
)

// benchImplicit prints the tables named "equations", "fits" and "aeir", or all three.
func benchImplicit(ctx context.Context, args []string) error {
	for _, table := range []struct {
		name  string
		print func(context.Context) error
	}{{"equations", equationTable}, {"fits", globalFitTable}, {"aeir", aeirTable}} {
		if len(args) > 0 && !slices.Contains(args, table.name) {
			continue
		}
		if err := table.print(ctx); err != nil {
			return err
		}
	}
	return nil
}

func equationTable(ctx context.Context) error {
	// The ellipsoid's squared half-axes are one over the eigenvalues of its quadratic form.
	root := math.Hypot(0.25, 1.0/14)
	shortest, longest := 1/math.Sqrt(0.75+root), 1/math.Sqrt(0.75-root)
	printHeader("Equations", "Box", "R1", "Relative error", "R2", "Relative error", "Seconds")
	for _, c := range []struct {
		equations []string
		box       string
		r1, r2    float64
	}{
		{[]string{"x^4 - x^2*y^2 + y^4 - 4x^2 - 2y^2 - x - 4y + 1"}, "-4:4", 0.10362272960376587, 0.2513222014984109},
		{[]string{"x^2 + y^2 + z^2/2 + x*z/7 = 1"}, "-3:3", shortest * shortest / longest, shortest},
		{[]string{"x^2 + y^2 + z^2/2 = 1"}, "-3:3", 1 / math.Sqrt2, 1},
		{[]string{"(x^2+y^2+z^2+8)^2 = 36(x^2+y^2)"}, "-5:5", 1, 1},
		{[]string{"x^2 + 1e6*y^2 = 1"}, "-3:3", 1e-6, 1e-3},
		{[]string{"(x^2+y^2-1)*((x-2)^2+(y-1)^2-1e-10)"}, "-3:3", 1e-5, 1e-5},
		{[]string{"x^2+y^2 = 1", "z^2+w^2 = 1/4"}, "-2:2", 0.5, 0.5},
	} {
		args, label := []string{"radius", "--box=" + c.box}, ""
		for _, text := range c.equations {
			args, label = append(args, "--equation", text), label+"`"+text+"` "
		}
		var result reach.Result
		spent, err := runTubular(ctx, &result, args...)
		if err != nil {
			return err
		}
		printRow(label, c.box, c.r1, radiusMiss(result.R1, c.r1), c.r2, radiusMiss(result.R2, c.r2), spent.seconds)
	}
	return nil
}

// radiusMiss is the relative error of a radius, and infinite where there is none.
func radiusMiss(got *float64, want float64) float64 {
	if got == nil {
		return math.Inf(1)
	}
	return math.Abs(*got/want - 1)
}

// fittedCase is a noisy sample of a known shape. paper holds the errors in R1 and R2 of the paper's Table 5.
type fittedCase struct {
	spec   string
	points int
	noise  float64
	seeds  int
	paper  string
}

var fittedCases = []fittedCase{
	{"circle", 2000, 0.01, 50, "0.5, 0.1"},
	{"sphere:n=2", 5000, 0.01, 20, "6.3, 0.3"},
	{"sphere:n=128", 20000, 0.01, 5, "6.8, 7.8"},
	{"ellipse:a=1.05,b=1", 2000, 0.01, 50, ""},
	{"ellipse:a=2,b=1", 2000, 0.005, 50, ""},
	{"torus:R=3,r=1", 5000, 0.01, 20, ""},
	{"torus:R=3,r=1", 300, 0, 20, ""},
}

func globalFitTable(ctx context.Context) error {
	printHeader("Shape", "Points", "Noise", "Seeds", "Accepted", "Interval holds the truth", "Worst error in R1, %", "Worst error in R2, %", "Widest interval, %")
	for _, c := range fittedCases {
		known, err := shape.Parse(c.spec)
		if err != nil {
			return err
		}
		r1, r2 := known.Radii()
		var accepted, held int
		var worst1, worst2, widest float64
		for seed := range c.seeds {
			random := rand.New(rand.NewPCG(uint64(seed), 0))
			points := known.Sample(c.points, random)
			for i := range points.Coords {
				points.Coords[i] += c.noise * random.NormFloat64()
			}
			fit, err := implicit.FitCloud(ctx, points)
			if err != nil {
				continue
			}
			if accepted++; fit.Interval[0] <= known.Radius() && known.Radius() <= fit.Interval[1] {
				held++
			}
			worst1, worst2 = max(worst1, radiusMiss(&fit.R1, r1)), max(worst2, radiusMiss(&fit.R2, r2))
			widest = max(widest, (fit.Interval[1]-fit.Interval[0])/known.Radius())
		}
		printRow(c.spec, c.points, c.noise, c.seeds, accepted, held, 100*worst1, 100*worst2, 100*widest)
	}
	return ctx.Err()
}

func aeirTable(ctx context.Context) error {
	printHeader("Shape", "Points", "Noise", "Verdict", "Error in R1, %", "Error in R2, %", "The paper's, %", "Seconds")
	for _, c := range fittedCases {
		known, err := shape.Parse(c.spec)
		if err != nil {
			return err
		}
		var result reach.Result
		spent, err := runTubular(ctx, &result, "radius", "--shape", c.spec, "-n", strconv.Itoa(c.points),
			"--noise", fmt.Sprint(c.noise), "--method", "aeir", "--seed", "1")
		if err != nil {
			return err
		}
		r1, r2 := known.Radii()
		printRow(c.spec, c.points, c.noise, result.Verdict, 100*radiusMiss(result.R1, r1), 100*radiusMiss(result.R2, r2), c.paper, spent.seconds)
	}
	return nil
}
