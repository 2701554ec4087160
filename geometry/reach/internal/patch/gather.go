package patch

import (
	"iter"
	"slices"

	"github.com/tubular/tubular/geometry/cloud"
)

// Gather returns a copy of the members, which lasts until the fitter's next use. A growing patch
// goes over nearly the same list many times, and in a large cloud each point fetched is a miss of
// the processor's cache, so only those whose place in the list has changed are fetched.
func (f *Fitter) Gather(members []int) cloud.Cloud {
	dim := f.points.Dim
	if more := len(members) - len(f.gathered); more > 0 {
		f.gathered = append(f.gathered, slices.Repeat([]int{-1}, more)...)
		f.copies = append(f.copies, make([]float64, more*dim)...)
	}
	gathered, copies := f.gathered[:len(members)], f.copies[:len(members)*dim]
	for i, member := range members {
		if gathered[i] != member {
			gathered[i] = member
			for j, v := range f.points.At(member) {
				copies[i*dim+j] = v
			}
		}
	}
	return cloud.Cloud{Dim: dim, Coords: copies}
}

// blocks yields the members a block at a time, with their points.
func (f *Fitter) blocks(members []int) iter.Seq2[[]int, cloud.Cloud] {
	return func(yield func([]int, cloud.Cloud) bool) {
		points := f.Gather(members)
		for from := 0; from < len(members); from += blockSize {
			to := min(from+blockSize, len(members))
			f.noteLevels(members[from:to])
			if !yield(members[from:to], points.Slice(from, to)) {
				return
			}
		}
	}
}

// noteLevels gives the block the noise of the points that it will load next.
func (f *Fitter) noteLevels(members []int) {
	if f.Levels == nil {
		return
	}
	f.block.levels = f.block.levels[:0]
	for _, member := range members {
		f.block.levels = append(f.block.levels, f.Levels[member])
	}
}
