package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/imagefile"
	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/plots"
	"github.com/tubular/tubular/plots/figure"
	"github.com/tubular/tubular/plots/view"
)

const mostSamples, samplesInGrid = 2_000_000_000, 100

type sampleOptions struct {
	n       int
	output  string
	seed    *uint64
	request models.Request
	plot    string
	choice  choiceFlags
}

type sampleResult struct {
	N           int     `json:"n"`
	Sampler     string  `json:"sampler"`
	Evaluations int     `json:"evaluations"`
	Seed        uint64  `json:"seed"`
	Output      string  `json:"output"`
	StartSigma  float64 `json:"start_sigma,omitempty"`
}

func sampleCommand() *cobra.Command {
	var options sampleOptions
	cmd := &cobra.Command{
		Use:   "sample MODEL -n N -o FILE",
		Short: "Draw samples from a model folder or a ready-trained model",
		Example: "  tubular sample doughnut -n 10000 -o samples.csv\n  tubular sample model -n 1000 -o late.npy --sampler ddpm --start 200\n" +
			"  tubular sample gems --given cut=Ideal --given carat=1:2\n  tubular sample fashion -o grid.png",
		Args: argumentCount(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error { return asFlagError(sample(cmd, args[0], options)) },
	}
	flags := cmd.Flags()
	flags.IntVarP(&options.n, "count", "n", 1000, "number of samples; a grid of images has 100 by default")
	flags.StringVarP(&options.output, "output", "o", standardStream, "the file to write, whose extension picks the format, with .png or .jpg for a grid of images; - is CSV on standard output")
	flags.StringVar(&options.request.Sampler, "sampler", "", "tube (the default), ddpm, ddim or dpmpp; for an rdm model, mixture (the default), ode or sde; for an autoencoder, those of its prior, or plain")
	flags.IntVar(&options.request.Steps, "steps", 0, "network calls for each sample (default: the sampler's own)")
	flags.IntVar(&options.request.Start, "start", 0, "start late, from N(0, I) at this DDPM step, 1 to 1000; the default sampler is then ddpm")
	flags.StringVar(&options.plot, "plot", "", "draw the samples as .png, .svg or .pdf, beside a file of them or in its place")
	options.choice.add(cmd, "plot-columns")
	options.seed = seedFlag(cmd)
	deviceFlag(cmd)
	return cmd
}

func sample(cmd *cobra.Command, name string, options sampleOptions) error {
	if imagefile.IsName(options.output) && !cmd.Flags().Changed("count") {
		options.n = samplesInGrid
	}
	if options.n < 1 || options.n > mostSamples {
		return fmt.Errorf("-n must be from 1 to %d", mostSamples)
	}
	for flag, value := range map[string]int{"steps": options.request.Steps, "start": options.request.Start} {
		if cmd.Flags().Changed(flag) && value < 1 {
			return fmt.Errorf("--%s must be at least 1", flag)
		}
	}
	model, err := openModel(cmd, name)
	if err != nil {
		return err
	}
	defer model.Close()
	choice, err := options.choice.parse(model)
	if err != nil {
		return err
	}
	plot, err := options.newPlot(model, choice)
	if err != nil {
		return err
	}
	sampler, err := options.sampler(cmd.Context(), model, choice.Given)
	if err != nil {
		return err
	}
	progress, drawn, dots := newProgress(cmd), 0, cloud.Cloud{Dim: sampler.Dim}
	produce := func(write func(cloud.Cloud) error) error {
		return sampler.Stream(cmd.Context(), *options.seed, options.n, func(batch cloud.Cloud) error {
			if options.plot != "" && drawn < plots.MostDots {
				dots.Coords = append(dots.Coords, batch.Coords[:min(batch.Len(), plots.MostDots-drawn)*batch.Dim]...)
			}
			drawn += batch.Len()
			progress.update("sampling", float64(drawn)/float64(options.n))
			return write(batch)
		})
	}
	if options.plot != "" && !cmd.Flags().Changed("output") {
		options.n, options.output = min(options.n, plots.MostDots), options.plot
		err = produce(func(cloud.Cloud) error { return nil })
	} else {
		err = streamData(cmd, model, options.output, options.n, plots.Across(options.n), produce)
	}
	progress.clear()
	if err == nil && options.plot != "" {
		err = plot.Save(options.plot, dots)
	}
	if err != nil {
		return err
	}
	result := sampleResult{N: options.n, Sampler: sampler.Name, Evaluations: sampler.Evaluations, Seed: *options.seed, Output: options.output, StartSigma: sampler.StartSigma}
	return report(cmd, result, func(w io.Writer) {
		calls := diffusion.Calls(result.Evaluations)
		if result.N == 1 {
			fmt.Fprintf(w, "1 sample by the %s sampler, %s, seed %d\n", result.Sampler, calls, result.Seed)
			return
		}
		fmt.Fprintf(w, "%d samples by the %s sampler, %s each, seed %d\n", result.N, result.Sampler, calls, result.Seed)
		if whose := "data's"; result.StartSigma > 0 {
			if _, hasLatents := model.(models.Coder); hasLatents {
				whose = "latents'"
			}
			fmt.Fprintf(w, "started at step %d, where σ = %.4g in the %s units\n", options.request.Start, result.StartSigma, whose)
		}
	})
}

// newPlot checks the flags of a plot, before any sample is drawn.
func (o sampleOptions) newPlot(model models.Model, choice view.Choice) (none plots.Samples, _ error) {
	switch {
	case o.plot == "" && (choice.Columns != nil || choice.Region != nil):
		return none, errors.New("--region and --plot-columns apply to --plot; to draw only samples in a range, use --given")
	case o.plot == "":
		return none, nil
	case model.Schema().Image != nil:
		return none, errors.New("--plot draws points; for a grid of images use -o grid.png")
	}
	if err := figure.CheckPath(o.plot); err != nil {
		return none, err
	}
	plot, err := plots.NewSamples(model, choice)
	if bad, ok := errors.AsType[*models.RequestError](err); ok && bad.Param == "columns" {
		bad.Param = "plot-columns"
	}
	return plot, err
}

// sampler is that of the request, under the conditions if there are any.
func (o sampleOptions) sampler(ctx context.Context, model models.Model, conditions []schema.Condition) (*models.Sampler, error) {
	if len(conditions) == 0 {
		return model.NewSampler(o.request)
	}
	conditional, err := models.AsGiver(model)
	if err != nil {
		return nil, err
	}
	conditioned, err := conditional.Given(ctx, conditions)
	if err != nil {
		return nil, err
	}
	return conditioned.NewSampler(o.request)
}
