package embedding

import (
	"errors"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tubular/tubular/geometry/cloud"
)

const (
	// jitter moves a start off the axes that classical scaling leaves empty, where no gradient would.
	jitter = 1e-3
	// startBend is |K|·r² for a factor that starts nearly flat, at its points' usual radius r.
	startBend = 0.3
	// Classical scaling of a whole sphere's arcs gives a ball about this much larger than the sphere.
	sphereSwelling = 1.3
	// wrappedShare of the spheres start whole, and the others as caps.
	wrappedShare = 0.7
)

// flatAxes is classical scaling: the flat coordinates whose inner products best explain the distances,
// widest axis first. In a product, each axis tends to belong to one factor.
func flatAxes(p pairs, count int) (cloud.Cloud, error) {
	n := p.nodes
	means := make([]float64, n)
	for i := range means {
		means[i] = dot(p.row(i), p.row(i)) / float64(n)
	}
	mean := floats.Sum(means) / float64(n)
	gram := mat.NewSymDense(n, nil)
	for i := range n {
		for j, d := range p.row(i)[:i+1] {
			gram.SetSym(i, j, (means[i]+means[j]-mean-d*d)/2)
		}
	}
	var eigen mat.EigenSym
	if !eigen.Factorize(gram, true) {
		return cloud.Cloud{}, errors.New("the distances have no principal axes; look for extreme values among them")
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	axes, values := cloud.New(n, count), eigen.Values(nil)
	for k := range min(count, n) {
		for i := range n {
			axes.At(i)[k] = vectors.At(i, n-1-k) * math.Sqrt(max(values[n-1-k], 0))
		}
	}
	return axes, nil
}

// columnsOf copies some of a block's coordinates, with jitter.
func columnsOf(block cloud.Cloud, columns []int, random *rand.Rand) cloud.Cloud {
	picked := cloud.New(block.Len(), len(columns))
	for i := range block.Len() {
		for k, column := range columns {
			picked.At(i)[k] = block.At(i)[column] + jitter*random.NormFloat64()
		}
	}
	return picked
}

// addBent adds a factor whose tangent space holds flat coordinates, and bends it a little in its own direction.
func (l *layout) addBent(f factor, block cloud.Cloud) {
	if f.freedom != fixed {
		f.curvature = math.Copysign(startBend/square(max(spreadOf(block), 0.3)), f.curvature)
	}
	l.add(f, block)
}

// addWrapped adds a sphere that holds the directions of flat coordinates, and so has one dimension less.
// A whole sphere cannot be reached by bending a flat start, which would have to turn half of it inside out.
func (l *layout) addWrapped(f factor, block cloud.Cloud) {
	if f.freedom != fixed {
		f.curvature = square(sphereSwelling / spreadOf(block))
	}
	wrapped := cloud.New(block.Len(), block.Dim-1)
	for i := range block.Len() {
		across, height := block.At(i)[:wrapped.Dim], block.At(i)[wrapped.Dim]
		width := max(norm(across), leastRadius)
		floats.ScaleTo(wrapped.At(i), math.Atan2(width, height)/math.Sqrt(f.curvature)/width, across)
	}
	l.add(f, wrapped)
}

// axesStart deals the flat axes out to the factors: in runs, or else at random. Most spheres are wrapped, and take one more.
func axesStart(axes cloud.Cloud, factors []factor, inRuns bool, random *rand.Rand) *layout {
	var owners []int
	wrap := make([]bool, len(factors))
	for _, f := range random.Perm(len(factors)) {
		wrap[f] = factors[f].curvature > 0 && random.Float64() < wrappedShare
		for range factors[f].dim {
			owners = append(owners, f)
		}
		if wrap[f] {
			owners = append(owners, f)
		}
	}
	if !inRuns {
		random.Shuffle(len(owners), func(a, b int) { owners[a], owners[b] = owners[b], owners[a] })
	}
	l := &layout{}
	for f := range factors {
		var columns []int
		for column, owner := range owners {
			if owner == f {
				columns = append(columns, column)
			}
		}
		if wrap[f] {
			l.addWrapped(factors[f], columnsOf(axes, columns, random))
		} else {
			l.addBent(factors[f], columnsOf(axes, columns, random))
		}
	}
	return l
}
