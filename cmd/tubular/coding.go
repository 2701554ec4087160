package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/imagefile"
	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/geometry/space"
	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/plots"
	"github.com/tubular/tubular/plots/figure"
)

// A codingResult is what the commands that run an encoder or a decoder report.
type codingResult struct {
	N        int         `json:"n"`
	Manifold space.Space `json:"manifold"`
	Output   string      `json:"output,omitempty"`
	Plot     string      `json:"plot,omitempty"`
	// Distance is an interpolation's length in the latent space.
	Distance            *float64 `json:"distance,omitempty"`
	ReconstructionError *float64 `json:"reconstruction_error,omitempty"`
	// Seed is given where an interpolation's ends were drawn.
	Seed *uint64 `json:"seed,omitempty"`
}

// codingCommand completes a command that takes an autoencoder and a file, and writes another.
func codingCommand(cmd *cobra.Command, work func(model models.Coder, path string, result *codingResult) error) *cobra.Command {
	var result codingResult
	cmd.Flags().StringVarP(&result.Output, "output", "o", standardStream,
		"the file to write, whose extension picks the format; - is CSV on standard output")
	columnsFlag(cmd)
	deviceFlag(cmd)
	cmd.Args = argumentCount(2, 2)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		opened, err := openModel(cmd, args[0])
		if err != nil {
			return err
		}
		defer opened.Close()
		path := ""
		if len(args) > 1 {
			path = args[1]
		}
		model, err := models.AsCoder(opened)
		if err != nil {
			return err
		}
		result.Manifold = model.Design().Space
		if err := work(model, path, &result); err != nil {
			return err
		}
		return report(cmd, result, func(w io.Writer) {
			fmt.Fprintf(w, "%d rows, through %s\n", result.N, result.Manifold)
			if result.Distance != nil {
				fmt.Fprintf(w, "the geodesic's length is %.4g\n", *result.Distance)
			}
			if result.Seed != nil {
				fmt.Fprintf(w, "its ends are the first two samples of seed %d\n", *result.Seed)
			}
			if result.ReconstructionError != nil {
				fmt.Fprintf(w, "the mean squared error of one number is %.4g\n", *result.ReconstructionError)
			}
		})
	}
	return cmd
}

func encodeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "encode MODEL FILE -o FILE",
		Short: "Write or plot the latent point of each image or row",
		Example: "  tubular encode mnist digits/ -o latents.csv\n" +
			"  tubular encode mnist images.npy --labels labels.npy --plot latents.png",
	}
	plot := cmd.Flags().String("plot", "", "draw the latents, as PNG, SVG or PDF")
	labels := cmd.Flags().String("labels", "",
		"a file with a label for each image, to colour the plot by (default: the images' folders)")
	return codingCommand(cmd, func(model models.Coder, path string, result *codingResult) error {
		result.Plot = *plot
		if *plot == "" && *labels != "" {
			return errors.New("--labels colours a plot; add --plot FILE")
		}
		if *plot != "" {
			if err := figure.CheckPath(*plot); err != nil {
				return err
			}
		}
		if *plot != "" && !cmd.Flags().Changed("output") {
			result.Output = ""
		} else if err := checkPointsPath(cmd, result.Output, result.Manifold.Width()); err != nil {
			return err
		}
		data, err := readFor(cmd, model, path)
		if err != nil {
			return err
		}
		result.N = data.Points.Len()
		posteriors, err := model.Encode(data.Points)
		if err == nil && *plot != "" {
			err = plotLatents(cmd, *plot, result.Manifold, posteriors.Centres, *labels, data.imageFiles)
		}
		if err != nil || result.Output == "" {
			return err
		}
		return writePoints(cmd, result.Output, nil, posteriors.Centres)
	})
}

// plotLatents takes its labels from a file, if one is named.
func plotLatents(cmd *cobra.Command, path string, s space.Space, points cloud.Cloud, labelsPath string, files imageFiles) (err error) {
	labels := files.folderClasses()
	if labelsPath != "" {
		labels, err = readLabels(labelsPath, points.Len(), files.paths)
		if err != nil {
			return err
		}
	}
	tooMany, err := plots.Latents(cmd.Context(), path, s, points, labels)
	if tooMany {
		notify(cmd, "the plot is in one colour, since there are more than %d labels", plots.MostLabels)
	}
	return err
}

func decodeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "decode MODEL LATENTS -o FILE",
		Short:   "Turn latent points into images or rows",
		Example: "  tubular decode mnist latents.csv -o grid.png",
	}
	return codingCommand(cmd, func(model models.Coder, path string, result *codingResult) error {
		table, err := readPoints(cmd, path)
		if err != nil {
			return err
		}
		points, err := space.Units{Space: result.Manifold}.Points(table.Points)
		if err != nil {
			return schema.NameRow(err, table)
		}
		result.N = points.Len()
		return writeDecoded(cmd, model, result.Output, points, plots.Across(result.N))
	})
}

