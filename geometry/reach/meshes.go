package reach

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/mesh"
	"github.com/tubular/tubular/geometry/shape"
)

const (
	// Faces that leave out over mostLoose of the points are no surface of the cloud.
	mostLoose = 0.1
	// A mesh that folds by over coarsestFold, as a tube of eight sides does, may as well be meant as a polyhedron.
	coarsestFold = 41 * math.Pi / 180
	// Where the vertices show nothing of a creased mesh, standIns points on its faces give the local radii.
	standIns = 1500
	// Up to mostRulingPoints are added along the long edges of a cylinder or a cone.
	mostRulingPoints = 20_000
	// chordProbes normals are followed through the mesh. A chord may be chordSlack short before it counts.
	chordProbes, chordSlack = 4000, 0.02
	// A chord under crossingChord of the mesh's radius bears out a crossing that the vertices show. Alone, it must be
	// crossingMargin times shorter.
	crossingChord, crossingMargin = 0.02, 5
	// A few exact vertices that leave the ends of an interval over coarseInterval apart are not fitted, but guessed at.
	coarseInterval = 1.03
	// It takes fewestForNoise vertices to tell their noise from the coarseness of a mesh that has no radius.
	fewestForNoise = 1000
)

// surfaceOf returns the mesh of some faces, or nil if they do not make a surface of the points.
func surfaceOf(points cloud.Cloud, faces []mesh.Face) (*mesh.Mesh, error) {
	if len(faces) == 0 {
		return nil, nil
	}
	m, err := mesh.New(points, faces)
	if err != nil || float64(m.Loose) > mostLoose*float64(points.Len()) || !(m.Area() > 0 && m.Area() < math.MaxFloat64) {
		return nil, err
	}
	return m, nil
}

// measureMesh takes the vertices to lie on the shape, and the faces to show how it joins, folds and runs between them.
func measureMesh(ctx context.Context, m *mesh.Mesh, options Options) (*Result, error) {
	measureWith := func(extra cloud.Cloud) (*Result, error) {
		r, err := measureCloud(ctx, cloud.Cloud{Dim: 3, Coords: slices.Concat(m.Points.Coords, extra.Coords)}, options)
		if err == nil {
			r.PointsUsed = max(r.PointsUsed-extra.Len(), m.Points.Len()-r.Duplicates)
			r.Outliers = min(r.Outliers, r.PointsUsed)
		}
		return r, err
	}
	onFaces, _ := m.Sample(standIns)
	r, err := measureWith(cloud.Cloud{})
	isFew := err != nil || r.PointsUsed < leastPoints
	noise := 0.0
	if !isFew {
		noise = r.vertexNoise()
	}
	options.report("examining the faces", 0)
	folds := m.Folds(noise)
	isCreased := len(folds.Creases)+len(folds.Branches) > 0
	if isFew || isCreased && (r.Dimension != 2 || r.Verdict == Resolved || r.Verdict == Flat) {
		r, err = measureWith(onFaces)
		if err != nil {
			return nil, err
		}
		// Where patches miss the creases, that is neither noise nor outliers.
		r.Outliers = 0
		r.SetNoise(noise)
	}
	switch {
	case len(folds.Creases) > 0 && (folds.Steepest <= coarsestFold || folds.Creases[0].Fold >= folds.Steepest):
		degrees := folds.Creases[0].Fold * 180 / math.Pi
		r.refuseFaces(middles(m, folds.Creases), fmt.Sprintf("the mesh has a crease, where its faces fold by %.0f°", degrees))
	case len(folds.Branches) > 0:
		r.refuseFaces(middles(m, folds.Branches), "the mesh branches, where three or more faces share an edge")
	case folds.Steepest > coarsestFold || isFew && r.Verdict != Flat:
		r.refuseCoarse(m, folds)
	case !r.fitsFaces(m):
		r, err = withRulings(r, m, folds, measureWith)
		if err != nil {
			return nil, err
		}
	}
	r.useMesh(m)
	return r, nil
}

// withRulings tries again with points along the mesh's long edges, and else refuses the vertices' result.
func withRulings(r *Result, m *mesh.Mesh, folds mesh.Folds, measureWith func(cloud.Cloud) (*Result, error)) (*Result, error) {
	// A few long edges are only badly shaped faces.
	if rulings := m.Rulings(mostRulingPoints); 2*rulings.Len() > min(r.PointsUsed, mostRulingPoints) {
		ruled, err := measureWith(rulings)
		if err != nil {
			return nil, err
		}
		// Long edges that cut across a bend add small creases, and those leave a wide interval.
		if ruled.Radius != nil && ruled.Interval.High-ruled.Interval.Low < narrowInterval**ruled.Radius && ruled.fitsFaces(m) {
			return ruled, nil
		}
	}
	touching := crossingChord * r.fit.unit
	chord, place := shortestChord(m, touching, r.vertexNoise())
	switch {
	case chord < touching && r.Verdict == Singular:
	case chord < touching/crossingMargin:
		r.refuseFaces([][]float64{place}, "faces of the mesh cross or touch")
	default:
		r.refuseCoarse(m, folds)
	}
	return r, nil
}

