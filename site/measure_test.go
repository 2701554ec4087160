package site_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/geometry/reach"
	"github.com/tubular/tubular/geometry/shape"
	"github.com/tubular/tubular/internal/browser"
)

func TestMeasure(t *testing.T) {
	p := openPage(t, "#measure")
	p.step("measures as the command does", measuresAsTheCommandDoes)
	p.step("turns by keyboard", turnsByKeyboard)
	p.step("looks right", func(p page) { p.looksRight("measure") })
	p.step("keeps files and names to itself", keepsFilesAndNamesToItself)
	p.step("gives no number that it lacks", givesNoNumberThatItLacks)
	p.step("cancels", cancels)
}

// save writes n points of a known shape to a file.
func (p page) save(name string, columns []string, spec string, n int) (string, cloud.Cloud) {
	known, err := shape.Parse(spec)
	p.must(err)
	points, path := known.Sample(n, rand.New(rand.NewPCG(1, 1))), filepath.Join(p.TempDir(), name)
	file, err := os.Create(path)
	p.must(err)
	p.must(errors.Join(pointfile.Write(file, name, columns, points), file.Close()))
	return path, points
}

func (p page) saveText(name, text string) string {
	path := filepath.Join(p.TempDir(), name)
	p.must(os.WriteFile(path, []byte(text), 0o666))
	return path
}

func measuresAsTheCommandDoes(p page) {
	path, points := p.save("torus.csv", []string{"x", "y", "z"}, "torus:R=3,r=1", 2000)
	p.do(browser.Choose(path), browser.Idle())
	native, err := reach.Measure(p.Context(), points, reach.Options{})
	p.must(err)
	for expression, tolerance := range map[string]float64{"textContent": 1e-3, "dataset.value": 1e-6} {
		shown, err := strconv.ParseFloat(p.value(`document.querySelector("output#radius").`+expression), 64)
		if err != nil || native.Radius == nil || math.Abs(shown / *native.Radius - 1) > tolerance {
			p.Errorf("%s is %v, and the native result %+v: %v", expression, shown, native, err)
		}
	}
	p.mustShow("#columns-used", "x, y, z")
	p.mustShow("#legend", "Local radius")
}

func turnsByKeyboard(p page) {
	before := p.picture("measure-figure")
	p.do(chromedp.Focus(chromedp.CSS("#measure-figure canvas")), chromedp.KeyEvent(kb.ArrowLeft))
	if !p.pictureChanges("measure-figure", before) {
		p.Error("the cloud did not turn")
	}
}

func keepsFilesAndNamesToItself(p page) {
	path, _ := p.save("<b>bold.csv", []string{"<i>a", "b"}, "ellipse", 500)
	before := p.requests.Load()
	p.do(browser.Choose(path), browser.Idle())
	p.mustShow("#file-name", "<b>bold.csv")
	p.mustShow("#columns-used", "<i>a, b")
	p.do(chromedp.SendKeys(chromedp.CSS("#columns"), "2,1"+kb.Enter), browser.Idle())
	p.mustShow("#columns-used", "b, <i>a")
	if sent := p.requests.Load() - before; sent > 0 {
		p.Errorf("measuring sent %d requests", sent)
	}
}

func givesNoNumberThatItLacks(p page) {
	var line strings.Builder
	for i := range 200 {
		line.WriteString(strconv.Itoa(i) + " " + strconv.Itoa(2*i) + "\n")
	}
	for _, c := range []struct{ name, text, selector, want string }{
		{"line.txt", line.String(), "#verdict", "Flat"},
		{"typo.csv", "1.5,2\n3,oops\n4.5,5\n", "#measure-problem", "ine 2, column 2"},
	} {
		p.do(browser.Choose(p.saveText(c.name, c.text)), browser.Idle())
		p.mustShow(c.selector, c.want)
		if shown := p.value(`document.getElementById("radius").textContent`); shown != "" {
			p.Errorf("%s has the radius %s", c.name, shown)
		}
	}
}

func cancels(p page) {
	large, _ := p.save("large.npy", nil, "torus", 300_000)
	p.do(browser.Choose(large), chromedp.Click(chromedp.CSS("#cancel")), browser.Idle())
	if p.value(`document.getElementById("result").hidden`) != "true" {
		p.Error("a cancelled measurement has a result")
	}
	small, _ := p.save("small.npy", nil, "circle:r=2", 200)
	p.do(browser.Choose(small), browser.Idle())
	p.mustShow("#facts", "Points used\n200")
}
