package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
)

func normals(rng *rand.Rand, n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = rng.NormFloat64()
	}
	return values
}

func TestSliceKernelsMatchTheirTwins(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for n := range 100 {
		a, b := normals(rng, n), normals(rng, n+1)
		if got, want := Dot(a, b), plainDot(a, b); math.Abs(got-want) > 1e-12 {
			t.Errorf("Dot of %d: %v, want %v", n, got, want)
		}
		if got, want := SquaredDistance(a, b), plainSquaredDistance(a, b); math.Abs(got-want) > 1e-12 {
			t.Errorf("SquaredDistance of %d: %v, want %v", n, got, want)
		}
		if got, want := Min(a), plainLeast(a); got != want {
			t.Errorf("Min of %d: %v, want %v", n, got, want)
		}
		want := slices.Clone(a)
		plainAxpy(want, 0.3, b)
		if Axpy(a, 0.3, b); !floats.EqualApprox(a, want, 1e-14) {
			t.Errorf("Axpy of %d: %v, want %v", n, a, want)
		}
	}
}

func TestBlockMatchesPointByPoint(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for _, dim := range []int{1, 3, 17} {
		for _, n := range []int{0, 1, 31, 32, 33, 100} {
			points, x := cloud.Cloud{Dim: dim, Coords: normals(rng, (Tile+n)*dim)}, normals(rng, dim)
			block := NewBlock(points).Slice(Tile, Tile+n)
			distances, dots := make([]float64, block.Len()), make([]float64, block.Len())
			block.SquaredDistances(distances, x)
			block.Dots(dots, x)
			for i := range n {
				p := points.At(Tile + i)
				if math.Abs(distances[i]-plainSquaredDistance(x, p)) > 1e-12 || math.Abs(dots[i]-plainDot(x, p)) > 1e-12 {
					t.Fatalf("point %d of %d in R^%d: distance² %v, dot %v", i, n, dim, distances[i], dots[i])
				}
			}
		}
	}
}

func TestTileKernelsMatchTheirTwins(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	x, tiles := normals(rng, 5), normals(rng, 5*3*Tile)
	queries, got, want := normals(rng, 4*5), make([]float64, 4*Tile), make([]float64, 4*Tile)
	fourDistances(got, Tile, queries, tiles)
	if plainFourDistances(want, Tile, queries, tiles); !floats.EqualApprox(got, want, 1e-12) {
		t.Errorf("four rows: %v, want %v", got, want)
	}
	for name, twins := range map[string][2]func(dst, x, tiles []float64){
		"distances": {tileDistances, plainTileDistances},
		"dots":      {tileDots, plainTileDots},
	} {
		got, want := normals(rng, 3*Tile), normals(rng, 3*Tile)
		twins[0](got, x, tiles)
		twins[1](want, x, tiles)
		if !floats.EqualApprox(got, want, 1e-12) {
			t.Errorf("%s: %v, want %v", name, got, want)
		}
	}
}

func TestRowsMatchOneQueryAtATime(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 4))
	const n, stride = 45, 70
	for _, dim := range []int{2, sharedDim + 1} {
		block := NewBlock(cloud.Cloud{Dim: dim, Coords: normals(rng, n*dim)})
		queries := cloud.Cloud{Dim: dim, Coords: normals(rng, 11*dim)}
		rows, want := make([]float64, queries.Len()*stride), make([]float64, n)
		block.SquaredDistanceRows(rows, stride, queries)
		for i := range queries.Len() {
			got := rows[i*stride:][:n]
			Sqrt(got)
			block.SquaredDistances(want, queries.At(i))
			if plainRoots(want); !floats.EqualApprox(got, want, 1e-14) {
				t.Fatalf("row %d in R^%d: %v, want %v", i, dim, got, want)
			}
		}
	}
}

func TestTrackMinimaMatchesItsTwin(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 5))
	costs, offsets, inColumn := normals(rng, 3*Tile), normals(rng, 3*Tile), normals(rng, 3*Tile)
	costs[70], offsets[70] = -20, 1
	var inRow, wantRow [Tile]float64
	wantColumn := slices.Clone(inColumn)
	TrackMinima(&inRow, inColumn, costs, offsets, 0.5, 9)
	plainTrackMinima(&wantRow, wantColumn, costs, offsets, 0.5, 9)
	if inRow != wantRow || !slices.Equal(inColumn, wantColumn) {
		t.Errorf("minima %v and %v, want %v and %v", inRow, inColumn, wantRow, wantColumn)
	}
	if least := Min(inRow[:]); Tag(least) != 70 || Tag(inColumn[70]) != 9 || math.Abs(least+21.5) > 1e-8 {
		t.Errorf("the least is %v, in column %d and row %d", least, Tag(least), Tag(inColumn[70]))
	}
}

func ExampleBlock_SquaredDistances() {
	block := NewBlock(cloud.Cloud{Dim: 2, Coords: []float64{0, 0, 3, 4}})
	squared := make([]float64, block.Len())
	block.SquaredDistances(squared, []float64{0, 1})
	fmt.Println(squared)
	// Output: [1 18]
}
