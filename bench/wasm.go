package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/geometry/reach"
	"github.com/tubular/tubular/geometry/shape"
	"github.com/tubular/tubular/internal/atomicfile"
	"github.com/tubular/tubular/internal/browser"
)

// timeInPage runs the page's own worker, new as for a visitor's first file, from the cloud being read to its radius.
const timeInPage = `(async () => {
	const { Engine } = await import(new URL("engine.js", document.querySelector("script[type=module]").src));
	const engine = new Engine(), file = await (await fetch(%q)).blob();
	return new Promise((resolve, reject) => {
		let began;
		engine.run({ name: "measure", file, options: {} }, {
			cloud: () => (began = performance.now()),
			radius: (result) => resolve({ Seconds: (performance.now() - began) / 1000, Radius: result.radius }),
		}).catch(reject);
	}).finally(() => engine.cancel());
})()`

type timedRadius struct{ Seconds, Radius float64 }

// benchWASM measures the same clouds in headless Chromium and on one native thread.
func benchWASM(ctx context.Context, _ []string) error {
	dir, err := os.MkdirTemp("", "site")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := browser.BuildSite(ctx, dir); err != nil {
		return err
	}
	server := httptest.NewServer(http.FileServer(http.Dir(dir)))
	defer server.Close()
	tab, stop, err := browser.Start(ctx)
	if err != nil {
		return err
	}
	defer stop()
	if err := chromedp.Do(tab, chromedp.Navigate(server.URL+"/#measure?source=file")); err != nil {
		return err
	}
	printHeader("Cloud", "Points", "One native thread, s", "WASM, s", "Ratio (target ≤ 5)", "Relative difference in radius")
	for i, c := range []struct {
		spec   string
		n, dim int
	}{{"ellipse", 2000, 2}, {"torus", 10_000, 3}, {"torus", 5000, 48}} {
		known, err := shape.ParseIn(c.spec, c.dim)
		if err != nil {
			return err
		}
		points, name := known.Sample(c.n, rand.New(rand.NewPCG(1, 1))), fmt.Sprint(i, ".npy")
		if err := atomicfile.Write(filepath.Join(dir, name), func(w io.Writer) error { return pointfile.Write(w, name, nil, points) }); err != nil {
			return err
		}
		native, nativeErr := timeOnOneThread(ctx, points)
		wasm, err := chromedp.Run(tab, chromedp.Evaluate[timedRadius](fmt.Sprintf(timeInPage, name), chromedp.EvalAwaitPromise))
		if err := errors.Join(nativeErr, err); err != nil {
			return err
		}
		printRow(fmt.Sprintf("%s in %d dimensions", c.spec, c.dim), c.n, native.Seconds, wasm.Seconds, wasm.Seconds/native.Seconds, math.Abs(wasm.Radius/native.Radius-1))
	}
	return nil
}

func timeOnOneThread(ctx context.Context, points cloud.Cloud) (timedRadius, error) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	began := time.Now()
	result, err := reach.Measure(ctx, points, reach.Options{})
	if err != nil {
		return timedRadius{}, err
	}
	if result.Radius == nil {
		return timedRadius{}, fmt.Errorf("the verdict is %s, so there is no radius to compare", result.Verdict)
	}
	return timedRadius{time.Since(began).Seconds(), *result.Radius}, nil
}
