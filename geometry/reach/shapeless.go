package reach

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// looseBound bounds the radius where nothing else does. A sample lies in the unit ball, no closed
// shape within a ball has a larger radius than it, and the margin is for parts that the points miss.
const looseBound = 1.25

const (
	// A cloud is hollow if, at the middle of over hollowShare of some chords, the points are hollowContrast
	// times sparser than at either end. Counted over hollowNeighbours, chance does that once in 100.
	hollowShare, hollowContrast    = 0.2, 1.7
	hollowChords, hollowNeighbours = 300, 10
	// A cloud fills its space if its dimension is over fillingShare of that of its shuffled coordinates.
	// It takes fewestToFill points to tell, doubled for each further coordinate up to four.
	fillingShare, fewestToFill = 0.8, 40
	// The density is read from densityNeighbours, to about 15%, at up to densityProbes points.
	densityNeighbours, densityProbes = 40, 1000
)

// judgeShapeless gives the verdict where no neighbourhood of any size looks like a plane.
func (f *fit) judgeShapeless(ctx context.Context) (*Result, error) {
	n, dim := f.points.Len(), f.points.Dim
	estimate, shapeless, err := f.growths(ctx)
	if err != nil {
		return nil, err
	}
	r := &Result{Method: "none", Dimension: dim, Interval: Interval{High: looseBound}}
	fills := estimate > fillingShare*shapeless && n >= fewestToFill<<min(dim-1, 3)
	switch {
	case dim == 1 && len(f.origin) > 1, fills && dim < len(f.origin) && !f.looksLikeNoise() && !f.hollow():
		r.Components = 1
		r.SetNoise(0)
		r.refuseFlat()
	case fills:
		r.Verdict, r.Reason = Noisy, "the cloud fills its space, or its noise hides any shape"
	default:
		return f.judgePlaneless(max(1, min(int(math.Round(estimate)), dim-1))), nil
	}
	return f.withoutModel(r), nil
}

// looksLikeNoise tells a blurred shape from a piece of a flat space. Noise thins out gradually, and
// in a plane it must also leave a hollow, since a bell on a plane is still a plane.
func (f *fit) looksLikeNoise() bool {
	search, k := f.index.NewSearcher(), min(f.points.Len()/8, densityNeighbours)
	width := func(x []float64) float64 { return search.Nearest(x, k)[k-1].Distance }
	widths := make([]float64, min(f.points.Len(), densityProbes))
	for i := range widths {
		widths[i] = width(f.points.At(i))
	}
	slices.Sort(widths)
	typical := widths[len(widths)/2]
	thinsOut := widths[len(widths)*99/100] > 2*typical
	return thinsOut && (f.points.Dim > 2 || width(f.points.Mean()) > typical)
}

// hollow reports a cloud that is mostly gaps, as a blurred roll or shell is and a piece of a flat space is not.
// Its chords' middles often lie where the points are far sparser than at their ends.
func (f *fit) hollow() bool {
	search, chords := f.index.NewSearcher(), min(f.points.Len()/2, hollowChords)
	width := func(x []float64) float64 { return search.Nearest(x, hollowNeighbours)[hollowNeighbours-1].Distance }
	sparser, middle := 0, make([]float64, f.points.Dim)
	for i := range chords {
		x, y := f.points.At(2*i), f.points.At(2*i+1)
		floats.Scale(0.5, floats.AddTo(middle, x, y))
		if math.Pow(width(middle)/max(width(x), width(y)), float64(f.points.Dim)) > hollowContrast {
			sparser++
		}
	}
	return float64(sparser) > hollowShare*float64(chords)
}

func (f *fit) judgeClusters() *Result {
	return &Result{
		Verdict: Noisy, Reason: "the points gather in clusters, each of which fills its space",
		Method: "none", Dimension: f.points.Dim, Interval: Interval{High: looseBound},
	}
}

// judgeFlat gives the verdict where the cloud spreads beyond its noise in no more directions than the
// dimension that it shows. quiet is the cloud within those.
func (f *fit) judgeFlat(ctx context.Context, quiet *sample, dim int, noise float64) (*Result, error) {
	if quiet.points.Dim < dim || noise > loudestNoise*quiet.narrowestSpread() {
		// This is no plane, but a blob that is thinner one way.
		return f.judgeShapeless(ctx)
	}
	f = newFit(quiet)
	if dim > 1 && f.hollow() {
		return f.judgeShapeless(ctx)
	}
	r := &Result{Method: "principal axes", Dimension: dim, Components: 1}
	r.SetNoise(noise)
	r.refuseFlat()
	return f.withoutModel(r), nil
}

// judgeFewPoints measures a cloud that is a few points, each repeated: a shape of dimension 0.
func (f *fit) judgeFewPoints() *Result {
	r := &Result{Verdict: Resolved, Method: "repeated points", LimitedBy: Bottleneck, Components: f.points.Len()}
	r.SetNoise(0)
	radius := math.Inf(1)
	for i := range f.points.Len() {
		for j := range i {
			if half := floats.Distance(f.points.At(i), f.points.At(j), 2) / 2; half < radius {
				radius, r.Witness = half, [][]float64{f.points.At(i), f.points.At(j)}
			}
		}
	}
	r.Radius, r.R2, r.Interval = Finite(radius), Finite(radius), Interval{radius, radius}
	f.components = func(point int) int { return point }
	f.describer = func() describer {
		return func(point int) Local {
			return Local{Radius: f.index.NewSearcher().Nearest(f.points.At(point), 2)[1].Distance / 2}
		}
	}
	return r
}
