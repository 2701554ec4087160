//go:build goexperiment.simd

package kernel

import (
	"math"
	"simd"
)

const (
	// maxLanes is the float64 count of the widest vector, 512 bits.
	maxLanes = 8
	// Below shortLength a plain loop finishes before a vector one has summed its lanes.
	shortLength = 2 * maxLanes
)

func dot(a, b []float64) float64 {
	if len(a) < shortLength {
		return plainDot(a, b)
	}
	return vectorDot(a, b)
}

func squaredDistance(a, b []float64) float64 {
	if len(a) < shortLength {
		return plainSquaredDistance(a, b)
	}
	return vectorSquaredDistance(a, b)
}

func axpy(dst []float64, alpha float64, x []float64) {
	if len(dst) < shortLength {
		plainAxpy(dst, alpha, x)
		return
	}
	vectorAxpy(dst, alpha, x)
}

func least(values []float64) float64 {
	if len(values) < shortLength {
		return plainLeast(values)
	}
	return vectorLeast(values)
}

func sumLanes(v simd.Float64s) float64 {
	var l [maxLanes]float64
	v.Store(l[:])
	return (l[0] + l[1]) + (l[2] + l[3]) + ((l[4] + l[5]) + (l[6] + l[7]))
}

func vectorDot(a, b []float64) float64 {
	var even, odd simd.Float64s
	w, i := even.Len(), 0
	for ; i+2*w <= len(a); i += 2 * w {
		p, q := a[i:i+2*w], b[i:i+2*w]
		even = simd.LoadFloat64s(p).MulAdd(simd.LoadFloat64s(q), even)
		odd = simd.LoadFloat64s(p[w:]).MulAdd(simd.LoadFloat64s(q[w:]), odd)
	}
	return sumLanes(even.Add(odd)) + plainDot(a[i:], b[i:])
}

func vectorSquaredDistance(a, b []float64) float64 {
	var even, odd simd.Float64s
	w, i := even.Len(), 0
	for ; i+2*w <= len(a); i += 2 * w {
		p, q := a[i:i+2*w], b[i:i+2*w]
		d := simd.LoadFloat64s(p).Sub(simd.LoadFloat64s(q))
		e := simd.LoadFloat64s(p[w:]).Sub(simd.LoadFloat64s(q[w:]))
		even, odd = d.MulAdd(d, even), e.MulAdd(e, odd)
	}
	return sumLanes(even.Add(odd)) + plainSquaredDistance(a[i:], b[i:])
}

func vectorAxpy(dst []float64, alpha float64, x []float64) {
	factor := simd.BroadcastFloat64s(alpha)
	w, i := factor.Len(), 0
	for ; i+w <= len(dst); i += w {
		out := dst[i : i+w]
		simd.LoadFloat64s(x[i:i+w]).MulAdd(factor, simd.LoadFloat64s(out)).Store(out)
	}
	settle()
	plainAxpy(dst[i:], alpha, x[i:])
}

func vectorLeast(values []float64) float64 {
	low := simd.LoadFloat64s(values)
	other, w, i := low, low.Len(), 0
	// WASM's minimum is slow to finish, so the four are taken in pairs.
	for ; i+4*w <= len(values); i += 4 * w {
		part := values[i : i+4*w]
		low = low.Min(simd.LoadFloat64s(part).Min(simd.LoadFloat64s(part[w:])))
		other = other.Min(simd.LoadFloat64s(part[2*w:]).Min(simd.LoadFloat64s(part[3*w:])))
	}
	for low = low.Min(other); i+w <= len(values); i += w {
		low = low.Min(simd.LoadFloat64s(values[i : i+w]))
	}
	var lanes [maxLanes]float64
	low.Min(simd.LoadFloat64s(values[len(values)-w:])).Store(lanes[:])
	return plainLeast(lanes[:w])
}

// The tile kernels keep four sums in flight, to hide the latency of a multiply-add.

func tileDistances(dst, x, tiles []float64) {
	var zero simd.Float64s
	w := zero.Len()
	for i := 0; i < len(dst); i += 4 * w {
		at := i/Tile*Tile*len(x) + i%Tile
		s0, s1, s2, s3 := zero, zero, zero, zero
		for _, coordinate := range x {
			v, row := simd.BroadcastFloat64s(coordinate), tiles[at:at+4*w]
			d0, d1 := simd.LoadFloat64s(row).Sub(v), simd.LoadFloat64s(row[w:]).Sub(v)
			d2, d3 := simd.LoadFloat64s(row[2*w:]).Sub(v), simd.LoadFloat64s(row[3*w:]).Sub(v)
			s0, s1, s2, s3 = d0.MulAdd(d0, s0), d1.MulAdd(d1, s1), d2.MulAdd(d2, s2), d3.MulAdd(d3, s3)
			at += Tile
		}
		out := dst[i : i+4*w]
		s0.Store(out)
		s1.Store(out[w:])
		s2.Store(out[2*w:])
		s3.Store(out[3*w:])
	}
}

