package tube

import (
	"math"
	"testing"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/diffusion/exact"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/shape"
)

func calibrated(t *testing.T, denoiser diffusion.Denoiser, data Data, n int) (*Schedule, cloud.Cloud) {
	t.Helper()
	data.Axes, _ = data.Points.PrincipalAxes()
	schedule, err := Calibrate(t.Context(), denoiser, data, 1, nil)
	if err == nil {
		err = schedule.Check(denoiser.Dim())
	}
	if err != nil {
		t.Fatal(err)
	}
	samples, err := schedule.Sampler(schedule.Calls).Sample(t.Context(), denoiser, 2, 0, n)
	if err != nil {
		t.Fatal(err)
	}
	return schedule, samples
}

func TestFewCallsLandOnASphereOfAnyDimension(t *testing.T) {
	for _, spec := range []string{"circle", "sphere:n=2", "sphere:n=20"} {
		sphere, _ := shape.Parse(spec)
		data := Data{Points: sphere.Sample(500, diffusion.Stream(1, 0)), Shape: sphere, Radius: 1}
		schedule, samples := calibrated(t, exact.OfShape(sphere), data, 1000)
		off := (&judge{data: data}).offShape(samples, 1)
		if schedule.Calls > 7 || off > 1.15*schedule.Reference.OffShape {
			t.Errorf("%s: %d calls end %g from the shape, and the reference %g", spec, schedule.Calls, off, schedule.Reference.OffShape)
		}
		if got := len(schedule.Sampler(17).Plan); got != 17 {
			t.Errorf("%s: asked for 17 calls, and got %d", spec, got)
		}
	}
}

// The sliced distance cannot see a density that ripples from cell to cell, so this looks for one.
func TestCellsLeaveNoRipple(t *testing.T) {
	const cells, bins, n = 12, 96, 200_000
	circle, _ := shape.Parse("circle")
	points := cloud.New(40*cells, 2)
	for i := range points.Len() {
		points.At(i)[1], points.At(i)[0] = math.Sincos(2 * math.Pi * float64(i) / float64(points.Len()))
	}
	_, samples := calibrated(t, exact.OfShape(circle), Data{Points: points, Shape: circle, Radius: 1}, n)
	density := make([]float64, bins)
	for i := range n {
		density[int(bins*(math.Atan2(samples.At(i)[1], samples.At(i)[0])/(2*math.Pi)+0.5))%bins] += bins / float64(n)
	}
	if spread := stat.StdDev(density, nil); spread > 1.6*math.Sqrt(bins/float64(n)) {
		t.Errorf("the density varies by %g", spread)
	}
}

// boxData is the exact denoiser of a centred Gaussian with the given spread in each column.
type boxData []float64

func (b boxData) Dim() int { return len(b) }

func (b boxData) Denoise(dst, x cloud.Cloud, sigma float64) error {
	for k, v := range x.Coords {
		spread := b[k%len(b)]
		dst.Coords[k] = v * spread * spread / (spread*spread + sigma*sigma)
	}
	return nil
}

func TestNarrowAndConstantColumnsKeepTheirSpread(t *testing.T) {
	box, random := boxData{1, 1e-3, 0}, diffusion.Stream(1, 0)
	points := cloud.New(1000, 3)
	for k := range points.Coords {
		points.Coords[k] = box[k%3] * random.NormFloat64()
	}
	_, samples := calibrated(t, box, Data{Points: points}, 10_000)
	for j, got := range samples.Spreads() {
		if math.Abs(got-box[j]) > 0.08*box[j] {
			t.Errorf("column %d spreads %g, want %g", j, got, box[j])
		}
	}
}

// countedDenoiser counts the rows that it is given.
type countedDenoiser struct {
	diffusion.Denoiser
	rows int
}

func (c *countedDenoiser) Denoise(dst, x cloud.Cloud, sigma float64) error {
	c.rows += x.Len()
	return c.Denoiser.Denoise(dst, x, sigma)
}

func TestWithNoTimeLeftAFewCallsStillGiveASoundPlan(t *testing.T) {
	sphere, _ := shape.Parse("sphere:n=2")
	data := Data{Points: sphere.Sample(500, diffusion.Stream(1, 0)), Shape: sphere, Radius: 1}
	data.Axes, _ = data.Points.PrincipalAxes()
	denoiser := &countedDenoiser{Denoiser: exact.OfShape(sphere)}
	schedule, err := CalibrateBy(t.Context(), time.Now(), denoiser, data, 1, nil)
	if err != nil || schedule.Check(3) != nil || denoiser.rows > 5000 {
		t.Fatalf("%d rows were denoised: %v", denoiser.rows, err)
	}
	samples, _ := schedule.Sampler(schedule.Calls).Sample(t.Context(), denoiser, 2, 0, 500)
	if off := (&judge{data: data}).offShape(samples, 1); off > 1e-3 {
		t.Errorf("%d calls end %g from the shape", schedule.Calls, off)
	}
}

func TestStandardRefusesEachKindOfLoss(t *testing.T) {
	wanted := standard{mostSliced: 0.01, mostOffShape: 0.2, leastOffShape: 0.1, spreads: []float64{1}}
	right, narrow := cloud.Cloud{Dim: 1, Coords: []float64{-1, 1}}, cloud.Cloud{Dim: 1, Coords: []float64{-0.9, 0.9}}
	if !wanted.keptBy(Quality{0.01, 0.15}, right) || wanted.keptBy(Quality{0.01, 0.15}, narrow) {
		t.Error("a column's spread is misjudged")
	}
	for _, lost := range []Quality{{0.02, 0.15}, {0.01, 0.3}, {0.01, 0.05}, {math.NaN(), 0.15}} {
		if wanted.keptBy(lost, right) {
			t.Errorf("%+v passed", lost)
		}
	}
}
