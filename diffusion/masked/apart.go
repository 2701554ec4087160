package masked

import (
	"math"

	"github.com/tubular/tubular/geometry/cloud"
)

const (
	// Two labels exclude each other if no row has both, where independence would give expectedTogether rows.
	// Chance alone does that once in 3,000 pairs.
	expectedTogether = 8
	// apartChance scales the chance of such a pair. It is not 0, so that a row with one still has a score.
	apartChance = 1e-6
	// mostPairedLabels bounds the table of pairs.
	mostPairedLabels = 2048
)

// knownLabels lists a row's labels, by their places among all the columns' labels.
func (e *Encoding) knownLabels(dst []int, row []float64) []int {
	for column, at := range e.slots {
		if at.labels > 0 && !math.IsNaN(row[column]) {
			dst = append(dst, at.index+int(row[column]))
		}
	}
	return dst
}

// findApart lists the pairs of labels that exclude each other, as a species may an island.
func (e *Encoding) findApart(rows cloud.Cloud) {
	count := len(e.Frequencies)
	if count > mostPairedLabels {
		return
	}
	together, labels := make([]int, count*count), []int{}
	for i := range rows.Len() {
		labels = e.knownLabels(labels[:0], rows.At(i))
		for _, a := range labels {
			for _, b := range labels {
				together[a*count+b]++
			}
		}
	}
	for j, first := range e.slots {
		for _, second := range e.slots[:j] {
			e.addApart(first, second, func(a, b int) int { return together[(first.index+a)*count+second.index+b] })
		}
	}
}

// addApart looks at the table of two columns, which counts the rows that have both.
func (e *Encoding) addApart(first, second slot, together func(a, b int) int) {
	ofFirst, ofSecond, rows := make([]int, first.labels), make([]int, second.labels), 0
	for a := range first.labels {
		for b := range second.labels {
			ofFirst[a], ofSecond[b], rows = ofFirst[a]+together(a, b), ofSecond[b]+together(a, b), rows+together(a, b)
		}
	}
	for a := range first.labels {
		for b := range second.labels {
			if together(a, b) == 0 && rows > 0 && ofFirst[a]*ofSecond[b] >= expectedTogether*rows {
				e.Apart = append(e.Apart, [2]int{first.index + a, second.index + b})
			}
		}
	}
}

// Excluded reports, for each label of a column, whether one of the row's other labels excludes it.
func (e *Encoding) Excluded(row []float64, column int) []bool {
	at := e.slots[column]
	excluded := make([]bool, at.labels)
	for _, known := range e.knownLabels(nil, row) {
		for _, other := range e.excludes[known] {
			if other >= at.index && other < at.index+at.labels {
				excluded[other-at.index] = true
			}
		}
	}
	return excluded
}
