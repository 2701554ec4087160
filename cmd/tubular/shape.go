package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/reach"
	"github.com/tubular/tubular/geometry/shape"
)

const maxShapeCoordinates = 10_000_000_000

type shapeResult struct {
	Shape     string   `json:"shape"`
	Points    int      `json:"points"`
	Dimension int      `json:"dimension"`
	Ambient   int      `json:"ambient"`
	Radius    float64  `json:"radius"`
	R1        *float64 `json:"r1"`
	R2        float64  `json:"r2"`
	Edges     bool     `json:"edges"`
	Noise     float64  `json:"noise"`
	Seed      uint64   `json:"seed"`
	Output    string   `json:"output"`
}

func shapeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "shape SPEC -n N -o FILE",
		Short: "Write points of a known shape, uniform by length or area",
		Long: "Write points of a known shape, uniform by length or area.\n\n" +
			"The shapes, with their default values, are\n" + shape.Specs +
			".\nA shape lies in the first coordinates. Noise is added to all of them.",
		Example: "  tubular shape torus:R=3,r=1 -n 10000 -o torus.csv\n" +
			"  tubular shape sphere:n=20 --ambient 48 --noise 0.01 -o sphere.npy",
		Args: argumentCount(1, 1),
	}
	choice, seed := ambientFlag(cmd), seedFlag(cmd)
	count := cmd.Flags().IntP("count", "n", 1000, "number of points")
	noise := cmd.Flags().Float64("noise", 0, "standard deviation of the Gaussian noise on each coordinate")
	output := cmd.Flags().StringP("output", "o", standardStream,
		"file to write, whose extension picks its format; - is CSV on standard output")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		known, err := choice.parse(args[0])
		if err != nil {
			return err
		}
		if err := checkDraw(*count, maxShapeCoordinates/known.Dim(), *noise); err != nil {
			return err
		}
		r1, r2 := known.Radii()
		result := shapeResult{
			Shape: known.String(), Points: *count, Dimension: known.IntrinsicDim(), Ambient: known.Dim(),
			Radius: known.Radius(), R1: reach.Finite(r1), R2: r2, Edges: known.HasEdges(),
			Noise: *noise, Seed: *seed, Output: *output,
		}
		if err := writeShape(cmd, known, result); err != nil {
			return err
		}
		return report(cmd, result, func(w io.Writer) {
			fmt.Fprintf(w, "wrote %d points of %s in R^%d to %s (injectivity radius %.6g, seed %d)\n",
				*count, known, known.Dim(), outputName(*output), result.Radius, *seed)
		})
	}
	return cmd
}

// checkDraw checks -n and --noise.
func checkDraw(count, most int, noise float64) error {
	if count < 1 || count > most {
		return fmt.Errorf("-n must be from 1 to %d, not %d", most, count)
	}
	if !(noise >= 0 && noise <= shape.MaxLength) {
		return fmt.Errorf("--noise must be from 0 to %g, not %g", shape.MaxLength, noise)
	}
	return nil
}

// noisySampler draws the noise from a stream of its own, so one seed gives the same clean points
// under every --noise.
func noisySampler(known shape.Known, noise float64, seed uint64) func(count int) cloud.Cloud {
	forPoints, forNoise := diffusion.Stream(seed, 0), diffusion.Stream(seed, 1)
	return func(count int) cloud.Cloud {
		points := known.Sample(count, forPoints)
		for i := 0; noise > 0 && i < len(points.Coords); i++ {
			points.Coords[i] += noise * forNoise.NormFloat64()
		}
		return points
	}
}

func writeShape(cmd *cobra.Command, known shape.Known, asked shapeResult) error {
	const batchCoordinates = 1 << 16
	draw := noisySampler(known, asked.Noise, asked.Seed)
	progress := newProgress(cmd)
	defer progress.clear()
	return streamPoints(cmd, asked.Output, nil, nil, asked.Points, known.Dim(), func(write func(cloud.Cloud) error) error {
		for done := 0; done < asked.Points && cmd.Context().Err() == nil; {
			batch := draw(min(batchCoordinates/known.Dim(), asked.Points-done))
			if err := write(batch); err != nil {
				return err
			}
			done += batch.Len()
			progress.update("writing points", float64(done)/float64(asked.Points))
		}
		return cmd.Context().Err()
	})
}
