package outline

import (
	"encoding/json/v2"
	"fmt"
	"math"
	"reflect"
	"testing"
)

func ExampleFor() {
	lines, err := For(360)
	for _, line := range lines {
		if len(line.Places) < 2 {
			fmt.Println("a line needs two places")
		}
	}
	fmt.Println(err)
	// Output: <nil>
}

func TestSharedArcsAreBordersAndTheDateLineIsNoCoast(t *testing.T) {
	const file = `{"objects": {"countries": {"geometries": [{"arcs": [[0, 1]]}, {"arcs": [[[-2, 2]]]}]}},
		"arcs": [[[175, 1], [2, 0]], [[1, 1], [0, 1]], [[179, 5], [1, 0], [0, 3], [-179, 0]]],
		"transform": {"scale": [2, 1], "translate": [-180, 10]}}`
	var parsed topology
	if err := json.Unmarshal([]byte(file), &parsed); err != nil {
		t.Fatal(err)
	}
	want := []Line{
		{[][2]float64{{170, 11}, {174, 11}}, false},
		{[][2]float64{{-178, 11}, {-178, 12}}, true},
		{[][2]float64{{178, 15}, {180, 15}}, false},
		{[][2]float64{{180, 18}, {182, 18}}, false},
	}
	if got := parsed.lines(); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestKnownPlacesLieOnTheOutlines(t *testing.T) {
	for width, within := range map[float64]float64{5: 0.03, 60: 0.1, 360: 0.6} {
		lines, err := For(width)
		if err != nil {
			t.Fatal(err)
		}
		if lines == nil {
			t.Skip("./build.sh has not fetched the outlines")
		}
		for name, known := range map[string]Line{
			"Basel's three countries": {[][2]float64{{7.589, 47.590}}, true},
			"Cape Agulhas":            {[][2]float64{{20.003, -34.833}}, false},
		} {
			nearest := math.Inf(1)
			for _, line := range lines {
				for _, place := range line.Places {
					if line.IsBorder == known.IsBorder {
						nearest = min(nearest, math.Hypot(place[0]-known.Places[0][0], place[1]-known.Places[0][1]))
					}
				}
			}
			if nearest > 2*within {
				t.Errorf("on a map %g° wide, %s is %g° from the lines", width, name, nearest)
			}
		}
	}
}
