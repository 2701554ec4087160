package neighbours

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSortMatchesTheStandardOne(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for name, key := range map[string]func() float64{
		"normal":   random.NormFloat64,
		"lopsided": func() float64 { return math.Exp(20 * random.NormFloat64()) },
		"tied":     func() float64 { return float64(random.IntN(5)) },
		"equal":    func() float64 { return 1 },
		"tiny":     func() float64 { return 1e-320 * random.Float64() },
		"huge":     func() float64 { return math.MaxFloat64 * (2*random.Float64() - 1) },
	} {
		for _, n := range []int{0, 1, 31, 32, 500, 40_000} {
			got := make([]Neighbour, n)
			for i, index := range random.Perm(n) {
				got[i] = Neighbour{index, key()}
			}
			want := slices.SortedFunc(slices.Values(got), func(a, b Neighbour) int {
				return cmp.Or(cmp.Compare(a.Distance, b.Distance), a.Index-b.Index)
			})
			if Sort(got); !slices.Equal(got, want) {
				t.Errorf("%d %s keys are out of order", n, name)
			}
		}
	}
}
