// Package site holds the page: static files that draw, and the WASM client that computes.
package site

import (
	"embed"
	"io/fs"
)

//go:embed static
var embedded embed.FS

// Files returns the site, with index.html at its root. It holds tubular.wasm and wasm_exec.js only
// if build.sh has put them in static/; without them the page says so when it is asked to measure.
func Files() fs.FS {
	files, _ := fs.Sub(embedded, "static")
	return files
}
