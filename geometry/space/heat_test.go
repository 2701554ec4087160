package space

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/integrate/quad"
)

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s: got %.6g, want %.6g ± %g", what, got, want, tolerance)
	}
}

// On S³ the kernel is a sum over the geodesics, of length l: exp(s/2)·(2πs)^(−3/2)·l/sin l·exp(−l²/2s).
func TestSphereKernelMatchesTheClosedFormOnS3(t *testing.T) {
	for _, time := range []float64{1e-9, 1e-4, 0.01, 0.05, 0.3, 1, 5, 50} {
		for _, r := range []float64{min(0.5*math.Sqrt(time), 1), min(2.5*math.Sqrt(time), 3)} {
			var want float64
			for turn := -20.0; turn <= 20; turn++ {
				l := r + 2*math.Pi*turn
				want += l / math.Sin(r) * math.Exp(time/2-l*l/(2*time)) / math.Pow(2*math.Pi*time, 1.5)
			}
			got, _, _ := sphereKernelOf(3).at(math.Pow(math.Sin(r/2), 2), time)
			if time > 10 { // the sum has cancelled to nothing, and the kernel is uniform
				want = 1 / (2 * math.Pi * math.Pi)
			}
			near(t, fmt.Sprint("log kernel at ", r, " after ", time), got, math.Log(want), 3e-3)
		}
	}
}

func TestSphereKernelsHaveMassOneAndFitTheirDraws(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for _, dim := range []int{1, 2, 20, 128} {
		n, kernel := float64(dim), sphereKernelOf(dim)
		ring := sphereLogVolume(n - 1)
		for _, time := range []float64{0.002, 0.03, 0.4, 3} {
			what := fmt.Sprint("S", dim, " after ", time)
			mass := quad.Fixed(func(r float64) float64 {
				logDensity, _, _ := kernel.at(math.Pow(math.Sin(r/2), 2), time)
				return math.Exp(logDensity + ring + (n-1)*math.Log(math.Sin(r)))
			}, 0, math.Pi, 300, nil, 0)
			near(t, what+": mass", mass, 1, 1e-6)
			var gap float64
			for range 10000 {
				gap += (1 - math.Cos(kernel.drawDistance(time, random))) / 10000
			}
			near(t, what+": mean cosine", gap/-math.Expm1(-n*time/2), 1, 0.05)
		}
	}
}

func TestWrappedNormalMatchesASumOfImages(t *testing.T) {
	for _, time := range []float64{0.02, 0.6, 1.19, 1.21, 9} {
		exact := func(angle float64) float64 {
			var sum float64
			for turn := -9.0; turn <= 9; turn++ {
				image := angle + 2*math.Pi*turn
				sum += math.Exp(-image * image / (2 * time))
			}
			return math.Log(sum / math.Sqrt(2*math.Pi*time))
		}
		for _, angle := range []float64{-3.1, -1, 0, 0.3, 2.9} {
			const h = 1e-4
			value, slope, bend := wrappedNormal(angle, time)
			near(t, "value", value, exact(angle), 1e-6)
			near(t, "slope", slope, (exact(angle+h)-exact(angle-h))/(2*h), 1e-5)
			near(t, "bend", bend, (exact(angle+h)-2*exact(angle)+exact(angle-h))/(h*h), 1e-3)
		}
	}
}
