package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/geometry/transport"
	"github.com/tubular/tubular/models"
)

// An evaluation is a model, the points to judge it on, and the command's options.
type evaluation struct {
	cmd          *cobra.Command
	model        *models.Model
	table        *pointfile.Table
	output, plot string
	paths, draws int
	binarise     string
	seed         *uint64
}

var evaluators = map[string]func(evaluation) error{
	models.KindDDPM: evaluateDDPM,
	models.KindRDM:  evaluateRDM,
	models.KindVAE:  evaluateAutoencoder,
	models.KindSVAE: evaluateAutoencoder,
	models.KindMVAE: evaluateAutoencoder,
	models.KindAE:   evaluateAutoencoder,
}

func evaluateCommand() *cobra.Command {
	var e evaluation
	cmd := &cobra.Command{
		Use:   "evaluate MODEL FILE",
		Short: "Judge a model on points that it was not trained on",
		Long: `Judge a model on points that it was not trained on.

An rdm model gets its exact likelihood, the CT-ELBO and the K-sample bound, in nats a point against
the manifold's volume. A ddpm model of a thin shape has no density, so it gets its samples' distance
to the points. An autoencoder gets its log-likelihood, ELBO and KL in nats an image, and the same
bounds with its diffusion as the prior.`,
		Example: "  tubular evaluate earthquakes places.csv -o densities.csv --plot map.png",
		Args:    argumentCount(2, 2),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if e.model, err = openModel(cmd, args[0]); err != nil {
				return err
			}
			defer e.model.Close()
			evaluate, known := evaluators[e.model.Kind]
			if !known {
				return fmt.Errorf("a model of kind %s cannot be evaluated", e.model.Kind)
			}
			e.cmd = cmd
			if err = e.read(args[1]); err != nil {
				return err
			}
			e.warnIfTrainedOn(args[1])
			return evaluate(e)
		},
	}
	flags := cmd.Flags()
	flags.StringVarP(&e.output, "output", "o", "", "write each point with its log-density (rdm)")
	flags.StringVar(&e.plot, "plot", "", "draw the density, as PNG, SVG or PDF (rdm)")
	flags.IntVar(&e.paths, "paths", 10, "K, the noising paths a point in the two bounds; 0 leaves the bounds out (rdm)")
	flags.IntVar(&e.draws, "draws", models.DefaultDraws, "importance samples an image (vae, svae, mvae)")
	flags.StringVar(&e.binarise, "binarise", "random", "how a Bernoulli likelihood sees grey: random, or threshold at one half")
	e.seed = seedFlag(cmd)
	columnsFlag(cmd)
	deviceFlag(cmd)
	return cmd
}

func (e *evaluation) read(path string) (err error) {
	if e.model.Autoencoder != nil {
		data, err := readFor(e.cmd, e.model, path)
		e.table = data.Table
		return err
	}
	if e.table, err = readPoints(e.cmd, path); err != nil {
		return err
	}
	err = alignColumns(e.cmd, e.table, path, e.model.Dimension, e.model.Columns, "the model")
	if e.model.Kind == models.KindRDM && e.table.Points.Dim != e.model.Dimension {
		return nil // the manifold's own error names the factors
	}
	return err
}

// mostCompared bounds the exact distances, whose cost grows faster than the square of the points.
const mostCompared = 2000

type distanceEvaluation struct {
	Points int `json:"points"`
	// Distance is W1 from samples to as many of the points, and Floor that between two sets of samples.
	Distance    float64 `json:"distance"`
	Floor       float64 `json:"floor"`
	Evaluations int     `json:"evaluations"`
	Seed        uint64  `json:"seed"`
}

func evaluateDDPM(e evaluation) error {
	if e.output != "" || e.plot != "" {
		return errors.New("-o and --plot need a density, and a ddpm model has none; leave them out, or train with --kind rdm")
	}
	ctx := e.cmd.Context()
	points := e.table.Points
	points = points.Subset(mostCompared, diffusion.Stream(*e.seed, -1))
	sampler, err := e.model.NewSampler(models.Request{})
	if err != nil {
		return err
	}
	n := points.Len()
	samples, err := sampler.Sample(ctx, *e.seed, 2*n)
	if err != nil {
		return err
	}
	result := distanceEvaluation{Points: n, Evaluations: sampler.Evaluations, Seed: *e.seed}
	if result.Distance, err = transport.Wasserstein(ctx, samples.Slice(0, n), points, 1); err != nil {
		return err
	}
	if result.Floor, err = transport.Wasserstein(ctx, samples.Slice(0, n), samples.Slice(n, 2*n), 1); err != nil {
		return err
	}
	return report(e.cmd, result, func(w io.Writer) {
		fmt.Fprintf(w, "distance\t%.4g\tW1 from %d samples to %d of the points, seed %d\n", result.Distance, n, n, result.Seed)
		fmt.Fprintf(w, "floor\t%.4g\tW1 between two sets of samples: what a perfect model would get\n", result.Floor)
	})
}
