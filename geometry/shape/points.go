package shape

import (
	"sync"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/neighbours"
)

// OfPoints is the shape that is just a cloud's points, of which there is at least one.
func OfPoints(points cloud.Cloud) Shape {
	index := sync.OnceValue(func() *neighbours.Index { return neighbours.New(points) })
	return &pointSet{points, sync.Pool{New: func() any { return index().NewSearcher() }}}
}

type pointSet struct {
	points    cloud.Cloud
	searchers sync.Pool
}

func (p *pointSet) Dim() int { return p.points.Dim }

func (p *pointSet) Nearest(dst, x []float64) float64 {
	searcher := p.searchers.Get().(*neighbours.Searcher)
	defer p.searchers.Put(searcher)
	nearest := searcher.Nearest(x, 1)[0]
	copy(dst, p.points.At(nearest.Index))
	return nearest.Distance
}
