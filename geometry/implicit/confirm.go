package implicit

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/neighbours"
)

// fitEffort is ample for polynomials of low degree, which have few extrema.
var fitEffort = budget{climbs: 12, chords: 160, steps: 60, paired: 600, slant: 1e-5}

// confirm refits a candidate, puts it to every test, and measures it. It returns ErrNoFit if a test fails.
func (t *trial) confirm(ctx context.Context, c candidate) (*Fit, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	c, ok := t.refit(c)
	if !ok {
		return nil, ErrNoFit
	}
	fit, radii, err := t.examine(ctx, c)
	if err != nil {
		return nil, err
	}
	if c.raw.round {
		fit.centre = centreOf(c.raw)
	}
	return fit.conclude(radii, c.interval(radii, t.faintRipple(fit), fit.Edges))
}

// examine tests a candidate against the cloud and measures it, in the span's coordinates.
func (t *trial) examine(ctx context.Context, c candidate) (*Fit, Radii, error) {
	inliers := c.inliers(t.inside.Head(testPoints))
	offsets := c.manifold(c.raw).residualsOf(inliers)
	noise := offsets.noise()
	matches := t.flatOutside(noise)
	if t.affords(2) {
		matches = matches && (noise <= c.negligible() || offsets.pureNoise())
	} else {
		// Beyond the reach of quadrics, points are too far apart for any local test.
		matches = matches && (noise <= c.negligible() || offsets.bellShaped()) && offsets.evenOnSphere(centreOf(c.raw))
		inliers = inliers.Head(2)
	}
	if !matches {
		return nil, Radii{}, ErrNoFit
	}
	fit := &Fit{Model: c.name(), Dimension: c.dimension, Noise: noise * t.span.unit, span: t.span, manifold: c.manifold(c.clean())}
	radii, err := t.measure(ctx, fit, c, inliers, noise)
	return fit, radii, err
}

// faintRipple is the height of a ripple in the shape that is just too faint for the tests to see.
func (t *trial) faintRipple(fit *Fit) float64 {
	return fit.Noise / t.span.unit * math.Sqrt(10/float64(t.inside.Len()))
}

// conclude completes the fit with radii and an interval measured in its span, if they can be trusted.
func (f *Fit) conclude(radii Radii, interval [2]float64) (*Fit, error) {
	radius, unit := radii.Radius(), f.span.unit
	if trusted := radius > max(8*f.Noise/unit, 1e-6) && interval[1]-interval[0] <= 0.2*radius && radii.Federer > 0.9*radius; !trusted {
		return nil, ErrNoFit
	}
	f.Radii, f.Interval = f.span.liftRadii(radii), [2]float64{interval[0] * unit, interval[1] * unit}
	return f, nil
}

// centreOf is the centre of the sphere a + b·x + c‖x‖² = 0.
func centreOf(sphere expansion) []float64 {
	d := sphere.variables
	return floats.ScaleTo(vector(d), -0.5/sphere.coefficients[d+1], sphere.coefficients[1:d+1])
}

// flatOutside says whether what the span leaves out is noise, no larger than the noise within it.
func (t *trial) flatOutside(noise float64) bool {
	points := t.sample.Head(1000)
	r := residuals{feet: cloud.New(points.Len(), t.span.dim), offsets: cloud.New(points.Len(), points.Dim), c: points.Dim - t.span.dim}
	if r.c == 0 {
		return true
	}
	for i := range points.Len() {
		t.span.split(r.feet.At(i), r.offsets.At(i), points.At(i))
	}
	if r.noise() > max(1.5*noise, exactNoise) {
		return false
	}
	return r.noise() < 0.01*noise || r.pureNoise()
}

