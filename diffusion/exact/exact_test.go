package exact

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/shape"
)

func mustParse(t testing.TB, spec string) shape.Known {
	t.Helper()
	known, err := shape.Parse(spec)
	if err != nil {
		t.Fatal(err)
	}
	return known
}

func denoise(t testing.TB, d diffusion.Denoiser, x cloud.Cloud, sigma float64) cloud.Cloud {
	t.Helper()
	dst := cloud.New(x.Len(), x.Dim)
	if err := d.Denoise(dst, x, sigma); err != nil {
		t.Fatal(err)
	}
	return dst
}

// mesh is a shape cut into small pieces, each with its length or area.
type mesh struct {
	points cloud.Cloud
	sizes  []float64
}

func (m *mesh) add(size float64, point ...float64) {
	m.points = cloud.Cloud{Dim: len(point), Coords: append(m.points.Coords, point...)}
	m.sizes = append(m.sizes, size)
}

func (m *mesh) mean(x []float64, sigma float64) []float64 {
	gaps := make([]float64, len(m.sizes))
	for i := range gaps {
		gaps[i] = floats.Distance(x, m.points.At(i), 2)
	}
	mean, total, least := make([]float64, len(x)), 0.0, floats.Min(gaps)
	for i, gap := range gaps {
		weight := m.sizes[i] * math.Exp((least*least-gap*gap)/(2*sigma*sigma))
		floats.AddScaled(mean, weight, m.points.At(i))
		total += weight
	}
	return floats.ScaleTo(mean, 1/total, mean)
}

func meshOf(form shape.Form) (m mesh) {
	around := func(n int, from, to float64, visit func(cos, sin float64)) {
		for k := range n {
			sin, cos := math.Sincos(from + (to-from)*(float64(k)+0.5)/float64(n))
			visit(cos, sin)
		}
	}
	switch f := form.(type) {
	case shape.Ellipse:
		around(8000, 0, 2*math.Pi, func(c, s float64) { m.add(math.Hypot(f.A*s, f.B*c), f.A*c, f.B*s) })
	case shape.Arcs:
		for _, arc := range f.Pieces() {
			rule := newLegendre(2000)
			for k, node := range rule.nodes {
				s, c := math.Sincos(arc.From + (arc.To-arc.From)*node)
				m.add(arc.Radius*rule.weights[k], arc.Radius*c, arc.Radius*s)
			}
		}
	case shape.Torus:
		around(100, 0, 2*math.Pi, func(c, s float64) {
			ring := f.Major + f.Minor*c
			around(300, 0, 2*math.Pi, func(cu, su float64) { m.add(ring, ring*cu, ring*su, f.Minor*s) })
		})
	}
	return m
}

func TestQuadratureMatchesAFineMesh(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, spec := range []string{"ellipse:a=3,b=1", "ellipse:a=0.1,b=2", "arcs", "arcs:a=3,b=1", "torus", "torus:R=1.2,r=1"} {
		known := mustParse(t, spec)
		fine := meshOf(known.Form)
		for _, sigma := range []float64{0.01, 0.04, 0.15, 0.4, 1, 3, 150} {
			if known.IntrinsicDim() == 2 && sigma < 0.1 {
				continue // finer than the mesh
			}
			x := known.Sample(16, random)
			for i := range x.Coords {
				x.Coords[i] = []float64{0, x.Coords[i], x.Coords[i]}[random.IntN(3)] + []float64{0, sigma, 1}[random.IntN(3)]*random.NormFloat64()
			}
			got := denoise(t, OfShape(known), x, sigma)
			for i := range x.Len() {
				if want := fine.mean(x.At(i), sigma); !(floats.Distance(got.At(i), want, 2) < 3e-7) {
					t.Errorf("%s: D(%v, %g) = %v, want %v", spec, x.At(i), sigma, got.At(i), want)
				}
			}
		}
	}
}

func TestSpheresMatchClosedForms(t *testing.T) {
	for _, kappa := range []float64{1e-3, 0.5, 5, 12.9, 13.1, 20, 300, 1e4, 1e10} {
		if got, want := besselRatio(1.5, kappa), 1/math.Tanh(kappa)-1/kappa; math.Abs(got-want) > 1e-11 {
			t.Errorf("S², κ = %g: %g, want %g", kappa, got, want)
		}
		if i0, i1 := scaledBessel(kappa); math.Abs(besselRatio(1, kappa)-i1/i0) > 1e-9 {
			t.Errorf("S¹, κ = %g: %g by the fraction, %g by the series", kappa, besselRatio(1, kappa), i1/i0)
		}
		if got, want := besselRatio(10.5, kappa), kappa/(21+kappa*besselRatio(11.5, kappa)); math.Abs(got-want) > 1e-12 {
			t.Errorf("S²⁰, κ = %g: %g, and %g by the recurrence", kappa, got, want)
		}
	}
}

