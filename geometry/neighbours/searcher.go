package neighbours

import (
	"math"
	"slices"
)

// Neighbour is a point of the indexed cloud and its distance, not squared, from a query.
type Neighbour struct {
	Index    int
	Distance float64
}

// Searcher answers queries for one goroutine. It reuses its memory: a result lasts until the next
// query, and the caller may change it. Results run from nearest to furthest, ties by index.
// A query that is in the cloud is its own neighbour, at distance 0.
type Searcher struct {
	index              *Index
	query, key, offset []float64
	slack              float64
	k                  int
	// During a search distances are squared, and found holds only points that come before limit.
	found, spare []Neighbour
	limit        Neighbour
	// found is cut back to k points when it reaches trimAt.
	trimAt int
}

// NewSearcher returns a searcher of the index.
func (x *Index) NewSearcher() *Searcher {
	dim := len(x.frame.origin)
	return &Searcher{index: x, query: make([]float64, dim), key: make([]float64, x.frame.keyDim), offset: make([]float64, dim)}
}

// Nearest returns the k points nearest to query, or all if there are fewer.
func (s *Searcher) Nearest(query []float64, k int) []Neighbour {
	return s.NearestWithin(query, k, math.Inf(1))
}

// Within returns the points at most radius from query.
func (s *Searcher) Within(query []float64, radius float64) []Neighbour {
	return s.NearestWithin(query, math.MaxInt, radius)
}

// NearestWithin returns the k nearest of the points at most radius from query.
func (s *Searcher) NearestWithin(query []float64, k int, radius float64) []Neighbour {
	x := s.index
	s.k = min(k, x.Len())
	if s.k <= 0 || radius < 0 {
		return nil
	}
	x.frame.rescale(s.query, query)
	s.slack = x.frame.key(s.key, s.query, s.offset)
	s.found, s.trimAt = s.found[:0], s.k
	// The ball is widened for the search, so that the reported distance alone decides its edge.
	reach := radius * x.frame.scale
	s.limit = Neighbour{Index: math.MaxInt, Distance: reach * reach * (1 + 1e-14)}
	s.visit(0, 0, x.Len())
	found, unit := s.found, 1/x.frame.scale
	for i := range found {
		found[i].Distance = math.Sqrt(found[i].Distance) * unit
	}
	s.spare = slices.Grow(s.spare[:0], len(found))[:len(found)]
	bucketSort(found, s.spare)
	count := min(s.k, len(found))
	for count > 0 && found[count-1].Distance > radius {
		count--
	}
	return found[:count]
}

// visit searches the subtree of the n points from position from, nearer child first.
func (s *Searcher) visit(node, from, n int) {
	if n <= leafSize {
		s.scan(from, n)
		return
	}
	leftSize, right := split(node, n)
	leftBound, rightBound := s.bound(node+1), s.bound(right)
	rightFirst := before(rightBound, leftBound)
	if rightFirst && before(rightBound, s.limit) {
		s.visit(right, from+leftSize, n-leftSize)
	}
	if before(leftBound, s.limit) {
		s.visit(node+1, from, leftSize)
	}
	if !rightFirst && before(rightBound, s.limit) {
		s.visit(right, from+leftSize, n-leftSize)
	}
}

// bound comes after no point under the node. Its index lets a search skip heaps of duplicates.
func (s *Searcher) bound(node int) Neighbour {
	box, squared := s.index.box(node), 0.0
	for j, v := range s.key {
		// Twice the positive part of the gap, without a branch.
		below, above := box[2*j]-v-s.slack, v-box[2*j+1]-s.slack
		gap := below + math.Abs(below) + (above + math.Abs(above))
		squared += gap * gap
	}
	return Neighbour{Index: s.index.lowest[node], Distance: squared * (0.25 - 1e-10)}
}

func (s *Searcher) scan(from, n int) {
	var squared [leafSize]float64
	s.index.points.Slice(from, from+n).SquaredDistances(squared[:], s.query)
	count := len(s.found)
	found := slices.Grow(s.found, n)[:count+n]
	for p, i := range s.index.order[from : from+n] {
		found[count] = Neighbour{Index: i, Distance: squared[p]}
		count += beforeBit(found[count], s.limit)
	}
	s.found = found[:count]
	if count >= s.trimAt {
		s.trim()
	}
}

// trim keeps the k best points found, and makes the last of them the limit.
func (s *Searcher) trim() {
	selectFirst(s.found, s.k-1)
	s.found, s.limit = s.found[:s.k], s.found[s.k-1]
	s.trimAt = s.k + 1 + s.k/2
}
