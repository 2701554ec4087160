package atlas

import (
	"math"
	"slices"

	"github.com/tubular/tubular/geometry/neighbours"
	"github.com/tubular/tubular/geometry/reach/internal/patch"
)

const (
	// ampleError is a relative error of curvature so small that a patch may trade more accuracy for size.
	ampleError = 1e-3
	// A patch is no evidence of a smooth shape if it is rougher than this, or its curvature times its
	// radius is vaguer than this.
	roughestPatch, vaguestPatch = 1.7, 0.5
	// noiseTrust is the weight of the cloud's noise level against a patch's own, in degrees of freedom.
	noiseTrust = 40
	// A larger patch is taken unless its error is over 1/growthTolerance times the smaller's. The errors of
	// a patch near its start may be flattered, so there it is startTolerance.
	growthTolerance, startTolerance = 0.8, 0.3
	// A patch stops once its ball holds mostStrands times its own points, which keeps the time linear.
	mostStrands = 24
)

// draft is a patch with the points that it was fitted to, nearest first.
type draft struct {
	*patch.Patch
	patch.Residuals
	members []int
	// scanned is the number of nearest points that the members were chosen from.
	scanned int
}

// grower builds patches, for one goroutine.
type grower struct {
	*Atlas
	fitter, quadratic *patch.Fitter
	jet, quadricJet   *patch.Jet
	search            *neighbours.Searcher
}

func (a *Atlas) newGrower() *grower {
	g := &grower{
		Atlas: a, search: a.index.NewSearcher(),
		fitter: patch.NewFitter(a.basis, a.Points), jet: patch.NewJet(a.basis, a.Points.Dim),
		quadratic: patch.NewFitter(a.quadraticBasis, a.Points), quadricJet: patch.NewJet(a.quadraticBasis, a.Points.Dim),
	}
	g.fitter.Normals = a.Normals
	return g
}

// grow returns the patch round the seed whose size fixes the curvature best, from at most limit
// nearest points, or nil if no smooth patch holds the seed. The caller releases it.
func (g *grower) grow(seed int, parent *Chart, limit int) *draft {
	var best *draft
	if parent != nil {
		best = g.inherit(seed, parent)
	}
	if best == nil {
		if best = g.startCold(seed); best == nil {
			return nil
		}
	}
	best = g.enlarge(best, min(limit, g.Points.Len()), none)
	if best.Error > 2*g.typicalError && best.Count < 8*g.startSize() {
		if outlier := g.dropWorstPredicted(&best); outlier != none && outlier != seed {
			best = g.enlarge(best, min(limit, g.Points.Len()), outlier)
		}
	}
	if best.members[0] != seed || best.Roughness > roughestPatch || best.Error*best.Radius > vaguestPatch || g.cutsAcross(best) {
		g.fitter.Release(best.Patch)
		return nil
	}
	return best
}

// cutsAcross reports a patch that holds a row or two of a scan, but not the rows beside them.
func (g *grower) cutsAcross(d *draft) bool {
	if !g.sighted.Rows {
		return false
	}
	near := indicesOf(g.search.NearestWithin(g.Points.At(d.members[0]), 4*g.sighted.Neighbours, d.Radius))
	return 3*len(g.fitter.Holding(nil, d.Patch, near)) < 2*len(near)
}

// enlarge takes in more and more of the nearest points, up to limit and but for the outlier, while that helps.
func (g *grower) enlarge(best *draft, limit, outlier int) *draft {
	seed := best.members[0]
	for scanned, stalls := best.scanned, 0; scanned < limit && stalls < 2; {
		near := indicesOf(g.search.NearestWithin(g.Points.At(seed), min(limit, int(float64(scanned)*g.growth())), best.Range()))
		if !grown(scanned, len(near)) {
			break
		}
		scanned = len(near)
		members := g.fitter.Admit(make([]int, 0, scanned), best.Patch, near)
		members = slices.DeleteFunc(members, func(point int) bool { return point == outlier })
		if !grown(len(best.members), len(members)) {
			stalls++
			continue
		}
		next := g.fit(g.frameAt(best.Patch, seed), seed, members, scanned, g.localNoise(best), best.Radius/best.Roughness)
		crowded := scanned > mostStrands*len(members) && len(members) > smallChart*g.startSize()
		if !g.replace(&best, next, g.gainToGrow(best, next)) || crowded {
			break
		}
	}
	return best
}

// grown reports a count that has risen by a tenth. Less is not worth a fit.
func grown(before, after int) bool { return 10*after >= 11*before }

// growth is the factor by which the neighbourhood's count grows at each step.
func (a *Atlas) growth() float64 { return min(1.3+0.2*float64(a.Dim), 2) }

// gainToGrow is the factor by which a larger patch must cut the error to be taken.
func (g *grower) gainToGrow(current, next *draft) float64 {
	switch {
	case next == nil || next.Patterned:
		return math.Inf(1)
	case next.Error < ampleError*max(next.Curvature(), g.typicalCurvature):
		return 0
	case current.scanned < 2*g.startSize():
		return startTolerance
	}
	return growthTolerance
}

// fit fits the members, and once more without any that stray. It returns nil if the seed strays.
func (g *grower) fit(frame patch.Frame, seed int, members []int, scanned int, noise, smoothRadius float64) *draft {
	for attempt := range 2 {
		if len(members) < patch.QuadraticTerms(g.Dim)+3 || members[0] != seed {
			return nil
		}
		p := g.fitter.Fit(frame, members, noise, smoothRadius)
		if p == nil {
			return nil
		}
		d := &draft{Patch: p, Residuals: g.fitter.Check(p, members), members: members, scanned: scanned}
		if d.Strays == 0 || attempt == 1 && 50*d.Strays < len(members) {
			return d
		}
		members = g.fitter.Holding(nil, p, members)
		g.fitter.Release(p)
	}
	return nil
}

// frameAt is the tangent frame of the patch at a point of the cloud.
func (g *grower) frameAt(p *patch.Patch, point int) patch.Frame {
	jet := g.jet
	if p.Basis() == g.quadraticBasis {
		jet = g.quadricJet
	}
	if jet.Under(p, g.Points.At(point)); g.fitter.Ridges {
		return jet.RidgeFrame()
	}
	jet.Orient()
	return patch.NewFrame(jet.Point, jet.Tangents)
}

// localNoise lets the noise level vary over the cloud, as far as a patch's residuals show.
func (g *grower) localNoise(d *draft) float64 {
	level := g.noiseAt(d.members[0])
	variance := (noiseTrust*square(level) + d.Freedom*d.noiseVariance()) / (noiseTrust + d.Freedom)
	if g.Uneven() {
		// A patch that assumed less would pick out the points that happen to lie on it.
		variance = max(variance, square(level))
	}
	return min(max(math.Sqrt(variance), level/3), 3*level)
}

func (d *draft) noiseVariance() float64 { return max(d.Variance-square(d.Slack), 0) }
