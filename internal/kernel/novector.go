//go:build !goexperiment.simd

package kernel

func dot(a, b []float64) float64                     { return plainDot(a, b) }
func squaredDistance(a, b []float64) float64         { return plainSquaredDistance(a, b) }
func axpy(dst []float64, alpha float64, x []float64) { plainAxpy(dst, alpha, x) }
func least(values []float64) float64                 { return plainLeast(values) }
func tileDistances(dst, x, tiles []float64)          { plainTileDistances(dst, x, tiles) }
func tileDots(dst, x, tiles []float64)               { plainTileDots(dst, x, tiles) }
func roots(values []float64)                         { plainRoots(values) }

func fourDistances(dst []float64, stride int, queries, tile []float64) {
	plainFourDistances(dst, stride, queries, tile)
}

func trackMinima(inRow *[Tile]float64, inColumn, costs, columnOffsets []float64, rowOffset float64, row int) {
	plainTrackMinima(inRow, inColumn, costs, columnOffsets, rowOffset, row)
}

func singleDistances(dst *[Queries * Tile]float32, queries, tile []float32) {
	plainSingleDistances(dst, queries, tile)
}
