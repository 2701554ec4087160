package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/transport"
)

type distanceReport struct {
	transport.Result
	Order  int    `json:"order"`
	Points [2]int `json:"points"`
}

func distanceCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "distance A B",
		Short: "Measure the exact Wasserstein distance between two clouds",
		Long: `Measure the exact Wasserstein distance between two clouds, in their own units.
The clouds may differ in size; within a cloud every row has the same mass.`,
		Example: "  tubular distance data.csv samples.csv --order 2",
		Args:    argumentCount(2, 2),
	}
	order := cmd.Flags().Int("order", 1, "1 for W1, or 2 for W2 (not its square)")
	columnsFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		a, b, err := readPair(cmd, args[0], args[1])
		if err != nil {
			return err
		}
		progress := newProgress(cmd)
		result, err := transport.Solve(cmd.Context(), a, b, *order, progress.update)
		progress.clear()
		if err != nil {
			return err
		}
		return report(cmd, distanceReport{result, *order, [2]int{a.Len(), b.Len()}}, func(w io.Writer) {
			fmt.Fprintf(w, "W%d\t%.9g\n", *order, result.Distance)
			fmt.Fprintf(w, "Points\t%d and %d, in %d dimensions\n", a.Len(), b.Len(), a.Dim)
		})
	}
	return cmd
}

// readPair reads two clouds whose coordinates correspond.
func readPair(cmd *cobra.Command, pathA, pathB string) (a, b cloud.Cloud, err error) {
	if pathA == standardStream && pathB == standardStream {
		return a, b, errors.New("only one cloud can come from standard input; name a file for the other")
	}
	first, err := readPoints(cmd, pathA)
	if err != nil {
		return a, b, err
	}
	second, err := readPoints(cmd, pathB)
	if err != nil {
		return a, b, err
	}
	// The narrower is matched to the wider, so that no coordinate of either is dropped.
	if first.Points.Dim < second.Points.Dim {
		err = alignColumns(cmd, first, pathA, second.Points.Dim, second.Columns, pathB)
	} else {
		err = alignColumns(cmd, second, pathB, first.Points.Dim, first.Columns, pathA)
	}
	return first.Points, second.Points, err
}
