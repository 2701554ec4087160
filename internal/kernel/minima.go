package kernel

import "math"

// TagLimit bounds the row and column numbers of TrackMinima.
const TagLimit = 1 << 20

const tagMask = TagLimit - 1

// TrackMinima folds one row of a table into running minima, where entry j is
// costs[j] − columnOffsets[j] − rowOffset. It lowers inColumn[j] to entry j, tagged with row, and
// sets inRow[l] to the least entry with j mod Tile = l, tagged with j.
//
// A tag takes the place of a value's last 20 bits, so that one instruction keeps both a minimum and
// its position; values keep nine digits. Entries are finite, and their count is a multiple of Tile.
func TrackMinima(inRow *[Tile]float64, inColumn, costs, columnOffsets []float64, rowOffset float64, row int) {
	trackMinima(inRow, inColumn[:len(costs)], costs, columnOffsets[:len(costs)], rowOffset, row)
}

// Tag is the position that a minimum from TrackMinima carries.
func Tag(minimum float64) int { return int(math.Float64bits(minimum) & tagMask) }

func plainTrackMinima(inRow *[Tile]float64, inColumn, costs, columnOffsets []float64, rowOffset float64, row int) {
	for l := range inRow {
		inRow[l] = math.Inf(1)
	}
	for j, cost := range costs {
		bits := math.Float64bits(cost-columnOffsets[j]-rowOffset) &^ tagMask
		if v := math.Float64frombits(bits | uint64(j)); v < inRow[j%Tile] {
			inRow[j%Tile] = v
		}
		if v := math.Float64frombits(bits | uint64(row)); v < inColumn[j] {
			inColumn[j] = v
		}
	}
}
