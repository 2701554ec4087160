package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/geometry/reach"
	"github.com/tubular/tubular/geometry/shape"
	"github.com/tubular/tubular/geometry/tubemetrics"
)

// listedQueries is the most queries whose answers are printed; more go to -o.
const listedQueries = 20

// tubeReport is what `tube` prints.
type tubeReport struct {
	tubemetrics.Summary
	Nearest   [][]float64 `json:"nearest,omitempty"`
	Distances []float64   `json:"distances,omitempty"`
}

func tubeCommand() *cobra.Command {
	var spec, output string
	var scale *smoothingScale
	var equation *equationChoice
	cmd := &cobra.Command{
		Use:   "tube FILE QUERIES | --shape SPEC QUERIES | --equation EXPR... --box=LO:HI QUERIES",
		Short: "Find each query's nearest point on a shape, and the share inside its tube",
		Long: "Fit a shape to the points of FILE, or take a known one. For each point of QUERIES, find the nearest\n" +
			"point on the shape and the distance to it. A query is inside the tube if that is below the radius.",
		Example: "  tubular tube data.csv samples.csv -o nearest.csv\n  tubular tube --shape torus:R=3,r=1 samples.csv",
		Args:    argumentCount(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			return runTube(cmd, args, spec, output, scale, equation)
		},
	}
	cmd.Flags().StringVar(&spec, "shape", "", "a known shape in place of FILE: "+shape.Specs)
	cmd.Flags().StringVarP(&output, "output", "o", "",
		"write each query's nearest point, its distance, and 1 if it is inside or 0 if not")
	scale, equation = scaleFlag(cmd), equationFlags(cmd)
	columnsFlag(cmd)
	return cmd
}

func runTube(cmd *cobra.Command, args []string, spec, output string, scale *smoothingScale, equation *equationChoice) error {
	if (spec != "" || equation.given()) && *scale != 0 {
		return errScaleNeedsFile
	}
	if (len(args) == 2) == (spec != "" || equation.given()) || spec != "" && equation.given() {
		return errors.New("give a file or --shape or --equation, and then the queries; usage: " + cmd.UseLine())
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
	tube, err := chooseTube(cmd, args, spec, scale, equation, queries)
	if err != nil {
		return err
	}
	bar := newProgress(cmd)
	metrics, err := tube.Measure(cmd.Context(), queries.Points, bar.update)
	bar.clear()
	if err != nil {
		return err
	}
	if output != "" {
		columns, rows := metrics.Table(queries.Columns)
		if err := writePoints(cmd, output, columns, queries.InFileRows(rows)); err != nil {
			return err
		}
	}
	summary := &tubeReport{Summary: metrics.Summary}
	if metrics.Queries <= listedQueries && queries.GapRows == 0 {
		summary.Nearest, summary.Distances = metrics.Nearest.Rows(), metrics.Distances
	}
	return report(cmd, summary, summary.write)
}

// chooseTube also puts the queries' columns in the order of the file's.
func chooseTube(
	cmd *cobra.Command, args []string, spec string, scale *smoothingScale, equation *equationChoice, queries *pointfile.Table,
) (none tubemetrics.Tube, _ error) {
	if spec != "" {
		return tubemetrics.OfSpec(spec, queries.Points.Dim)
	}
	if equation.given() {
		measured, err := equation.measure(cmd)
		if err != nil {
			return none, err
		}
		if err := alignColumns(cmd, queries, args[0], len(measured.Variables), measured.Variables, "the equation"); err != nil {
			return none, err
		}
		return tubemetrics.OfEquations(measured)
	}
	table, err := readShape(cmd, args[0])
	if err != nil {
		return none, err
	}
	if err := alignColumns(cmd, queries, args[1], table.Points.Dim, table.Columns, args[0]); err != nil {
		return none, err
	}
	if *scale != 0 {
		smoothed, err := scale.smooth(cmd, table)
		if err != nil {
			return none, err
		}
		return tubemetrics.OfSmoothed(smoothed)
	}
	measured, err := measureCloud(cmd, table)
	if err != nil {
		return none, err
	}
	return tubemetrics.OfCloud(measured), nil
}

func (r *tubeReport) write(w io.Writer) {
	switch {
	case r.Smoothed != nil:
		fmt.Fprintf(w, "smoothed radius\t%.4g, of the shape smoothed at scale %.4g\n", *r.Smoothed.Radius, r.Smoothed.Scale)
	case r.Radius != nil:
		fmt.Fprintf(w, "radius\t%.5g\n", *r.Radius)
	case r.Verdict == reach.Flat:
		fmt.Fprintln(w, "radius\tinfinite: the data is flat")
	default:
		fmt.Fprintf(w, "radius\tnone: the data is %s; 'tubular radius' says more, and --scale gives a tube at a scale\n", r.Verdict)
	}
	if r.Exists() {
		fmt.Fprintf(w, "inside\t%d of %d queries (%.4g%%)\n", *r.Inside, r.Queries, 100**r.ShareInside)
	}
	fmt.Fprintf(w, "distance\tmean %.4g, largest %.4g\n", r.MeanDistance, r.MaxDistance)
	for i, point := range r.Nearest {
		fmt.Fprintf(w, "query %d\t%.5g from %s\n", i+1, r.Distances[i], pointText(point))
	}
}
