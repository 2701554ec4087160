package schema

import (
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/holdout"
)

// Copies groups the rows of a table that are one record written several times. What a model keeps of
// a column counts each group once, or its common values would spell the record out.
func Copies(rows cloud.Cloud, types []Column) holdout.Groups {
	var quantities []int
	for j, c := range types {
		if c.Type != Label {
			quantities = append(quantities, j)
		}
	}
	return holdout.Copies(rows, quantities)
}

// dropCopiedSpikes describes again, without the copies of records, each column of numbers that has a spike.
func dropCopiedSpikes(rows cloud.Cloud, types []Column) {
	var records cloud.Cloud
	for j, c := range types {
		if c.Type != Number || c.Spike == nil {
			continue
		}
		if records.Dim == 0 {
			records = rows
			if copies := Copies(rows, types); copies.Reason != "" {
				records = rows.Pick(copies.Firsts())
			}
		}
		if records.Len() < rows.Len() {
			types[j] = spreadOf(records, j).numberColumn()
			types[j].Source = c.Source
		}
	}
}
