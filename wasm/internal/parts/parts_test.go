package parts

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/tubular/tubular/geometry/shape"
)

func TestSharesAreThoseOfTheShapesOwnSamples(t *testing.T) {
	const n = 40_000
	for _, spec := range []string{"ellipse:a=3,b=1", "ellipse:a=0.5,b=4", "arcs:a=1,b=2", "torus:R=2,r=1.5", "circle", "sphere", "points"} {
		known, err := shape.ParseIn(spec, 3)
		if err != nil {
			t.Fatal(err)
		}
		var points []float32
		for _, v := range known.Sample(n, rand.New(rand.NewPCG(1, 1))).Coords {
			points = append(points, float32(v))
		}
		halves := Of(known)
		for k, count := range halves.Count(points, 3) {
			if part := halves.Parts[k]; math.Abs(float64(count)/n-part.Share) > 0.01 {
				t.Errorf("%s: %d of %d points lie on the %s, whose share is %v", spec, count, n, part.Name, part.Share)
			}
		}
	}
}

// The arcs' nearest ends are 150° apart.
func TestTheGapBetweenArcsFollowsTheLawOfCosines(t *testing.T) {
	got, want := *EdgeGap(shape.Known{Form: shape.Arcs{A: 2, B: 3}}), math.Sqrt(4+9-12*math.Cos(5*math.Pi/6))
	if math.Abs(got-want) > 1e-12 {
		t.Errorf("the gap is %v, want %v", got, want)
	}
	if EdgeGap(shape.Known{Form: shape.Ellipse{A: 2, B: 1}}) != nil {
		t.Error("an ellipse has an edge")
	}
}
