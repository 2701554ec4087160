package transport

import "slices"

// openBypass prices every node's arc to or from the root, and appends these arcs to dst.
func (t *tree) openBypass(dst []arc, centre duals, penalty float64) []arc {
	for x := range t.root {
		a := arc{from: x, to: t.root}
		if x < t.sources {
			a.cost = centre.source[x] + penalty
		} else {
			a = arc{from: t.root, to: x, cost: centre.sink[x-t.sources] + penalty}
		}
		if t.nodes[x].parent == t.root {
			t.nodes[x].cost = a.cost
		}
		dst = append(dst, a)
	}
	t.resetPotentials()
	return dst
}

// prices are the duals under which the tree's arcs have no reduced cost.
func (t *tree) prices() duals {
	t.resetPotentials()
	all := slices.Clone(t.potential[:t.root])
	for x := t.sources; x < t.root; x++ {
		all[x] = -all[x]
	}
	return duals{source: all[:t.sources], sink: all[t.sources:]}
}

// plan gives the cost for a unit of mass, and the share of the mass that takes the bypass.
func (t *tree) plan() (cost, unmatched float64) {
	total := 0.0
	for _, n := range t.nodes[:t.root] {
		if flow := float64(n.flow); n.parent == t.root {
			unmatched, total = unmatched+flow/2, total+flow/2
		} else {
			cost, total = cost+flow*n.cost, total+flow
		}
	}
	return cost / total, unmatched / total
}
