package modelreport

import (
	"cmp"
	"fmt"
	"html/template"
	"math"
	"slices"
	"time"

	"gonum.org/v1/plot"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/plots/figure"
)

const (
	// A chart leaves out so much at each end of a column, or one stray value would squeeze the rest.
	strayShare          = 0.002
	leastBins, mostBins = 8, 40
	mostBars            = 12
)

var realColour, sampleColour = figure.Colour(0), figure.Colour(1)

// A column holds the values of both sides, and the range that its charts show.
type column struct {
	schema.Column
	name          string
	real, samples []float64
	low, high     float64
}

func (r Report) column(j int) column {
	cells := func(rows cloud.Cloud) (values []float64) {
		for i := range rows.Len() {
			values = append(values, rows.At(i)[j])
		}
		return values
	}
	c := column{Column: r.Schema.Column(j), name: r.Schema.Name(j), real: cells(r.Real), samples: cells(r.Samples)}
	if c.Type == schema.Label {
		c.Step, c.low, c.high = 1, -0.5, float64(len(c.Labels))-0.5
		return c
	}
	sorted := slices.DeleteFunc(slices.Concat(c.real, c.samples), math.IsNaN)
	slices.Sort(sorted)
	strays := int(strayShare * float64(len(sorted)))
	c.low, c.high = sorted[strays]-c.Step/2, sorted[len(sorted)-1-strays]+c.Step/2
	if c.low == c.high {
		margin := max(1, math.Abs(c.low)/100)
		c.low, c.high = c.low-margin, c.high+margin
	}
	return c
}

// shares gives the share of the values, gaps aside, in each of so many bins from the column's low end.
func (c column) shares(values []float64, width float64, bins int) []float64 {
	values = slices.DeleteFunc(slices.Clone(values), math.IsNaN)
	shares := make([]float64, bins)
	for _, value := range values {
		if value >= c.low && value <= c.high {
			shares[min(int((value-c.low)/width), bins-1)] += 100 / float64(len(values))
		}
	}
	return shares
}

func (c column) panel() panel {
	if c.Type == schema.Label {
		return panel{Caption: c.name, Bars: c.bars()}
	}
	bins := min(max(int(math.Sqrt(float64(len(c.real)))), leastBins), mostBins)
	width := (c.high - c.low) / float64(bins)
	if c.Step > 0 {
		// Bins that held unequal numbers of steps would look like a comb.
		width = c.Step * math.Ceil(width/c.Step)
		bins = int(math.Ceil((c.high-c.low)/width - 1e-9))
	}
	chart := figure.New("", "", "% of rows")
	for side, values := range [][]float64{c.real, c.samples} {
		xs, ys := []float64{c.low}, []float64{0}
		for k, share := range c.shares(values, width, bins) {
			xs, ys = append(xs, c.low+float64(k)*width, c.low+float64(k+1)*width), append(ys, share, share)
		}
		chart.Line("", append(xs, xs[len(xs)-1]), append(ys, 0), figure.Solid(figure.Colour(side)))
	}
	c.mark(&chart.X)
	// figure.SVG escapes its text.
	return panel{Caption: c.name, Chart: template.HTML(figure.SVG(chart, chartWidth, chartHeight))}
}

// A bar gives a label's percentages.
type bar struct {
	Label         string
	Real, Samples float64
}

func (c column) bars() (bars []bar) {
	real, samples := c.shares(c.real, 1, len(c.Labels)), c.shares(c.samples, 1, len(c.Labels))
	for k, label := range c.Labels {
		bars = append(bars, bar{label, real[k], samples[k]})
	}
	slices.SortStableFunc(bars, func(a, b bar) int { return cmp.Compare(b.Real+b.Samples, a.Real+a.Samples) })
	if len(bars) <= mostBars {
		return bars
	}
	rest := bar{Label: fmt.Sprintf("(%d others)", len(bars)-mostBars+1)}
	for _, b := range bars[mostBars-1:] {
		rest.Real, rest.Samples = rest.Real+b.Real, rest.Samples+b.Samples
	}
	return append(bars[:mostBars-1], rest)
}

// mark has an axis name the column's labels or dates, and thins out numbers that would run together.
func (c column) mark(axis *plot.Axis) {
	const labelLetters, axisLetters = 10, 36
	var ticks []plot.Tick
	switch c.Type {
	case schema.Label:
		for k := 0; k < len(c.Labels) && len(c.Labels) <= mostBars; k++ {
			letters := min(labelLetters, axisLetters/len(c.Labels))
			ticks = append(ticks, plot.Tick{Value: float64(k), Label: fmt.Sprintf("%.*s", letters, c.Labels[k])})
		}
	case schema.Time:
		for _, share := range []float64{0.2, 0.8} {
			at := c.low + share*(c.high-c.low)
			ticks = append(ticks, plot.Tick{Value: at, Label: time.Unix(int64(at), 0).UTC().Format(c.Layout)})
		}
	default:
		all, letters := axis.Tick.Marker.Ticks(c.low, c.high), 0
		for _, tick := range all {
			letters += len(tick.Label) + 1
		}
		for k := 0; k < len(all); k += 1 + letters/axisLetters {
			ticks = append(ticks, all[k])
		}
	}
	axis.Tick.Marker = plot.ConstantTicks(ticks)
}
