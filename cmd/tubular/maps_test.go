package main

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/plots/view"
)

// Two towns lie either side of the date line, and each has its own kind.
func TestGeoJSONGoesThroughATableAndItsMaps(t *testing.T) {
	t.Chdir(t.TempDir())
	random := diffusion.Stream(1, 0)
	var features []string
	for i := range 400 {
		const feature = `{"type": "Feature", "geometry": {"type": "Point", "coordinates": [%g, %g]}, "properties": {"kind": %q}}`
		longitude, latitude := []float64{179, -179}[i%2]+0.1*random.NormFloat64(), -17+0.1*random.NormFloat64()
		features = append(features, fmt.Sprintf(feature, longitude, latitude, []string{"west", "east"}[i%2]))
	}
	file := `{"type": "FeatureCollection", "features": [` + strings.Join(features, ",") + "]}"
	if err := os.WriteFile("towns.geojson", []byte(file), 0o600); err != nil {
		t.Fatal(err)
	}
	runJSON[any](t, strings.Fields("train towns.geojson --angles latlon --steps 20 --components 4 --seed 1 -o towns")...)

	runJSON[any](t, strings.Fields("sample towns -n 50 -o out.geojson --plot out.svg --region -18:-16,178:-178")...)
	samples, err := pointfile.Read(strings.NewReader(textOf(t, "out.geojson")), pointfile.Options{Cells: true})
	if err != nil || !slices.Equal(samples.Columns, []string{"longitude", "latitude", "kind"}) || samples.Points.Len() != 50 {
		t.Fatalf("read %+v: %v", samples, err)
	}
	if !strings.Contains(textOf(t, "out.svg"), ">-179<") {
		t.Error("the plot does not cross the date line")
	}

	half := runJSON[densityResult](t, strings.Fields("density towns --rows 20 --region -18:-16,178:180 --plot half.svg")...)
	if half.Method != view.Likelihood || math.Abs(half.Mass-0.5) > 0.06 {
		t.Errorf("one town has %+v", half)
	}
	given := runJSON[densityResult](t, strings.Fields("density towns --rows 20 --samples 1000 --given longitude=170:180 -o west.svg")...)
	if given.Method != view.FromSamples || given.Mass < 0.98 || !strings.Contains(textOf(t, "west.svg"), "estimated from 1000 samples") {
		t.Errorf("under a condition, got %+v", given)
	}
	runJSON[any](t, strings.Fields("density towns --rows 5 --samples 1000 --columns kind,latitude -o kinds.csv")...)
	if table := textOf(t, "kinds.csv"); !strings.HasPrefix(table, "kind,latitude,log_density\n") || !strings.Contains(table, "\nwest,-1") {
		t.Errorf("wrote %s", table)
	}

	mustFail(t, "--region holds only 0", "density", "towns", "--region", "40:50,0:10", "--given", "kind=west", "--samples", "1000")
	mustFail(t, "--region applies to a map", "density", "doughnut", "--region", "40:50,0:10")
	mustFail(t, "--plot-columns must name two", "sample", "towns", "--plot", "a.png", "--plot-columns", "kind")
	mustFail(t, "apply to --plot", "sample", "towns", "--region", "40:50,0:10")
	mustFail(t, "longitude and latitude", "sample", "doughnut", "-o", "a.geojson")
}
