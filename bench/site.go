package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strconv"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/tubular/tubular/geometry/shape"
	"github.com/tubular/tubular/internal/browser"
	"github.com/tubular/tubular/site"
)

// stopwatch notes when a file is chosen, its radius shows, and its curves begin and end.
const stopwatch = `(() => {
	const shown = (id) => !document.getElementById(id).hidden;
	const events = {
		radius: () => document.getElementById("radius").textContent,
		begun: () => shown("phase-working"),
		traced: () => shown("phase-takeaway") || document.getElementById("phase-problem").textContent,
	};
	window.times = {};
	addEventListener("change", () => (times.chosen = performance.now()), { capture: true });
	new MutationObserver(() => {
		for (const [name, holds] of Object.entries(events)) if (holds()) times[name] ??= performance.now();
	}).observe(document.body, { subtree: true, childList: true, attributes: true });
})()`

// pageTimes are in milliseconds.
type pageTimes struct{ Chosen, Radius, Begun, Traced float64 }

// benchSite drives the Measure view in a new Chromium for each file.
func benchSite(ctx context.Context, args []string) error {
	if len(args) == 0 {
		args = []string{"3000", "100000"}
	}
	dir, err := workFolder("site")
	if err != nil {
		return err
	}
	source, err := browser.Source(ctx)
	if err != nil {
		return err
	}
	release, err := site.Assemble(source, site.Static)
	if err != nil {
		return err
	}
	host := httptest.NewServer(http.FileServerFS(release))
	defer host.Close()
	printHeader("Cloud", "Points", "First radius, s", "Phase curves, s")
	for _, size := range args {
		n, err := strconv.Atoi(size)
		if err != nil {
			return fmt.Errorf("%q is no number of points", size)
		}
		for _, spec := range []string{"ellipse", "torus"} {
			path, err := (&overview{ctx: ctx, dir: dir}).noisyCloud(spec, n)
			if err != nil {
				return err
			}
			times, err := timePage(ctx, host.URL, path)
			if err != nil {
				return err
			}
			printRow(spec, n, (times.Radius-times.Chosen)/1000, (times.Traced-times.Begun)/1000)
		}
	}
	return nil
}

// noisyCloud saves points of a known shape, with noise of 0.01, as a CSV file.
func (o *overview) noisyCloud(spec string, n int) (path string, _ error) {
	known, err := shape.Parse(spec)
	if err != nil {
		return "", err
	}
	random := rand.New(rand.NewPCG(1, 1))
	points := known.Sample(n, random)
	for k := range points.Coords {
		points.Coords[k] += 0.01 * random.NormFloat64()
	}
	return o.file("cloud.csv", points)
}

func timePage(ctx context.Context, address, path string) (pageTimes, error) {
	tab, stop, err := browser.Start(ctx)
	if err != nil {
		return pageTimes{}, err
	}
	defer stop()
	err = chromedp.Do(tab, chromedp.Navigate(address+"/#measure?source=file"),
		browser.Until(`performance.getEntriesByName("rehearsed").length`), chromedp.Evaluate[chromedp.Void](stopwatch))
	if err != nil {
		return pageTimes{}, err
	}
	// The browser is still optimising the last of what the rehearsal ran.
	time.Sleep(time.Second)
	err = chromedp.Do(tab, browser.Choose(path), browser.Until("times.traced"))
	if err != nil {
		return pageTimes{}, err
	}
	return chromedp.Run(tab, chromedp.Evaluate[pageTimes]("times"))
}
