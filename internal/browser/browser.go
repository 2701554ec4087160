// Package browser opens the site in headless Chromium, for tests and benchmarks.
package browser

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing/fstest"
	"time"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/chromedp"

	"github.com/tubular/tubular/internal/testfiles"
	"github.com/tubular/tubular/site"
)

// ErrAbsent says that there is no browser to drive.
var ErrAbsent = errors.New("neither Chromium nor Chrome is on the PATH")

// Start starts a browser that keeps off the network. stop ends it.
func Start(ctx context.Context, more ...chromedp.ExecAllocatorOption) (tab context.Context, stop func(), err error) {
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		path, err := exec.LookPath(name)
		if err != nil {
			continue
		}
		options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU,
			chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
			// Chromium's sandbox refuses to run as root.
			chromedp.Flag("no-sandbox", os.Geteuid() == 0))
		allocator, stopBrowser := chromedp.NewExecAllocator(ctx, append(options, more...)...)
		tab, closeTab := chromedp.NewContext(allocator)
		return tab, func() { closeTab(); stopBrowser() }, nil
	}
	return nil, nil, ErrAbsent
}

// Source returns what site.Assemble takes: site/static, with the WASM client that build.sh builds.
func Source(ctx context.Context) (fstest.MapFS, error) {
	build := exec.CommandContext(ctx, filepath.Join(testfiles.Root(), "build.sh"), "client")
	if out, err := build.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("building the WASM client: %w\n%s", err, out)
	}
	return site.Read(os.DirFS(filepath.Join(testfiles.Root(), "site", "static")))
}

// Until waits for a JavaScript condition to hold, in whichever document the tab then shows.
//
// It asks afresh each time. chromedp.Poll waits inside the document that chromedp last heard of, and
// fails if the tab has left that one or leaves it meanwhile.
func Until(condition string) chromedp.Action[chromedp.Void] {
	const interval, patience = 50 * time.Millisecond, 3 * time.Minute
	holds := chromedp.Evaluate[bool]("(async () => Boolean(await ("+condition+")))()", chromedp.EvalAwaitPromise)
	return func(ctx context.Context, tab *chromedp.Target) (none chromedp.Void, _ error) {
		ctx, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		for {
			held, err := holds(ctx, tab)
			// The browser itself refuses a question that falls between two documents.
			if _, between := errors.AsType[*cdproto.Error](err); held || (err != nil && !between) {
				return none, err
			}
			select {
			case <-ctx.Done():
				return none, errors.Join(ctx.Err(), err)
			case <-time.After(interval):
			}
		}
	}
}

// Choose picks a file in the page's Measure view.
func Choose(path string) chromedp.Action[chromedp.Void] {
	return chromedp.Steps(
		chromedp.SetUploadFiles(chromedp.CSS("input[type=file]"), []string{path}),
		Until(`document.getElementById("file-name").textContent === `+strconv.Quote(filepath.Base(path))))
}

// Idle waits until the Measure view has finished.
func Idle() chromedp.Action[chromedp.Void] {
	return Until(`document.getElementById("working").hidden`)
}
