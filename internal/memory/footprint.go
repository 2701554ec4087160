package memory

import "fmt"

// A Footprint is a job's peak memory in bytes, as measured on 3 million points of 3 columns,
// 100,000 of 200, and images of 784 and 9,216 numbers. A network grows with the columns.
type Footprint struct {
	job                         string
	perRow, perValue, perColumn int64
}

// The footprints of the jobs that hold a whole table.
var (
	Reading       = Footprint{"working", 80, 16, 0}
	PointTraining = Footprint{"training", 80, 36, 100_000}
	ImageTraining = Footprint{"training", 80, 24, 100_000}
)

// Check fails where there is too little memory for the job.
func (f Footprint) Check(rows, columns int) error {
	n, dim := int64(rows), int64(columns)
	return Check(fmt.Sprintf("%s on %d rows of %d numbers", f.job, n, dim), n*f.perRow+n*dim*f.perValue+dim*f.perColumn)
}

// MostValues is the most numbers that there is room for.
func (f Footprint) MostValues() int64 { return max(1, Room()/f.perValue) }
