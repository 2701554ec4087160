package transport

import "math"

// arc carries mass from a source, or the root, to a sink, or the root.
type arc struct {
	from, to int32
	cost     float64
}

// tree is a basis of the network simplex method: a spanning tree of the arcs that may carry mass.
// Nodes are the sources, then the sinks, then a root that takes and gives what is not yet matched.
// A source's arc runs to its parent and a sink's arc from it. Empty arcs all point towards the root
// (the tree is strongly feasible, Cunningham 1976), which rules out cycling.
type tree struct {
	sources, root int32
	nodes         []node
	// An arc's reduced cost is cost − potential[from] + potential[to], and is 0 in the tree.
	potential []float64
	// next and previous thread the nodes into a ring, in depth-first order.
	next, previous []int32
}

type node struct {
	parent int32
	// size counts the node's subtree, which ends at last in the thread.
	size, last int32
	// flow and cost belong to the arc that joins the node to its parent.
	flow int64
	cost float64
}

// newTree routes all mass through the root.
func newTree(supply, demand []int64) *tree {
	n := len(supply) + len(demand) + 1
	t := &tree{
		sources: int32(len(supply)), root: int32(n - 1), nodes: make([]node, 0, n),
		potential: make([]float64, n), next: make([]int32, n), previous: make([]int32, n),
	}
	for _, masses := range [][]int64{supply, demand} {
		for _, mass := range masses {
			x := int32(len(t.nodes))
			t.nodes = append(t.nodes, node{parent: t.root, size: 1, last: x, flow: mass})
			t.link(x, x+1)
		}
	}
	t.nodes = append(t.nodes, node{parent: -1, size: int32(n), last: t.root - 1})
	t.link(t.root, 0)
	return t
}

func (t *tree) link(a, b int32) { t.next[a], t.previous[b] = b, a }

func (t *tree) reducedCost(a arc) float64 { return a.cost - t.potential[a.from] + t.potential[a.to] }

// resetPotentials derives the potentials from the arcs' costs, which also clears rounding drift.
func (t *tree) resetPotentials() {
	t.potential[t.root] = 0
	for x := t.next[t.root]; x != t.root; x = t.next[x] {
		if n := &t.nodes[x]; x < t.sources {
			t.potential[x] = t.potential[n.parent] + n.cost
		} else {
			t.potential[x] = t.potential[n.parent] - n.cost
		}
	}
}

// pivot sends as much mass as it can round the cycle that the arc closes, and swaps the arc for one
// that this empties.
func (t *tree) pivot(entering arc) {
	join, leaving, amount, onSourceSide := t.bottleneck(entering)
	inner, outer, shift := entering.to, entering.from, -t.reducedCost(entering)
	if onSourceSide {
		inner, outer, shift = outer, inner, -shift
	}
	if amount > 0 {
		t.push(entering.from, join, -amount)
		t.push(entering.to, join, amount)
	}
	size := t.nodes[leaving].size
	for x := t.nodes[leaving].parent; x != join; x = t.nodes[x].parent {
		t.nodes[x].size -= size
	}
	for x := outer; x != join; x = t.nodes[x].parent {
		t.nodes[x].size += size
	}
	t.detach(leaving)
	last := t.rethread(inner, leaving)
	t.reverse(inner, leaving, node{parent: outer, size: size, last: last, flow: amount, cost: entering.cost})
	t.attach(inner, outer)
	if 2*size <= t.root {
		t.shift(inner, last, size, shift)
	} else {
		t.shift(t.next[last], outer, t.root+1-size, -shift)
	}
}

// bottleneck climbs from both ends of the arc to their join. Of the arcs with least flow against
// the cycle's direction it picks the last one met from the join, which keeps the tree strongly feasible.
func (t *tree) bottleneck(entering arc) (join, leaving int32, amount int64, onSourceSide bool) {
	a, b := entering.from, entering.to
	var leavingA, leavingB int32
	var flowA, flowB int64 = math.MaxInt64, math.MaxInt64
	for a != b {
		if na, nb := &t.nodes[a], &t.nodes[b]; na.size < nb.size {
			if na.flow < flowA && a < t.sources {
				leavingA, flowA = a, na.flow
			}
			a = na.parent
		} else {
			if nb.flow <= flowB && b >= t.sources {
				leavingB, flowB = b, nb.flow
			}
			b = nb.parent
		}
	}
	if flowA < flowB {
		return a, leavingA, flowA, true
	}
	return a, leavingB, flowB, false
}

// push sends amount from x up to its ancestor.
func (t *tree) push(x, ancestor int32, amount int64) {
	for ; x != ancestor; x = t.nodes[x].parent {
		if x < t.sources {
			t.nodes[x].flow += amount
		} else {
			t.nodes[x].flow -= amount
		}
	}
}

// detach takes top's subtree out of the thread.
func (t *tree) detach(top int32) {
	before, last := t.previous[top], t.nodes[top].last
	t.link(before, t.next[last])
	t.replaceLast(t.nodes[top].parent, last, before)
}

// attach threads top's subtree in as parent's first child.
func (t *tree) attach(top, parent int32) {
	last := t.nodes[top].last
	t.link(last, t.next[parent])
	t.link(parent, top)
	t.replaceLast(parent, parent, last)
}

func (t *tree) replaceLast(x, old, last int32) {
	for ; x >= 0 && t.nodes[x].last == old; x = t.nodes[x].parent {
		t.nodes[x].last = last
	}
}

// rethread orders top's subtree as if it hung from its node x, and returns its new last node.
// Each ancestor of x follows in turn, with the runs before and after the child already placed.
func (t *tree) rethread(x, top int32) int32 {
	end := t.nodes[x].last
	tail, before, after := end, t.previous[x], t.next[end]
	for x != top {
		x = t.nodes[x].parent
		beforeParent := t.previous[x]
		t.link(tail, x)
		tail, before = before, beforeParent
		if last := t.nodes[x].last; last != end {
			t.link(tail, after)
			tail, end, after = last, last, t.next[last]
		}
	}
	return tail
}

// reverse turns round the path from x up to top, and gives x the record hung.
func (t *tree) reverse(x, top int32, hung node) {
	size := hung.size
	for {
		old := t.nodes[x]
		t.nodes[x] = hung
		if x == top {
			return
		}
		hung = node{parent: x, size: size - old.size, last: hung.last, flow: old.flow, cost: old.cost}
		x = old.parent
	}
}

// shift adds to the potentials of the count nodes from first to last. Walking in from both ends
// lets the processor follow two chains of links at once.
func (t *tree) shift(first, last, count int32, by float64) {
	potential, next, previous := t.potential, t.next, t.previous
	for ; count > 1; count -= 2 {
		potential[first] += by
		potential[last] += by
		first, last = next[first], previous[last]
	}
	if count == 1 {
		potential[first] += by
	}
}