// measure checks that the cloud and the zero set match both ways, and finds the radii of the covered part.
func (t *trial) measure(ctx context.Context, fit *Fit, c candidate, seeds cloud.Cloud, noise float64) (Radii, error) {
	m := fit.manifold
	sites, err := m.survey(ctx, seeds)
	if err != nil {
		return Radii{}, err
	}
	if len(sites) < seeds.Len() {
		return Radii{}, ErrNoFit
	}
	feet := sitePoints(sites)
	fit.sites, fit.index, fit.landmarks = sites, neighbours.New(feet), m.spreadOut(sites, fitEffort.paired)
	covered := coverage{feet, fit.index.NewSearcher()}
	inliers, strays := t.separate(c.regression)
	fit.Strays = strays.Len()
	if 50*strays.Len() > t.all.Len() || !scattered(strays, t.span.unit*min(covered.typicalPatch(), 0.25)) {
		return Radii{}, ErrNoFit
	}
	if t.affords(2) {
		if !fills(inliers, sites, c.dimension, noise) {
			return Radii{}, ErrNoFit
		}
		fit.Edges, m.covers = covered.hasEdges(m, sites), covered.covers
	}
	return m.radiiAmong(ctx, sites, fit.landmarks, fitEffort)
}

// separate splits the whole cloud into inliers, in the span's coordinates, and strays, in its own.
func (t *trial) separate(r regression) (inliers, strays cloud.Cloud) {
	inside, heights := t.span.flatten(t.all)
	distances, _ := r.distances(inside)
	sampled, _ := r.distances(t.inside.Head(testPoints))
	limit := r.strayDistance(sampled)
	strays.Dim = t.all.Dim
	for i, distance := range distances {
		if !(distance <= limit) || heights[i] > t.span.strayHeight {
			strays.Coords, distances[i] = append(strays.Coords, t.all.At(i)...), math.Inf(1)
		}
	}
	return atMost(inside, distances, limit), strays
}

// interval bounds min(R1, R2). The jackknife gives each radius's standard error at its witness. The upper end
// is further off, because the least of many noisy values tends to be too low. Both ends also allow for the true
// shape differing from the equation by a ripple of the given height.
func (c candidate) interval(radii Radii, height float64, edges bool) [2]float64 {
	curvatures, widths := c.replicates(radii)
	jackknife := func(values []float64) float64 { return stat.PopStdDev(values, nil) * math.Sqrt(folds-1) }
	// The slowest ripple that the equation cannot follow has about degree² waves round a closed curve, and fewer
	// on a surface. At an edge nothing holds it back, and it bends about four times as much.
	ripple := height * math.Pow(float64(c.raw.degree*c.raw.degree)/float64(min(c.dimension, 2)), 2)
	if edges {
		ripple *= 4
	}
	low, high := math.Inf(1), math.Inf(1)
	if radii.Peak != nil {
		deviation := jackknife(curvatures)
		low, high = 1/(1/radii.R1+2.5*deviation+ripple), 1/max(1/radii.R1-4.5*deviation-ripple, 0)
	}
	if radii.Pair[0] != nil {
		deviation := jackknife(widths)
		low, high = min(low, radii.R2-2.5*deviation-height), min(high, radii.R2+4.5*deviation+height)
	}
	const precision = 1e-7
	return [2]float64{low * (1 - precision), high * (1 + precision)}
}

// replicates fits again without each fold in turn, and gives the curvature at the peak and the half-width
// of the bottleneck for each. A fit that fails gives NaN.
func (c candidate) replicates(radii Radii) (curvatures, widths []float64) {
	curvatures, widths = slices.Repeat([]float64{math.NaN()}, folds), slices.Repeat([]float64{math.NaN()}, folds)
	for fold := range folds {
		r, ok := solveMoments(c.raw.basis, slices.Concat(c.moments[:fold], c.moments[fold+1:]), c.equations())
		if !ok {
			break
		}
		p := c.manifold(r.clean()).newProbe()
		if x := slices.Clone(radii.Peak); x != nil && p.project(x, nil) {
			if s := p.measure(x); s != nil {
				curvatures[fold] = s.curvature
			}
		}
		if a, b := slices.Clone(radii.Pair[0]), slices.Clone(radii.Pair[1]); a != nil && p.project(a, nil) && p.project(b, nil) {
			widths[fold] = floats.Distance(a, b, 2) / 2
		}
	}
	return curvatures, widths
}
