package schema

import (
	"math/rand/v2"
	"testing"
)

// Each pixel holds its own place, so a shifted image says where every pixel came from.
func TestAShiftMovesEveryPixelAlikeAndNeverMirrorsThePicture(t *testing.T) {
	const most = 2
	size, random := Image{Height: 7, Width: 9, Channels: 3}, rand.New(rand.NewPCG(1, 1))
	row, moved, seen := make([]float64, size.Size()), make([]float64, size.Size()), map[[2]int]bool{}
	for k := range size.Height * size.Width {
		row[3*k], row[3*k+1] = float64(k/size.Width), float64(k%size.Width)
	}
	for range 500 {
		size.Shift(moved, row, most, random)
		offsets := map[[2]int]bool{}
		for y := most; y < size.Height-most; y++ {
			for x := most; x < size.Width-most; x++ {
				k := y*size.Width + x
				offset := [2]int{y - int(moved[3*k]), x - int(moved[3*k+1])}
				offsets[offset], seen[offset] = true, true
			}
		}
		if len(offsets) != 1 {
			t.Fatalf("one image moved by %v", offsets)
		}
	}
	if len(seen) != (2*most+1)*(2*most+1) {
		t.Errorf("the shifts were %v", seen)
	}
}
