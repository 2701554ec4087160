package pointfile

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tubular/tubular/geometry/cloud"
)

func TestGroupsComeFromOneColumnOfAnyFormat(t *testing.T) {
	const rows, groups = 3 * sampleLines, 7
	all := cloud.New(rows, 3)
	var want []int
	var coords []float64
	named, long := "x,track,y\n", "x,track,y\n"
	for i := range rows {
		x, y := float64(i)+0.5, float64(i)/8
		copy(all.At(i), []float64{x, float64(40 - i%groups), y})
		want, coords = append(want, i%groups), append(coords, x, y)
		named += fmt.Sprintf("%v,bird%d,%v\n", x, i%groups, y)
		long += fmt.Sprintf("%v,123456789012345678%d,%v\n", x, i%groups, y)
	}
	files := map[string]string{"text": named, "long numbers": long}
	for _, name := range []string{".csv", ".json", ".npy", ".ply", ".off", ".obj"} {
		var file bytes.Buffer
		if err := Write(&file, name, nil, all); err != nil {
			t.Fatal(err)
		}
		files[name] = file.String()
	}
	for name, file := range files {
		for _, columns := range [][]string{nil, {"1-3"}, {"1", "3"}} {
			table, err := Read(strings.NewReader(file), Options{Group: "2", Columns: columns})
			if err != nil || !slices.Equal(table.Groups, want) || !slices.Equal(table.Points.Coords, coords) {
				t.Errorf("%s, columns %v: wrong groups or points (%v)", name, columns, err)
			}
		}
	}
	if table, err := Read(strings.NewReader(named), Options{Group: "Track"}); err != nil || !slices.Equal(table.Groups, want) {
		t.Errorf("by name: %v", err)
	}
	if _, err := Read(strings.NewReader(named), Options{Group: "bird"}); !errors.Is(err, ErrNoSuchColumn) {
		t.Errorf("an absent column: %v", err)
	}
	if _, err := Read(strings.NewReader("x\n1.5\n2.5\n"), Options{Group: "x"}); err == nil {
		t.Error("the only column was taken for the groups")
	}
}
