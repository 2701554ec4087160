package modelreport

import (
	"cmp"
	"encoding/base64"
	"html/template"
	"image/color"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/plots/figure"
)

// mostDots is for each side of a pair's chart.
const mostDots = 600

type pair struct {
	x, y column
	// gap is the difference between the two sides' correlations.
	gap float64
}

// pairPanels draws every pair or, of too many, those with the widest gaps.
func pairPanels(columns []column) (panels []panel) {
	var pairs []pair
	for i, x := range columns {
		for _, y := range columns[i+1:] {
			pairs = append(pairs, pair{x, y, math.Abs(correlation(x.real, y.real) - correlation(x.samples, y.samples))})
		}
	}
	if len(pairs) > mostPairs {
		slices.SortStableFunc(pairs, func(a, b pair) int { return cmp.Compare(b.gap, a.gap) })
		pairs = pairs[:mostPairs]
	}
	for _, p := range pairs {
		// Labels have more room beside a chart than under it.
		if p.x.Type == schema.Label && p.y.Type != schema.Label {
			p.x, p.y = p.y, p.x
		}
		panels = append(panels, p.panel())
	}
	return panels
}

// correlation leaves out the rows with a gap.
func correlation(xs, ys []float64) float64 {
	var wholeXs, wholeYs []float64
	for i, x := range xs {
		if !math.IsNaN(x + ys[i]) {
			wholeXs, wholeYs = append(wholeXs, x), append(wholeYs, ys[i])
		}
	}
	return stat.Correlation(wholeXs, wholeYs, nil)
}

// panel draws as many dots of each side, in turns, so that neither hides the other.
func (p pair) panel() panel {
	const radius, opacity, jitter = 1.3, 0.55, 0.7
	random := rand.New(rand.NewPCG(1, 1))
	// Each dot is spread over most of its step, or equal values would look like one.
	place := func(c column, value float64) float64 { return value + jitter*c.Step*(random.Float64()-0.5) }
	dots := min(mostDots, len(p.x.real), len(p.x.samples))
	var xs, ys []float64
	for k := range dots {
		i := k * len(p.x.real) / dots
		xs = append(xs, place(p.x, p.x.real[i]), place(p.x, p.x.samples[k]))
		ys = append(ys, place(p.y, p.y.real[i]), place(p.y, p.y.samples[k]))
	}
	colours := []color.Color{figure.Faint(realColour, opacity), figure.Faint(sampleColour, opacity)}
	chart := figure.New("", "", "")
	chart.Dots("", xs, ys, radius, func(i int) color.Color { return colours[i%2] })
	chart.X.Min, chart.X.Max, chart.Y.Min, chart.Y.Max = p.x.low, p.x.high, p.y.low, p.y.high
	p.x.mark(&chart.X)
	p.y.mark(&chart.Y)
	picture := "data:image/png;base64," + base64.StdEncoding.EncodeToString(figure.PNG(chart, chartWidth, chartHeight))
	return panel{Caption: p.y.name + " against " + p.x.name, Picture: template.URL(picture)}
}
