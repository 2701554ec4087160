package atlas

import (
	"context"
	"math"

	"github.com/tubular/tubular/internal/parallel"
)

const (
	// noiseProbes is the number of patches that the noise level comes from.
	noiseProbes = 24
	// The level can triple in a round. It has settled once a round changes it by less than settledChange.
	noiseRounds, settledChange = 6, 0.15
	// Among dense rows a probe grows denseRowsProbe times as large, or its error would call for needlessly many charts.
	denseRowsProbe = 4
	// Peeling noise leaves about a fifth of it. Under peeledSheet of it, the scatter was several sheets.
	peeledSheet = 0.05
	// The count of normal directions is rough, so over fullNormals of them stands for all.
	fullNormals = 0.7
	// A ball half as wide again gains half as many points on a curve, and under clusterGain in a cluster.
	clusterGain = 1.1
	// A patch with over outlyingVariance times the median lies on a crease or on two sheets.
	outlyingVariance = 5
)

// estimateNoise sets Noise. It starts from the residuals of quadrics, which also hold some of the
// shape, and regrows a few patches until the level that they assume is the one that they find.
func (a *Atlas) estimateNoise(ctx context.Context) error {
	if err := a.guessNoise(ctx); err != nil {
		return err
	}
	for range noiseRounds {
		drafts, err := a.probePatches(ctx)
		if len(drafts) == 0 {
			return err
		}
		before := a.Noise
		a.Noise = pooledNoise(drafts)
		a.countNormals(drafts)
		if a.Noise < medianOf(drafts, func(d *draft) float64 { return d.Slack }) {
			a.Noise = 0
		}
		if a.Noise == 0 || math.Abs(a.Noise/before-1) < settledChange {
			break
		}
	}
	return nil
}

// probePatches grows a patch at each probe, and notes what is typical of them.
func (a *Atlas) probePatches(ctx context.Context) ([]*draft, error) {
	limit := max(8*a.startSize(), 4*a.sighted.Neighbours)
	if a.sighted.DenseRows {
		limit *= denseRowsProbe
	}
	drafts, err := a.probe(ctx, func(g *grower, seed int) *draft {
		d := g.grow(seed, nil, limit)
		if d != nil {
			g.fitter.Release(d.Patch)
		}
		return d
	})
	if len(drafts) > 0 {
		a.typicalCurvature = max(a.typicalCurvature, medianOf(drafts, (*draft).Curvature))
		a.typicalCount = medianOf(drafts, func(d *draft) float64 { return float64(d.Count) })
		a.typicalError = medianOf(drafts, func(d *draft) float64 { return d.Error })
		a.TypicalSpacing = medianOf(drafts, func(d *draft) float64 { return d.Spacing() })
	}
	return drafts, err
}

func (a *Atlas) guessNoise(ctx context.Context) error {
	nearest := func(g *grower, seed, k int) []int { return indicesOf(g.search.Nearest(a.Points.At(seed), k)) }
	whole, err := a.probe(ctx, func(g *grower, seed int) *draft {
		return g.quadric(nearest(g, seed, max(a.startSize(), a.sighted.Neighbours)))
	})
	if err != nil {
		return err
	}
	peeled, err := a.probe(ctx, func(g *grower, seed int) *draft {
		return g.peel(nearest(g, seed, max(3*a.startSize(), a.sighted.Neighbours)))
	})
	deviation := func(d *draft) float64 { return math.Sqrt(d.Variance) }
	a.Noise = medianOf(whole, deviation)
	if sheet := medianOf(peeled, deviation); len(peeled) > 0 && sheet < peeledSheet*a.Noise {
		a.Noise = 2 * sheet
	}
	if a.sighted.thickness > 0 {
		a.Noise = min(a.Noise, a.sighted.thickness)
	}
	if len(whole) > 0 {
		a.countNormals(whole)
	}
	return err
}

// countNormals finds how many directions the residuals spread in, and shares the noise among those.
func (a *Atlas) countNormals(drafts []*draft) {
	codim := float64(a.Points.Dim - a.Dim)
	normals := max(1, 1/medianOf(drafts, func(d *draft) float64 { return d.Overlap }))
	if normals > fullNormals*codim {
		normals = codim
	}
	a.Noise *= math.Sqrt(a.Normals / normals)
	a.Normals = normals
	for _, g := range a.growers {
		g.fitter.Normals = normals
	}
}

// Clustered reports points that gather in blobs no longer than their noise is wide. From afar a few
// blobs look like a curve, but a ball round a point of a curve gains points as it grows.
func (a *Atlas) Clustered() bool {
	search, blob := a.growers[0].search, 2*a.Noise*(math.Sqrt(a.Normals)+3)
	gains := make([]float64, min(noiseProbes, a.Points.Len()))
	for i := range gains {
		inner := len(search.Within(a.Points.At(i), blob))
		gains[i] = math.Inf(1)
		if inner > 2*a.startSize() && 3*inner < 2*a.Points.Len() {
			gains[i] = float64(len(search.Within(a.Points.At(i), 1.5*blob))) / float64(inner)
		}
	}
	return Median(gains) < clusterGain
}

// probe returns the drafts that fit makes at the probes.
func (a *Atlas) probe(ctx context.Context, fit func(g *grower, seed int) *draft) ([]*draft, error) {
	drafts := make([]*draft, len(a.probes))
	err := parallel.For(ctx, len(drafts), 1, func(worker, i, _ int) { drafts[i] = fit(a.growers[worker], a.probes[i]) })
	var made []*draft
	for _, d := range drafts {
		if d != nil && err == nil {
			made = append(made, d)
		}
	}
	return made, err
}

// pooledNoise pools the patches' residuals, but for patches far noisier than the rest.
func pooledNoise(drafts []*draft) float64 {
	limit := outlyingVariance * medianOf(drafts, (*draft).noiseVariance)
	sum, freedom := 0.0, 0.0
	for _, d := range drafts {
		if d.noiseVariance() <= limit {
			sum, freedom = sum+d.Freedom*d.noiseVariance(), freedom+d.Freedom
		}
	}
	return math.Sqrt(sum / freedom)
}

func medianOf[Item any](items []Item, value func(Item) float64) float64 {
	values := make([]float64, len(items))
	for i, item := range items {
		values[i] = value(item)
	}
	return Median(values)
}
