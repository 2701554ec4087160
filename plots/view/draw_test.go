package view

import (
	"math"
	"strings"
	"testing"

	"github.com/tubular/tubular/geometry/space"
	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/plots/figure"
)

func TestAMapHasItsColumnsNamesAScaleAndDensitiesPerSquareKilometre(t *testing.T) {
	// A bump of 10 km has the peak 1/(2π·100) for each km².
	m := surfaceWith("s2", bump{8, 47, 10 / earthRadius / degree, 1})
	m.names = []string{"Breite", "Länge <b>"}
	d := densityOf(t, m, Choice{}, 60)
	_, logUnit := d.View.unit()
	if peak := math.Exp(d.High + logUnit); math.Abs(peak*2*math.Pi*100-1) > 0.03 {
		t.Errorf("the peak is %g for each km²", peak)
	}
	picture := string(figure.SVG(d.Map(), d.mapWidth(), mapHeight))
	for _, text := range []string{"Breite (°)", "Länge &lt;b&gt; (°)", "probability per km²", ">20 km<", ">0.001<"} {
		if !strings.Contains(picture, text) {
			t.Errorf("the map lacks %q", text)
		}
	}
}

func TestOneOutlierDoesNotSetAFrame(t *testing.T) {
	m := modelWith("s2,e2", space.LatLon, normal{1, []float64{47, 8, 0, 0}, round(0.001)})
	for _, n := range []int{20, 100, 5000} {
		rows := must(must(m.NewSampler(models.Request{})).Sample(t.Context(), 1, n))
		copy(rows.At(0), []float64{-40, -120, 1e6, -1e6})
		for _, v := range must(ColumnsOf(m).Views(Choice{})) {
			v = v.Frame(rows)
			if title := v.Dots("samples", rows, 0).Title.Text; v.Top-v.Bottom > 1 || v.Right-v.Left > 2 || !strings.Contains(title, "outside") {
				t.Errorf("%d rows have the frame %g by %g, and the title %q", n, v.Right-v.Left, v.Top-v.Bottom, title)
			}
		}
	}
}

func TestDiscsKeepEastAndWestApart(t *testing.T) {
	wind := modelWith("t1,e1", space.Degrees, normal{1, []float64{0, 8}, round(1)})
	for name, c := range map[string]struct {
		view View
		// Zero degrees lies this far up the rim, and 90° on its right.
		zero, rim float64
	}{
		"the Arctic":    {wholeGlobe(1).within(Region{60, 90, -180, 180}), -1, 60},
		"the Antarctic": {wholeGlobe(1).within(Region{-90, -60, 0, 360}), 1, -60},
		"a wind":        {densityOf(t, wind, Choice{}, 20).View, 1, math.NaN()},
	} {
		if math.IsNaN(c.rim) {
			c.rim = c.view.Top
		}
		_, up := c.view.project(0, c.rim)
		right, _ := c.view.project(90, c.rim)
		middle := (c.view.Bottom + c.view.Top) / 2
		x, y := c.view.unproject(c.view.project(123, middle))
		if math.Abs(up-c.zero)+math.Abs(right-1)+math.Abs(x-123)+math.Abs(y-middle) > 1e-9 {
			t.Errorf("%s: 0° is %g up, 90° is %g across, and 123° comes back as %g", name, up, right, x)
		}
	}
}
