package phasereport

import (
	_ "embed"
	"encoding/base64"
	"html/template"
	"io"

	"gonum.org/v1/plot/vg"

	"github.com/tubular/tubular/diffusion/phase"
	"github.com/tubular/tubular/plots/figure"
)

//go:embed page.html
var pageSource string

var pageTemplate = template.Must(template.New("page").Funcs(template.FuncMap{
	"start": func(start phase.Start) string { return startNames[start] },
	"png": func(file []byte) template.URL {
		return template.URL("data:image/png;base64," + base64.StdEncoding.EncodeToString(file))
	},
	"square": func(v float64) float64 { return v * v },
}).Parse(pageSource))

func (r Report) writePage(w io.Writer) error {
	const width = 840
	charts := map[string]template.HTML{}
	add := func(name string, drawing figure.Drawer, height vg.Length) {
		// figure.SVG escapes its text.
		charts[name] = template.HTML(figure.SVG(drawing, width, height))
	}
	add("sweeps", r.sweepCharts(), 320)
	add("ridges", r.ridgeCharts(), 280)
	if r.Thermodynamics != nil {
		add("states", r.stateCharts(), 280)
	}
	if len(r.Tubes) > 0 {
		add("tubes", r.tubeCharts(), 290)
	}
	if r.Edge != nil {
		add("edge", r.edgeChart(), 230)
	}
	if r.Field != nil {
		rows := vg.Length((len(r.Field.Frames) + framesAcross - 1) / framesAcross)
		add("score", r.scoreCharts(), 285*rows)
		add("jacobian", r.jacobianCharts(), 265*rows)
	}
	return pageTemplate.Execute(w, struct {
		Report
		Charts    map[string]template.HTML
		Steps     int
		StripRows []Strip
	}{r, charts, r.lastStep(), r.strips})
}
