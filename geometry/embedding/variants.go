package embedding

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tubular/tubular/geometry/cloud"
)

const (
	// A generation has this many fresh starts of some factors, and as many changes to the signature.
	restarts, changes = 6, 8
	// slightCurvature changes a distance by about a part in 1,000.
	slightCurvature = 0.02
)

// variants are layouts that differ from the leader in a factor or two.
func (s search) variants(leader *layout) ([]*layout, error) {
	var found []*layout
	if s.given == nil {
		found = s.resigned(leader)
		s.random.Shuffle(len(found), func(a, b int) { found[a], found[b] = found[b], found[a] })
		found = found[:min(len(found), changes)]
	}
	for k := range restarts {
		redone := s.random.Perm(len(leader.factors))
		redone = redone[:min(1+k%2, len(redone))]
		var factors []factor
		for _, f := range redone {
			factors = append(factors, leader.factors[f])
		}
		if s.given == nil {
			factors = s.drawFactors(dimOf(factors), 1+s.random.IntN(2))
		}
		variant, err := s.restarted(leader, redone, factors)
		if err != nil {
			return nil, err
		}
		found = append(found, variant)
	}
	return found, nil
}

func dimOf(factors []factor) (dim int) {
	for _, f := range factors {
		dim += f.dim
	}
	return dim
}

// challengers are the starts that a larger sample favours. A tree that is laid out whole has no branch in
// another's way, and a flat factor may now have the evidence to be a sphere.
func (s search) challengers(field []*layout) ([]*layout, error) {
	found, flat := s.treeStarts(field[0].factors), -1
	var leader *layout
	for k := 0; k < len(field) && flat < 0 && s.given == nil; k++ {
		leader = field[k].tidy()
		flat = slices.IndexFunc(leader.factors, func(f factor) bool { return f.curvature == 0 })
	}
	if flat < 0 {
		return found, nil
	}
	bent := leader.without(flat)
	bent.addBent(factor{curvature: 1}, leader.blocks[flat].Clone())
	// A slight curvature, such as a continent's, is found only from the flat fit itself.
	freed := leader.without(flat)
	freed.add(factor{curvature: slightCurvature}, leader.blocks[flat].Clone())
	round, err := s.restarted(leader, []int{flat}, []factor{{leader.factors[flat].dim, 1, anySign}})
	return append(found, bent, freed, round), err
}

// restarted puts fresh factors in place of some, and starts them from the distances that the others leave unexplained.
func (s search) restarted(leader *layout, redone []int, factors []factor) (*layout, error) {
	variant := leader.without(redone...)
	axes, err := flatAxes(variant.unexplained(s.pairs), 2*dimOf(factors))
	if err != nil {
		return nil, err
	}
	fresh := axesStart(axes, factors, s.random.IntN(2) == 0, s.random)
	if s.given != nil {
		variant = leader.without()
		for k, f := range redone {
			variant.factors[f], variant.blocks[f] = fresh.factors[k], fresh.blocks[k]
		}
		return variant, nil
	}
	variant.factors, variant.blocks = append(variant.factors, fresh.factors...), append(variant.blocks, fresh.blocks...)
	return variant, nil
}

// unexplained is the distances that further factors would have to supply. Every node is a landmark.
func (l *layout) unexplained(p pairs) pairs {
	o := newObjective(p, l.factors)
	o.place(l.argument())
	rest := pairs{nodes: p.nodes, landmarks: p.nodes, stride: p.nodes, table: make([]float64, p.nodes*p.nodes)}
	for i := range p.nodes {
		o.shards[0].faceLandmarks(i, p.nodes)
		for j, d := range p.row(i) {
			rest.row(i)[j] = math.Sqrt(max(d*d-o.shards[0].total[j], 0))
		}
	}
	return rest
}

// resigned lists the layouts in which one factor is flat, has joined another, or has given it its narrowest axis.
func (s search) resigned(leader *layout) (found []*layout) {
	for f, giver := range leader.factors {
		if giver.curvature != 0 {
			flat := leader.without(f)
			flat.add(factor{freedom: fixed}, leader.blocks[f].Clone())
			found = append(found, flat)
		}
		aligned := onPrincipalAxes(leader.blocks[f])
		for g, taker := range leader.factors {
			if g == f {
				continue
			}
			for _, kept := range slices.Compact([]int{0, giver.dim - 1}) {
				variant := leader.without(f, g)
				variant.add(taker, beside(leader.blocks[g], columnsOf(aligned, span(kept, giver.dim), s.random)))
				if kept > 0 {
					variant.add(giver, columnsOf(aligned, span(0, kept), s.random))
				}
				found = append(found, variant)
			}
		}
	}
	return found
}

// onPrincipalAxes turns a block about the origin, which changes no distance, so that its widest axis is first.
func onPrincipalAxes(block cloud.Cloud) cloud.Cloud {
	points := mat.NewDense(block.Len(), block.Dim, block.Coords)
	var svd mat.SVD
	if !svd.Factorize(points, mat.SVDFullV) {
		return block
	}
	var axes mat.Dense
	svd.VTo(&axes)
	turned := cloud.New(block.Len(), block.Dim)
	mat.NewDense(block.Len(), block.Dim, turned.Coords).Mul(points, &axes)
	return turned
}

func beside(left, right cloud.Cloud) cloud.Cloud {
	both := cloud.Cloud{Dim: left.Dim + right.Dim}
	for i := range left.Len() {
		both.Coords = append(append(both.Coords, left.At(i)...), right.At(i)...)
	}
	return both
}

// tidy joins the flat factors into one, and puts spheres first and flat space last. A hyperbolic line is
// flat, and so is a circle that the points reach less than half way round, and a factor that has shrunk to a point.
func (l *layout) tidy() *layout {
	order := span(0, len(l.factors))
	slices.SortStableFunc(order, func(f, g int) int { return cmp.Compare(l.factors[g].curvature, l.factors[f].curvature) })
	tidied, flat := &layout{distortion: l.distortion}, cloud.Cloud{}
	for _, f := range order {
		curvature, coords := l.factors[f].curvature, l.blocks[f].Coords
		isLine := l.factors[f].dim == 1 && curvature*square(slices.Max(coords)-slices.Min(coords)) < math.Pi*math.Pi
		block, isPoint := l.blocks[f], math.Abs(curvature) > mostCurvature/2
		if isPoint {
			block = cloud.New(block.Len(), block.Dim)
		}
		switch {
		case math.Abs(curvature) > leastCurvature && !isLine && !isPoint:
			tidied.add(l.factors[f], block)
		case flat.Dim == 0:
			flat = block
		default:
			flat = beside(flat, block)
		}
	}
	if flat.Dim > 0 {
		tidied.add(factor{freedom: fixed}, flat)
	}
	return tidied
}
