package holdout

import (
	"math"

	"github.com/tubular/tubular/geometry/cloud"
)

const (
	// A row is a copied record if it occurs copyExcess times as often as its numbers would meet by chance.
	copyExcess = 20
	// One number alone is a column's common value, such as a cap or a price, and no record.
	leastRecordNumbers = 2
)

// Copies groups the rows that are one record written several times, and leaves apart those that are equal
// by chance. It judges by the given columns of numbers. A zero or a gap tells nothing of a record.
func Copies(rows cloud.Cloud, numbers []int) Groups {
	twins := ExactTwins(rows)
	if twins.Reason == "" {
		return twins
	}
	firsts, sizes := twins.Firsts(), twins.sizes()
	var repeated []int
	for group, size := range sizes {
		if size > 1 {
			repeated = append(repeated, group)
		}
	}
	chance, telling := make([]float64, twins.Count), make([]int, twins.Count)
	for _, group := range repeated {
		chance[group] = 1
	}
	for _, j := range numbers {
		holders := map[float64]int{}
		for _, group := range repeated {
			if value := rows.At(firsts[group])[j]; value != 0 && !math.IsNaN(value) {
				holders[value] = 0
			}
		}
		for _, row := range firsts {
			if count, wanted := holders[rows.At(row)[j]]; wanted {
				holders[rows.At(row)[j]] = count + 1
			}
		}
		for _, group := range repeated {
			if count := holders[rows.At(firsts[group])[j]]; count > 0 {
				chance[group] *= float64(count) / float64(twins.Count)
				telling[group]++
			}
		}
	}
	labels := make([]int, rows.Len())
	for row, group := range twins.Of {
		labels[row] = row
		expected := chance[group] * float64(rows.Len())
		if telling[group] >= leastRecordNumbers && float64(sizes[group]) > copyExcess*expected {
			labels[row] = firsts[group]
		}
	}
	return FromLabels(labels, Twins)
}
