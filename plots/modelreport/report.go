// Package modelreport writes one self-contained page on how good a model is.
package modelreport

import (
	_ "embed"
	"html/template"
	"io"
	"strings"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/plots/figure"
)

const (
	// A wide table has its first mostColumns drawn, and mostPairs of their pairs, as many as 12 columns have.
	mostColumns, mostPairs  = 60, 66
	chartWidth, chartHeight = 240, 180
)

// A Report is what the page shows.
type Report struct {
	// Model and File are names.
	Model, File string
	// Figures has a line for each, with tabs between its cells.
	Figures string
	Notes   []string
	Schema  schema.Schema
	// Real and Samples are rows in the schema's columns. Only real rows may have gaps.
	Real, Samples cloud.Cloud
	Training      models.Training
}

//go:embed page.html
var pageSource string

var pageTemplate = template.Must(template.New("page").Parse(pageSource))

// A panel is a chart, or the bars of a column of labels, under a caption. Names stay out of the
// charts, whose font lacks many scripts.
type panel struct {
	Caption string
	Chart   template.HTML
	Picture template.URL
	Bars    []bar
}

// Write writes the page.
func (r Report) Write(w io.Writer) error {
	var figures [][]string
	for line := range strings.Lines(r.Figures) {
		figures = append(figures, strings.Split(strings.TrimSpace(line), "\t"))
	}
	var columns []column
	var panels []panel
	for j := range min(r.Schema.Dimension, mostColumns) {
		columns = append(columns, r.column(j))
		panels = append(panels, columns[j].panel())
	}
	return pageTemplate.Execute(w, struct {
		Report
		Rows           [][]string
		Columns, Pairs []panel
		AllPairs       int
		Curve          template.HTML
	}{r, figures, panels, pairPanels(columns), r.Schema.Dimension * (r.Schema.Dimension - 1) / 2, r.lossCurve()})
}

// lossCurve is empty for a folder that has none.
func (r Report) lossCurve() template.HTML {
	const width, height = 620, 260
	var steps, training, validation []float64
	for _, at := range r.Training.LossCurve {
		steps, training = append(steps, float64(at.Step)), append(training, at.Training)
		if at.Validation != nil {
			validation = append(validation, *at.Validation)
		}
	}
	if len(steps) < 2 {
		return ""
	}
	chart := figure.New("", "step", "loss")
	chart.X.Min = 0
	chart.Line("training rows", steps, training, figure.Solid(figure.Colour(2)))
	if len(validation) == len(steps) {
		chart.Line("held-out rows", steps, validation, figure.Solid(figure.Colour(3)))
	}
	chart.Vertical("the weights that were kept", float64(r.Training.KeptStep), figure.Dashed(figure.Grey))
	return template.HTML(figure.SVG(chart, width, height))
}
