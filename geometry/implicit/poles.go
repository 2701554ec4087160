package implicit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Beside a removable pole, such as that of sin(x)/x, the derivatives are differences of huge terms, and
// rounding error would pass for curvature. Searches keep out of such places.
const (
	// poleReach is how far from a pole rounding error is watched, as a share of the extent.
	poleReach = 0.1
	// drowning is the relative error in the curvature beyond which a point is of no use.
	drowning = 1e-6
	// drownedPrecision is the relative error allowed for a peak that lies among such points.
	drownedPrecision = 1e-3
)

// boundAround bounds f over the cube with the given centre and half-width.
func boundAround(f Bounded, bounds *Bounds, centre []float64, half float64, order int) *Bounds {
	cell := make([]Range, len(centre))
	for i, c := range centre {
		cell[i] = Range{c - half, c + half}
	}
	f.Bound(cell, bounds, order)
	return bounds
}

// hasPole says that F is unbounded in the cell.
func (b *Bounds) hasPole() bool {
	return slices.ContainsFunc(b.Value, func(r Range) bool { return math.IsInf(r.High-r.Low, 0) })
}

// watchPoles makes the manifold's probes check for rounding error, if f has a pole in or near the box.
func (m *manifold) watchPoles(f Bounded) {
	_, d := f.Size()
	centre := slices.Repeat([]float64{(m.box.Low + m.box.High) / 2}, d)
	if boundAround(f, NewBounds(f), centre, (0.5+poleReach)*m.extent, 0).hasPole() {
		m.withPoles = f
	}
}

// curvatureError bounds the rounding error in the curvature at x, where the probe has been linearised, and
// gives the size of the curvatures to compare it with. It is 0 away from poles.
func (p *probe) curvatureError(x []float64) (rounding, scale float64) {
	if p.withPoles == nil {
		return 0, 1
	}
	if p.poleBounds == nil {
		p.poleBounds = NewBounds(p.withPoles)
	}
	if !boundAround(p.withPoles, p.poleBounds, x, poleReach*p.extent, 0).hasPole() {
		return 0, 1
	}
	hessians, size := boundAround(p.withPoles, p.poleBounds, x, 0, 2).Hessians, p.d*p.d
	for k := range p.c {
		weight := math.Abs(p.mix[k*p.m+k])
		for _, r := range hessians[k*size : (k+1)*size] {
			rounding = max(rounding, weight*(r.High-r.Low))
		}
		scale = max(scale, weight*floats.Norm(row(p.jet.Hessians, k, size), math.Inf(1)))
	}
	return rounding, scale + 1/p.extent
}

// drowned says that rounding error hides the curvature at x, where the probe has been linearised.
func (p *probe) drowned(x []float64) bool {
	rounding, scale := p.curvatureError(x)
	return rounding > drowning*scale
}

// allowForPoles forgets a peak that is only rounding error, and blurs one that may go on rising where it is drowned.
func (z *ZeroSet) allowForPoles(p *probe) {
	if z.Peak == nil || !p.linearise(z.Peak, nil, true) {
		return
	}
	switch rounding, scale := p.curvatureError(z.Peak); {
	case rounding*z.R1 >= 1:
		z.R1, z.Peak = math.Inf(1), nil
	case rounding > drowning*scale/1000 && !z.Bottleneck():
		z.Blur = max(z.Blur, drownedPrecision*z.R1)
	}
}
