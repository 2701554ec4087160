package reach

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/mesh"
	"github.com/tubular/tubular/geometry/reach/internal/smooth"
)

const (
	// mostSmoothedAxes bounds the directions that a smoothed cloud spreads in, as a fit's time grows with their square.
	mostSmoothedAxes = 32
	// A mesh is smoothed as facePoints points on its faces, or pointsPerFace for each up to mostFacePoints.
	// A scale that is asked for takes more, to pointsPerSquare in a square of its width.
	facePoints, pointsPerFace, pointsPerSquare, mostFacePoints = 80_000, 2, 20, 1_000_000
	// The curve runs down from coarsestScale of the cloud's radius, by factors of √2, through at most mostScales.
	coarsestScale, mostScales = 0.25, 12
	// It ends after a scale that took over lastPatches in three coordinates, since each costs more than all before it.
	lastPatches = 1500
	// A cloud that fills its space has no patches, but its cells multiply as fast. Those too are for three coordinates.
	curveCells = 100_000
)

// CheckScale fails for a scale that is not a positive length.
func CheckScale(scale float64) error {
	if scale > 0 && !math.IsInf(scale, 1) {
		return nil
	}
	return errors.New("the scale must be a length above 0, in the data's units")
}

// Smooth measures the shape of the points, or of the faces in the options, at one scale in their own units.
// It fails as Measure does. Where the points cannot support a radius at that scale, the result says why.
func Smooth(ctx context.Context, points cloud.Cloud, scale float64, options Options) (*Smoothed, error) {
	if err := CheckScale(scale); err != nil {
		return nil, err
	}
	options.report("smoothing", 0)
	f, err := fitToSmooth(ctx, points, options.Faces, scale)
	if err != nil {
		return nil, err
	}
	return f.smoothAt(ctx, scale, math.MaxInt)
}

// SmoothCurve is Smooth at each of a range of scales, finest first. They stop where the points are too far apart,
// or where a finer scale would take long.
func SmoothCurve(ctx context.Context, points cloud.Cloud, options Options) ([]*Smoothed, error) {
	options.report("smoothing", 0)
	f, err := fitToSmooth(ctx, points, options.Faces, math.Inf(1))
	if err != nil || f.points.Dim > mostSmoothedAxes {
		return nil, err
	}
	var curve []*Smoothed
	for step := range mostScales {
		options.report("smoothing", float64(step)/mostScales)
		s, err := f.smoothAt(ctx, coarsestScale*f.unit*math.Pow(2, -float64(step)/2), curveCells*9/max(f.points.Dim*f.points.Dim, 9))
		if errors.Is(err, smooth.ErrTooFine) {
			break
		}
		if err != nil {
			return nil, err
		}
		curve = append(curve, s)
		if s.surface.Sparse > mostSparse || len(s.surface.Patches)*max(f.points.Dim, 3) > 3*lastPatches {
			break
		}
	}
	slices.Reverse(curve)
	return curve, nil
}

func fitToSmooth(ctx context.Context, points cloud.Cloud, faces []mesh.Face, scale float64) (*fit, error) {
	m, err := surfaceOf(points, faces)
	if err != nil {
		return nil, err
	}
	if m != nil {
		count := max(facePoints, pointsPerFace*float64(len(m.Faces)), pointsPerSquare*m.Area()/square(scale))
		points, _ = m.Sample(int(min(count, mostFacePoints)))
	}
	s, err := newSample(ctx, points)
	if err != nil {
		return nil, err
	}
	if s.points.Dim > mostSmoothedAxes/4 {
		s, err = newFit(s).aboveNoiseFloor(ctx)
		if err != nil {
			return nil, err
		}
	}
	return newFit(s).withRepeatsMerged(ctx)
}

// AddSmoothed sets the result's Smoothed, given the points and options that it was measured with: to the one scale
// or, if that is 0, to the curve of data that has no radius. A curve without a single number is left out.
func (r *Result) AddSmoothed(ctx context.Context, points cloud.Cloud, scale float64, options Options) error {
	if scale != 0 {
		s, err := Smooth(ctx, points, scale, options)
		r.Smoothed = []*Smoothed{s}
		return err
	}
	if r.Verdict == Resolved || r.Verdict == Flat || r.UnlikeUnits || r.fit != nil && r.fit.points.Dim > mostSmoothedAxes {
		return nil
	}
	curve, err := SmoothCurve(ctx, points, options)
	if slices.ContainsFunc(curve, func(s *Smoothed) bool { return s.Radius != nil }) {
		r.Smoothed = curve
	}
	return err
}
