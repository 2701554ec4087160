package reach

import (
	"strconv"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/implicit"
)

// SmoothedTable is LocalTable for a Smoothed's At, under names that say so.
func SmoothedTable(locals []Local) (columns []string, rows cloud.Cloud) {
	columns, rows = LocalTable(locals)
	columns[0], columns[1] = "smoothed_local_radius", "smoothed_curvature"
	return columns, rows
}

// LocalTable has a row for each point of a cloud, from the result's PerPoint.
func LocalTable(locals []Local) (columns []string, rows cloud.Cloud) {
	columns = []string{"local_radius", "curvature", "dimension", "component"}
	rows = cloud.New(len(locals), len(columns))
	for i, local := range locals {
		copy(rows.At(i), []float64{local.Radius, local.Curvature, float64(local.Dimension), float64(local.Component)})
	}
	return columns, rows
}

// SampleTable has a row for each point of a zero set's sample: its coordinates, local radius and curvature.
func SampleTable(sample implicit.Sample) (columns []string, rows cloud.Cloud) {
	for axis := range sample.Points.Dim {
		columns = append(columns, "x"+strconv.Itoa(axis+1))
	}
	columns = append(columns, "local_radius", "curvature")
	rows.Dim = len(columns)
	for i, point := range sample.Points.Rows() {
		rows.Coords = append(append(rows.Coords, point...), sample.Radii[i], sample.Curvatures[i])
	}
	return columns, rows
}
