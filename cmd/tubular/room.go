package main

import (
	"fmt"

	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/internal/memory"
)

// A footprint is a job's peak memory in bytes, as measured on 3 million points of 3 columns,
// 100,000 of 200, and images of 784 and 9,216 numbers. A network grows with the columns.
type footprint struct {
	job                         string
	perRow, perValue, perColumn int64
}

var (
	reading       = footprint{"working", 80, 16, 0}
	pointTraining = footprint{"training", 80, 36, 100_000}
	imageTraining = footprint{"training", 80, 24, 100_000}
)

// check fails where there is too little memory for the job.
func (f footprint) check(rows, columns int) error {
	n, dim := int64(rows), int64(columns)
	return memory.Check(fmt.Sprintf("%s on %d rows of %d numbers", f.job, n, dim), n*f.perRow+n*dim*f.perValue+dim*f.perColumn)
}

// mostValues is the most numbers that may be read from a file.
func mostValues() int {
	return int(max(1, min(pointfile.DefaultMaxValues, memory.Room()/reading.perValue)))
}
