package atlas

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/tubular/tubular/internal/parallel"
)

const (
	// centredCore is the centrality within which a recentred chart's readings replace the others.
	centredCore = 0.3
	// recentredAtOnce is the most charts that one call of Recentre adds.
	recentredAtOnce = 6
)

// Recentre grows charts centred on the sites whose curvature, lowered by some standard errors, tops the
// floor and every centred site, and lets them replace the readings there. A peak seen from the side
// lies askew in its chart's frame, where the prior suits it least. It reports whether there were any.
func (a *Atlas) Recentre(ctx context.Context, errors, floor float64) (bool, error) {
	peaks := a.askewPeaks(errors, floor)
	charts := make([]*Chart, len(peaks))
	err := parallel.For(ctx, len(peaks), 1, func(worker, i, _ int) {
		charts[i] = a.growers[worker].chartCentredOn(peaks[i].Point)
	})
	for i, chart := range charts {
		if peaks[i].Centred = true; chart != nil {
			a.supersede(chart, peaks[i])
		}
	}
	return len(peaks) > 0, err
}

// chartCentredOn grows a chart from the nearest point to a place, or the next if that is an outlier.
func (g *grower) chartCentredOn(place []float64) *Chart {
	g.fitter.Ridges = g.Dim == 2
	defer func() { g.fitter.Ridges = false }()
	for _, seed := range indicesOf(g.search.Nearest(place, 3)) {
		parent := g.ChartOf(seed)
		if parent == nil {
			continue
		}
		if d := g.grow(seed, parent, math.MaxInt); d != nil {
			chart := g.survey(d, centredCore).chart
			chart.Component, chart.Edges = parent.Component, nil
			g.fitter.Release(d.Patch)
			return chart
		}
	}
	return nil
}

// askewPeaks returns the highest sites that are not yet centred, well apart.
func (a *Atlas) askewPeaks(errors, floor float64) []*Site {
	type peak struct {
		site          *Site
		height, width float64
	}
	var peaks []peak
	for _, chart := range a.Charts {
		for i := range chart.Sites {
			if site := &chart.Sites[i]; !site.Superseded && site.Curvature-errors*site.Errors.Curvature > floor {
				peaks = append(peaks, peak{site, site.Curvature - errors*site.Errors.Curvature, centredCore * chart.Radius})
			}
		}
	}
	slices.SortStableFunc(peaks, func(a, b peak) int { return cmp.Compare(b.height, a.height) })
	var picked []*Site
	walker := a.NewWalker()
	for _, p := range peaks {
		if walker.overruled(p.site) {
			p.site.Superseded = true
			continue
		}
		if p.site.Centred || len(picked) == recentredAtOnce {
			break
		}
		if !slices.ContainsFunc(picked, func(other *Site) bool { return distance(other.Point, p.site.Point) < p.width }) {
			picked = append(picked, p.site)
		}
	}
	return picked
}

// overruled reports a site in the core of a far sharper chart that the noise has not blunted.
func (w *Walker) overruled(site *Site) bool {
	for _, neighbour := range w.search.Nearest(site.Point, w.startSize()) {
		chart := w.ChartOf(neighbour.Index)
		if chart == nil || chart.Noise*site.Curvature > ampleError/2 || w.offset(chart, site.Point) > finestGap*chart.Spacing() {
			continue
		}
		if chart.Centrality(w.spare.U) <= w.coreSize() && markedGain*w.spare.errors().Curvature < site.Errors.Curvature {
			return true
		}
	}
	return false
}

// supersede adds a centred chart, which takes over the sites in its core, and the one that
// prompted it if that is far vaguer: such a site may lie well off the shape, in a gap between points.
func (a *Atlas) supersede(centred *Chart, prompt *Site) {
	jet, share := a.growers[0].jet, 0.0
	if !prompt.Superseded && 3*centred.Error < prompt.Errors.Curvature {
		prompt.Superseded, share = true, prompt.Share
	}
	for _, chart := range a.Charts {
		for i := range chart.Sites {
			site := &chart.Sites[i]
			if site.Superseded || chart.Sites[0].Centred && chart.Share == 0 || distance(site.Point, centred.Origin) > centred.Radius/2 {
				continue
			}
			// A vaguer chart does not overrule a far sharper one.
			if centred.Centrality(jet.Under(centred.Patch, site.Point).U) <= centredCore && centred.Error < 2*site.Errors.Curvature &&
				distance(jet.Locate().Point, site.Point) < max(centred.Tolerance()+chart.Tolerance(), finestGap*centred.Spacing()) {
				site.Superseded, share = true, share+site.Share
			}
		}
	}
	if share == 0 {
		return
	}
	for i := range centred.Sites {
		centred.Sites[i].Centred, centred.Sites[i].Share = true, share/float64(len(centred.Sites))
	}
	a.Charts = append(a.Charts, centred)
}
