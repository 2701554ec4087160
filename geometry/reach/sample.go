package reach

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/neighbours"
	"github.com/tubular/tubular/internal/kernel"
)

// Points closer than duplicateGap, in a cloud 1 across, are one point.
const duplicateGap = 1e-10

// unplaced marks a point that has no place yet in a new sample.
const unplaced = -1

// sample is a cloud in a standard form: without duplicates, within the unit ball of the space that
// it spans, and in a random order that depends only on its shape. So no shift, turn, scaling,
// padding or reordering of the input changes it.
type sample struct {
	points cloud.Cloud
	// position holds the place in points of each input point.
	position []int32
	// strays marks the input points that were left out as outliers. Their position is a neighbour's.
	strays []bool
	// An input point is origin + unit·Σ points[a]·directions[a]. No directions stands for the identity.
	origin     []float64
	unit       float64
	directions cloud.Cloud
	// rounding is the roundingError of the input, in units.
	rounding float64
	// jitter is the deviation of merged repeats from their means.
	jitter float64
}

func newSample(ctx context.Context, input cloud.Cloud) (*sample, error) {
	centre, halfWidth, err := boundingBox(input)
	if err != nil {
		return nil, err
	}
	scaled := func(dst []float64, i int) []float64 {
		for j, v := range input.At(i) {
			dst[j] = (v - centre[j]) / halfWidth
		}
		return dst
	}
	distinct, position := distinctPoints(input, scaled)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	mean, x := make([]float64, input.Dim), make([]float64, input.Dim)
	for _, i := range distinct {
		kernel.Axpy(mean, 1/float64(len(distinct)), scaled(x, i))
	}
	order := sortedBy(len(distinct), func(k int) float64 { return kernel.SquaredDistance(scaled(x, distinct[k]), mean) })
	radius := math.Sqrt(order[len(order)-1].Distance)
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(order), func(a, b int) { order[a], order[b] = order[b], order[a] })

	s := &sample{points: cloud.New(len(distinct), input.Dim), position: position, origin: slices.Clone(centre), unit: halfWidth * radius}
	kernel.Axpy(s.origin, halfWidth, mean)
	s.rounding = roundingError(input) / s.unit
	place := make([]int32, len(distinct))
	for row, entry := range order {
		place[entry.Index] = int32(row)
		floats.Sub(scaled(s.points.At(row), distinct[entry.Index]), mean)
	}
	floats.Scale(1/radius, s.points.Coords)
	for i, k := range position {
		position[i] = place[k]
	}
	return s.within(ctx, roundingSpread)
}

// boundingBox returns the centre of the points' box, and half its longest side.
func boundingBox(points cloud.Cloud) (centre []float64, halfWidth float64, err error) {
	if points.Len() == 0 {
		return nil, 0, errors.New("the cloud has no points")
	}
	low, high := slices.Clone(points.At(0)), slices.Clone(points.At(0))
	for i := range points.Len() {
		for j, v := range points.At(i) {
			if math.IsNaN(v) || math.Abs(v) > 1e300 {
				return nil, 0, fmt.Errorf("point %d has the coordinate %v; remove it", i+1, v)
			}
			low[j], high[j] = min(low[j], v), max(high[j], v)
		}
	}
	for j := range low {
		half := (high[j] - low[j]) / 2
		low[j], halfWidth = low[j]+half, max(halfWidth, half)
	}
	if halfWidth < 1e-300 {
		return nil, 0, fmt.Errorf("too few points: all are the same, and a shape needs at least %d", leastPoints)
	}
	return low, halfWidth, nil
}

// sortedBy lists the indices below n in the order of a key, which it gives as their Distance.
func sortedBy(n int, key func(i int) float64) []neighbours.Neighbour {
	order := make([]neighbours.Neighbour, n)
	for i := range order {
		order[i] = neighbours.Neighbour{Index: i, Distance: key(i)}
	}
	neighbours.Sort(order)
	return order
}

// distinctPoints lists one input point of each set of duplicates, and gives each point's place in
// that list. Duplicates are found side by side along a direction that no grid lines up with.
func distinctPoints(input cloud.Cloud, scaled func(dst []float64, i int) []float64) (distinct []int, position []int32) {
	direction, random := make([]float64, input.Dim), rand.New(rand.NewPCG(2, 2))
	for j := range direction {
		direction[j] = (0.5 + random.Float64()/2) / math.Sqrt(float64(input.Dim))
	}
	x, y := make([]float64, input.Dim), make([]float64, input.Dim)
	var keys []float64
	position = make([]int32, input.Len())
	for _, entry := range sortedBy(input.Len(), func(i int) float64 { return kernel.Dot(scaled(x, i), direction) }) {
		twin := len(distinct)
		for k := twin - 1; k >= max(0, len(distinct)-16) && entry.Distance-keys[k] <= duplicateGap; k-- {
			if kernel.SquaredDistance(scaled(x, entry.Index), scaled(y, distinct[k])) <= duplicateGap*duplicateGap {
				twin = k
			}
		}
		if position[entry.Index] = int32(twin); twin == len(distinct) {
			distinct, keys = append(distinct, entry.Index), append(keys, entry.Distance)
		}
	}
	return distinct, position
}

// keeping returns the fit of only the points for which keep holds, of which there must be some.
func (s *sample) keeping(keep func(point int) bool) *fit {
	var kept []int
	place := slices.Repeat([]int32{unplaced}, s.points.Len())
	for point := range place {
		if keep(point) {
			place[point], kept = int32(len(kept)), append(kept, point)
		}
	}
	f := newFit(s.replacing(s.points.Pick(kept), place))
	f.strays = make([]bool, len(s.position))
	copy(f.strays, s.strays)
	search := f.index.NewSearcher()
	for i, point := range s.position {
		if place[point] == unplaced {
			f.position[i], f.strays[i] = int32(search.Nearest(s.points.At(int(point)), 1)[0].Index), true
		}
	}
	return f
}

// replacing returns the sample of other points, given the place among them of each of its own.
func (s *sample) replacing(points cloud.Cloud, place []int32) *sample {
	part := *s
	part.points, part.position = points, make([]int32, len(s.position))
	for i, point := range s.position {
		part.position[i] = place[point]
	}
	return &part
}

// addVector adds scale times a vector in the sample's coordinates to dst, which is in the input's.
func (s *sample) addVector(dst []float64, scale float64, v []float64) {
	if s.directions.Len() == 0 {
		kernel.Axpy(dst, scale, v)
		return
	}
	for a, along := range v {
		kernel.Axpy(dst, scale*along, s.directions.At(a))
	}
}

// toInput returns a point of the sample in the input's coordinates.
func (s *sample) toInput(x []float64) []float64 {
	point := slices.Clone(s.origin)
	s.addVector(point, s.unit, x)
	return point
}

// fromInput returns the sample's coordinates of the nearest point of its space to x.
func (s *sample) fromInput(x []float64) []float64 {
	offset := floats.SubTo(make([]float64, len(x)), x, s.origin)
	floats.Scale(1/s.unit, offset)
	if s.directions.Len() == 0 {
		return offset
	}
	point := make([]float64, s.directions.Len())
	for a := range point {
		point[a] = kernel.Dot(offset, s.directions.At(a))
	}
	return point
}
