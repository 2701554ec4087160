package embedding

import (
	"strconv"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/metric"
	"github.com/tubular/tubular/geometry/pointfile"
)

// Report is what the command and the API say of an embedding.
type Report struct {
	// Manifold is the signature, with its curvatures.
	Manifold string `json:"manifold"`
	Accuracy
	Input metric.Kind `json:"input"`
	// Nodes counts the points that were embedded, and NodesLeftOut those in a graph's smaller pieces.
	Nodes        int    `json:"nodes"`
	NodesLeftOut int    `json:"nodes_left_out"`
	Seed         uint64 `json:"seed"`
}

// Report describes the result, given the data and the seed that it came from.
func (r *Result) Report(data *metric.Data, seed uint64) Report {
	return Report{r.Manifold.String(), r.Accuracy, data.Kind, r.Points.Len(), data.Len() - r.Points.Len(), seed}
}

// Table is the points as pointfile.NewFormWriter takes them: a column of names, then the coordinates. The headings
// are such that the reader takes the first for an identifier, even if it holds numbers, and the rest for one point.
func (r *Result) Table(names []string) (columns []string, forms []pointfile.Form, rows cloud.Cloud) {
	columns, forms = []string{"node_id"}, make([]pointfile.Form, 1+r.Points.Dim)
	forms[0].Text = func(row float64) string { return names[int(row)] }
	for k := range r.Points.Dim {
		columns = append(columns, "x"+strconv.Itoa(k+1))
	}
	rows = cloud.New(r.Points.Len(), len(columns))
	for i := range rows.Len() {
		rows.At(i)[0] = float64(i)
		copy(rows.At(i)[1:], r.Points.At(i))
	}
	return columns, forms, rows
}

// OnlyCount reports whether names say no more than their order does: they count from 0 or from 1.
func OnlyCount(names []string) bool {
	start := 0
	if len(names) > 0 && names[0] == "1" {
		start = 1
	}
	for i, name := range names {
		if name != strconv.Itoa(start+i) {
			return false
		}
	}
	return true
}