// Near the shape, D moves off the nearest point by σ² times half the mean curvature vector.
func TestSmallNoiseGivesTheNearestPoint(t *testing.T) {
	for _, spec := range []string{"points", "sphere:n=5", "ellipse", "torus", "arcs"} {
		known, _ := mustParse(t, spec).In(8)
		random := rand.New(rand.NewPCG(3, 4))
		x, foot := known.Sample(100, random), make([]float64, 8)
		for i := range x.Coords {
			x.Coords[i] += 0.05 * random.NormFloat64()
		}
		for _, sigma := range []float64{0.01, 1e-4, 1e-6, 1e-9, 1e-300} {
			allowed := 5*sigma*sigma + 1e-8
			if known.HasEdges() {
				allowed += sigma
			}
			got := denoise(t, OfShape(known), x, sigma)
			for i := range x.Len() {
				if known.Nearest(foot, x.At(i)); !(floats.Distance(foot, got.At(i), 2) < allowed) {
					t.Fatalf("%s: D(%v, %g) = %v, far from %v", spec, x.At(i), sigma, got.At(i), foot)
				}
			}
		}
	}
}

func TestCloudMatchesTheDirectSum(t *testing.T) {
	random, torus := rand.New(rand.NewPCG(5, 6)), mustParse(t, "torus")
	var direct mesh
	for _, point := range torus.Sample(333, random).Rows() {
		direct.add(1, point...)
	}
	x := torus.Sample(70, random)
	for _, sigma := range []float64{1e-6, 0.1, 1, 100} {
		got := denoise(t, OfCloud(direct.points), x, sigma)
		for i := range x.Len() {
			if want := direct.mean(x.At(i), sigma); !(floats.Distance(got.At(i), want, 2) < 1e-9) {
				t.Fatalf("D(%v, %g) = %v, want %v", x.At(i), sigma, got.At(i), want)
			}
		}
	}
	if OfCloud(x).Denoise(x, x, 0) == nil || OfShape(torus).Denoise(cloud.New(1, 2), cloud.New(1, 2), 1) == nil {
		t.Error("a zero noise level or a wrong dimension passed")
	}
}

func BenchmarkDenoise(b *testing.B) {
	for _, spec := range []string{"circle", "ellipse", "torus", "arcs"} {
		known := mustParse(b, spec)
		x := known.Sample(2000, rand.New(rand.NewPCG(1, 1)))
		for name, d := range map[string]diffusion.Denoiser{"shape": OfShape(known), "cloud": OfCloud(x)} {
			b.Run(spec+"/"+name, func(b *testing.B) {
				for b.Loop() {
					for _, sigma := range []float64{0.01, 0.1, 0.5, 2, 20} {
						denoise(b, d, x.Slice(0, 200), sigma)
					}
				}
			})
		}
	}
}

func ExampleOfShape() {
	points, _ := shape.Parse("points")
	denoised := cloud.New(1, 1)
	_ = OfShape(points).Denoise(denoised, cloud.Cloud{Dim: 1, Coords: []float64{0.5}}, 1)
	fmt.Printf("%.4f %.4f\n", denoised.Coords[0], math.Tanh(0.5))
	// Output: 0.4621 0.4621
}

// Queries share their passes over a large cloud, and each must still get its own answer.
func TestLargeCloudAnswersEachQueryAsIfAlone(t *testing.T) {
	random, points, x := rand.New(rand.NewPCG(1, 2)), cloud.New(250, 300), cloud.New(37, 300)
	for _, coords := range [][]float64{points.Coords, x.Coords} {
		for k := range coords {
			coords[k] = random.NormFloat64()
		}
	}
	got := cloud.New(x.Len(), x.Dim)
	if err := OfCloud(points).Denoise(got, x, 4); err != nil {
		t.Fatal(err)
	}
	for i, query := range x.Rows() {
		want, total := make([]float64, x.Dim), 0.0
		for _, point := range points.Rows() {
			weight := math.Exp(-math.Pow(floats.Distance(query, point, 2), 2) / (2 * 4 * 4))
			floats.AddScaled(want, weight, point)
			total += weight
		}
		floats.Scale(1/total, want)
		if !floats.EqualApprox(got.At(i), want, 1e-9) {
			t.Fatalf("query %d is off by %g", i, floats.Distance(got.At(i), want, 2))
		}
	}
}
