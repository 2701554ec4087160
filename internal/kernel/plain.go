package kernel

import "math"

func plainDot(a, b []float64) float64 {
	sum := 0.0
	for i, v := range a {
		sum += v * b[i]
	}
	return sum
}

func plainSquaredDistance(a, b []float64) float64 {
	sum := 0.0
	for i, v := range a {
		sum += (v - b[i]) * (v - b[i])
	}
	return sum
}

func plainAxpy(dst []float64, alpha float64, x []float64) {
	for i := range dst {
		dst[i] += alpha * x[i]
	}
}

func plainLeast(values []float64) float64 {
	low := math.Inf(1)
	for _, v := range values {
		if v < low {
			low = v
		}
	}
	return low
}

func plainTileDistances(dst, x, tiles []float64) {
	clear(dst)
	for ; len(dst) > 0; dst = dst[Tile:] {
		for _, v := range x {
			for i, p := range tiles[:Tile] {
				dst[i] += (p - v) * (p - v)
			}
			tiles = tiles[Tile:]
		}
	}
}

func plainTileDots(dst, x, tiles []float64) {
	clear(dst)
	for ; len(dst) > 0; dst = dst[Tile:] {
		for _, v := range x {
			plainAxpy(dst[:Tile], v, tiles)
			tiles = tiles[Tile:]
		}
	}
}

func plainFourDistances(dst []float64, stride int, queries, tile []float64) {
	dim := len(queries) / 4
	for i := range 4 {
		plainTileDistances(dst[i*stride:][:Tile], queries[i*dim:][:dim], tile)
	}
}

func plainRoots(values []float64) {
	for i, v := range values {
		values[i] = math.Sqrt(v)
	}
}
