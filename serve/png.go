package serve

import (
	"gonum.org/v1/plot/vg"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/internal/figure"
	"github.com/tubular/tubular/internal/picture"
	"github.com/tubular/tubular/internal/view"
	"github.com/tubular/tubular/models"
)

const (
	mostDots = 10_000
	// plotCost and plotBytes are what drawing a plot takes.
	plotCost  models.Cost = 0.5
	plotBytes             = 16 << 20
)

// mostShown is the most rows of the model's data that an answer can hold in the call's format.
func (c *call) mostShown(each price) int {
	switch most, size := c.limits.most(each), c.model.Schema().Image; {
	case c.format != asPNG:
		return most
	case size != nil:
		return min(most, picture.MostInGrid(*size))
	default:
		return min(most, mostDots)
	}
}

// shownCost is that of n such rows, of which a table holds only a batch at a time.
func (c *call) shownCost(each price, n, batch int) cost {
	if c.format == asPNG || c.format == asNDJSON {
		batch = n
	}
	needs := each.of(n, batch)
	if c.format == asPNG && c.model.Schema().Image == nil {
		return withPlot(needs)
	}
	return needs
}

func withPlot(needs cost) cost {
	return cost{needs.rows + price{work: plotCost}.of(1, 0).rows, needs.bytes + plotBytes}
}

func (c *call) checkAcross(across *int) error {
	if across != nil && (c.format != asPNG || c.model.Schema().Image == nil) {
		return invalid("across", "across applies to a grid of images; send Accept: %s to a model of images, or leave it out", asPNG)
	}
	return nil
}

// picture draws the model's data: images as a grid with so many across, and points as a plot.
func (c *call) picture(data table, across int) ([]byte, error) {
	rows, err := data.collect()
	if err == nil {
		err = checkFinite(rows.Coords)
	}
	if err != nil {
		return nil, err
	}
	if size := c.model.Schema().Image; size != nil {
		return picture.Encode(".png", picture.Grid(rows, *size, across))
	}
	var panels []figure.Drawer
	width := vg.Length(380)
	if rdm := c.model.Schema().Curved; rdm != nil {
		points, err := rdm.Points(rows)
		if err != nil {
			return nil, err
		}
		for _, v := range view.Of(rdm.Space, points) {
			panels, width = append(panels, v.Dots("samples", points, 0)), max(width, vg.Length(340*v.Aspect))
		}
	}
	if panels == nil {
		panels = pairs(rows, numbered(data.columns, "x", rows.Dim))
	}
	return figure.PNG(figure.Grid(len(panels), panels...), width*vg.Length(len(panels)), 360), nil
}

// pairs plots the first three columns two at a time, or a lone column against the rows' numbers.
func pairs(rows cloud.Cloud, names []string) (panels []figure.Drawer) {
	columns := make([][]float64, max(2, min(rows.Dim, 3)))
	for i := range rows.Len() {
		for j := range columns {
			value := float64(i + 1)
			if j < rows.Dim {
				value = rows.At(i)[j]
			}
			columns[j] = append(columns[j], value)
		}
	}
	names = append(names, "sample")
	for y := range columns {
		for x := range y {
			chart := figure.New("", names[x], names[y])
			chart.EqualAspect = rows.Dim > 1
			chart.Dots("", columns[x], columns[y], 1, figure.Plain(figure.Faint(figure.Colour(0), 0.5)))
			panels = append(panels, chart)
		}
	}
	return panels
}
