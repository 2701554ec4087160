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
	"strings"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/tubular/tubular/internal/testfiles"
	"github.com/tubular/tubular/site"
)

// ErrAbsent says that there is no browser to drive.
var ErrAbsent = errors.New("neither Chromium nor Chrome is on the PATH")

// Start starts a browser that keeps off the network. stop ends it.
func Start(ctx context.Context) (tab context.Context, stop func(), err error) {
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		path, err := exec.LookPath(name)
		if err != nil {
			continue
		}
		options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU,
			chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
			// Chromium's sandbox refuses to run as root.
			chromedp.Flag("no-sandbox", os.Geteuid() == 0))
		allocator, stopBrowser := chromedp.NewExecAllocator(ctx, options...)
		tab, closeTab := chromedp.NewContext(allocator)
		return tab, func() { closeTab(); stopBrowser() }, nil
	}
	return nil, nil, ErrAbsent
}

// BuildSite writes the site to the empty folder dir, with a WASM client built from today's source.
func BuildSite(ctx context.Context, dir string) error {
	if err := os.CopyFS(dir, site.Files()); err != nil {
		return err
	}
	client := filepath.Join(dir, "tubular.wasm")
	_ = os.Remove(client)
	build := exec.CommandContext(ctx, "go", "build", "-o", client, "./wasm")
	build.Dir, build.Env = testfiles.Root(), append(os.Environ(), "GOOS=js", "GOARCH=wasm")
	if out, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("building the WASM client: %w\n%s", err, out)
	}
	root, err := exec.CommandContext(ctx, "go", "env", "GOROOT").Output()
	if err != nil {
		return err
	}
	glue, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(root)), "lib", "wasm", "wasm_exec.js"))
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "wasm_exec.js"), glue, 0o666)
}

// Until waits for a JavaScript condition to hold.
func Until(condition string) chromedp.Action[chromedp.Void] {
	return chromedp.Poll[chromedp.Void](condition, chromedp.WithPollingMutation(), chromedp.WithPollingTimeout(5*time.Minute))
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
