package main

import (
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/models/onnx/foreign"
	"github.com/tubular/tubular/pipeline"
)

type importFlags struct {
	cmd     *cobra.Command
	options pipeline.ImportOptions
	// stated has the flags that stand in for the scheduler's file, or override it.
	stated                  foreign.Scheduler
	scheduler, data, pixels string
	minutes                 float64
}

func importCommand() *cobra.Command {
	f := importFlags{stated: foreign.DefaultScheduler()}
	f.cmd = &cobra.Command{
		Use:   "import FILE.onnx --scheduler scheduler_config.json -o DIR",
		Short: "Make a model folder of a diffusion network that was trained elsewhere",
		Long: `Make a model folder of a diffusion network that was trained elsewhere.

The network takes samples, a timestep and perhaps a class. Its own samples calibrate a sampler of a few calls, so no data is needed.`,
		Example: "  tubular import unet.onnx --scheduler scheduler_config.json -o model\n" +
			"  tubular import net.onnx --prediction v_prediction --betas cosine --data points.csv -o model",
		Args: argumentCount(1, 1),
		RunE: func(_ *cobra.Command, args []string) error { return f.run(args[0]) },
	}
	flags, s := f.cmd.Flags(), &f.stated
	flags.StringVarP(&f.options.Dir, "output", "o", "", "the model's folder")
	flags.StringVar(&f.scheduler, "scheduler", "", "diffusers' scheduler_config.json; other flags override it")
	flags.StringVar((*string)(&s.Prediction), "prediction", "", "what the network predicts: epsilon, v_prediction, sample or flow_prediction")
	flags.StringVar(&s.Betas, "betas", s.Betas, "the schedule: linear, scaled_linear, cosine or sigmoid")
	flags.Float64Var(&s.FirstBeta, "beta-start", s.FirstBeta, "the first beta")
	flags.Float64Var(&s.LastBeta, "beta-end", s.LastBeta, "the last beta")
	flags.IntVar(&s.TrainSteps, "timesteps", s.TrainSteps, "the number of training timesteps; 1 for a flow whose time runs from 0 to 1")
	flags.BoolVar(&s.ZeroSNR, "zero-snr", false, "the betas were rescaled to leave no signal at the last step")
	flags.Float64Var(&s.Shift, "shift", s.Shift, "a flow's shift")
	flags.Float64Var(&s.Clip, "clip", 0, "clip each denoised value to this size; 0 does not clip")
	flags.StringVar(&f.pixels, "pixels", "", "the size of an image, as HxW or HxWxC, where the file leaves it open or takes rows")
	flags.Float64Var(&f.options.Black, "black", -1, "the network's value for a black pixel")
	flags.Float64Var(&f.options.White, "white", 1, "the network's value for a white pixel")
	flags.IntVar(&f.options.Classes, "classes", 0, "the number of classes (default: the rows of the network's table of them)")
	flags.StringVar(&f.data, "data", "", "the rows or images that the network was trained on, to start sampling from")
	flags.Float64Var(&f.minutes, "minutes", 1, "time to calibrate for, at most")
	flags.IntVar(&f.options.Calls, "calls", 0, "network calls to calibrate with, in place of a time; with --seed, the import repeats exactly on the CPU")
	flags.BoolVar(&f.options.Unchecked, "skip-check", false, "take the prediction type on trust")
	flags.BoolVar(&f.options.Overwrite, "overwrite", false, "replace the folder's model")
	flags.StringVar(&f.options.About, "about", "", "a line to keep with the model, such as the credit for its network")
	f.options.Seed = seedFlag(f.cmd)
	deviceFlag(f.cmd)
	columnsFlag(f.cmd)
	return f.cmd
}

func (f *importFlags) run(path string) error {
	if err := f.check(); err != nil {
		return err
	}
	scheduler, err := f.readScheduler()
	if err != nil {
		return err
	}
	f.options.Device, err = openDevice(f.cmd)
	if err != nil {
		return err
	}
	progress := newProgress(f.cmd)
	f.options.Progress, f.options.Note = progress.update, progress.note
	ctx := f.cmd.Context()
	model, err := untilInterrupted(ctx, trainingPatience, func() (models.Model, error) {
		return pipeline.Import(ctx, path, scheduler, f.options)
	})
	progress.clear()
	if err != nil {
		return err
	}
	defer model.Close()
	return reportText(f.cmd, model.Summary())
}

func (f *importFlags) check() (err error) {
	given := f.cmd.Flags().Changed
	switch {
	case f.options.Dir == "":
		return errors.New("name the model's folder with -o DIR")
	case !given("scheduler") && !given("prediction"):
		return errors.New("say how the network was trained, with --scheduler scheduler_config.json or with --prediction")
	case given("calls") && given("minutes"):
		return errors.New("give --minutes or --calls, not both")
	case given("calls") && f.options.Calls < 1:
		return errors.New("--calls must be at least 1")
	case !(f.minutes > 0 && f.minutes <= mostMinutes):
		return fmt.Errorf("--minutes must be above 0 and at most %d", mostMinutes)
	case !(f.options.Black < f.options.White):
		return errors.New("--white must be above --black")
	}
	f.options.Time = max(time.Duration(f.minutes*float64(time.Minute)), 1)
	if given("data") {
		f.options.Data = f.readData
	}
	if given("pixels") {
		f.options.Pixels, err = schema.ParseSize(f.pixels)
	}
	return err
}

func (f *importFlags) readData(image *schema.Image) (*pointfile.Table, error) {
	if image != nil && namesImages(f.data) {
		images, err := readImages(f.cmd, f.data, *image)
		return images.Table, err
	}
	return readPoints(f.cmd, f.data)
}

// readScheduler reads the file, if there is one, and lays the flags over it.
func (f *importFlags) readScheduler() (foreign.Scheduler, error) {
	given := f.cmd.Flags().Changed
	if !given("scheduler") {
		return f.stated, nil
	}
	contents, err := os.ReadFile(f.scheduler)
	if err != nil {
		return foreign.Scheduler{}, fmt.Errorf("%s: %w", f.scheduler, withoutPath(err))
	}
	s, err := foreign.ParseScheduler(contents)
	if err != nil {
		return s, fmt.Errorf("%s: %w", f.scheduler, err)
	}
	for flag, override := range map[string]func(){
		"prediction": func() { s.Prediction = f.stated.Prediction },
		"betas":      func() { s.Betas, s.GivenBetas = f.stated.Betas, nil },
		"beta-start": func() { s.FirstBeta = f.stated.FirstBeta },
		"beta-end":   func() { s.LastBeta = f.stated.LastBeta },
		"timesteps":  func() { s.TrainSteps = f.stated.TrainSteps },
		"zero-snr":   func() { s.ZeroSNR = f.stated.ZeroSNR },
		"shift":      func() { s.Shift = f.stated.Shift },
		"clip":       func() { s.Clip = f.stated.Clip },
	} {
		if given(flag) {
			override()
		}
	}
	return s, nil
}
