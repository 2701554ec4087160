package schema_test

import (
	"fmt"
	"strings"

	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/geometry/schema"
)

func ExampleSchema_Match() {
	learned := schema.Schema{Dimension: 2, Columns: []string{"width", "height"}}
	table, _ := pointfile.Read(strings.NewReader("Height,weight,Width\n1.5,9.5,2.5\n3.5,7.5,4.5\n"), pointfile.Options{})
	points, _, _ := learned.Match(table, "new.csv")
	fmt.Println(points.Rows())
	// Output: [[2.5 1.5] [4.5 3.5]]
}
