package dimension

import (
	"maps"
	"slices"
)

const (
	// A piece shows at pieceShare of the anchors or more, and at no fewer than fewestInPiece.
	pieceShare, fewestInPiece = 0.15, 4
	// Counts within pieceBlur of each other are one piece's, whose gap chance has moved.
	pieceBlur = 0.2
)

// pieces lists the dimensions of the tangent planes that single anchors show clearly, or nothing if they agree.
func (v *survey) pieces() []int {
	counts, examined := map[int]int{}, 0
	// The finest scales have the most spectra, and a plateau takes two.
	views := v.rungs[min(2, len(v.rungs)-1)].views
	for ; examined < len(views) && views[examined].variances != nil; examined++ {
		planes, seen := tangentPlateau(v.read([]int{examined}))
		if seen && planes.clarity > ampleClarity && planes.last-planes.first > 1 {
			counts[int(planes.dimension)]++
		}
	}
	var dims []int
	for _, dim := range slices.Sorted(maps.Keys(counts)) {
		common := float64(counts[dim]) >= max(fewestInPiece, pieceShare*float64(examined))
		if common && (dims == nil || float64(dim) > (1+pieceBlur)*float64(dims[len(dims)-1])) {
			dims = append(dims, dim)
		}
	}
	if len(dims) < 2 {
		return nil
	}
	return dims
}

// addPieces widens the interval to hold them all.
func (r *Result) addPieces(dims []int) {
	r.Pieces = dims
	for _, dim := range dims {
		r.Interval = Interval{min(r.Interval[0], float64(dim)), max(r.Interval[1], float64(dim))}
	}
}
