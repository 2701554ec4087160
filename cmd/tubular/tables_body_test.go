package main

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/tubular/tubular/diffusion/phase"
	"github.com/tubular/tubular/geometry/pointfile"
)

func numbersIn(t *testing.T, name string, columns string) [][]float64 {
	t.Helper()
	contents, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	table, err := pointfile.Read(bytes.NewReader(contents), pointfile.Options{Columns: strings.Split(columns, ",")})
	if err != nil {
		t.Fatal(err)
	}
	return table.Points.Rows()
}

func TestLabelledPlacesKeepTheirMapAndTheirSeam(t *testing.T) {
	t.Chdir(t.TempDir())
	saveRows(t, "fiji.csv", "lat,lon,side", func(random *rand.Rand, i int) string {
		longitude := math.Remainder(180+3*random.NormFloat64(), 360)
		return fmt.Sprintf("%.4f,%.4f,%s", random.NormFloat64(), longitude, []string{"north", "south"}[i%2])
	})
	runJSON[any](t, "train", "fiji.csv", "--angles", "latlon", "--components", "1", "--steps", "2", "--seed", "1", "-o", "model")
	runJSON[any](t, "density", "model", "--rows", "4", "-o", "grid.csv")
	report := runJSON[struct{ NLL float64 }](t, "evaluate", "model", "fiji.csv", "--paths", "0", "-o", "scores.csv", "--plot", "map.png")
	var scores []float64
	for _, row := range numbersIn(t, "scores.csv", "log_density") {
		scores = append(scores, row[0])
	}
	if mean := stat.Mean(scores, nil); math.Abs(mean+report.NLL) > 1e-3 {
		t.Errorf("the rows' mean log-density is %g, and the NLL %g", mean, report.NLL)
	}
	for _, others := range [][]string{nil, {"--given", "side=north"}} {
		runJSON[any](t, append([]string{"sample", "model", "-n", "200", "-o", "near.csv", "--seed", "1", "--given", "lon=178:182"}, others...)...)
		west := 0
		for _, row := range numbersIn(t, "near.csv", "lon") {
			if math.Abs(row[0]) < 178 || math.Abs(row[0]) > 180 {
				t.Fatalf("with %v, a longitude is %g", others, row[0])
			}
			if row[0] < 0 {
				west++
			}
		}
		if west < 60 || west > 140 {
			t.Errorf("with %v, %d of 200 places are west of the seam", others, west)
		}
	}
}

func TestLabelledDirectionsStayOnTheirSphere(t *testing.T) {
	t.Chdir(t.TempDir())
	saveRows(t, "rays.csv", "x,y,z,side", func(random *rand.Rand, i int) string {
		v := []float64{random.NormFloat64(), random.NormFloat64(), random.NormFloat64()}
		floats.Scale(1/floats.Norm(v, 2), v)
		if i%20 == 1 {
			return fmt.Sprintf("%.8f,,,left", v[0])
		}
		return fmt.Sprintf("%.8f,%.8f,%.8f,%s", v[0], v[1], v[2], []string{"left", "right"}[i%2])
	})
	runJSON[any](t, "train", "rays.csv", "--manifold", "s2", "--components", "1", "--steps", "2", "--seed", "1", "-o", "model")
	runJSON[any](t, "sample", "model", "-n", "50", "-o", "left.csv", "--given", "side=left")
	runJSON[any](t, "impute", "model", "rays.csv", "-o", "best.csv")
	runJSON[any](t, "impute", "model", "rays.csv", "-o", "draws.csv", "--draws", "2")
	for _, name := range []string{"left.csv", "best.csv", "draws.csv"} {
		for _, row := range numbersIn(t, name, "x,y,z") {
			if math.Abs(floats.Norm(row, 2)-1) > 1e-6 {
				t.Fatalf("%s has the direction %v", name, row)
			}
		}
	}
}

func TestALabelledCloudHasItsPhases(t *testing.T) {
	t.Chdir(t.TempDir())
	saveRows(t, "ring.csv", "side,x,y", func(random *rand.Rand, _ int) string {
		y, x := math.Sincos(2 * math.Pi * random.Float64())
		return fmt.Sprintf("%t,%.6f,%.6f", y > 0, x, y)
	})
	runJSON[any](t, "train", "ring.csv", "--steps", "2", "--seed", "1", "-o", "model")
	runJSON[any](t, "phase", "model", "--data", "ring.csv", "-n", fmt.Sprint(phase.MinParticles), "--starts", "standard", "-o", "report")
}
