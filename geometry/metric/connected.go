package metric

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/pointfile"
)

// cloudNames takes a cloud's names from its first column of text or identifiers, and else numbers its rows.
func (d *Data) cloudNames() (names []string) {
	whole, column := d.table.Whole(), -1
	if whole != nil {
		column = slices.IndexFunc(whole.Roles(), func(role string) bool { return role == pointfile.Index || role == pointfile.Words })
	}
	for row, kept := range d.table.InFileRows(cloud.New(d.Cloud.Len(), 1)).Coords {
		switch {
		case math.IsNaN(kept):
		case column >= 0:
			names = append(names, whole.Text(row, column))
		default:
			names = append(names, strconv.Itoa(row+1))
		}
	}
	return names
}

// Connected gives finite distances and their points' names. Of a graph it takes the largest piece, since no
// distance leads from one to another. A cloud is measured along its neighbour graph, unless straight is set.
func (d *Data) Connected(ctx context.Context, straight bool) (m Metric, names []string, err error) {
	switch {
	case straight && d.Kind != OfCloud:
		return nil, nil, fmt.Errorf("straight distances are those of a cloud, and this is a %s", d.Kind)
	case d.Kind == OfMatrix:
		return d.Matrix, d.Names, nil
	case d.Kind == OfGraph:
		m, names = d.largestPiece()
		return m, names, nil
	case straight:
		return Straight{d.Cloud}, d.cloudNames(), nil
	}
	g, err := AlongCloud(ctx, d.Cloud)
	if g == nil && err == nil {
		d.note("measuring along straight lines: the cloud falls into pieces, or has fewer than %d distinct points", MinCloudPoints)
		return Straight{d.Cloud}, d.cloudNames(), nil
	}
	d.note("measuring along the cloud's neighbour graph; for straight distances, add --straight")
	return g, d.cloudNames(), err
}

// largestPiece puts the nodes in the order of their numbers, if they are all numbers.
func (d *Data) largestPiece() (Graph, []string) {
	members := d.Graph.LargestPiece()
	if len(members) < len(d.Graph) {
		first := 0
		for first < len(members) && members[first] == first {
			first++
		}
		d.note("the graph falls into pieces; keeping the largest, with %d nodes, and leaving out %d, such as %.40q",
			len(members), len(d.Graph)-len(members), d.Names[first])
	}
	numbers, areNumbers := make([]int, len(d.Names)), true
	for _, i := range members {
		number, err := strconv.Atoi(d.Names[i])
		numbers[i], areNumbers = number, areNumbers && err == nil
	}
	if areNumbers {
		slices.SortStableFunc(members, func(i, j int) int { return cmp.Compare(numbers[i], numbers[j]) })
	}
	names := make([]string, len(members))
	for k, i := range members {
		names[k] = d.Names[i]
	}
	return d.Graph.Among(members), names
}
