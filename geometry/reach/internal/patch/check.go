package patch

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/internal/kernel"
)

// Residuals sums up how a patch fits its members.
type Residuals struct {
	// Variance estimates that of a residual along one normal, on Freedom degrees of freedom.
	Variance, Freedom float64
	// Small is the share of squared residuals that are under a fifth of what the noise leads one to expect.
	Small float64
	// Overlap is the mean squared cosine between two residuals, weighted by their lengths: one over
	// the number of directions that they spread in.
	Overlap float64
	// Strays counts the members beyond the patch's tolerance.
	Strays int
	// Patterned says that near points share their residuals, so the patch misses part of the shape.
	Patterned bool
	// Dispersion is the variance of the mean residual of near points, over that of independent ones.
	Dispersion float64
}

// Check examines the residuals of the members that the patch was fitted to.
func (f *Fitter) Check(p *Patch, members []int) Residuals {
	b, codim := &f.block, p.heights.Len()
	axes := min(p.Dim(), 3)
	// A cell should hold a few points, and be smaller than the polynomial's own wiggles if it can.
	side := min(int(math.Pow(float64(len(members))/3, 1/float64(axes))), [...]int{0, 48, 16, 6}[axes])
	side = max(side, 1)
	f.cells = append(f.cells[:0], make([]float64, int(math.Pow(float64(side), float64(axes)))*(1+codim))...)
	var result Residuals
	overlap, lengths := 0.0, 0.0
	sum, small, limit := 0.0, p.normals*square(p.Scatter()/p.Radius)/5, square(p.Tolerance()/p.Radius)
	smalls := 0
	for part, points := range f.blocks(members) {
		b.load(p, points)
		b.subtract(p)
		b.weighHeights(p)
		residuals := b.squaredHeights(p)[:len(part)]
		sum += floats.Sum(residuals)
		smalls += countBelow(residuals, small)
		result.Strays += len(part) - countBelow(residuals, limit)
		b.addToCells(f.cells, len(part), codim, axes, side)
		products := b.oppositeProducts(len(part), codim)
		overlap += kernel.Dot(products, products)
		half := len(part) / 2
		lengths += kernel.Dot(residuals[half:], residuals) + kernel.Dot(residuals[:half], residuals[len(part)-half:])
	}
	result.Small, result.Overlap = float64(smalls)/float64(len(members)), overlap/max(lengths, math.SmallestNonzeroFloat64)
	result.Freedom = p.normals * max(float64(p.Count)-p.Parameters, 1e-3)
	result.Variance = sum * square(p.Radius) / result.Freedom
	result.Patterned, result.Dispersion = patterned(f.cells, codim, p.normals, max(result.Variance, square(p.Noise))/square(p.Radius), p.Slack/p.Radius)
	return result
}

func countBelow(values []float64, limit float64) (count int) {
	for _, v := range values {
		if v < limit {
			count++
		}
	}
	return count
}

// addToCells counts the first points into a grid with a side of cells along each of some axes, and sums their heights there.
func (b *block) addToCells(cells []float64, points, codim, axes, side int) {
	var numbers [blockSize]int32
	for a := range axes {
		for i, u := range b.coordinate(a)[:points] {
			numbers[i] = numbers[i]*int32(side) + int32(min(max(int((u+1)*float64(side)/2), 0), side-1))
		}
	}
	for _, cell := range numbers[:points] {
		cells[int(cell)*(1+codim)]++
	}
	for h := range codim {
		for i, height := range b.height(h)[:points] {
			cells[int(numbers[i])*(1+codim)+1+h] += height
		}
	}
}

// oppositeProducts returns the dot product of the heights of each of the first points with those of the one half the list on.
func (b *block) oppositeProducts(points, codim int) []float64 {
	products, half := b.turn[:points], points/2
	clear(products)
	for h := range codim {
		heights := b.height(h)[:points]
		for i, later := range heights[half:] {
			products[i] += heights[i] * later
		}
		for i, earlier := range heights[:half] {
			products[points-half+i] += heights[points-half+i] * earlier
		}
	}
	return products
}

// patterned tests the cells' mean residuals, one by one and together. A cell is a count, then a
// sum for each height.
func patterned(cells []float64, codim int, normals, variance, slack float64) (found bool, dispersion float64) {
	total, freedom := 0.0, 0.0
	for cell := range slices.Chunk(cells, 1+codim) {
		if count := cell[0]; count > 0 {
			statistic := kernel.Dot(cell[1:], cell[1:]) / (count*variance + square(2*count*slack))
			found = found || statistic > square(tailFactor(normals))
			total, freedom = total+statistic, freedom+normals
		}
	}
	return found || total > freedom+3*math.Sqrt(2*freedom), total / freedom
}
