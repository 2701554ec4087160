//go:build js && wasm

package main

import (
	"context"
	"slices"
	"strings"

	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/geometry/tubemetrics"
)

func init() { jobs["tube"] = measureQueries }

// measureQueries does the work of `tubular tube FILE QUERIES -o FILE`. It emits "queries", "tube" and "csv".
func measureQueries(r request) error {
	var options struct {
		Queries []byte
		Name    string
	}
	if err := r.decode(&options); err != nil {
		return err
	}
	s, err := r.subject()
	if err != nil {
		return err
	}
	// Columns that were chosen for the data suit a file that is laid out as it is. Any other is read as it stands.
	queries, err := s.readQueries(options.Queries, options.Name, s.Columns)
	asItStands := err != nil && len(s.Columns) > 0
	if asItStands {
		queries, err = s.readQueries(options.Queries, options.Name, nil)
	}
	if err != nil {
		return err
	}
	if err := r.emit("queries", map[string]any{"file": queries.Account, "as": s.names(), "as_it_stands": asItStands}); err != nil {
		return err
	}
	tube, err := s.tube(r)
	if err != nil {
		return err
	}
	metrics, err := r.emitTube(tube, queries)
	if err != nil {
		return err
	}
	columns, rows := metrics.Table(queries.Columns)
	return r.emitCSV(columns, queries.InFileRows(rows))
}

// readQueries reads other points, and gives them the subject's columns in its order.
func (s *subject) readQueries(file []byte, name string, columns []string) (*pointfile.Table, error) {
	queries, err := readTable(file, pointfile.Options{Columns: columns}, "tube")
	if err != nil {
		return nil, err
	}
	other := "the data"
	if s.set != nil {
		other = "the equation"
	}
	kept := queries.Used
	if _, err := queries.Align(name, s.table.Points.Dim, s.table.Columns, other); err != nil {
		return nil, err
	}
	queries.LeftOut = omissions(queries, kept)
	return queries, nil
}

// omissions brings a table's account of what was left out up to date with its alignment, before which it kept those columns.
func omissions(table *pointfile.Table, kept []string) []pointfile.Omission {
	all := slices.DeleteFunc(slices.Clone(table.LeftOut), func(o pointfile.Omission) bool {
		return slices.Contains(table.Used, strings.TrimPrefix(o.Part, "column "))
	})
	for _, name := range kept {
		if !slices.Contains(table.Used, name) {
			all = append(all, pointfile.Omission{Part: "column " + name, Reason: "no coordinate of the shape"})
		}
	}
	return all
}

// names are those of the subject's coordinates, as the page has shown them.
func (s *subject) names() []string {
	if s.set != nil {
		return s.table.Columns
	}
	return s.table.Used
}

// tube is the one that the page's headline gives.
func (s *subject) tube(r request) (tubemetrics.Tube, error) {
	if s.set != nil {
		return tubemetrics.OfEquations(s.result)
	}
	smoothed, err := s.atScale(r)
	if err != nil {
		return tubemetrics.Tube{}, err
	}
	if smoothed != nil {
		return tubemetrics.OfSmoothed(smoothed)
	}
	if err := s.measure(r); err != nil {
		return tubemetrics.Tube{}, err
	}
	return tubemetrics.OfCloud(s.result), nil
}

func (r request) emitTube(tube tubemetrics.Tube, queries *pointfile.Table) (*tubemetrics.Metrics, error) {
	metrics, err := tube.Measure(context.Background(), queries.Points, r.progress())
	if err != nil {
		return nil, err
	}
	return metrics, r.emit("tube", metrics.Summary)
}
