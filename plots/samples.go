package plots

import (
	"gonum.org/v1/plot/vg"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/space"
	"github.com/tubular/tubular/plots/figure"
	"github.com/tubular/tubular/plots/view"
)

// Samples gives a PNG file of rows with the named columns. curved says how they write the points of a
// curved space, and is nil for flat ones.
func Samples(rows cloud.Cloud, names []string, curved *space.Units) ([]byte, error) {
	var panels []figure.Drawer
	width := vg.Length(380)
	if curved != nil {
		points, err := curved.Points(rows)
		if err != nil {
			return nil, err
		}
		for _, v := range view.Of(curved.Space, points) {
			panels, width = append(panels, v.Dots("samples", points, 0)), max(width, vg.Length(340*v.Aspect))
		}
	}
	if panels == nil {
		panels = pairs(rows, names)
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
