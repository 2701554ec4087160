package reach

import (
	"context"
	"fmt"
	"math"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/mesh"
	"github.com/tubular/tubular/geometry/reach/internal/atlas"
)

// leastPoints is the fewest points that Measure accepts.
const leastPoints = 10

// Fewer distinct points than that are a shape of dimension 0 if they come fewestCopies times each.
const fewestCopies = 5

// surveyedRadii local radii fix their median and lower quartile to a few percent.
const surveyedRadii = 200

// Options adjust Measure. The zero value is ready to use.
type Options struct {
	// Progress, if set, hears the share done of each stage.
	Progress func(stage string, done float64)
	// Faces, if any, make the points a mesh in three dimensions. They show its creases, its pieces and its edges.
	Faces []mesh.Face
	// UnlikeUnits is a table's HasUnlikeUnits. Unless it has a radius even so, its verdict then comes from its dimension alone.
	UnlikeUnits bool
}

func (o Options) report(stage string, done float64) {
	if o.Progress != nil {
		o.Progress(stage, done)
	}
}

// Measure estimates the radius of the shape that the points lie on. It uses every point, in time
// and memory about linear in their number, and draws no random numbers of its own. It fails for
// fewer than 10 points, for coordinates that are not finite, and when ctx is cancelled.
func Measure(ctx context.Context, points cloud.Cloud, options Options) (*Result, error) {
	m, err := surfaceOf(points, options.Faces)
	if err != nil {
		return nil, err
	}
	if m != nil {
		return measureMesh(ctx, m, options)
	}
	return measureCloud(ctx, points, options)
}

func measureCloud(ctx context.Context, points cloud.Cloud, options Options) (*Result, error) {
	options.report("sorting the points", 0)
	s, err := newSample(ctx, points)
	if err != nil {
		return nil, err
	}
	distinct := s.points.Len()
	if distinct < leastPoints && points.Len() < fewestCopies*distinct {
		return nil, fmt.Errorf("too few points: %d distinct, and a shape needs at least %d", distinct, leastPoints)
	}
	f, err := newFit(s).withRepeatsMerged(ctx)
	if err != nil {
		return nil, err
	}
	distinct = f.points.Len()
	r, err := measureLocally(ctx, f, options)
	if err != nil {
		return nil, err
	}
	r, err = lookInsideFlat(ctx, r, options)
	if err != nil {
		return nil, err
	}
	options.report("trying one equation for the whole cloud", 0)
	r, err = tryEquation(ctx, r)
	if err != nil {
		return nil, err
	}
	r, err = withIntrinsicDimension(ctx, r, points, options.UnlikeUnits)
	if err != nil {
		return nil, err
	}
	if r.Radius != nil {
		r.fit.leastRadius = *r.Radius
	}
	r.LocalRadius, err = r.fit.quantiles(ctx)
	if err != nil {
		return nil, err
	}
	r.PointsUsed, r.Duplicates = distinct, points.Len()-distinct
	r.Outliers += distinct - r.fit.points.Len()
	if r.FittedNoise != nil {
		r.SetNoise(math.Hypot(r.Noise, f.jitter))
	}
	r.toInputUnits()
	return r, nil
}

// measureLocally tries each dimension that the cloud shows. Its result is in the sample's units.
func measureLocally(ctx context.Context, f *fit, options Options) (*Result, error) {
	if f.points.Len() < leastPoints {
		r := f.judgeFewPoints()
		r.fit = f
		return r, nil
	}
	options.report("finding the dimension and the noise", 0)
	f, sightings, err := sight(ctx, f)
	if err != nil {
		return nil, err
	}
	if len(sightings) == 0 {
		return f.judgeShapeless(ctx)
	}
	r, err := chooseReading(ctx, f, sightings, options)
	if err != nil {
		return nil, err
	}
	return r, r.refuseFilledBand(ctx)
}

// sight finds the dimensions worth trying, above the noise floor if they show there, and the fit that shows them.
func sight(ctx context.Context, f *fit) (*fit, []atlas.Sighting, error) {
	quiet, err := f.aboveNoiseFloor(ctx)
	if err != nil {
		return nil, nil, err
	}
	if quiet != f.sample {
		inside := newFit(quiet)
		sightings, err := atlas.Sight(ctx, inside.points, inside.index)
		if err != nil || len(sightings) > 0 {
			return inside, sightings, err
		}
	}
	sightings, err := atlas.Sight(ctx, f.points, f.index)
	return f, sightings, err
}

// lookInsideFlat measures again without the outliers of a flat cloud. They may have hidden that the
// flat space is only the span of a noisy shape.
func lookInsideFlat(ctx context.Context, flat *Result, options Options) (*Result, error) {
	if flat.Verdict != Flat || flat.Outliers == 0 {
		return flat, nil
	}
	held := flat.fit.keeping(func(point int) bool { return flat.fit.components(point) >= 0 })
	inliers, err := held.within(ctx, max(roundingSpread, flat.Noise))
	if err != nil {
		return nil, err
	}
	r, err := measureLocally(ctx, newFit(inliers), options)
	if err != nil || r.Verdict == Flat {
		return flat, err
	}
	return r, nil
}

