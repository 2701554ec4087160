package holdout_test

import (
	"context"
	"fmt"
	"math/rand/v2"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/holdout"
)

func ExampleFind() {
	random, rows := rand.New(rand.NewPCG(1, 1)), cloud.Cloud{Dim: 2}
	for range 100 {
		x, y := random.Float64(), random.Float64()
		rows.Coords = append(rows.Coords, x, y, x+1e-5, y)
	}
	groups, _ := holdout.Find(context.Background(), rows, true)
	training, heldOut := groups.Split(random)
	fmt.Println(groups.Count, groups.Reason, len(training), len(heldOut))
	// Output: 100 twins 180 20
}
