package plots

import (
	"gonum.org/v1/plot/vg"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/plots/figure"
	"github.com/tubular/tubular/plots/view"
)

// MostDots is the number of rows that are worth drawing.
const MostDots = 10_000

// Samples is a plot of a model's rows, before they are known.
type Samples struct {
	columns view.Columns
	// views is nil for the usual plot of flat rows.
	views []view.View
	title string
}

// NewSamples checks a choice of what to show. An error in it is a *models.RequestError.
func NewSamples(m models.Model, choice view.Choice) (s Samples, err error) {
	s.columns = view.ColumnsOf(m)
	s.title = "samples" + s.columns.Describe(choice.Given)
	isChosen := choice.Columns != nil || choice.Region != nil
	if !isChosen && !s.columns.IsCurved() {
		return s, nil
	}
	s.views, err = s.columns.Views(choice)
	if !isChosen {
		return s, nil // Where only one column varies, the usual plot of flat rows still serves.
	}
	return s, err
}

// PNG gives the plot of the rows as a file.
func (s Samples) PNG(rows cloud.Cloud) []byte { return figure.PNG(s.draw(rows)) }

// Save writes the plot of the rows as figure.Save does.
func (s Samples) Save(path string, rows cloud.Cloud) error {
	drawing, width, height := s.draw(rows)
	return figure.Save(path, drawing, width, height)
}

func (s Samples) draw(rows cloud.Cloud) (_ figure.Drawer, width, height vg.Length) {
	var panels []figure.Drawer
	width, height = 380, 360
	for _, v := range s.views {
		v = v.Frame(rows)
		panels, width = append(panels, v.Dots(s.title, rows, 0)), max(width, vg.Length(60+300*v.Aspect))
	}
	switch {
	case panels != nil:
		across := min(len(panels), 2)
		return figure.Grid(across, panels...), width * vg.Length(across), height * vg.Length((len(panels)+1)/2)
	case s.columns.Types != nil:
		panels = tablePairs(rows, s.columns.Schema)
	default:
		panels = pairs(rows, s.columns.Schema)
	}
	return figure.Grid(len(panels), panels...), width * vg.Length(len(panels)), height
}

// pairs plots the first three columns two at a time, or a lone column against the rows' numbers.
func pairs(rows cloud.Cloud, of schema.Schema) (panels []figure.Drawer) {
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
	var names []string
	for j := range min(rows.Dim, len(columns)) {
		names = append(names, of.Name(j))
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
