package shape

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestSketchesLieOnTheShapeAndItsTube(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, spec := range []string{"points", "circle:r=2", "sphere", "ellipse:a=1,b=3", "torus:R=3,r=2", "arcs"} {
		parsed, err := Parse(spec)
		if err != nil {
			t.Fatal(err)
		}
		pictured, _ := parsed.In(3)
		wide, _ := parsed.In(9)
		sketch, foot := wide.Sketch(), make([]float64, 9)
		for want, lines := range map[float64][][]Place{0: sketch.Lines, wide.Radius(): sketch.Ribs} {
			for _, line := range lines {
				for _, place := range line {
					if got := pictured.Nearest(foot[:3], place[:]); math.Abs(got-want) > 1e-9 || math.Hypot(place[0], place[1]) > sketch.Extent+0.01 {
						t.Fatalf("%s: %v is %g from the shape, want %g, within the extent %g", spec, place, got, want, sketch.Extent)
					}
				}
			}
		}
		x := make([]float64, 9)
		for j := range x {
			x[j] = random.NormFloat64()
		}
		if place := wide.Place(x); sketch.Planar && math.Abs(pictured.Nearest(foot[:3], place[:])-wide.Nearest(foot, x)) > 1e-12 {
			t.Errorf("%s: the picture does not keep the distance of %v", spec, x)
		}
	}
}
