package site_test

import (
	"encoding/json"
	"fmt"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
)

type box struct{ X, Y, Width, Height float64 }

func (p page) boxOf(selector string) (b box) {
	p.Helper()
	p.must(json.Unmarshal([]byte(p.value("JSON.stringify(document.querySelector(`"+selector+"`).getBoundingClientRect())")), &b))
	return b
}

// phone gives the tab a narrow screen that takes touches, until the step ends.
func (p page) phone() {
	p.do(chromedp.EmulateViewport(320, 640, chromedp.EmulateMobile, chromedp.EmulateTouch))
	p.Cleanup(func() { p.do(chromedp.EmulateViewport(wide, tall)) })
}

// swipe moves a finger along a path in pixels, in so many moves from way 0 to way 1. With none it taps.
func (p page) swipe(moves int, path func(way float64) (x, y float64)) {
	p.Helper()
	touch := func(kind input.DispatchTouchEventType, points ...*input.TouchPoint) {
		params := input.DispatchTouchEventParams{Type: kind, TouchPoints: append([]*input.TouchPoint{}, points...)}
		_, err := chromedp.Call(p.tab, input.DispatchTouchEvent, params)
		p.must(err)
	}
	kind := input.DispatchTouchEventTypeTouchStart
	for move := range moves + 1 {
		x, y := path(float64(move) / float64(max(moves, 1)))
		touch(kind, &input.TouchPoint{X: float64(int(x + 0.5)), Y: float64(int(y + 0.5))})
		kind = input.DispatchTouchEventTypeTouchMove
	}
	touch(input.DispatchTouchEventTypeTouchEnd)
}

// draw traces a curve in the pad's units, and waits for its radius.
func (d desk) draw(curve func(turn float64) (x, y float64)) {
	d.Helper()
	pad := d.boxOf("canvas.pad")
	d.swipe(60, func(turn float64) (float64, float64) {
		x, y := curve(turn)
		return pad.X + pad.Width*(0.5+x/10), pad.Y + pad.Height/2 - pad.Width*y/10
	})
	d.until(measured)
}

func (p page) drop(selector, name, text string) {
	p.Helper()
	p.value(fmt.Sprintf(`((dataTransfer) => {
		dataTransfer.items.add(new File([%q], %q));
		document.querySelector(%q).dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
	})(new DataTransfer())`, text, name, selector))
}

func (p page) paste(selector, text string) {
	p.Helper()
	p.value(fmt.Sprintf(`((clipboardData) => {
		clipboardData.setData("text", %q);
		document.querySelector(%q).dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
	})(new DataTransfer())`, text, selector))
}

// back goes back in the history, and waits for the views to follow.
func (p page) back() {
	p.Helper()
	p.value(`new Promise((done) => { addEventListener("popstate", () => setTimeout(done, 50)); history.back() })`)
}

// writtenInPicture presses a PNG button, and returns the text that is written on the picture meanwhile.
func (p page) writtenInPicture(exports string) string {
	p.Helper()
	p.value(`((pen, fillText) => {
		window.written = [];
		pen.fillText = function (...args) { if (!this.canvas.isConnected) written.push(args[0]); fillText.apply(this, args) };
	})(CanvasRenderingContext2D.prototype, CanvasRenderingContext2D.prototype.fillText)`)
	p.keep(exports[1:]+".png", p.download(exports+" [data-format=png]"))
	return p.value(`written.join(" ")`)
}
