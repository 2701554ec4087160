package kernel

// Queries is the number of points whose distances a SingleBlock finds at once.
const Queries = 4

// SingleBlock is a Block in float32, which halves the time of a search through many columns.
// It can be filled again and again.
type SingleBlock struct {
	dim   int
	tiles []float32
}

// NewSingleBlock has room for n points, which start at the origin.
func NewSingleBlock(n, dim int) SingleBlock {
	return SingleBlock{dim, make([]float32, Padded(n)*dim)}
}

// Set rounds x into point i.
func (b SingleBlock) Set(i int, x []float64) {
	lane := b.tiles[i/Tile*Tile*b.dim+i%Tile:]
	for j, v := range x[:b.dim] {
		lane[j*Tile] = float32(v)
	}
}

// SquaredDistances sets dst[q·Tile + i] to the squared distance from query q to point first + i.
// first is a multiple of Tile, and the queries lie one after another.
func (b SingleBlock) SquaredDistances(dst *[Queries * Tile]float32, queries []float32, first int) {
	singleDistances(dst, queries[:Queries*b.dim], b.tiles[first*b.dim:][:Tile*b.dim])
	settle()
}

func plainSingleDistances(dst *[Queries * Tile]float32, queries, tile []float32) {
	clear(dst[:])
	dim := len(queries) / Queries
	for q := range Queries {
		sums := (*[Tile]float32)(dst[q*Tile:])
		for j, v := range queries[q*dim:][:dim] {
			for i, p := range (*[Tile]float32)(tile[j*Tile:]) {
				sums[i] += (p - v) * (p - v)
			}
		}
	}
}