func tileDots(dst, x, tiles []float64) {
	var zero simd.Float64s
	w := zero.Len()
	for i := 0; i < len(dst); i += 4 * w {
		at := i/Tile*Tile*len(x) + i%Tile
		s0, s1, s2, s3 := zero, zero, zero, zero
		for _, coordinate := range x {
			v, row := simd.BroadcastFloat64s(coordinate), tiles[at:at+4*w]
			s0, s1 = simd.LoadFloat64s(row).MulAdd(v, s0), simd.LoadFloat64s(row[w:]).MulAdd(v, s1)
			s2, s3 = simd.LoadFloat64s(row[2*w:]).MulAdd(v, s2), simd.LoadFloat64s(row[3*w:]).MulAdd(v, s3)
			at += Tile
		}
		out := dst[i : i+4*w]
		s0.Store(out)
		s1.Store(out[w:])
		s2.Store(out[2*w:])
		s3.Store(out[3*w:])
	}
}

func fourDistances(dst []float64, stride int, queries, tile []float64) {
	var zero simd.Float64s
	w, dim := zero.Len(), len(queries)/4
	qa, qb, qc, qd := queries[:dim], queries[dim:][:dim], queries[2*dim:][:dim], queries[3*dim:][:dim]
	for lane := 0; lane < Tile; lane += 2 * w {
		a0, a1, b0, b1, c0, c1, d0, d1 := zero, zero, zero, zero, zero, zero, zero, zero
		for j := range qa {
			row := tile[j*Tile+lane : j*Tile+lane+2*w]
			p0, p1 := simd.LoadFloat64s(row), simd.LoadFloat64s(row[w:])
			v := simd.BroadcastFloat64s(qa[j])
			e0, e1 := p0.Sub(v), p1.Sub(v)
			a0, a1 = e0.MulAdd(e0, a0), e1.MulAdd(e1, a1)
			v = simd.BroadcastFloat64s(qb[j])
			e0, e1 = p0.Sub(v), p1.Sub(v)
			b0, b1 = e0.MulAdd(e0, b0), e1.MulAdd(e1, b1)
			v = simd.BroadcastFloat64s(qc[j])
			e0, e1 = p0.Sub(v), p1.Sub(v)
			c0, c1 = e0.MulAdd(e0, c0), e1.MulAdd(e1, c1)
			v = simd.BroadcastFloat64s(qd[j])
			e0, e1 = p0.Sub(v), p1.Sub(v)
			d0, d1 = e0.MulAdd(e0, d0), e1.MulAdd(e1, d1)
		}
		a0.Store(dst[lane:])
		a1.Store(dst[lane+w:])
		b0.Store(dst[stride+lane:])
		b1.Store(dst[stride+lane+w:])
		c0.Store(dst[2*stride+lane:])
		c1.Store(dst[2*stride+lane+w:])
		d0.Store(dst[3*stride+lane:])
		d1.Store(dst[3*stride+lane+w:])
	}
}

func roots(values []float64) {
	var v simd.Float64s
	w, i := v.Len(), 0
	for ; i+w <= len(values); i += w {
		part := values[i : i+w]
		simd.LoadFloat64s(part).Sqrt().Store(part)
	}
	plainRoots(values[i:])
}

func trackMinima(inRow *[Tile]float64, inColumn, costs, columnOffsets []float64, rowOffset float64, row int) {
	for l := range inRow {
		inRow[l] = math.Inf(1)
	}
	offset := simd.BroadcastFloat64s(rowOffset)
	w := offset.Len()
	lanes := [maxLanes]uint64{0, 1, 2, 3, 4, 5, 6, 7}
	columnTags, step := simd.LoadUint64s(lanes[:]), simd.BroadcastUint64s(uint64(w))
	rowTag, keep := simd.BroadcastUint64s(uint64(row)), simd.BroadcastUint64s(^uint64(tagMask))
	inColumn, columnOffsets = inColumn[:len(costs):len(costs)], columnOffsets[:len(costs):len(costs)]
	for j := 0; j+w <= len(costs); j += w {
		bits := simd.LoadFloat64s(costs[j : j+w]).Sub(simd.LoadFloat64s(columnOffsets[j : j+w])).Sub(offset).ToBits().And(keep)
		column, lane := inColumn[j:j+w], inRow[j&(Tile-w):][:w]
		bits.Or(rowTag).BitsToFloat64().Min(simd.LoadFloat64s(column)).Store(column)
		bits.Or(columnTags).BitsToFloat64().Min(simd.LoadFloat64s(lane)).Store(lane)
		columnTags = columnTags.Add(step)
	}
}