// vertexNoise is the noise if the vertices are enough to show it, and else 0.
func (r *Result) vertexNoise() float64 {
	isFitted := r.Verdict == Resolved || r.Verdict == Flat
	if r.Dimension == 2 && (r.PointsUsed >= fewestForNoise || isFitted && r.PointsUsed >= 2*fewestPerDimension) {
		return r.Noise
	}
	return 0
}

// fitsFaces reports a surface, flat or of a radius, that the faces do not contradict.
func (r *Result) fitsFaces(m *mesh.Mesh) bool {
	if r.Dimension != 2 || r.Verdict != Resolved && r.Verdict != Flat {
		return false
	}
	if r.Radius != nil && r.PointsUsed < 2*fewestPerDimension && r.Interval.High > coarseInterval*r.Interval.Low {
		return false
	}
	if r.LimitedBy == Bottleneck {
		// A gap between two rows of vertices runs along the faces.
		from, to := mesh.Vector(r.Witness[0]), mesh.Vector(r.Witness[1])
		_, face := m.Nearest(from)
		if math.Abs(m.Normal(face).Dot(to.Minus(from).Unit())) < math.Cos(min(m.Tilt(face)+math.Pi/4, math.Pi/2)) {
			return false
		}
	}
	least := 2 * r.Interval.Low
	if r.Verdict == Flat {
		least = 2 * r.fit.unit
	}
	chord, _ := shortestChord(m, least, r.Noise)
	return chord >= least
}

// shortestChord bounds twice the radius from above, or returns the limit. A chord along a normal is no shorter than
// that, and one along a face's normal, which is off by its tilt θ, is shorter by a share of at most about θ².
func shortestChord(m *mesh.Mesh, limit, noise float64) (chord float64, place []float64) {
	const noiseMargin = 8
	points, faces := m.Sample(chordProbes)
	for i, from := range faces {
		length, to := m.Across(mesh.Vector(points.At(i)), from, limit)
		if to < 0 {
			continue
		}
		kept := 1 - chordSlack - square(max(m.Tilt(from), m.Tilt(to)))
		if length+noiseMargin*noise < kept*limit {
			limit, place = (length+noiseMargin*noise)/kept, points.At(i)
		}
	}
	return limit, place
}

func middles(m *mesh.Mesh, edges []mesh.Edge) (places [][]float64) {
	for _, edge := range edges {
		middle := m.Middle(edge)
		places = append(places, middle[:])
	}
	return places
}

func (r *Result) refuseFaces(places [][]float64, reason string) {
	r.dropRadius()
	r.Verdict, r.Reason, r.PointsNeeded = Singular, reason, 0
	r.Witness = spreadOut(places, witnessGap*r.fit.unit)
	r.Interval = Interval{0, min(r.Interval.High, looseBound*r.fit.unit)}
}

// refuseCoarse calls a mesh without a crease sparse, unless its many vertices have shown as much, or that it is noisy.
func (r *Result) refuseCoarse(m *mesh.Mesh, folds mesh.Folds) {
	// Vertices fix a smooth shape once its faces fold by about fineFold.
	const fineFold = 10 * math.Pi / 180
	if r.Dimension == 2 && r.PointsUsed >= fewestForNoise && (r.Verdict == Sparse || r.Verdict == Noisy) {
		return
	}
	r.dropRadius()
	r.Witness, r.Interval = [][]float64{}, Interval{0, looseBound * r.fit.unit}
	r.refuseSparse(m.Points.Len()-r.Duplicates, max(square(folds.Steepest/fineFold), leastMorePoints),
		"the faces are too large to fix the tightest part of the shape")
}

// useMesh takes from the faces what they know better than the vertices do.
func (r *Result) useMesh(m *mesh.Mesh) {
	r.mesh, r.Faces, r.Dimension = m, len(m.Faces), 2
	r.piecesDiffer = r.Components != m.Components
	r.Components, r.Edges = m.Components, m.HasBoundary()
	if !r.Edges || r.piecesDiffer {
		r.EdgeGap = nil
	}
}

// meshShape is the fitted shape where that follows the faces, and else the faces.
type meshShape struct {
	*mesh.Mesh
	// fitted is nil for a mesh without a radius.
	fitted        shape.Shape
	radius, noise float64
}

func (s meshShape) Dim() int { return 3 }

func (s meshShape) Nearest(dst, x []float64) float64 {
	// A face sags by under radius·tilt², and a fit that is within fitSlack of the radius follows it.
	const fitSlack, noiseMargin = 1e-3, 4
	onFace, face := s.Mesh.Nearest(mesh.Vector(x))
	if s.fitted != nil && s.fitted.Nearest(dst, onFace[:]) < s.radius*(square(s.Tilt(face))+fitSlack)+noiseMargin*s.noise {
		return s.fitted.Nearest(dst, x)
	}
	copy(dst, onFace[:])
	return floats.Distance(dst, x, 2)
}
