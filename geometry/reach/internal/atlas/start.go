package atlas

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/reach/internal/patch"
	"github.com/tubular/tubular/internal/kernel"
)

const (
	// inheritedShare is the part of its parent's radius that a patch starts from.
	inheritedShare = 0.65
	// A parent of more than crowdedChart points has found its size reliably, and each step of growth
	// outruns the processor's cache, so the patch starts nearer that size.
	crowdedChart, crowdedShare = 4000, 0.85
	// markedGain is how many times smaller the error must become before leaving points out is believed.
	markedGain = 5
	// A start rougher than mixedRoughness may hold points of two sheets.
	mixedRoughness = 0.9
	// Points fix a plane if their narrowest spread is over spanningNoise deviations, and spanningRatio of the widest.
	spanningNoise, spanningRatio = 3, 0.3
)

// startSize is the number of points that a patch starts from.
func (a *Atlas) startSize() int {
	return patch.QuadraticTerms(a.Dim) + min(5*a.Dim, 20)
}

// inherit starts a patch from the points near the seed that lie on a chart which already reaches it.
// A start of this kind cannot take in another sheet.
func (g *grower) inherit(seed int, parent *Chart) *draft {
	share := inheritedShare
	if parent.Count > crowdedChart {
		share = crowdedShare
	}
	near := g.search.Within(g.Points.At(seed), share*parent.Radius)
	if least := 2 * g.startSize(); len(near) < least {
		near = g.search.Nearest(g.Points.At(seed), least)
	}
	members := g.fitter.Holding(make([]int, 0, len(near)), parent.Patch, indicesOf(near))
	if len(members) < g.startSize()*2/3 {
		return nil
	}
	noise := parent.Noise
	if g.Uneven() {
		noise = g.noiseAt(seed)
	}
	return g.fit(g.frameAt(parent.Patch, seed), seed, members, len(near), noise, parent.Radius/parent.Roughness)
}

// startCold starts a patch from the seed's nearest points alone.
func (g *grower) startCold(seed int) *draft {
	near, tangents := g.spanningNeighbours(seed)
	if near == nil {
		return nil
	}
	frame := patch.NewFrame(g.Points.At(seed), tangents)
	start := g.fit(frame, seed, near, len(near), g.noiseAt(seed), math.Inf(1))
	for range 3 {
		if start == nil || g.dropWorstPredicted(&start) == none {
			break
		}
	}
	if start != nil && start.members[0] != seed {
		g.fitter.Release(start.Patch)
		return nil
	}
	if start == nil || start.Roughness > mixedRoughness {
		wider := indicesOf(g.search.Nearest(g.Points.At(seed), 3*len(near)))
		if sheet := g.peel(wider); sheet != nil {
			g.replace(&start, g.fit(g.frameAt(sheet.Patch, seed), seed, sheet.members, len(wider), g.noiseAt(seed), math.Inf(1)), markedGain)
		}
	}
	return start
}

// dropWorstPredicted refits a draft without the member that the others predict worst, if they refute it or
// do far better without it, and returns that member or none. A patch can bend to reach one outlier.
func (g *grower) dropWorstPredicted(current **draft) int {
	d := *current
	if len(d.members) <= g.startSize()*3/4 {
		return none
	}
	worstMember := g.fitter.WorstPredicted(d.Patch, d.members)
	others := slices.Delete(slices.Clone(d.members), worstMember, worstMember+1)
	without, gain := g.fit(d.Frame, others[0], others, d.scanned, d.Noise, d.Radius/d.Roughness), float64(markedGain)
	if without != nil {
		// A miss far below the spacing is a detail of the shape.
		if miss, refuted := g.fitter.Miss(without.Patch, d.members[worstMember]); miss < finestGap/5*d.Spacing() {
			gain = math.Inf(1)
		} else if refuted {
			gain = 0
		} else if without.Noise > without.Slack {
			// Noise, unlike slack, hardly depends on the roughness, so less gain is needed.
			gain /= 2
		}
	}
	if !g.replace(current, without, gain) {
		return none
	}
	return d.members[worstMember]
}

// replace swaps in the rival if its error is smaller by the gain, and releases the loser.
func (g *grower) replace(current **draft, rival *draft, gain float64) bool {
	won := rival != nil && (*current == nil || gain*rival.Error < (*current).Error)
	if won {
		*current, rival = rival, *current
	}
	if rival != nil {
		g.fitter.Release(rival.Patch)
	}
	return won
}

// spanningNeighbours returns the fewest nearest points that spread in every tangent direction, well
// beyond the noise, and their principal plane.
func (g *grower) spanningNeighbours(seed int) ([]int, cloud.Cloud) {
	first := g.startSize()
	if g.sighted.Rows {
		// One or two rows lie on many surfaces, such as the plane of a scan.
		first = max(first, 2*g.sighted.Neighbours)
	}
	for k := first; k <= 16*max(g.startSize(), g.sighted.Neighbours); k *= 2 {
		near := indicesOf(g.search.Nearest(g.Points.At(seed), k))
		// The seed is left out, as it may be an outlier.
		axes := LeadingAxes(g.Points.Pick(near[1:]), g.Dim+3)
		if narrowest := axes.Spread[g.Dim-1]; narrowest > max(spanningNoise*g.noiseAt(seed), spanningRatio*axes.Spread[0]) {
			return near, axes.Directions.Slice(0, g.Dim)
		}
		if len(near) < k {
			break
		}
	}
	return nil, cloud.Cloud{}
}

// quadric fits a patch of degree 2 by plain least squares.
func (g *grower) quadric(members []int) *draft {
	axes := LeadingAxes(g.Points.Pick(members), g.Dim+3)
	frame := patch.NewFrame(g.Points.At(members[0]), axes.Directions.Slice(0, g.Dim))
	p := g.quadratic.Fit(frame, members, axes.Spread[0]/100, math.Inf(1))
	if p == nil {
		return nil
	}
	defer g.quadratic.Release(p)
	return &draft{Patch: p, members: members, Residuals: g.quadratic.Check(p, members)}
}

// peel looks for the sheet of the first of the near points, where they may lie on several: it keeps
// the third whose residuals are most like the first's, and refits (as in least trimmed squares).
func (g *grower) peel(near []int) *draft {
	sheet := g.quadric(near)
	residuals, unlike := cloud.New(len(near), g.Points.Dim), make([]float64, len(near))
	order := make([]int, len(near))
	for round := 0; round < 4 && sheet != nil; round++ {
		for i, point := range near {
			floats.SubTo(residuals.At(i), g.Points.At(point), g.quadricJet.Under(sheet.Patch, g.Points.At(point)).Locate().Point)
			order[i], unlike[i] = i, kernel.SquaredDistance(residuals.At(i), residuals.At(0))
		}
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(unlike[a], unlike[b]) })
		kept := slices.Sorted(slices.Values(order[:min(len(near), max(len(near)/3, g.startSize()))]))
		for i, position := range kept {
			kept[i] = near[position]
		}
		sheet = g.quadric(kept)
	}
	return sheet
}