func writeDecoded(cmd *cobra.Command, model models.Coder, path string, points cloud.Cloud, across int) error {
	return streamData(cmd, model, path, points.Len(), across, func(write func(cloud.Cloud) error) error {
		return models.DecodeAll(cmd.Context(), model, points, write)
	})
}

func interpolateCommand() *cobra.Command {
	const mostFrames, mostAcross = 10_000, 32
	cmd := &cobra.Command{
		Use:   "interpolate MODEL [FILE] -o FILE",
		Short: "Decode the geodesic between the latents of two images or rows, or of two samples",
		Example: "  tubular interpolate fashion images.npy --from 1 --to 7 -n 12 -o strip.png\n" +
			"  tubular interpolate fashion --seed 3 -o strip.png",
	}
	from, to := cmd.Flags().Int("from", 1, "the image to start at, counted from 1"), cmd.Flags().Int("to", 2, "the image to end at")
	frames := cmd.Flags().IntP("count", "n", 12, "the number of images on the geodesic, with its ends")
	seed := seedFlag(cmd)
	codingCommand(cmd, func(model models.Coder, path string, result *codingResult) (err error) {
		result.N = *frames
		if *frames < 2 || *frames > mostFrames {
			return fmt.Errorf("-n must be from 2 to %d", mostFrames)
		}
		var ends cloud.Cloud
		switch {
		case path != "":
			ends, err = encodeTwo(cmd, model, path, *from, *to)
		case cmd.Flags().Changed("from") || cmd.Flags().Changed("to"):
			err = errors.New("--from and --to count the rows of a file; name one, or leave them out to go between two samples")
		default:
			result.Seed = seed
			ends, err = model.SampleLatents(cmd.Context(), *seed, 2)
		}
		if err != nil {
			return err
		}
		start, end := ends.At(0), ends.At(1)
		result.Distance = new(result.Manifold.Distance(start, end))
		return writeDecoded(cmd, model, result.Output, model.Design().Geodesic(start, end, *frames), mostAcross)
	})
	cmd.Args = argumentCount(1, 2)
	return cmd
}

// encodeTwo returns the latents of two rows of a file, counted from 1.
func encodeTwo(cmd *cobra.Command, model models.Coder, path string, from, to int) (cloud.Cloud, error) {
	data, err := readFor(cmd, model, path)
	if err != nil {
		return cloud.Cloud{}, err
	}
	if n := data.Points.Len(); min(from, to) < 1 || max(from, to) > n {
		return cloud.Cloud{}, fmt.Errorf("--from and --to must be from 1 to %d, the number of rows in %s", n, path)
	}
	ends, err := model.Encode(data.Points.Pick([]int{from - 1, to - 1}))
	return ends.Centres, err
}

func reconstructCommand() *cobra.Command {
	const pairsInGrid = 50
	cmd := &cobra.Command{
		Use:     "reconstruct MODEL FILE -o FILE",
		Short:   "Encode and decode images or rows; a grid shows each image beside its reconstruction",
		Example: "  tubular reconstruct fashion images.npy -o pairs.png",
	}
	count := cmd.Flags().IntP("count", "n", 0, "take only the first so many (default: all, or 50 for a grid)")
	return codingCommand(cmd, func(model models.Coder, path string, result *codingResult) error {
		if cmd.Flags().Changed("count") && *count < 1 {
			return errors.New("-n must be at least 1")
		}
		data, err := readFor(cmd, model, path)
		if err != nil {
			return err
		}
		paired, copies := imagefile.IsName(result.Output), 1
		if paired {
			*count, copies = cmp.Or(*count, pairsInGrid), 2
		}
		rows := data.Points.Head(cmp.Or(*count, data.Points.Len()))
		result.N, result.ReconstructionError = rows.Len(), new(0.0)
		across := 2 * plots.Across((result.N+1)/2)
		return streamData(cmd, model, result.Output, copies*result.N, across, func(write func(cloud.Cloud) error) error {
			emit := func(originals, means cloud.Cloud) error {
				if paired {
					return write(interleave(originals, means))
				}
				return write(means)
			}
			_, *result.ReconstructionError, err = models.Reconstruct(cmd.Context(), model, rows, emit)
			return err
		})
	})
}

func interleave(a, b cloud.Cloud) cloud.Cloud {
	both := cloud.Cloud{Dim: a.Dim}
	for i := range a.Len() {
		both.Coords = append(append(both.Coords, a.At(i)...), b.At(i)...)
	}
	return both
}
