package pointfile

import (
	"bytes"
	"slices"
	"testing"

	"github.com/tubular/tubular/geometry/cloud"
)

func TestAnArrayOnDiskHasTheRowsThatReadGives(t *testing.T) {
	points := cloud.New(9, 4)
	for k := range points.Coords {
		points.Coords[k] = float64(k) / 8
	}
	var file bytes.Buffer
	if err := Write(&file, "a.npy", nil, points); err != nil {
		t.Fatal(err)
	}
	array, got := OpenArray(bytes.NewReader(file.Bytes()), int64(file.Len())), make([]float64, 8)
	if err := array.ReadRows(got, 7); err != nil || !slices.Equal(got, points.Slice(7, 9).Coords) {
		t.Errorf("the last rows are %v (%v)", got, err)
	}
	for size := range file.Len() {
		if OpenArray(bytes.NewReader(file.Bytes()[:size]), int64(size)) != nil {
			t.Fatalf("a file cut to %d bytes was opened", size)
		}
	}
}
