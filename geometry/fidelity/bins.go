package fidelity

import (
	"slices"
	"sort"

	"github.com/tubular/tubular/geometry/cloud"
)

// A column has a bin for about every rowsABin rows, within these bounds. The upper one fits a byte.
const leastBins, mostBins, rowsABin = 16, 256, 16

// binned holds rows with each cell replaced by its bin. The first reals of them are real.
type binned struct {
	columns     []binnedColumn
	rows, reals int
}

type binnedColumn struct {
	bins  []uint8
	count int
	// isLabel says that the bins have no order.
	isLabel bool
}

func newBinned(rows cloud.Cloud, reals int, labels Labels) *binned {
	data := &binned{rows: rows.Len(), reals: reals}
	values := make([]float64, rows.Len())
	for j := range rows.Dim {
		for i := range values {
			values[i] = rows.At(i)[j]
		}
		column := binnedColumn{bins: make([]uint8, len(values)), isLabel: labels.count(j) > 0}
		count := min(max(len(values)/rowsABin, leastBins), mostBins)
		if column.isLabel {
			count = mostBins
		}
		tops := binTops(values, count)
		for i, value := range values {
			column.bins[i] = uint8(sort.SearchFloat64s(tops, value))
		}
		column.count = len(tops) + 1
		data.columns = append(data.columns, column)
	}
	return data
}

// binTops returns the highest value of each of at most count bins but the last. Few values get a bin each.
// Otherwise the bins hold equal shares, and a value that fills several has one to itself.
func binTops(values []float64, count int) (tops []float64) {
	sorted := slices.Sorted(slices.Values(values))
	distinct := slices.Compact(slices.Clone(sorted))
	if len(distinct) <= count {
		return distinct[:len(distinct)-1]
	}
	for k := 1; k < count; k++ {
		top := sorted[k*len(sorted)/count]
		if before := sort.SearchFloat64s(distinct, top) - 1; before >= 0 && slices.Contains(tops, top) {
			top = distinct[before]
		}
		tops = append(tops, top)
	}
	slices.Sort(tops)
	return slices.Compact(tops)
}
