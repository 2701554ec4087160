package main

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/trainer"
)

type trainOptions struct {
	output, kind, network, device, about string
	minutes                              float64
	steps                                int
	raw, overwrite                       bool
	seed                                 *uint64
	shape                                *shapeChoice
	rdm                                  *rdmOptions
	autoencoder                          *autoencoderOptions
}

// A trainedModel is what a kind's training hands back: the manifest's fields of that kind, and
// the ONNX files by name.
type trainedModel struct {
	manifest models.Manifest
	files    map[string][]byte
	// then, unless nil, runs once the model is safely written.
	then func(*models.Model) error
}

var trainers = map[string]func(*trainingRun) (*trainedModel, error){
	models.KindDDPM: trainDDPM,
	models.KindRDM:  trainRDM,
	models.KindVAE:  trainLatentModel,
	models.KindSVAE: trainLatentModel,
	models.KindMVAE: trainLatentModel,
	models.KindAE:   trainLatentModel,
}

// kindFlags names, for each flag that only some kinds obey, those kinds.
var kindFlags = map[string][]string{
	"network": orLatent(models.KindDDPM), "raw": {models.KindDDPM},
	"manifold": orLatent(models.KindRDM), "objective": orLatent(models.KindRDM), "components": orLatent(models.KindRDM),
	"angles": {models.KindRDM}, "plot": {models.KindRDM},
	"prior": latentKinds, "prior-steps": latentKinds, "pixels": latentKinds, "from": latentKinds,
	"likelihood": latentKinds, "variance": variationalKinds, "curvature": {models.KindMVAE}, "radius": {models.KindSVAE},
}

func orLatent(kind string) []string { return append([]string{kind}, latentKinds...) }

func trainCommand() *cobra.Command {
	var options trainOptions
	cmd := &cobra.Command{
		Use:   "train FILE | --shape SPEC  -o DIR",
		Short: "Train a diffusion model, and write it to a folder",
		Long: `Train a diffusion model, and write it to a folder.

A checkpoint is saved every few seconds. If training is stopped, the same command goes on from there.`,
		Example: "  tubular train points.csv -o model --minutes 1\n  tubular train --shape torus:R=3,r=1 --ambient 16 -o torus\n  tubular train places.csv --angles latlon -o places\n  tubular train images/ -o pictures",
		Args:    argumentCount(0, 1),
		RunE:    func(cmd *cobra.Command, args []string) error { return train(cmd, args, options) },
	}
	flags := cmd.Flags()
	flags.StringVarP(&options.output, "output", "o", "", "the model's folder")
	flags.StringVar(&options.kind, "kind", "", "the kind of model: "+kindNames()+" (default: ddpm; rdm with --manifold or --angles; for images svae, or mvae on other spaces than a sphere)")
	flags.Float64Var(&options.minutes, "minutes", 1, "time to train for; an autoencoder and its prior get 5 by default")
	flags.IntVar(&options.steps, "steps", 0, "steps to train for, in place of a time; with --seed, the run repeats exactly on the CPU")
	flags.StringVar(&options.network, "network", "mlp", "the network of a ddpm model: mlp, or unet for the paper's 1-D U-Net and its recipe; of an autoencoder: mlp or cnn")
	flags.BoolVar(&options.raw, "raw", false, "train a ddpm model in the data's own units, neither centred nor scaled")
	flags.StringVar(&options.device, "device", "auto", "where to train: auto, cpu or cuda")
	flags.BoolVar(&options.overwrite, "overwrite", false, "replace the folder's model, or its unfinished run of other data or settings")
	flags.StringVar(&options.about, "about", "", "a line to keep with the model, such as the credit for its data")
	options.seed, options.shape, options.rdm = seedFlag(cmd), shapeFlags(cmd), rdmFlags(cmd)
	options.autoencoder = autoencoderFlags(cmd)
	columnsFlag(cmd)
	return cmd
}

func kindNames() string { return strings.Join(slices.Sorted(maps.Keys(trainers)), ", ") }

func train(cmd *cobra.Command, args []string, options trainOptions) error {
	options.network = strings.ToLower(options.network)
	if err := options.chooseKind(cmd, args); err != nil {
		return err
	}
	if options.output == "" {
		return errors.New("name the model's folder with -o DIR")
	}
	if !slices.Contains(latentKinds, options.kind) {
		options.autoencoder = nil
	} else if err := options.autoencoder.prepare(cmd, options); err != nil {
		return err
	}
	run, err := startTrainingRun(cmd, args, options)
	if err != nil {
		return err
	}
	defer run.close()
	trained, err := trainers[options.kind](run)
	if err == nil {
		err = run.finish(trained)
	}
	run.progress.clear()
	if err != nil {
		return run.explain(err)
	}
	model, err := models.OpenFolder(options.output)
	if err != nil {
		return err
	}
	defer model.Close()
	if trained.then != nil {
		if err := trained.then(model); err != nil {
			return fmt.Errorf("the model is in %s, but: %w", options.output, err)
		}
	}
	summary := summariseModel(model)
	return report(cmd, summary, func(w io.Writer) { summary.print(w) })
}

func (o trainOptions) budget(cmd *cobra.Command) (trainer.Budget, error) {
	const mostMinutes = 366 * 24 * 60
	if o.autoencoder != nil && o.autoencoder.source == nil && !cmd.Flags().Changed("minutes") {
		o.minutes = autoencoderMinutes
	}
	switch bySteps := cmd.Flags().Changed("steps"); {
	case bySteps && cmd.Flags().Changed("minutes"):
		return trainer.Budget{}, errors.New("give --minutes or --steps, not both")
	case bySteps && o.steps < 1:
		return trainer.Budget{}, errors.New("--steps must be at least 1")
	case !(o.minutes > 0 && o.minutes <= mostMinutes):
		return trainer.Budget{}, fmt.Errorf("--minutes must be above 0 and at most %d", mostMinutes)
	}
	return trainer.Budget{Steps: o.steps, Time: max(time.Duration(o.minutes*float64(time.Minute)), 1)}, nil
}
