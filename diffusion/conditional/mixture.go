package conditional

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/diffusion/riemann"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/geometry/space"
)

// A mixture is a sum of branches. A branch is a product of groups, each a sum of terms on its own columns.
type branch struct {
	logWeight float64
	groups    []group
}

type group struct {
	// from and to are its range of columns.
	from, to int
	terms    []term
	// source is the mixture that the terms stand for, on the standard coordinates of part, or nil if they are exact.
	source *riemann.Mixture
	part   space.Part
}

// A term is a Gaussian in its group's columns.
type term struct {
	logWeight  float64
	mean       []float64
	covariance *mat.SymDense
	source     riemann.Term
	// thickness has, for each span of tied columns, the Gaussian's spread across their manifold.
	thickness []float64
}

func cellGroup(start diffusion.Start, blur float64, units schema.Units) group {
	dim := len(units.Center)
	g := group{to: dim}
	for _, cell := range start {
		t := term{logWeight: math.Log(cell.Weight), covariance: mat.NewSymDense(dim, nil)}
		t.mean = units.ToData(cloud.Cloud{Dim: dim, Coords: cell.Mean}).Coords
		for j := range dim {
			t.covariance.SetSym(j, j, cell.Spread*cell.Spread+blur*blur)
		}
		for _, factor := range cell.Factors {
			t.widen(1, factor)
		}
		t.covariance.ScaleSym(units.Scale*units.Scale, t.covariance)
		g.terms = append(g.terms, t)
	}
	return g
}

func (t *term) widen(times float64, along []float64) {
	t.covariance.SymRankOne(t.covariance, times, mat.NewVecDense(len(along), along))
}

func (m *Model) curvedBranches(mixture *riemann.Mixture) (branches []branch) {
	whole := group{to: len(m.layout.Extents), source: mixture, part: space.Part{To: m.standard.Width()}}
	m.linearise(&whole)
	if len(whole.terms) > 0 {
		branches = append(branches, branch{groups: []group{whole}})
	}
	factors, weight := mixture.Apart()
	if factors == nil {
		return branches
	}
	product := branch{logWeight: math.Log(weight)}
	for k, part := range m.standard.Parts() {
		g := group{from: m.layout.Spans[k].From, to: m.layout.Spans[k].To, source: factors[k], part: part}
		m.linearise(&g)
		product.groups = append(product.groups, g)
	}
	return append(branches, product)
}

const (
	// longestChord, in the standard space, keeps the ends of an axis from going round a circle or a sphere.
	longestChord = 0.7
	// bendRoom is the variance that a term gets for the bend of an axis, in squares of the bend at one deviation.
	// The bend grows as z², and E z⁴ = 3.
	bendRoom = 3
)

// linearise gives the group a Gaussian for each term of its source, from the rows at the ends of the term's axes.
// That is exact on lines and angles.
func (m *Model) linearise(g *group) {
	for _, source := range g.source.Terms() {
		ends, shares := m.ends(source, g.part)
		width := g.to - g.from
		t := term{logWeight: math.Log(source.Weight), source: source, covariance: mat.NewSymDense(width, nil)}
		t.mean = ends.At(0)[g.from:g.to]
		chord, bend := make([]float64, width), make([]float64, width)
		for k, share := range shares {
			for j, mean := range t.mean {
				extent := m.layout.Extents[g.from+j]
				ahead := extent.Near(ends.At(2*k + 1)[g.from+j], mean) - mean
				behind := extent.Near(ends.At(2*k + 2)[g.from+j], mean) - mean
				chord[j], bend[j] = (ahead-behind)/2, (ahead+behind)/2
			}
			t.widen(1/(share*share), chord)
			t.widen(bendRoom/(share*share), bend)
		}
		m.thicken(&t, g)
		g.terms = append(g.terms, t)
	}
}

// ends returns the row of a term's mean, and then two for each axis, at a share of it either way.
func (m *Model) ends(source riemann.Term, part space.Part) (rows cloud.Cloud, shares []float64) {
	mean, move := m.standard.Origin(), make([]float64, m.standard.Width())
	copy(part.Of(mean), source.Mean)
	x := cloud.New(1+2*len(source.Axes), len(mean))
	copy(x.At(0), mean)
	for k, axis := range source.Axes {
		share := min(1, longestChord/floats.Norm(axis, 2))
		for side, sign := range []float64{1, -1} {
			floats.ScaleTo(part.Of(move), sign*share, axis)
			m.standard.Exp(x.At(2*k+1+side), mean, move)
		}
		shares = append(shares, share)
	}
	rows = m.rows(x)
	for _, row := range rows.Rows() {
		m.layout.Face(row, rows.At(0))
	}
	return rows, shares
}

// thicken spreads a term across the manifold of tied columns as far as along it, so that it has a density in them.
func (m *Model) thicken(t *term, g *group) {
	t.thickness = make([]float64, len(m.layout.Spans))
	for k, span := range m.layout.Spans {
		if !span.Tied || span.From < g.from || span.To > g.to {
			continue
		}
		from, to := span.From-g.from, span.To-g.from
		variance := mat.Trace(t.covariance.SliceSym(from, to)) / float64(to-from-1)
		outward := make([]float64, len(t.mean))
		copy(outward[from:to], t.mean[from:to])
		if m.layout.Extents[span.From].Low > 0 {
			clear(outward[from+1 : to]) // a hyperboloid is crossed along its time
		}
		t.widen(variance/floats.Dot(outward, outward), outward)
		t.thickness[k] = math.Sqrt(variance)
	}
}
