package transport

import "github.com/tubular/tubular/internal/kernel"

// candidates are the few arcs, of all pairs, among which the simplex method looks for pivots.
type candidates struct {
	ofSource [][]arc
	// listedFor[j] is the mark of the source whose list last took sink j.
	listedFor []int
	mark      int
	proposed  [][]int32
}

func newCandidates(n, m int) *candidates {
	return &candidates{ofSource: make([][]arc, n), listedFor: make([]int, m), proposed: make([][]int32, n)}
}

// renew drops the arcs whose reduced cost has risen above limit, adds those that the survey
// proposes, and appends them all to dst.
func (c *candidates) renew(dst []arc, t *tree, costs *costTable, found survey, limit float64) []arc {
	for _, least := range found.ofSink {
		for j, v := range least {
			if isArc(v) {
				c.proposed[kernel.Tag(v)] = append(c.proposed[kernel.Tag(v)], int32(j))
			}
		}
	}
	for i, old := range c.ofSource {
		c.mark++
		list := old[:0]
		for _, a := range old {
			if t.reducedCost(a) < limit {
				list, c.listedFor[a.to-t.sources] = append(list, a), c.mark
			}
		}
		for _, v := range found.ofSource[i] {
			if isArc(v) {
				c.proposed[i] = append(c.proposed[i], int32(kernel.Tag(v)))
			}
		}
		for _, j := range c.proposed[i] {
			if c.listedFor[j] != c.mark {
				list, c.listedFor[j] = append(list, arc{int32(i), t.sources + j, costs.at(i, int(j))}), c.mark
			}
		}
		c.ofSource[i], c.proposed[i] = list, c.proposed[i][:0]
		dst = append(dst, list...)
	}
	return dst
}
