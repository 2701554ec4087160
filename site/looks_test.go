package site_test

import (
	"encoding/base64"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
)

const wide, tall = 1280, 860

// picture returns a figure's pixels, and fails unless some are painted.
func (p page) picture(figure string) string {
	p.Helper()
	// A redraw that is asked for already comes before this frame's callback.
	_, err := chromedp.Run(p.tab, chromedp.Evaluate[float64]("new Promise(requestAnimationFrame)", chromedp.EvalAwaitPromise))
	p.must(err)
	canvas := `document.querySelector("#` + figure + ` canvas")`
	pixels := p.value(canvas + ".toDataURL()")
	if pixels == p.value(canvas+".cloneNode().toDataURL()") {
		p.Errorf("%s is blank", figure)
	}
	return pixels
}

// pictureChanges waits for a redraw, which the browser makes some frames after its cause.
func (p page) pictureChanges(figure, before string) bool {
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if p.picture(figure) != before {
			return true
		}
	}
	return false
}

func (p page) screenshot(name string) {
	if *screenshots != "" {
		p.value("0")
		picture, err := chromedp.Run(p.tab, chromedp.FullScreenshot(100))
		p.must(errors.Join(err, os.WriteFile(filepath.Join(*screenshots, name+".png"), picture, 0o666)))
	}
}

// keep saves a file beside the screenshots.
func (p page) keep(name string, content []byte) {
	if *screenshots != "" {
		p.must(os.WriteFile(filepath.Join(*screenshots, name), content, 0o666))
	}
}

// prefer sets a media feature, such as prefers-reduced-motion, and unsets the others.
func (p page) prefer(feature, value string) {
	_, err := chromedp.Call(p.tab, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: feature, Value: value}}})
	p.must(err)
}

const unlabelled = `[...document.querySelectorAll("button, input, select, textarea, canvas, progress, a")]
	.filter((e) => e.checkVisibility() && !e.closest("[aria-hidden=true]"))
	.filter((e) => !(e.ariaLabel || e.hasAttribute("aria-labelledby") || e.labels?.length || e.matches("button, a") && e.innerText))
	.map((e) => e.outerHTML)`

// looksRight checks that every control in sight has a name and that the view fits a phone.
// With -screenshots it saves NAME-light, NAME-dark and NAME-phone.
func (p page) looksRight(name string) {
	p.Helper()
	if found := p.value(unlabelled); found != "" {
		p.Errorf("a screen reader has no name for %s", found)
	}
	p.screenshot(name + "-light")
	p.prefer("prefers-color-scheme", "dark")
	p.screenshot(name + "-dark")
	p.prefer("prefers-color-scheme", "light")
	p.do(chromedp.EmulateViewport(320, 740))
	if p.value("document.documentElement.scrollWidth > innerWidth") != "false" {
		p.Error("the page scrolls sideways on a phone")
	}
	p.screenshot(name + "-phone")
	p.do(chromedp.EmulateViewport(wide, tall))
}

const catchDownload = `window.downloaded = undefined;
	URL.createObjectURL = (blob) => {
		const reader = new FileReader();
		reader.onload = () => (window.downloaded = reader.result.split("base64,")[1]);
		reader.readAsDataURL(blob);
		addEventListener("click", (event) => event.preventDefault(), { once: true, capture: true });
		return "#";
	}`

// download clicks an export button, and returns the file that it offers.
func (p page) download(selector string) []byte {
	p.Helper()
	p.do(chromedp.Evaluate[chromedp.Void](catchDownload + "; document.querySelector(`" + selector + "`).click()"))
	p.until("window.downloaded")
	content, err := base64.StdEncoding.DecodeString(p.value("window.downloaded"))
	p.must(err)
	return content
}
