package view

import (
	"context"
	"math"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/models"
)

const (
	// leastCounted samples must fall in the frame.
	leastCounted = 200
	// A cell's samples are spread by the narrowest kernel that has this many samples under it, each counted at the
	// kernel's height over its peak. The noise is then about 1/√(2·kernelSamples), or 0.1 nats.
	kernelSamples = 50
	// The kernels' deviations, in cells, start at narrowestKernel and grow by kernelGrowth, up to widestKernel of the rows.
	narrowestKernel, kernelGrowth, widestKernel = 0.45, 1.5, 0.06
)

// UsualSamples is the number for an estimate, given the cost of one: as many as one core draws in a few seconds.
func UsualSamples(each models.Cost) int {
	const seconds, least, most, round = 6, 5000, 200_000, 1000
	return int(min(max(seconds/each, least), most)) / round * round
}

// estimate counts the model's samples in the cells, and smooths the counts.
func (p Plan) estimate(ctx context.Context, rows, n int, progress func(string, float64)) (*Density, error) {
	model := p.model
	if len(p.given) > 0 {
		var err error
		model, err = model.(models.Conditional).Given(ctx, p.given)
		if err != nil {
			return nil, err
		}
	}
	sampler, err := model.NewSampler(models.Request{})
	if err != nil {
		return nil, err
	}
	if n == 0 {
		n = UsualSamples(sampler.Cost)
	}
	// Only the two numbers that are shown are kept.
	shown := cloud.Cloud{Dim: 2, Coords: make([]float64, 0, 2*n)}
	err = sampler.Stream(ctx, 0, n, func(batch cloud.Cloud) error {
		for _, row := range batch.Rows() {
			x, y := p.view.flatten(row)
			shown.Coords = append(shown.Coords, x, y)
		}
		if progress != nil {
			progress("sampling", float64(shown.Len())/float64(n))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	v := p.view
	v.flatten = func(pair []float64) (x, y float64) { return pair[0], pair[1] }
	d, err := v.Frame(shown).estimate(shown, rows)
	if err == nil {
		d.View.flatten = p.view.flatten
	}
	return d, err
}

// estimate is the density of the points, in a view that has its frame.
func (v View) estimate(points cloud.Cloud, rows int) (*Density, error) {
	var columns int
	for _, a := range v.axes {
		if a.column.Type == schema.Label && len(a.column.Labels) > rows {
			return nil, models.BadRequest("rows", "must be at least the %d labels of %s", len(a.column.Labels), a.name)
		}
	}
	v.Right, columns = v.axes[0].cells(v.Left, v.Right, v.columns(rows))
	v.Top, rows = v.axes[1].cells(v.Bottom, v.Top, rows)
	d := v.newDensity(Grid{X: middles(v.Left, v.Right, columns), Y: middles(v.Bottom, v.Top, rows)})
	d.Method, d.Samples = FromSamples, points.Len()

	counts, inside := make([]float64, rows*columns), 0
	xs, ys := v.flattenAll(points)
	for i, x := range xs {
		across, up := (x-v.Left)/(v.Right-v.Left), (ys[i]-v.Bottom)/(v.Top-v.Bottom)
		if v.holds(x, ys[i]) {
			counts[min(int(up*float64(rows)), rows-1)*columns+min(int(across*float64(columns)), columns-1)]++
			inside++
		}
	}
	if inside < leastCounted {
		const tooFew = "holds only %d of %d samples, too few for a density; draw more, or give its ranges as conditions"
		return nil, models.BadRequest("region", tooFew, inside, points.Len())
	}

	var frameArea float64
	for row := range rows {
		frameArea += d.area(row) * float64(columns)
	}
	// One sample's worth is spread over the whole frame, so that a cell far from all of them has a finite value.
	for cell, density := range d.smooth(counts) {
		d.Values[cell] = math.Log((density*(1-1/float64(inside)) + 1/frameArea) / float64(points.Len()))
	}
	d.summarise()
	return d, nil
}

// cells divides a range into at most so many cells. Those of a rounded column each hold equally many of its values,
// which may move the end.
func (a axis) cells(low, high float64, most int) (end float64, n int) {
	if a.step() == 0 {
		return high, most
	}
	values := math.Round((high - low) / a.step())
	each := math.Ceil(values / float64(most))
	n = int(math.Ceil(values / each))
	return low + float64(n)*each*a.step(), n
}

// isDiscrete reports whether each cell along axis 0 or 1 is one value of its column.
func (d *Density) isDiscrete(axis int) bool {
	v := d.View
	width := [2]float64{(v.Right - v.Left) / float64(len(d.X)), (v.Top - v.Bottom) / float64(len(d.Y))}[axis]
	return width < 1.5*v.axes[axis].step()
}

// smooth gives the samples for each unit of area. Sparse samples are spread further than dense ones,
// and none leaves the frame.
func (d *Density) smooth(counts []float64) []float64 {
	areas := make([]float64, len(counts))
	for cell := range areas {
		areas[cell] = d.area(cell / len(d.X))
	}
	density, spread := make([]float64, len(counts)), make([]bool, len(counts))
	for width, isLast := narrowestKernel, false; !isLast; width *= kernelGrowth {
		isLast = width*kernelGrowth > widestKernel*float64(max(len(d.X)/d.View.columns(1), len(d.Y)))
		near, reach := d.convolve(counts, width), d.convolve(areas, width)
		sources := make([]float64, len(counts))
		for cell, count := range counts {
			if !spread[cell] && (isLast || near[cell] >= kernelSamples) {
				sources[cell], spread[cell] = count/reach[cell], true
			}
		}
		for cell, value := range d.convolve(sources, width) {
			density[cell] += value
		}
	}
	return density
}

// convolve sums the cells round each, under a Gaussian of peak 1 and a deviation in cells.
func (d *Density) convolve(values []float64, width float64) []float64 {
	const deviations = 4
	sizes, strides := [2]int{len(d.X), len(d.Y)}, [2]int{1, len(d.X)}
	for axis, size := range sizes {
		if d.isDiscrete(axis) {
			continue
		}
		sums, reach, wraps := make([]float64, len(values)), int(math.Ceil(deviations*width)), d.View.goesRound(axis)
		for offset := -reach; offset <= reach; offset++ {
			weight := math.Exp(-float64(offset*offset) / (2 * width * width))
			for cell, value := range values {
				from := cell / strides[axis] % size
				to := from + offset
				if wraps {
					to = (to%size + size) % size
				}
				if to >= 0 && to < size {
					sums[cell+(to-from)*strides[axis]] += weight * value
				}
			}
		}
		values = sums
	}
	return values
}
