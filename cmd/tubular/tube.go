package main

import (
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/geometry/reach"
	"github.com/tubular/tubular/geometry/shape"
	"github.com/tubular/tubular/internal/parallel"
)

// listedQueries is the most queries whose answers are printed; more go to -o.
const listedQueries = 20

// tubeReport is what `tube` prints. Without a radius there is no tube, and Inside and ShareInside are nil.
type tubeReport struct {
	Verdict      reach.Verdict `json:"verdict"`
	Radius       *float64      `json:"radius"`
	Queries      int           `json:"queries"`
	Inside       *int          `json:"inside"`
	ShareInside  *float64      `json:"share_inside"`
	MeanDistance float64       `json:"mean_distance"`
	MaxDistance  float64       `json:"max_distance"`
	Nearest      [][]float64   `json:"nearest,omitempty"`
	Distances    []float64     `json:"distances,omitempty"`
}

func tubeCommand() *cobra.Command {
	var spec, output string
	cmd := &cobra.Command{
		Use:   "tube FILE QUERIES | --shape SPEC QUERIES",
		Short: "Find each query's nearest point on a shape, and the share inside its tube",
		Long: "Fit a shape to the points of FILE, or take a known one. For each point of QUERIES, find the nearest\n" +
			"point on the shape and the distance to it. A query is inside the tube if that is below the radius.",
		Example: "  tubular tube data.csv samples.csv -o nearest.csv\n  tubular tube --shape torus:R=3,r=1 samples.csv",
		Args:    argumentCount(1, 2),
		RunE:    func(cmd *cobra.Command, args []string) error { return runTube(cmd, args, spec, output) },
	}
	cmd.Flags().StringVar(&spec, "shape", "", "a known shape in place of FILE: "+shape.Specs)
	cmd.Flags().StringVarP(&output, "output", "o", "", "write each query's nearest point, its distance, and 1 if it is inside or 0 if not")
	columnsFlag(cmd)
	return cmd
}

func runTube(cmd *cobra.Command, args []string, spec, output string) error {
	if (len(args) == 2) == (spec != "") {
		return errors.New("give a file or --shape, and then the queries; usage: " + cmd.UseLine())
	}
	if len(args) == 2 && args[0] == standardStream && args[1] == standardStream {
		return errors.New("standard input can hold the points or the queries, not both; put one in a file")
	}
	queries, err := readPoints(cmd, args[len(args)-1])
	if err != nil {
		return err
	}
	if output != "" {
		if err := checkPointsPath(cmd, output, queries.Points.Dim+2); err != nil {
			return err
		}
	}
	target, summary, err := tubeShape(cmd, args, spec, queries)
	if err != nil {
		return err
	}
	nearest, distances, err := projectQueries(cmd, target, queries.Points)
	if err != nil {
		return err
	}
	summary.tally(distances)
	if output != "" {
		if err := summary.save(cmd, output, queries.Columns, nearest, distances); err != nil {
			return err
		}
	}
	if len(distances) <= listedQueries {
		summary.Nearest, summary.Distances = nearest.Rows(), distances
	}
	return report(cmd, summary, summary.write)
}

// tubeShape returns the shape and a report that holds its radius. It puts the queries' columns in the order of the file's.
func tubeShape(cmd *cobra.Command, args []string, spec string, queries *pointfile.Table) (shape.Shape, *tubeReport, error) {
	if spec != "" {
		known, err := shape.Parse(spec)
		if err == nil {
			known, err = known.In(queries.Points.Dim)
		}
		if err != nil {
			return nil, nil, err
		}
		return known, &tubeReport{Verdict: reach.Resolved, Radius: reach.Finite(known.Radius())}, nil
	}
	table, err := readPoints(cmd, args[0])
	if err != nil {
		return nil, nil, err
	}
	if err := alignColumns(cmd, queries, args[1], table.Points.Dim, table.Columns, args[0]); err != nil {
		return nil, nil, err
	}
	result, err := measureCloud(cmd, table.Points)
	if err != nil {
		return nil, nil, err
	}
	return result.Shape(), &tubeReport{Verdict: result.Verdict, Radius: result.Radius}, nil
}

func projectQueries(cmd *cobra.Command, target shape.Shape, queries cloud.Cloud) (cloud.Cloud, []float64, error) {
	bar := newProgress(cmd)
	defer bar.clear()
	n := queries.Len()
	nearest, distances := cloud.New(n, queries.Dim), make([]float64, n)
	err := parallel.For(cmd.Context(), n, 256, func(_, from, to int) {
		for i := from; i < to; i++ {
			distances[i] = target.Nearest(nearest.At(i), queries.At(i))
		}
		bar.update("finding nearest points", float64(to)/float64(n))
	})
	return nearest, distances, err
}

func (r *tubeReport) hasTube() bool { return r.Radius != nil || r.Verdict == reach.Flat }

func (r *tubeReport) holds(distance float64) bool { return r.Radius == nil || distance < *r.Radius }

func (r *tubeReport) tally(distances []float64) {
	r.Queries, r.MaxDistance = len(distances), floats.Max(distances)
	r.MeanDistance = floats.Sum(distances) / float64(r.Queries)
	if r.hasTube() {
		inside := floats.Count(r.holds, distances)
		r.Inside, r.ShareInside = &inside, new(float64(inside)/float64(r.Queries))
	}
}

// save writes a row for each query. The column "inside" is left out where there is no tube.
func (r *tubeReport) save(cmd *cobra.Command, path string, names []string, nearest cloud.Cloud, distances []float64) error {
	columns := make([]string, nearest.Dim)
	for j := range columns {
		columns[j] = "nearest_x" + strconv.Itoa(j+1)
		if names != nil {
			columns[j] = "nearest_" + names[j]
		}
	}
	columns = append(columns, "distance")
	if r.hasTube() {
		columns = append(columns, "inside")
	}
	rows := cloud.New(len(distances), len(columns))
	for i, distance := range distances {
		row := rows.At(i)
		row[copy(row, nearest.At(i))] = distance
		if r.hasTube() && r.holds(distance) {
			row[nearest.Dim+1] = 1
		}
	}
	return writePoints(cmd, path, columns, rows)
}

func (r *tubeReport) write(w io.Writer) {
	switch {
	case r.Radius != nil:
		fmt.Fprintf(w, "radius\t%.5g\n", *r.Radius)
	case r.Verdict == reach.Flat:
		fmt.Fprintln(w, "radius\tinfinite: the data is flat")
	default:
		fmt.Fprintf(w, "radius\tnone: the data is %s; 'tubular radius' says more\n", r.Verdict)
	}
	if r.hasTube() {
		fmt.Fprintf(w, "inside\t%d of %d queries (%.4g%%)\n", *r.Inside, r.Queries, 100**r.ShareInside)
	}
	fmt.Fprintf(w, "distance\tmean %.4g, largest %.4g\n", r.MeanDistance, r.MaxDistance)
	for i, point := range r.Nearest {
		fmt.Fprintf(w, "query %d\t%.5g from %s\n", i+1, r.Distances[i], pointText(point))
	}
}
