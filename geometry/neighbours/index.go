// Package neighbours finds, exactly, the points of a cloud that lie nearest to a query or within a
// ball round it.
//
// The index is a k-d tree. In high dimensions it is built on the few directions along which the
// cloud spreads most, so a thin shape is searched as fast however it is turned.
package neighbours

import (
	"math"
	"sync"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/internal/kernel"
)

const (
	leafSize = kernel.Tile
	// A subtree of at least concurrentSize points is built by a goroutine of its own.
	concurrentSize = 1 << 15
)

// Index holds a copy of a cloud, arranged for searching. Any number of Searchers may share it.
type Index struct {
	frame frame
	// order[p] is the cloud's index of the point at position p; leaves are runs of positions.
	order  []int
	points kernel.Block
	// Nodes are numbered depth first. boxes holds each one's low and high key along every axis,
	// and lowest the least index under it.
	boxes  []float64
	lowest []int
}

// New indexes the points, whose coordinates must be finite, in O(n log n) time.
func New(points cloud.Cloud) *Index {
	n := points.Len()
	nodes := max(2*((n+leafSize-1)/leafSize)-1, 0)
	x := &Index{frame: newFrame(points), order: make([]int, n), lowest: make([]int, nodes)}
	if n == 0 {
		return x
	}
	x.boxes = make([]float64, nodes*2*x.frame.keyDim)
	keys, entries := cloud.New(n, x.frame.keyDim), make([]Neighbour, n)
	scaled, offset := make([]float64, points.Dim), make([]float64, points.Dim)
	for i := range n {
		x.frame.rescale(scaled, points.At(i))
		x.frame.key(keys.At(i), scaled, offset)
		entries[i].Index = i
	}
	x.build(0, entries, keys)
	for p, entry := range entries {
		x.order[p] = entry.Index
	}
	x.points = kernel.BlockOf(n, points.Dim, func(p int) []float64 {
		x.frame.rescale(scaled, points.At(x.order[p]))
		return scaled
	})
	return x
}

// Len is the number of points.
func (x *Index) Len() int { return len(x.order) }

// Order lists the points so that near ones come together. Querying a cloud's own points in this
// order makes the best use of the processor's cache. The caller must not change the list.
func (x *Index) Order() []int { return x.order }

// split gives the size of the left child of a node of n points, and the right child's number.
// The left child is node+1 and holds whole leaves.
func split(node, n int) (leftSize, right int) {
	leftLeaves := (n + leafSize - 1) / leafSize / 2
	return leftLeaves * leafSize, node + 2*leftLeaves
}

func (x *Index) box(node int) []float64 {
	size := 2 * x.frame.keyDim
	return x.boxes[node*size : (node+1)*size]
}

// build sorts the entries into the subtree at node. Their Distance is scratch space for a key.
func (x *Index) build(node int, entries []Neighbour, keys cloud.Cloud) {
	if len(entries) <= leafSize {
		x.lowest[node] = entries[0].Index
		for _, entry := range entries {
			x.lowest[node] = min(x.lowest[node], entry.Index)
		}
		enclose(x.box(node), entries, keys, 1)
		return
	}
	box := x.box(node)
	enclose(box, entries, keys, 1+len(entries)/(2*leafSize))
	axis := widestAxis(box)
	for p := range entries {
		entries[p].Distance = keys.Coords[entries[p].Index*keys.Dim+axis]
	}
	leftSize, right := split(node, len(entries))
	selectFirst(entries, leftSize)
	if len(entries) >= concurrentSize {
		var group sync.WaitGroup
		group.Go(func() { x.build(node+1, entries[:leftSize], keys) })
		x.build(right, entries[leftSize:], keys)
		group.Wait()
	} else {
		x.build(node+1, entries[:leftSize], keys)
		x.build(right, entries[leftSize:], keys)
	}
	x.lowest[node] = min(x.lowest[node+1], x.lowest[right])
	a, b := x.box(node+1), x.box(right)
	for j := 0; j < len(box); j += 2 {
		box[j], box[j+1] = min(a[j], b[j]), max(a[j+1], b[j+1])
	}
}

// enclose sets box to the bounds of every stride-th entry's key.
func enclose(box []float64, entries []Neighbour, keys cloud.Cloud, stride int) {
	for j := range keys.Dim {
		low, high := math.Inf(1), math.Inf(-1)
		for p := 0; p < len(entries); p += stride {
			v := keys.Coords[entries[p].Index*keys.Dim+j]
			low, high = min(low, v), max(high, v)
		}
		box[2*j], box[2*j+1] = low, high
	}
}

func widestAxis(box []float64) int {
	widest := 0
	for j := 2; j < len(box); j += 2 {
		if box[j+1]-box[j] > box[widest+1]-box[widest] {
			widest = j
		}
	}
	return widest / 2
}
