package kernel

import "github.com/tubular/tubular/geometry/cloud"

// Tile is the number of points that a Block handles at once.
const Tile = 32

// From sharedDim dimensions on, it pays to share the loads of a tile between queries.
const sharedDim = 8

// Block is a copy of a cloud laid out for vector instructions: in tiles of Tile points, each stored
// coordinate after coordinate. It is fast in any dimension, and safe for concurrent use.
type Block struct {
	n, dim int
	tiles  []float64
}

// NewBlock copies the points.
func NewBlock(points cloud.Cloud) Block {
	return BlockOf(points.Len(), points.Dim, points.At)
}

// BlockOf copies the n points that at returns. at may reuse one slice.
func BlockOf(n, dim int, at func(i int) []float64) Block {
	b := Block{n: n, dim: dim, tiles: make([]float64, Padded(n)*dim)}
	for i := range n {
		lane := b.tiles[i/Tile*Tile*dim+i%Tile:]
		for j, v := range at(i) {
			lane[j*Tile] = v
		}
	}
	return b
}

// Len is the number of points.
func (b Block) Len() int { return b.n }

// Slice returns points from to to−1, sharing the block's memory. from is a multiple of Tile.
func (b Block) Slice(from, to int) Block {
	return Block{n: to - from, dim: b.dim, tiles: b.tiles[from*b.dim : Padded(to)*b.dim]}
}

// SquaredDistances sets dst[i] to ‖x − point i‖², for every point. It sums squared differences,
// so near points far from the origin keep their digits, and equal points get equal results.
func (b Block) SquaredDistances(dst, x []float64) {
	whole := b.n / Tile * Tile
	tileDistances(dst[:whole], x[:b.dim], b.tiles)
	if whole < b.n {
		var last [Tile]float64
		tileDistances(last[:], x[:b.dim], b.tiles[whole*b.dim:])
		copy(dst[whole:b.n], last[:])
	}
	settle()
}

// Dots sets dst[i] to ⟨x, point i⟩, for every point.
func (b Block) Dots(dst, x []float64) {
	whole := b.n / Tile * Tile
	tileDots(dst[:whole], x[:b.dim], b.tiles)
	if whole < b.n {
		var last [Tile]float64
		tileDots(last[:], x[:b.dim], b.tiles[whole*b.dim:])
		copy(dst[whole:b.n], last[:])
	}
	settle()
}

// SquaredDistanceRows is SquaredDistances from every query, into rows of dst that lie stride apart.
// It is several times faster in high dimensions, as it reads each tile once for all the queries.
// It also writes past each row's end, up to a multiple of Tile, and stride must leave room for that.
func (b Block) SquaredDistanceRows(dst []float64, stride int, queries cloud.Cloud) {
	fours := queries.Len() / 4 * 4
	if b.dim < sharedDim {
		fours = 0
	}
	for from := 0; from < b.n; from += Tile {
		tile := b.tiles[from*b.dim : (from+Tile)*b.dim]
		for i := 0; i < fours; i += 4 {
			fourDistances(dst[i*stride+from:], stride, queries.Coords[i*b.dim:(i+4)*b.dim], tile)
		}
	}
	for i := fours; i < queries.Len(); i++ {
		tileDistances(dst[i*stride:][:Padded(b.n)], queries.At(i), b.tiles)
	}
}

// Padded rounds n up to a multiple of Tile.
func Padded(n int) int { return (n + Tile - 1) / Tile * Tile }
