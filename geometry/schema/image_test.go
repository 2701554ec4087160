package schema

import (
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/pointfile"
)

func TestArraysOfEveryLayoutAndRange(t *testing.T) {
	want := []float64{0, 0.4, 0.8, 0.2, 0.6, 1}
	for _, c := range []struct {
		values []float64
		shape  []int
		size   Image
		fault  string
	}{
		{values: want, shape: []int{1, 2, 3}},
		{values: []float64{0, 51, 102, 153, 204, 255}, shape: []int{3, 1, 2}},
		{values: []float64{0, 102, 204, 51, 153, 255}, size: Image{Height: 1, Width: 2}},
		{values: []float64{-1, 0, 0, 0, 0, 1}, shape: []int{2, 3}, fault: "from -1 to 1"},
		{values: []float64{0, 0, 0, 0, 0, 1.3}, shape: []int{2, 3}, fault: "from 0 to 1.3"},
		{values: []float64{0, 3, 8, 0, 12, 16}, shape: []int{2, 3}, fault: "from 0 to 16"},
		{values: want, shape: []int{2, 3}, size: Image{Height: 3, Width: 2}, fault: "3×2 grey is needed"},
		{values: make([]float64, 16), shape: []int{2, 2, 4}, fault: "without alpha"},
	} {
		rows := cloud.Cloud{Dim: len(c.values), Coords: slices.Clone(c.values)}
		size, err := AsImages(&pointfile.Table{Points: rows, Shape: c.shape}, c.size)
		if c.fault != "" && (err == nil || !strings.Contains(err.Error(), c.fault)) || c.fault == "" && (err != nil || size.Channels != 3 || !floats.EqualApprox(rows.Coords, want, 1e-12)) {
			t.Errorf("%+v gave %v of %s, %v", c, rows.Coords, size, err)
		}
	}
}

func FuzzParseSize(f *testing.F) {
	for _, text := range []string{"28x28", " 32X32x3", "0x4", "99999x99999", "4x4x2"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if size, err := ParseSize(text); err == nil && (size.Height < 1 || size.Width < 1 || size.Height*size.Width*max(size.Channels, 1) > MostPixelValues) {
			t.Errorf("%q gave %+v", text, size)
		}
	})
}

func TestOnlyArraysOfPixelsAreImages(t *testing.T) {
	for _, c := range []struct {
		shape []int
		value float64
		want  bool
	}{
		{[]int{8, 8}, 200, true}, {[]int{8, 6, 3}, 0.5, true}, {[]int{3, 8, 8}, 1, true},
		{[]int{64}, 1, false}, {[]int{3, 3}, 1, false}, {[]int{17, 3}, 0.5, false}, {[]int{8, 8}, -1, false}, {[]int{8, 8, 8}, 1, false},
	} {
		table := &pointfile.Table{Points: cloud.Cloud{Dim: 1, Coords: []float64{c.value}}, Shape: c.shape}
		if HoldsImages(table) != c.want {
			t.Errorf("%+v is misjudged", c)
		}
	}
}
