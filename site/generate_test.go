package site_test

import (
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/tubular/tubular/internal/browser"
)

func TestGenerate(t *testing.T) {
	drawsSamples(openPage(t, "#generate"))
}

func drawsSamples(p page) {
	p.do(chromedp.Click(chromedp.CSS("#draw")), browser.Until(`!document.getElementById("sampled").hidden || document.getElementById("generate-problem").textContent`))
	p.picture("generate-figure")
	p.mustShow("#curl", `"seed":`)
	p.looksRight("generate")
}
