//go:build goexperiment.simd

package kernel

import "simd"

// No scalar number is touched inside these loops, or kept across them: one old-style instruction
// among the vector ones makes a loop twenty times slower on some processors.

func arcs(squares, slopes []float64, curvature float64, halvings int) {
	all := simd.BroadcastFloat64s
	zero, one, half, bend, least := all(0), all(1), all(0.5), all(-curvature/4), all(leastCosine*leastCosine)
	c6, c5, c4 := all(arcSeries[0]), all(arcSeries[1]), all(arcSeries[2])
	c3, c2, c1 := all(arcSeries[3]), all(arcSeries[4]), all(arcSeries[5])
	for i, w := 0, one.Len(); i+w <= len(squares); i += w {
		lanes := squares[i : i+w]
		q := simd.LoadFloat64s(lanes).Max(zero)
		first := q.MulAdd(bend, one).Max(least).Sqrt()
		cosine, product := first, first
		// A range without a variable crashes the compiler in vector code.
		for left := halvings; left > 0; left-- {
			cosine = cosine.MulAdd(half, half).Sqrt()
			product = product.Mul(cosine)
		}
		u := one.Sub(cosine)
		slope := u.MulAdd(c6, c5).MulAdd(u, c4).MulAdd(u, c3).MulAdd(u, c2).MulAdd(u, c1).MulAdd(u, one).Div(product)
		slope.Store(slopes[i : i+w])
		ratio := slope.Mul(first)
		q.Mul(ratio).Mul(ratio).Store(lanes)
	}
}

func misfit(squares, targets []float64, softness, floor float64) (smooth, absolute float64) {
	var lanes [2][maxLanes]float64
	misfitLanes(&lanes, squares, targets, softness*softness, floor)
	settle()
	return 2 * sumOf(&lanes[0]), 2 * sumOf(&lanes[1])
}

func misfitLanes(halves *[2][maxLanes]float64, squares, targets []float64, squaredSoftness, floor float64) {
	all := simd.BroadcastFloat64s
	zero, half, least, lowest, rounding := all(0), all(0.5), all(leastSquare), all(floor), all(squaredSoftness)
	smooth, absolute := zero, zero
	for i, w := 0, zero.Len(); i+w <= len(squares); i += w {
		lanes, target := squares[i:i+w], simd.LoadFloat64s(targets[i:i+w])
		d := simd.LoadFloat64s(lanes).Max(least).Sqrt()
		miss := d.Sub(target)
		floored := target.Max(lowest)
		soft := miss.MulAdd(miss, rounding.Mul(floored)).Sqrt()
		// One division serves all three quotients.
		both := soft.Mul(d)
		share := half.Div(both.Mul(floored)).Masked(target.Greater(zero))
		weight := share.Mul(both)
		smooth, absolute = weight.MulAdd(soft, smooth), weight.MulAdd(miss.Abs(), absolute)
		share.Mul(miss).Store(lanes)
	}
	smooth.Store(halves[0][:])
	absolute.Store(halves[1][:])
}

func weigh(slopes, pulls, squares []float64) float64 {
	var lanes [maxLanes]float64
	weighLanes(&lanes, slopes, pulls, squares)
	settle()
	return sumOf(&lanes)
}

func weighLanes(sums *[maxLanes]float64, slopes, pulls, squares []float64) {
	var sum simd.Float64s
	for j, w := 0, sum.Len(); j+w <= len(slopes); j += w {
		pull, lanes := simd.LoadFloat64s(pulls[j:j+w]), slopes[j:j+w]
		sum = pull.MulAdd(simd.LoadFloat64s(squares[j:j+w]), sum)
		pull.Mul(simd.LoadFloat64s(lanes)).Store(lanes)
	}
	sum.Store(sums[:])
}

func exchange(sums, otherSums, point, others, weights []float64, stride int) {
	var lanes [exchangedAtOnce][maxLanes]float64
	for from := 0; from < len(point); from += exchangedAtOnce {
		some := point[from:min(from+exchangedAtOnce, len(point))]
		exchangeLanes(&lanes, otherSums[from*stride:], some, others[from*stride:], weights, stride)
		settle()
		for k := range some {
			sums[from+k] += sumOf(&lanes[k])
		}
	}
}

const exchangedAtOnce = 12

func exchangeLanes(sums *[exchangedAtOnce][maxLanes]float64, otherSums, point, others, weights []float64, stride int) {
	var zero simd.Float64s
	n := len(weights)
	for k := range point {
		sum, own := zero, simd.BroadcastFloat64s(point[k])
		in, out := others[k*stride:][:n:n], otherSums[k*stride:][:n:n]
		w, j, odd := zero.Len(), 0, zero
		for ; j+2*w <= n; j += 2 * w {
			weight, from, to := weights[j:j+2*w:j+2*w], in[j:j+2*w:j+2*w], out[j:j+2*w:j+2*w]
			a, b := simd.LoadFloat64s(weight), simd.LoadFloat64s(weight[w:])
			sum, odd = a.MulAdd(simd.LoadFloat64s(from), sum), b.MulAdd(simd.LoadFloat64s(from[w:]), odd)
			a.MulAdd(own, simd.LoadFloat64s(to)).Store(to)
			b.MulAdd(own, simd.LoadFloat64s(to[w:])).Store(to[w:])
		}
		if j < n {
			weight := simd.LoadFloat64s(weights[j:])
			sum = weight.MulAdd(simd.LoadFloat64s(in[j:]), sum)
			weight.MulAdd(own, simd.LoadFloat64s(out[j:])).Store(out[j:])
		}
		sum.Add(odd).Store(sums[k][:])
	}
}

func sumOf(l *[maxLanes]float64) float64 {
	return (l[0] + l[1]) + (l[2] + l[3]) + ((l[4] + l[5]) + (l[6] + l[7]))
}
