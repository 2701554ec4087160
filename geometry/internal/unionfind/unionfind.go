// Package unionfind gathers items into connected sets.
package unionfind

import (
	"cmp"
	"slices"
)

// Sets holds an entry for each item, which leads towards its set's root.
type Sets []int32

// New returns n items, each in a set of its own.
func New(n int) Sets {
	u := make(Sets, n)
	for i := range u {
		u[i] = int32(i)
	}
	return u
}

func (u Sets) root(i int) int {
	for int(u[i]) != i {
		u[i] = u[u[i]]
		i = int(u[i])
	}
	return i
}

// Joined reports whether two items are in one set.
func (u Sets) Joined(a, b int) bool { return u.root(a) == u.root(b) }

// Join merges the sets of two items.
func (u Sets) Join(a, b int) {
	a, b = u.root(a), u.root(b)
	u[max(a, b)] = int32(min(a, b))
}

// Number makes each entry its set's root, and numbers the roots of the items that count, largest set first.
func (u Sets) Number(counts func(item int) bool) map[int32]int {
	sizes := map[int32]int{}
	var roots []int32
	for item := range u {
		if u[item] = int32(u.root(item)); counts(item) {
			if sizes[u[item]]++; sizes[u[item]] == 1 {
				roots = append(roots, u[item])
			}
		}
	}
	slices.SortStableFunc(roots, func(a, b int32) int { return cmp.Compare(sizes[b], sizes[a]) })
	numbers := map[int32]int{}
	for number, root := range roots {
		numbers[root] = number
	}
	return numbers
}
