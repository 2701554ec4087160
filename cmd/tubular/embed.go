package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular/geometry/embedding"
	"github.com/tubular/tubular/geometry/pointfile"
)

type embedReport struct {
	embedding.Report
	Output string `json:"output,omitempty"`
}

func embedCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "embed FILE",
		Short: "Turn a graph, a distance matrix or a cloud into points of a curved space",
		Long: `Turn a graph, a distance matrix or a cloud into points of a curved space, which train reads as they are.
It finds the coordinates and the curvatures that keep the distances best, and with --dimension the factors too.`,
		Example: "  tubular embed tree.edges --dimension 10 -o points.csv\n" +
			"  tubular embed city-distances.csv --manifold s2 -o places.csv",
		Args: argumentCount(1, 1),
	}
	var options embedding.Options
	flags, reading := cmd.Flags(), metricFlags(cmd)
	reading.PreferEdges = true
	flags.IntVar(&options.Dimension, "dimension", 0, "find the best product of spaces with this many dimensions in all")
	flags.StringVar(&options.Manifold, "manifold", "", "the space, such as s2,h2; a curvature that is written, as in h2:-1, stays, and the others are fitted")
	straight := flags.Bool("straight", false, "measure a cloud along straight lines, and not along its neighbour graph")
	output := flags.StringP("output", "o", "", "write each node's name and coordinates to this file; - is standard output")
	columnsFlag(cmd)
	seed := seedFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if _, err := options.Check(); err != nil {
			return fmt.Errorf("--dimension or --manifold: %w", err)
		}
		if flags.Changed("output") {
			if err := checkPointsPath(cmd, *output, 0); err != nil {
				return err
			}
		}
		data, err := readMetric(cmd, args[0], *reading)
		if err != nil {
			return err
		}
		distances, names, err := data.Connected(cmd.Context(), *straight)
		if err != nil {
			return fmt.Errorf("%s: %w", inputName(args[0]), err)
		}
		holdsNames := *output == "" || *output == standardStream || pointfile.HoldsText(*output)
		if !holdsNames && !embedding.OnlyCount(names) {
			return fmt.Errorf("%s has no place for the nodes' names; write a .csv, .tsv or .json file", *output)
		}
		bar := newProgress(cmd)
		options.Seed, options.Progress = *seed, bar.update
		embedded, err := embedding.Embed(cmd.Context(), distances, options)
		bar.clear()
		if err != nil {
			return fmt.Errorf("%s: %w", inputName(args[0]), err)
		}
		if *output != "" {
			columns, forms, rows := embedded.Table(names)
			if !holdsNames {
				columns, forms, rows = nil, nil, embedded.Points
			}
			if err := writeCells(cmd, *output, columns, forms, rows); err != nil {
				return err
			}
		}
		result := embedReport{embedded.Report(data, *seed), *output}
		return report(cmd, result, result.print)
	}
	return cmd
}

func (r embedReport) print(w io.Writer) {
	fmt.Fprintf(w, "Manifold\t%s\n", r.Manifold)
	if r.Sampled {
		fmt.Fprintf(w, "Distortion\t%.4g ± %.2g, estimated from a sample of %d pairs\n", r.Distortion, *r.StandardError, r.Pairs)
	} else {
		fmt.Fprintf(w, "Distortion\t%.4g, over all %d pairs\n", r.Distortion, r.Pairs)
	}
	fmt.Fprintf(w, "Nodes\t%d of the %s", r.Nodes, r.Input)
	if r.NodesLeftOut > 0 {
		fmt.Fprintf(w, ", and %d left out in smaller pieces", r.NodesLeftOut)
	}
	fmt.Fprintf(w, " (seed %d)\n", r.Seed)
	switch r.Output {
	case "":
		fmt.Fprintln(w, "Next\tadd -o FILE to keep the points")
	case standardStream:
	default:
		fmt.Fprintf(w, "Next\ttubular train %s --manifold %s -o MODEL\n", r.Output, r.Manifold)
	}
}
