// Package outline holds Natural Earth's coastlines and borders.
//
// build.sh fetches them before it compiles. A program that is built without them has no outlines, and works otherwise.
package outline

import (
	"embed"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io/fs"
	"sync"
)

//go:embed atlas
var embedded embed.FS

// Files holds countries-110m.json, countries-50m.json and countries-10m.json, in TopoJSON, and their licence.
func Files() fs.FS {
	files, _ := fs.Sub(embedded, "atlas") // The name is valid.
	return files
}

// A Line is a stretch of coast or of a border.
type Line struct {
	// Places are longitudes and latitudes in degrees. Longitudes run on past ±180, so that they never jump.
	Places [][2]float64
	// IsBorder says that there is a country on each side.
	IsBorder bool
}

// The widest maps, in degrees of a great circle, that need the scales of 1:10 and 1:50 million.
const widestFine, widestMedium = 25, 130

var fine, medium, coarse = lazily("10m"), lazily("50m"), lazily("110m")

// For returns the lines at a scale that suits a map of this width, in degrees of a great circle.
// There are none in a program that was built without them.
func For(width float64) ([]Line, error) {
	switch {
	case width <= widestFine:
		return fine()
	case width <= widestMedium:
		return medium()
	}
	return coarse()
}

func lazily(scale string) func() ([]Line, error) {
	return sync.OnceValues(func() ([]Line, error) {
		file, err := fs.ReadFile(Files(), "countries-"+scale+".json")
		if errors.Is(err, fs.ErrNotExist) {
			return nil, nil
		}
		if err != nil {
			return nil, err
		}
		var t topology
		if err := json.Unmarshal(file, &t); err != nil {
			return nil, fmt.Errorf("the outlines are damaged (%w); run ./build.sh again", err)
		}
		return t.lines(), nil
	})
}
