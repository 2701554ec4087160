package pointfile

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/tubular/tubular/geometry/cloud"
)

const (
	zurich = `{"type": "Feature", "geometry": {"type": "Point", "coordinates": [8.5, 47.25]}, "properties": {"mag": 1.5}}`
	suva   = `{"properties": {"mag": 2.5}, "geometry": {"coordinates": [178, -18], "type": "Point"}, "type": "Feature"}`
)

func collection(features ...string) string {
	return `{"type": "FeatureCollection", "features": [` + strings.Join(features, ",") + `]}`
}

var geoJSONFiles = map[string]string{
	"a collection":      collection(zurich, suva),
	"a byte order mark": "\ufeff\r\n" + collection(zurich, suva),
	"sorted keys":       `{"bbox": [0, 1, 2, 3], "crs": {"type": "name"}, "features": [` + zurich + "," + suva + `], "type": "FeatureCollection"}`,
	"a line each":       zurich + "\n" + suva + "\n",
	"no place":          collection(zurich, `{"type": "Feature", "geometry": null, "properties": {"mag": 3.5}}`, suva, "{}"),
	"other properties": collection(strings.Replace(zurich, `"mag"`, `"Latitude": 47.25, "tags": {"a": [1]}, "mag"`, 1),
		strings.Replace(suva, `"mag"`, `"town": "Suva", "tags": null, "mag"`, 1)),
}

var faultyGeoJSON = map[string]string{
	collection(zurich, `{"geometry": {"type": "Polygon", "coordinates": [[[0, 0], [1, 1]]]}}`): "feature 2: it is a Polygon",
	collection(`{"geometry": {"coordinates": [[0, 0], [1, 1]], "type": "LineString"}}`):        "feature 1: it is a LineString",
	`{"type": "GeometryCollection", "geometries": []}`:                                         "only Point and MultiPoint",
	`{"type": "Point", "coordinates": [2600000, 1200000]}`:                                     "WGS 84",
	`{"type": "Point", "coordinates": [35.7, 139.7]}`:                                          "swap them",
	`{"type": "Point", "coordinates": [8.5]}`:                                                  "not a longitude and a latitude",
	`{"type": "Point", "coordinates": ["8.5", "47"]}`:                                          "not a longitude and a latitude",
	collection(zurich, "7"):                                                                    "where an object should be",
	collection(zurich, suva)[:200]:                                                             "not valid",
	collection():                                                                               "no points",
	zurich + "]":                                                                               "follows",
}

func TestGeoJSONGivesPlacesAndProperties(t *testing.T) {
	for name, file := range geoJSONFiles {
		table, err := Read(strings.NewReader(file), Options{SkipGaps: true})
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if !slices.Equal(table.Points.Coords, []float64{8.5, 47.25, 1.5, 178, -18, 2.5}) ||
			!slices.Equal(table.Columns, []string{"longitude", "latitude", "mag"}) {
			t.Errorf("%s: read %v under %q", name, table.Points.Coords, table.Columns)
		}
	}
	many := collection(`{"geometry": {"type": "MultiPoint", "coordinates": [[0, 1, 5], [1, 2, 6]]}, "properties": {"w": 0.5}}`)
	table, err := Read(strings.NewReader(many), Options{})
	if err != nil || !slices.Equal(table.Points.Coords, []float64{0, 1, 5, 0.5, 1, 2, 6, 0.5}) || table.Columns[2] != "altitude" {
		t.Errorf("a MultiPoint gave %+v, %v", table, err)
	}
	plain := `{"features": ["x", "y"], "data": [{"type": "Point", "x": 0.5, "y": 1.5}]}`
	if table, err := Read(strings.NewReader(plain), Options{}); err != nil || table.Format != "json" {
		t.Errorf("plain JSON gave %+v, %v", table, err)
	}
}

func TestFaultyGeoJSONIsExplained(t *testing.T) {
	for file, want := range faultyGeoJSON {
		if _, err := Read(strings.NewReader(file), Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, not %q", file, err, want)
		}
	}
	var features []string
	for i := range mostProperties + 1 {
		features = append(features, strings.Replace(zurich, "mag", fmt.Sprint("key", i), 1))
	}
	for _, options := range []Options{{}, {MaxPoints: 5}, {MaxValues: 20}} {
		if _, err := Read(strings.NewReader(collection(features...)), options); !errors.Is(err, ErrTooLarge) {
			t.Errorf("under %+v: %v", options, err)
		}
	}
}

func TestGeoJSONReadsBackAsItWasWritten(t *testing.T) {
	rows := cloud.Cloud{Dim: 4, Coords: []float64{47.25, 0, 1.0 / 3, 350.5, -18, 1, math.NaN(), 178, math.NaN(), 1, 2, 3}}
	forms := []Form{{}, {Text: func(index float64) string { return []string{`a "b"`, "</c>"}[int(index)] }}, {}, {}}
	var file bytes.Buffer
	writer, err := NewFormWriter(&file, "x.geojson", []string{"Lat (°N)", "kind", "mag", "lng"}, forms, 3, 4)
	if err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(writer.Write(rows), writer.Close()); err != nil || !jsontext.Value(file.Bytes()).IsValid() {
		t.Fatalf("wrote %s: %v", &file, err)
	}
	table, err := Read(&file, Options{Cells: true})
	if err != nil {
		t.Fatal(err)
	}
	const want = "[longitude latitude kind mag] [-9.5 47.25 NaN 0.3333333333333333 178 -18 NaN NaN NaN NaN NaN 2] a \"b\" </c>"
	if got := fmt.Sprint(table.Columns, table.Points.Coords, " ", table.Text(0, 2), " ", table.Text(1, 2)); got != want {
		t.Errorf("read %s", got)
	}
	if err := Write(&file, "x.geojson", []string{"a", "b", "c", "d"}, rows); err == nil {
		t.Error("wrote rows that have no place")
	}
}

func FuzzGeoJSON(f *testing.F) {
	for _, file := range geoJSONFiles {
		f.Add(file)
	}
	for file := range faultyGeoJSON {
		f.Add(file)
	}
	f.Fuzz(func(t *testing.T, file string) {
		table, err := Read(strings.NewReader(file), Options{SkipGaps: true, MaxValues: 1e5})
		if err != nil && strings.ContainsAny(err.Error(), "\n\x1b") {
			t.Errorf("the error %q is not one plain line", err)
		}
		if err != nil || table.Format != "geojson" || !slices.Equal(table.Sources[:min(2, len(table.Sources))], []int{0, 1}) {
			return
		}
		var written bytes.Buffer
		if err := Write(&written, "x.geojson", table.Columns, table.Points); err != nil {
			t.Fatal(err)
		}
		again, err := Read(&written, Options{Columns: []string{"1-2"}})
		if err != nil || again.Points.Len() != table.Points.Len() || again.Points.At(0)[1] != table.Points.At(0)[1] {
			t.Errorf("%v came back as %+v: %v", table.Points, again, err)
		}
	})
}
