package holdout

import (
	"math/rand/v2"
	"slices"
)

const (
	// A tenth of the rows is held out, up to MostRows, beyond which validation gains little.
	heldOutShare, MostRows = 10, 4096
	// A group is one independent draw however many rows it has, so where groups are few and large,
	// a fifth of them is held out, up to fewGroups.
	heldOutGroupShare, fewGroups = 5, 8
)

// A Reason says why rows were grouped.
type Reason string

// The reasons for a grouping. Rows that are all apart have none.
const (
	Named  Reason = "named"
	Twins  Reason = "twins"
	Chains Reason = "chains"
)

// Groups gathers rows that are not independent of one another.
type Groups struct {
	// Of holds each row's group. Groups are numbered from 0 in the order of their first rows.
	Of     []int
	Count  int
	Reason Reason
}

// FromLabels groups the rows that have the same label.
func FromLabels[Label comparable](labels []Label, reason Reason) Groups {
	g := Groups{Of: make([]int, len(labels)), Reason: reason}
	numbers := map[Label]int{}
	for row, label := range labels {
		number, seen := numbers[label]
		if !seen {
			number = len(numbers)
			numbers[label] = number
		}
		g.Of[row] = number
	}
	g.Count = len(numbers)
	if g.Count == len(labels) {
		g.Reason = ""
	}
	return g
}

// Apart puts each of n rows in a group of its own.
func Apart(n int) Groups {
	g := Groups{Of: make([]int, n), Count: n}
	for row := range n {
		g.Of[row] = row
	}
	return g
}

// Firsts lists the first row of each group.
func (g Groups) Firsts() []int {
	firsts := make([]int, 0, g.Count)
	for row, group := range g.Of {
		if group == len(firsts) {
			firsts = append(firsts, row)
		}
	}
	return firsts
}

func (g Groups) sizes() []int {
	sizes := make([]int, g.Count)
	for _, group := range g.Of {
		sizes[group]++
	}
	return sizes
}

// Repeats is the number of times that the median point is listed, which is 1 unless the groups are twins.
func (g Groups) Repeats() int {
	if g.Reason != Twins {
		return 1
	}
	return slices.Sorted(slices.Values(g.sizes()))[g.Count/2]
}

// Split holds out whole groups, about a tenth of the rows, and lists both sides in random order.
// With one group, it holds out nothing.
func (g Groups) Split(random *rand.Rand) (training, heldOut []int) {
	order := random.Perm(len(g.Of))
	held := g.choose(random)
	for _, row := range order {
		if held[g.Of[row]] {
			heldOut = append(heldOut, row)
		} else {
			training = append(training, row)
		}
	}
	return training, heldOut
}

// choose marks the groups to hold out. An outsize group stays in training: held out, it would be
// most of the validation, and the model would miss much of the data.
func (g Groups) choose(random *rand.Rand) []bool {
	n, sizes, held := len(g.Of), g.sizes(), make([]bool, g.Count)
	wantedRows := min(n/heldOutShare, MostRows)
	wantedGroups := min(g.Count/heldOutGroupShare, fewGroups, wantedRows)
	outsize := max(wantedRows/4, 2*n/max(g.Count, 1))
	rows, groups := 0, 0
	for _, group := range random.Perm(g.Count) {
		if groups == g.Count-1 || (rows >= wantedRows && groups >= wantedGroups) {
			break
		}
		// Where a few outsize groups hold nearly all the rows, the small ones must not all go.
		if groups > 0 && 2*groups >= g.Count {
			break
		}
		if sizes[group] <= outsize {
			held[group] = true
			rows, groups = rows+sizes[group], groups+1
		}
	}
	return held
}
