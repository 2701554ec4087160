package pointfile_test

import (
	"fmt"
	"strings"

	"github.com/tubular/tubular/geometry/pointfile"
)

func ExampleRead() {
	file := "Field survey\n\nsite;east;north\nA;1,5;2,25\nB;3,5;4,75\n"
	table, err := pointfile.Read(strings.NewReader(file), pointfile.Options{})
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(table.Points.Rows())
	fmt.Println(table.Summary())
	// Output:
	// [[1.5 2.25] [3.5 4.75]]
	// 2 points from columns east, north; left out line 1 (text above the table), column site (text)
}
