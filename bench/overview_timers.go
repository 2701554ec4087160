package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/tubular/tubular/internal/browser"
	"github.com/tubular/tubular/internal/testfiles"
)

// library times a call in this process. Its memory is what the call adds to the process.
func library(call func() error) timer {
	return func() (cost, error) {
		forgetOwnPeak()
		before, began := statusMegabytes(os.Getpid(), "VmRSS"), time.Now()
		err := call()
		return cost{seconds: time.Since(began).Seconds(), megabytes: statusMegabytes(os.Getpid(), "VmHWM") - before}, err
	}
}

func (o *overview) command(args ...any) timer {
	return func() (cost, error) { return runTubular(o.ctx, nil, words(args)...) }
}

// script is a peer that prints the seconds of its work.
func (o *overview) script(name, script string, args ...any) *peer {
	return &peer{name, func() (whole, inside float64, err error) {
		var work struct{ Seconds float64 }
		spent, err := runPeer(o.ctx, &work, script, words(args)...)
		return spent.seconds, work.Seconds, err
	}}
}

func words(args []any) (words []string) {
	for _, arg := range args {
		words = append(words, fmt.Sprint(arg))
	}
	return words
}

// post times a request to a new server, which has the overview's models too. A body is a file's
// path, or else a value for JSON. Numbers come back as .npy where the route offers that.
func (o *overview) post(route string, body any) timer {
	return o.postFor("application/x-npy, application/json;q=0.5", route, body)
}

func (o *overview) postFor(accept, route string, body any) timer {
	return func() (spent cost, err error) {
		var contents []byte
		if path, isPath := body.(string); isPath {
			contents, err = os.ReadFile(path)
		} else {
			contents, err = json.Marshal(body)
		}
		if err != nil {
			return cost{}, err
		}
		s, err := startTubular(o.ctx, o.dir)
		if err != nil {
			return cost{}, err
		}
		defer func() { err = cmp.Or(err, s.stop()) }()
		// The connection is open before the clock starts, as a client's is.
		if err := o.fetch(http.MethodGet, s.URL+"/readyz", accept, nil); err != nil {
			return cost{}, err
		}
		began := time.Now()
		err = o.fetch(http.MethodPost, s.URL+route, accept, contents)
		return cost{seconds: time.Since(began).Seconds(), megabytes: statusMegabytes(s.cmd.Process.Pid, "VmHWM")}, err
	}
}

func (o *overview) fetch(method, url, accept string, body []byte) error {
	request, err := http.NewRequestWithContext(o.ctx, method, url, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Accept", accept)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answered %s: %s", url, response.Status, answer)
	}
	return err
}

// timeJob runs a job in the page's own workers, until its first finding of a kind. An empty job starts the worker first.
const timeJob = `(async (name, hasFile, options, until, rehearse) => {
	const { Engine } = await import(new URL("shell/engine.js", location));
	const { Team } = await import(new URL("shell/team.js", location));
	const engine = new Engine(), runner = until === "curves" ? new Team(engine) : engine;
	const file = hasFile ? await (await fetch("input")).blob() : undefined;
	const start = () => engine.run({ name: "sketch", options: { spec: "circle", ambient: 2 } }, {});
	if (name) await start();
	if (rehearse) await engine.run({ name, file, options }, {});
	const began = performance.now();
	await (name ? new Promise((resolve, reject) => runner.run({ name, file, options }, { [until]: resolve }).catch(reject)) : start());
	engine.cancel();
	return (performance.now() - began) / 1000;
})(...%s)`

// page times a job of the WASM client in a new Chromium, on the file at path if that is not empty.
// With no job, it times loading the client.
func (o *overview) page(job, path string, options map[string]any, until string) timer {
	return o.rehearsedPage(false, job, path, options, until)
}

// rehearsedPage can do the job once before it is timed, which lets the browser optimise its code.
func (o *overview) rehearsedPage(rehearse bool, job, path string, options map[string]any, until string) timer {
	return func() (cost, error) {
		host := http.NewServeMux()
		host.Handle("/", http.FileServer(http.Dir(filepath.Join(testfiles.Root(), "site", "static"))))
		host.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<!doctype html>") })
		host.HandleFunc("/input", func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, path) })
		site := httptest.NewServer(host)
		defer site.Close()
		tab, stop, err := browser.Start(o.ctx)
		if err != nil {
			return cost{}, err
		}
		defer stop()
		arguments, err := json.Marshal([]any{job, path != "", options, until, rehearse})
		if err := cmp.Or(err, chromedp.Do(tab, chromedp.Navigate(site.URL))); err != nil {
			return cost{}, err
		}
		// Chromium is busy for a moment after it starts.
		time.Sleep(time.Second)
		seconds, err := chromedp.Run(tab, chromedp.Evaluate[float64](fmt.Sprintf(timeJob, arguments), chromedp.EvalAwaitPromise))
		return cost{seconds: seconds, megabytes: rendererPeak(os.Getpid())}, err
	}
}
