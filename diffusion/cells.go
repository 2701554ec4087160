package diffusion

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/internal/kernel"
)

const (
	mostCells = 96
	// leastCellPoints, counted without twins, keeps a cell a summary: no start holds a point of the data.
	leastCellPoints = 20
	// startNumbers bounds the numbers in a start of several cells, and factorNumbers those in one of one.
	startNumbers, factorNumbers = 20_000, 200_000
)

// CellStart splits the points into a few compact cells by k-means, and gives each the Gaussian
// with its share, mean and covariance. Noise about as wide as a cell hides the difference from
// the data, where a single Gaussian needs noise wider than the whole. axes are the points' own,
// and distinct lists one point of each set of twins.
func CellStart(points cloud.Cloud, distinct []int, axes cloud.Axes, random *rand.Rand) (Start, error) {
	// Thinner axes than this hold only rounding.
	least := 1e-7 * axes.Spread[0]
	rank := 0
	for rank < min(len(axes.Spread), factorNumbers/points.Dim) && axes.Spread[rank] > least {
		rank++
	}
	count := min(mostCells, len(distinct)/(2*leastCellPoints), startNumbers/(points.Dim*(rank+1)))
	if count < 2 {
		return Start{gaussianAlong(axes, math.Nextafter(axes.Spread[max(rank, 1)-1], 0))}, nil
	}
	along, basis := cloud.New(points.Len(), rank), kernel.NewBlock(axes.Directions.Slice(0, rank))
	offset := make([]float64, points.Dim)
	for i := range points.Len() {
		basis.Dots(along.At(i), floats.SubTo(offset, points.At(i), axes.Mean))
	}
	lift := func(origin, coordinates []float64) []float64 {
		vector := slices.Clone(origin)
		for k, v := range coordinates {
			floats.AddScaled(vector, v, axes.Directions.At(k))
		}
		return vector
	}
	var start Start
	for _, members := range partition(along, along.Pick(distinct), count, random) {
		cell, err := along.Pick(members).PrincipalAxes()
		if err != nil {
			return nil, err
		}
		gaussian := gaussianAlong(cell, least)
		gaussian.Weight, gaussian.Mean = float64(len(members))/float64(points.Len()), lift(axes.Mean, cell.Mean)
		for k, factor := range gaussian.Factors {
			gaussian.Factors[k] = lift(make([]float64, points.Dim), factor)
		}
		start = append(start, gaussian)
	}
	return start, nil
}

// CellWidth is the root mean square, over the mixture, of each Gaussian's largest spread.
func (s Start) CellWidth() float64 {
	variance := 0.0
	for _, gaussian := range s {
		variance += gaussian.Weight * gaussian.Spread * gaussian.Spread
		if len(gaussian.Factors) > 0 {
			variance += gaussian.Weight * floats.Dot(gaussian.Factors[0], gaussian.Factors[0])
		}
	}
	return math.Sqrt(variance)
}

// partition lists the members of at most count cells, by Lloyd's algorithm on a sample of the points.
// Each cell has enough of the distinct ones.
func partition(points, distinct cloud.Cloud, count int, random *rand.Rand) [][]int {
	const sampleSize, rounds = 10_000, 25
	sample := points.Subset(sampleSize, random)
	centres := spreadCentres(sample, count, random)
	for range rounds {
		cells := assign(sample, centres)
		for c, members := range cells {
			if len(members) > 0 {
				copy(centres.At(c), sample.Pick(members).Mean())
			}
		}
	}
	for {
		cells := assign(distinct, centres)
		var kept []int
		smallest := 0
		for c := range cells {
			kept = append(kept, c)
			if len(cells[c]) < len(cells[smallest]) {
				smallest = c
			}
		}
		if len(cells[smallest]) >= leastCellPoints {
			return assign(points, centres)
		}
		centres = centres.Pick(slices.Delete(kept, smallest, smallest+1))
	}
}

// spreadCentres draws each centre with a chance in proportion to the squared distance from those
// before it (k-means++).
func spreadCentres(points cloud.Cloud, count int, random *rand.Rand) cloud.Cloud {
	chosen, block := []int{0}, kernel.NewBlock(points)
	nearest, latest := slices.Repeat([]float64{math.Inf(1)}, points.Len()), make([]float64, points.Len())
	for len(chosen) < count {
		block.SquaredDistances(latest, points.At(chosen[len(chosen)-1]))
		for i, distance := range latest {
			nearest[i] = min(nearest[i], distance)
		}
		running := floats.CumSum(latest, nearest)
		next, _ := slices.BinarySearch(running, random.Float64()*running[len(running)-1])
		chosen = append(chosen, next)
	}
	return points.Pick(chosen)
}

// assign lists the points nearest to each centre.
func assign(points, centres cloud.Cloud) [][]int {
	cells, block, distances := make([][]int, centres.Len()), kernel.NewBlock(centres), make([]float64, centres.Len())
	for i := range points.Len() {
		block.SquaredDistances(distances, points.At(i))
		nearest := floats.MinIdx(distances)
		cells[nearest] = append(cells[nearest], i)
	}
	return cells
}
