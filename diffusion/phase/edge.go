package phase

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/shape"
)

const (
	// The bounds need an ε below the radius; Example 4.5 takes this share of it.
	edgeShare  = 0.99
	edgeProbes = 256
)

// Edge tells when the score on the tube's edge turns towards the shape (section 4.2).
// Half the probes lie along the normal that heads for the origin, where a sphere's score turns
// last, and half along random normals. As Proposition 4.7 asks, only those in sight of the origin
// count, if there are any.
type Edge struct {
	Epsilon float64     `json:"epsilon"`
	Probes  int         `json:"probes"`
	Curve   []EdgePoint `json:"curve"`
	// Turn is the highest level at which the score points in at every probe, or nil if there is none.
	Turn *Level `json:"turn"`
	// SphereBound and GeneralBound are the levels up to which inequalities (9) and (10) promise
	// that it does. Each is nil where its proposition does not apply.
	SphereBound  *Level `json:"bound_9"`
	GeneralBound *Level `json:"bound_10"`
}

// An EdgePoint is the share of probes at which the score points into the tube.
type EdgePoint struct {
	Level
	Inward float64 `json:"inward"`
}

// probes are points on a tube's edge, with its outward normals there.
type probes struct{ points, normals cloud.Cloud }

func (s *study) measureEdge(result *Result) (err error) {
	if len(result.Tubes) == 0 {
		return nil
	}
	edge := &Edge{Epsilon: edgeShare * result.Tubes[0].Radius}
	p, inSight := s.placeProbes(edge.Epsilon)
	if edge.Probes = p.points.Len(); edge.Probes == 0 {
		return nil
	}
	if edge.Curve, err = s.inwardCurve(p); err != nil {
		return err
	}
	if edge.Turn, err = s.turn(p, edge.Curve); err != nil {
		return err
	}
	epsilon := edge.Epsilon / s.Scale
	if known, isKnown := s.Shape.(shape.Known); isKnown {
		if sphere, isSphere := known.Form.(shape.Sphere); isSphere {
			edge.SphereBound = s.bound(epsilon, sphere.Radius/s.Scale-epsilon)
		}
	}
	if inSight && s.Radius > 0 {
		nearest := math.Inf(1)
		for _, x := range p.points.Rows() {
			nearest = min(nearest, floats.Norm(x, 2))
		}
		edge.GeneralBound = s.bound(epsilon, nearest)
	}
	result.Edge = edge
	return nil
}

// bound solves (ε + (1 − θ)·length)/√(1 − θ²) ≥ √d, which holds from θ = 1 down to the larger
// root of a quadratic, or throughout if there is none.
func (s *study) bound(epsilon, length float64) *Level {
	d, reach := float64(s.clean.Dim), epsilon+length
	discriminant := d * (length*length + d - reach*reach)
	if discriminant < 0 {
		return new(s.level(float64(s.lastStep())))
	}
	return new(s.level(s.stepOf((reach*length + math.Sqrt(discriminant)) / (length*length + d))))
}

// placeProbes returns probes in model units, and whether they are in sight of the origin.
func (s *study) placeProbes(epsilon float64) (chosen probes, inSight bool) {
	dim, random := s.clean.Dim, s.random(forProbes)
	all := probes{cloud.Cloud{Dim: dim}, cloud.Cloud{Dim: dim}}
	var seen []int
	x, foot, normal := make([]float64, dim), make([]float64, dim), make([]float64, dim)
	for i := range edgeProbes {
		s.toData(x, 1, s.clean.At(i))
		s.Shape.Nearest(foot, x)
		floats.SubTo(normal, s.Center, foot)
		for j := 0; i%2 == 1 && j < dim; j++ {
			normal[j] = random.NormFloat64()
		}
		if !s.moveToEdge(x, foot, normal, epsilon) {
			continue
		}
		if s.seesOrigin(x, epsilon) {
			seen = append(seen, all.points.Len())
		}
		all.points.Coords, all.normals.Coords = append(all.points.Coords, x...), append(all.normals.Coords, normal...)
	}
	if len(seen) > 0 {
		all = probes{all.points.Pick(seen), all.normals.Pick(seen)}
	}
	return probes{s.toModel(all.points), all.normals}, len(seen) > 0
}

// moveToEdge turns a rough direction at foot into a unit normal, and sets x epsilon along it.
// It fails if another part of the shape is nearer to x than that.
func (s *study) moveToEdge(x, foot, direction []float64, epsilon float64) bool {
	length := floats.Norm(direction, 2)
	if length == 0 {
		return false
	}
	floats.AddScaledTo(x, foot, 0.2*epsilon/length, direction)
	gap := s.Shape.Nearest(foot, x)
	if gap < 1e-4*epsilon {
		return false
	}
	floats.Scale(1/gap, floats.SubTo(direction, x, foot))
	floats.AddScaledTo(x, foot, epsilon, direction)
	return s.Shape.Nearest(foot, x) > 0.995*epsilon
}

// seesOrigin walks from x to the model's origin, in strides as long as the shape is far.
func (s *study) seesOrigin(x []float64, epsilon float64) bool {
	length := floats.Distance(x, s.Center, 2)
	heading, here, foot := make([]float64, len(x)), make([]float64, len(x)), make([]float64, len(x))
	floats.SubTo(heading, s.Center, x)
	for walked := 0.0; walked < length; {
		clearance := s.Shape.Nearest(foot, floats.AddScaledTo(here, x, walked/length, heading))
		if clearance < max(0.01*epsilon, 1e-4*length) {
			return false
		}
		walked += clearance
	}
	return true
}

func (s *study) inwardShare(p probes, step float64) (float64, error) {
	score, err := s.score(p.points, s.level(step))
	inward := 0.0
	for i := range score.Len() {
		if floats.Dot(score.At(i), p.normals.At(i)) < 0 {
			inward++
		}
	}
	return inward / float64(p.points.Len()), err
}

func (s *study) inwardCurve(p probes) ([]EdgePoint, error) {
	steps := s.ladder(s.lastStep(), 1.05)
	curve := make([]EdgePoint, len(steps))
	for k, step := range steps {
		s.Progress("watching the tube's edge", float64(k)/float64(len(steps)))
		inward, err := s.inwardShare(p, float64(step))
		if err != nil {
			return nil, err
		}
		curve[len(steps)-1-k] = EdgePoint{s.level(float64(step)), inward}
	}
	return curve, nil
}

func (s *study) turn(p probes, curve []EdgePoint) (*Level, error) {
	for k, point := range slices.Backward(curve) {
		if point.Inward == 1 {
			step, err := bisect(point.Step, curve[min(k+1, len(curve)-1)].Step, func(step float64) (bool, error) {
				inward, err := s.inwardShare(p, step)
				return inward == 1, err
			})
			return new(s.level(step)), err
		}
	}
	return nil, nil
}
