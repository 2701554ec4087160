package kernel

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/tubular/tubular/geometry/cloud"
)

func TestSingleBlockAgreesWithFloat64(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, dim := range []int{1, 3, 17, 100} {
		points, block := cloud.New(2*Tile, dim), NewSingleBlock(2*Tile, dim)
		queries := make([]float32, Queries*dim)
		for k := range points.Coords {
			points.Coords[k] = random.NormFloat64()
		}
		for k := range queries {
			queries[k] = float32(points.Coords[k])
		}
		for i, point := range points.Rows() {
			block.Set(i, point)
		}
		var got, plain [Queries * Tile]float32
		block.SquaredDistances(&got, queries, Tile)
		plainSingleDistances(&plain, queries, block.tiles[Tile*dim:])
		for k := range got {
			want := plainSquaredDistance(points.At(k/Tile), points.At(Tile+k%Tile))
			if max(math.Abs(float64(got[k])-want), math.Abs(float64(plain[k])-want)) > 1e-5*(1+want) {
				t.Fatalf("in %d columns, distance %d is %g, or plainly %g, and not %g", dim, k, got[k], plain[k], want)
			}
		}
	}
}
