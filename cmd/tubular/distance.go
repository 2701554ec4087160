package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/geometry/transport"
)

func distanceCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "distance A B",
		Short: "Measure the exact Wasserstein distance between two clouds",
		Long: `Measure the exact Wasserstein distance between two clouds, in their own units.
The clouds may differ in size; within a cloud every row has the same mass.
With --manifold or --angles, mass moves along that space's geodesics, and angles count in radians.`,
		Example: "  tubular distance data.csv samples.csv --order 2\n" +
			"  tubular distance places.csv samples.csv --angles latlon\n" +
			"  tubular distance poses.txt samples.csv --manifold e3,so3",
		Args: argumentCount(2, 2),
	}
	order := cmd.Flags().Int("order", 1, "1 for W1, or 2 for W2 (not its square)")
	manifold := cmd.Flags().String("manifold", "", "the space that the rows are points of, such as s2, h2:-0.25 or e3,so3")
	angles := cmd.Flags().String("angles", "",
		"how the files write angles: latlon (s2, unless --manifold says otherwise), degrees or radians (a torus)")
	columnsFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		pair, err := readPair(cmd, args)
		if err != nil {
			return err
		}
		matched, err := pair.Match(*manifold, *angles)
		for _, note := range matched.Notes {
			notify(cmd, "%s", note)
		}
		if err != nil {
			return err
		}
		a, b := matched.Points[0], matched.Points[1]
		if matched.Space == nil {
			suggestSpace(cmd, pair)
		}
		progress := newProgress(cmd)
		result, err := transport.Compare(cmd.Context(), matched.Space, a, b, *order, progress.update)
		progress.clear()
		if err != nil {
			return err
		}
		return report(cmd, result, func(w io.Writer) { printDistance(w, result, a.Dim, *angles != "") })
	}
	return cmd
}

func readPair(cmd *cobra.Command, paths []string) (pair schema.Pair, err error) {
	if paths[0] == standardStream && paths[1] == standardStream {
		return pair, errors.New("only one cloud can come from standard input; name a file for the other")
	}
	for k, path := range paths {
		pair.Names[k] = inputName(path)
		pair.Tables[k], err = readPoints(cmd, path)
		if err != nil {
			return pair, err
		}
	}
	return pair, nil
}

// suggestSpace speaks up where places or rotations are about to be compared along straight lines.
func suggestSpace(cmd *cobra.Command, pair schema.Pair) {
	if namesPlace(pair.Tables[0].Columns) {
		notify(cmd, "the files seem to hold places; for distances on the globe, add --angles latlon")
	}
	if manifold := schema.SuggestRotations(pair.Tables[0]); manifold != "" {
		notify(cmd, "the files seem to hold rotations; to measure by their angles, add --manifold %s", manifold)
	}
}

func printDistance(w io.Writer, r transport.Report, dim int, hasAngles bool) {
	if r.Manifold == "" {
		fmt.Fprintf(w, "W%d\t%.9g\n", r.Order, r.Distance)
		fmt.Fprintf(w, "Points\t%d and %d, in %d dimensions\n", r.Points[0], r.Points[1], dim)
		return
	}
	fmt.Fprintf(w, "W%d\t%.9g", r.Order, r.Distance)
	if r.Degrees != nil {
		fmt.Fprintf(w, " radians, or %.6g°", *r.Degrees)
	} else if hasAngles {
		fmt.Fprint(w, ", with angles in radians")
	}
	fmt.Fprintf(w, "\nPoints\t%d and %d, on %s\n", r.Points[0], r.Points[1], r.Manifold)
}
