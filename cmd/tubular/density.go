package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/imagefile"
	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/plots"
	"github.com/tubular/tubular/plots/figure"
	"github.com/tubular/tubular/plots/view"
)

type densityResult struct {
	Rows    int `json:"rows"`
	Columns int `json:"columns"`
	// Mass and Blur are those of view.Density.
	Mass   float64 `json:"mass"`
	Blur   float64 `json:"blur"`
	Output string  `json:"output"`
}

func densityCommand() *cobra.Command {
	var result densityResult
	cmd := &cobra.Command{
		Use:   "density MODEL -o FILE",
		Short: "Map an rdm model's log-density on its sphere or torus",
		Long: "Find the log-density of a model on s2 or t2 on a grid that frames its mass, to a few hundredths of a nat\n" +
			"on average. Detail that falls between the cells is blurred to their size.\n" +
			"'tubular evaluate' gives exact values at chosen points.",
		Example: "  tubular density earthquakes -o map.png\n  tubular density earthquakes --rows 45 -o grid.csv",
		Args:    argumentCount(1, 1),
		RunE:    func(cmd *cobra.Command, args []string) error { return mapDensity(cmd, args[0], result) },
	}
	cmd.Flags().IntVar(&result.Rows, "rows", view.DefaultRows,
		"the grid's rows; a torus gets as many columns, and a sphere twice as many")
	cmd.Flags().StringVarP(&result.Output, "output", "o", standardStream,
		"a map as .png, .svg or .pdf, or a file of points: each cell's angles in degrees and its log-density")
	deviceFlag(cmd)
	return cmd
}

func mapDensity(cmd *cobra.Command, name string, result densityResult) error {
	if result.Rows < 2 || result.Rows > view.MostRows {
		return fmt.Errorf("--rows must be from 2 to %d", view.MostRows)
	}
	drawn := figure.IsName(result.Output) || imagefile.IsName(result.Output)
	var err error
	if drawn {
		err = figure.CheckPath(result.Output)
	} else {
		err = checkPointsPath(cmd, result.Output, 3)
	}
	if err != nil {
		return err
	}
	model, err := openModel(cmd, name)
	if err != nil {
		return err
	}
	defer model.Close()
	surface, err := view.SurfaceOf(model)
	if err != nil {
		return err
	}
	progress := newProgress(cmd)
	density, err := surface.Sketch(cmd.Context(), result.Rows, progress.update)
	progress.clear()
	if err != nil {
		return err
	}
	if drawn {
		err = density.Save(result.Output)
	} else {
		columns, rows := surface.Table(density)
		err = writePoints(cmd, result.Output, columns, rows)
	}
	if err != nil {
		return err
	}
	result.Columns, result.Mass, result.Blur = surface.Columns(result.Rows), density.Mass, density.Blur
	return report(cmd, result, func(w io.Writer) {
		fmt.Fprintf(w, "wrote the log-density of %d×%d cells to %s\n", result.Rows, result.Columns, outputName(result.Output))
		fmt.Fprintf(w, "their mass is %.3f\n", result.Mass)
		if result.Blur > 0 {
			fmt.Fprintf(w, "the model has detail between the cells' middles, so it was blurred by %.2g°; "+
				"more --rows blur less\n", result.Blur)
		}
	})
}

// plotDensity is plots.Density of a curved model or body, with a progress bar.
func plotDensity(cmd *cobra.Command, path string, model models.Model, points cloud.Cloud) error {
	points, err := models.BodyPoints(model, points)
	if err != nil {
		return err
	}
	progress := newProgress(cmd)
	defer progress.clear()
	return plots.Density(cmd.Context(), path, models.BodyOf(model).(models.Curved), points, progress.update)
}
