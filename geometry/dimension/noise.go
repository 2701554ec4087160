package dimension

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

const (
	// The noise is read at noiseAnchors points.
	noiseAnchors = 48
	// Curvature's share of the variance off the tangents rises as the square of that along them. Two scales tell it
	// from noise if that square differs by a factor of leastLever, and well from ampleLever.
	leastLever, ampleLever = 1.5, 4
	// A neighbourhood whose thickness is mostly curvature, and under this share of its width, has no noise.
	clean = 0.04
)

// noise is the standard deviation of each column off a plateau's tangent planes, in the file's units.
// It is nil where curvature cannot be told from it.
func (v *survey) noise(ctx context.Context, found finding) (*float64, error) {
	if found.method != ByTangents {
		return nil, nil
	}
	dim, first := int(found.dimension), found.first
	if v.rungs[first].members < 4*membersPerTangent*dim && first+2 < len(v.rungs) {
		first++
	}
	noise, err := v.noiseFrom(ctx, first, dim)
	// Where tangents first show, the neighbourhoods are still so small that they cut the noise short.
	const clearance = 2
	later := min(first+clearance, found.last-1)
	if err != nil || noise == nil || *noise == 0 || later <= first {
		return noise, err
	}
	whole, err := v.noiseFrom(ctx, later, dim)
	return cmp.Or(whole, noise), err
}

// noiseFrom compares a rung with a wider one.
func (v *survey) noiseFrom(ctx context.Context, first, dim int) (*float64, error) {
	along, off, err := v.thickness(v.rungs[first], dim)
	if err != nil {
		return nil, err
	}
	lever, widerOff := 1.0, off
	for _, wider := range v.rungs[first+1:] {
		if lever > ampleLever || ctx.Err() != nil {
			break
		}
		var widerAlong float64
		widerAlong, widerOff, err = v.thickness(wider, dim)
		if err != nil {
			return nil, err
		}
		lever = widerAlong * widerAlong / (along * along)
	}
	if !(lever > leastLever) {
		return nil, ctx.Err()
	}
	variance := min(off, widerOff, off-(widerOff-off)/(lever-1))
	// A small difference of large terms is no measurement.
	if variance < min(off, widerOff)/2 || variance < roundingShare*along {
		if min(off, widerOff) > clean*clean*along {
			return nil, ctx.Err()
		}
		variance = 0
	}
	return new(v.typicalUnit() * math.Sqrt(variance)), ctx.Err()
}

// thickness gives the typical variance along the first dim axes of a rung's neighbourhoods, and off them, with
// every column in the typical unit.
func (v *survey) thickness(r rung, dim int) (along, off float64, err error) {
	units := make([]float64, len(v.columns))
	for j, column := range v.columns {
		units[j] = v.unit[column]
	}
	floats.Scale(1/v.typicalUnit(), units)
	var alongs, offs []float64
	for _, view := range r.views[:min(len(r.views), noiseAnchors, wholeCloud.spectraOf(min(r.members, len(units))))] {
		points, err := v.gather(view.near, r.members)
		if err != nil {
			return 0, 0, err
		}
		for _, point := range points.Rows() {
			floats.Mul(point, units)
		}
		variances := spectrum(points)
		if len(variances) <= dim {
			continue
		}
		// The median passes over the few directions that curvature takes. For unit noise in p directions and
		// f degrees of freedom, the Marchenko–Pastur law puts it near (max(p, f) − min(p, f)/3)/(members − 1).
		p, f := float64(len(units)-dim), float64(points.Len()-1-dim)
		unitMedian := (max(p, f) - min(p, f)/3) / float64(points.Len()-1)
		alongs = append(alongs, floats.Sum(variances[:dim])/float64(dim))
		offs = append(offs, max(0, median(slices.Clone(variances[dim:])))/unitMedian)
	}
	if len(offs) == 0 {
		return 0, 0, nil
	}
	return median(alongs), median(offs), nil
}

// typicalUnit turns the space's lengths into the file's. It is exact where the columns are equally wide.
func (m *metric) typicalUnit() float64 {
	return medianOf(m.columns, func(column int) float64 { return m.unit[column] })
}