// measureAs covers the cloud with charts of one dimension, and judges what they show.
func measureAs(ctx context.Context, of *fit, seen atlas.Sighting, options Options) (*Result, error) {
	f := &fit{sample: of.sample, index: of.index}
	a, err := atlas.New(ctx, f.points, f.index, seen, f.rounding)
	if err != nil {
		return nil, err
	}
	if a.Clustered() {
		return f.withoutModel(f.judgeClusters()), nil
	}
	quiet, err := f.within(ctx, a.Noise)
	if err != nil {
		return nil, err
	}
	switch {
	case quiet == f.sample:
	case quiet.points.Dim <= seen.Dim:
		return f.judgeFlat(ctx, quiet, seen.Dim, a.Noise)
	case f.points.Dim > seen.Dim+2:
		// Directions that hold only noise would cost time and accuracy. Two are kept, to tell noise from a thin tube.
		f = newFit(quiet)
		a, err = atlas.New(ctx, f.points, f.index, seen, f.rounding)
		if err != nil {
			return nil, err
		}
	}
	f, a, err = cover(ctx, f, a, seen, options)
	if err != nil {
		return nil, err
	}
	if err := settlePeaks(ctx, a); err != nil {
		return nil, err
	}
	options.report("searching for bottlenecks", 0)
	f.useAtlas(a, seen)
	v, err := f.surveyAtlas(ctx, a)
	if err != nil {
		return nil, err
	}
	v.fitLoops()
	r := v.judge()
	if a.Uneven() {
		r.SetNoise(f.unevenNoise)
	}
	r.fit, f.survey = f, v
	return r, nil
}

// cover covers the cloud with charts. If their residuals show uneven noise or heavy tails, it starts
// again with a level for each point, and returns a fit without the strays.
func cover(ctx context.Context, f *fit, a *atlas.Atlas, seen atlas.Sighting, options Options) (*fit, *atlas.Atlas, error) {
	if err := a.Cover(ctx, func(done float64) { options.report("fitting patches", done) }); err != nil {
		return nil, nil, err
	}
	kept, refitted, err := coverWithoutStrays(ctx, f, a, seen, options)
	if err != nil || float64(kept.points.Len()) < (1-mostStrays)*float64(f.points.Len()) {
		return f, a, err
	}
	return kept, refitted, nil
}

// mostStrays is above the share of the points that even Cauchy noise throws off. More are no strays,
// but places where clean points are fitted a little less exactly than elsewhere.
const mostStrays = 0.25

func coverWithoutStrays(ctx context.Context, f *fit, a *atlas.Atlas, seen atlas.Sighting, options Options) (*fit, *atlas.Atlas, error) {
	noise, err := a.MapNoise(ctx)
	if err != nil || noise == nil {
		return f, a, err
	}
	kept := f.keeping(func(point int) bool { return !noise.Strays[point] })
	if noise.Levels == nil {
		even, err := atlas.New(ctx, kept.points, kept.index, seen, kept.rounding)
		if err != nil {
			return nil, nil, err
		}
		// Each round drops a share of the points, so there are few.
		return cover(ctx, kept, even, seen, options)
	}
	var levels []float64
	for point, level := range noise.Levels {
		if !noise.Strays[point] {
			levels = append(levels, level)
		}
	}
	uneven, err := a.WithLevels(ctx, kept.points, kept.index, levels)
	if err != nil {
		return nil, nil, err
	}
	err = uneven.Cover(ctx, func(done float64) { options.report("fitting patches under uneven noise", done) })
	if err != nil || uneven.Uncovered() > a.Uncovered()+int(mostOutliers*float64(len(levels))) {
		return f, a, err
	}
	kept.unevenNoise = noise.Noise
	return kept, uneven, nil
}

func (f *fit) surveyAtlas(ctx context.Context, a *atlas.Atlas) (*survey, error) {
	pairs, err := a.FindPairs(ctx)
	if err != nil {
		return nil, err
	}
	radii, err := f.localRadii(ctx, surveyedRadii)
	v := &survey{Atlas: a, pairs: pairs, walker: a.NewWalker(), radii: radii, typicalRadius: atlas.Median(radii)}
	v.uncovered, v.holes = v.walker.Holes()
	v.limits = v.findLimits(wholeShape)
	return v, err
}

func (f *fit) withoutModel(r *Result) *Result {
	r.fit = f
	f.useNoModel(r)
	return r
}

// toInputUnits rewrites the lengths and points, which until now are in the sample's units.
func (r *Result) toInputUnits() {
	q := r.LocalRadius
	for _, length := range []*float64{
		r.Radius, r.R1, r.R2, r.EdgeGap, &r.Noise, r.FittedNoise, &r.Interval.Low, &r.Interval.High, q.P01, q.P05, q.P25, q.P50, q.P75, q.P95,
	} {
		if length != nil {
			*length *= r.fit.unit
		}
	}
	witness := make([][]float64, len(r.Witness))
	for i, point := range r.Witness {
		witness[i] = r.fit.toInput(point)
	}
	r.Witness = witness
}
