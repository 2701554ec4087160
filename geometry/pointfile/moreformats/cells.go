package moreformats

import (
	"math"
	"strconv"

	"github.com/tubular/tubular/geometry/pointfile"
)

// setSingle takes a table's float32 for the decimal that it prints as, so that 0.1 is still a number of one decimal.
func setSingle(grid *pointfile.Grid, row, column int, value float32) {
	var digits [32]byte
	wide, _ := strconv.ParseFloat(string(strconv.AppendFloat(digits[:0], float64(value), 'g', -1, 32)), 64)
	grid.SetFloat(row, column, wide)
}

func setUnsigned(grid *pointfile.Grid, row, column int, value uint64) error {
	if value > math.MaxInt64 {
		return grid.SetText(row, column, strconv.FormatUint(value, 10))
	}
	grid.SetInteger(row, column, int64(value))
	return nil
}

// truth is spelled as pandas writes it in CSV.
func truth(value bool) string {
	if value {
		return "True"
	}
	return "False"
}
