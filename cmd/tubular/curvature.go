package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/geometry/sectional"
	"github.com/tubular/tubular/geometry/space"
)

type curvatureOptions struct {
	matrix, edges    bool
	manifold, angles string
}

type curvatureReport struct {
	sectional.Result
	// Input is cloud, matrix, graph or manifold.
	Input string `json:"input"`
	Seed  uint64 `json:"seed"`
}

func curvatureCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "curvature FILE",
		Short: "Estimate the sectional curvature of data, and suggest a --manifold for it",
		Long: `Estimate the sectional curvature of data, and suggest a --manifold for it.
Distances run along a cloud's neighbour graph, come from a distance matrix (a square table with a
zero diagonal), run along a list of edges, or are those of the space that --manifold or --angles names.`,
		Example: "  tubular curvature scan.ply\n  tubular curvature tree-distances.csv\n  tubular curvature embedding.csv --manifold p2",
		Args:    argumentCount(1, 1),
	}
	var options curvatureOptions
	cmd.Flags().BoolVar(&options.matrix, "matrix", false, "insist that the file is a distance matrix")
	cmd.Flags().BoolVar(&options.edges, "edges", false, "insist that the rows are a graph's edges; --edges=false insists that they are points")
	cmd.Flags().StringVar(&options.manifold, "manifold", "", "the space that the rows are points of, such as p2 or h2:-0.25")
	cmd.Flags().StringVar(&options.angles, "angles", "", "how the file writes angles: latlon (s2, unless --manifold says otherwise), degrees or radians (a torus)")
	columnsFlag(cmd)
	seed := seedFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if options.matrix && options.manifold+options.angles != "" {
			return errors.New("a distance matrix has no coordinates; give --matrix without --manifold and --angles")
		}
		if options.edges && (options.matrix || options.manifold+options.angles != "") {
			return errors.New("a list of edges is no matrix and has no coordinates; give --edges alone")
		}
		if !cmd.Flags().Changed("edges") && slices.Contains([]string{".edges", ".edgelist"}, filepath.Ext(strings.TrimSuffix(args[0], ".gz"))) {
			options.edges = true
		}
		table, err := readPoints(cmd, args[0])
		if err != nil {
			return err
		}
		result, err := options.measure(cmd, table, *seed)
		if err != nil {
			return fmt.Errorf("%s: %w", args[0], err)
		}
		return report(cmd, result, result.print)
	}
	return cmd
}

func (o curvatureOptions) measure(cmd *cobra.Command, table *pointfile.Table, seed uint64) (r curvatureReport, err error) {
	ctx := cmd.Context()
	r.Seed = seed
	matrix := withoutLabelRow(table.Points)
	switch {
	case o.manifold != "" || o.angles != "":
		r.Input = "manifold"
		r.Result, err = o.measureInSpace(cmd, table, seed)
	case o.matrix || sectional.IsMatrix(matrix):
		r.Input = "matrix"
		r.Result, err = sectional.OfMatrix(ctx, matrix, seed)
	case o.edges || (!cmd.Flags().Changed("edges") && holdsEdges(table)):
		r.Input = "graph"
		if !o.edges {
			notify(cmd, "taking the rows as the edges of a graph; if they are points, add --edges=false")
		}
		if table.Points.Dim == 3 {
			notify(cmd, "taking column %q as the edges' lengths", table.Used[2])
		}
		r.Result, err = sectional.OfGraph(ctx, table.Points, seed)
	default:
		r.Input = "cloud"
		if !cmd.Flags().Changed("edges") && table.Points.Dim == 2 && !slices.ContainsFunc(table.Points.Coords, isFractional) {
			notify(cmd, "taking the rows as points; if they are the edges of a graph, add --edges")
		}
		r.Result, err = sectional.OfCloud(ctx, table.Points, seed)
	}
	return r, err
}

func isFractional(value float64) bool { return value != math.Trunc(value) }

// holdsEdges goes by the columns' names where those tell, and else by the numbers.
func holdsEdges(table *pointfile.Table) bool {
	if table.Columns != nil && strings.EqualFold(table.Columns[0], "x") {
		return false
	}
	return pointfile.NamesEdges(table.Columns) || sectional.IsEdgeList(table.Points)
}

// withoutLabelRow drops the first row where the rest is a distance matrix: its points may be labelled by numbers.
func withoutLabelRow(table cloud.Cloud) cloud.Cloud {
	if n := table.Len(); n == table.Dim+1 && sectional.IsMatrix(table.Slice(1, n)) {
		return table.Slice(1, n)
	}
	return table
}

func (o curvatureOptions) measureInSpace(cmd *cobra.Command, table *pointfile.Table, seed uint64) (sectional.Result, error) {
	angles, implied := space.Angles(strings.ToLower(o.angles)), fmt.Sprint("t", table.Points.Dim)
	if angles == space.LatLon {
		implied = "s2"
	}
	s, err := space.Parse(cmp.Or(o.manifold, implied))
	if err != nil {
		return sectional.Result{}, fmt.Errorf("--manifold: %w", err)
	}
	columns, err := schema.OnSpace(table, s, angles)
	if err != nil {
		return sectional.Result{}, err
	}
	notifyAll(cmd, columns.Notes(table))
	points, err := columns.Points(table)
	if err != nil {
		return sectional.Result{}, err
	}
	return sectional.OfMetric(cmd.Context(), points.Len(), func(i, j int) float64 { return s.Distance(points.At(i), points.At(j)) }, seed)
}

func (r curvatureReport) print(w io.Writer) {
	fmt.Fprintf(w, "Verdict\t%s\n", r.Verdict)
	if r.Curvature != nil {
		fmt.Fprintf(w, "Curvature\t%.3g per unit of length squared\n", *r.Curvature)
	}
	if low, high := r.Interval[0], r.Interval[1]; low != nil && high != nil {
		fmt.Fprintf(w, "Interval\t%.3g to %.3g\n", *low, *high)
	}
	if r.Signature != "" {
		fmt.Fprintf(w, "Suggestion\t--manifold %s\n", r.Signature)
	}
	if r.Note != "" {
		fmt.Fprintf(w, "Note\t%s\n", r.Note)
	}
	if r.Triangles > 0 {
		fmt.Fprintf(w, "Evidence\t%d triangles with sides up to %.3g, among %d points of the %s (seed %d)\n", r.Triangles, r.Scale, r.PointsUsed, r.Input, r.Seed)
	}
}
