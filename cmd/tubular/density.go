package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/imagefile"
	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/plots"
	"github.com/tubular/tubular/plots/figure"
	"github.com/tubular/tubular/plots/view"
)

type densityOptions struct {
	rows, samples int
	output, plot  string
	choice        choiceFlags
}

// densityResult has the fields of view.Density.
type densityResult struct {
	Rows    int         `json:"rows"`
	Columns int         `json:"columns"`
	Axes    [2]string   `json:"axes"`
	Method  view.Method `json:"method"`
	Samples int         `json:"samples,omitempty"`
	Mass    float64     `json:"mass"`
	Blur    float64     `json:"blur"`
	Output  string      `json:"output"`
}

// choiceFlags say which columns a plot shows, and where.
type choiceFlags struct {
	columns, given []string
	region         string
}

func (c *choiceFlags) add(cmd *cobra.Command, columnsFlag string) {
	cmd.Flags().StringSliceVar(&c.columns, columnsFlag, nil, "the two columns to show, across and up (default: a place, or the first two)")
	cmd.Flags().StringVar(&c.region, "region", "", "a map's frame in degrees, as SOUTH:NORTH,WEST:EAST (default: round the mass)")
	cmd.Flags().StringArrayVar(&c.given, "given", nil,
		"a condition, such as cut=Ideal, cut=Good,Fair, carat=1, carat=1:2 or carat=2:; repeat it for several")
}

func (c choiceFlags) parse(model models.Model) (choice view.Choice, err error) {
	choice.Columns = c.columns
	choice.Region, err = view.ParseRegion(c.region)
	if err != nil || len(c.given) == 0 {
		return choice, err
	}
	if _, err := models.AsGiver(model); err != nil {
		return choice, err
	}
	choice.Given, err = model.Schema().ParseConditions(c.given)
	if err != nil {
		return choice, fmt.Errorf("--given: %w", err)
	}
	return choice, nil
}

// asFlagError names the flag in an error about a request's field.
func asFlagError(err error) error {
	if _, bad := errors.AsType[*models.RequestError](err); bad {
		return fmt.Errorf("--%w", err)
	}
	return err
}

func densityCommand() *cobra.Command {
	var options densityOptions
	cmd := &cobra.Command{
		Use:   "density MODEL -o FILE",
		Short: "Map a model's density, or the marginal of two of its columns",
		Long: "Find the log-density of two columns on a grid that frames their mass. A place is drawn as a map.\n" +
			"Where the density has no closed form, as under conditions, it is estimated from samples, and the command says so.\n" +
			"'tubular evaluate' gives exact values at chosen points.",
		Example: "  tubular density earthquakes -o map.png\n  tubular density earthquakes --region 30:46,128:148 -o japan.csv --plot japan.png\n" +
			"  tubular density gems --columns carat,price --given cut=Ideal -o ideal.png",
		Args: argumentCount(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error { return asFlagError(mapDensity(cmd, args[0], options)) },
	}
	flags := cmd.Flags()
	flags.IntVar(&options.rows, "rows", view.DefaultRows, "the grid's rows; it gets as many columns, and a map twice as many")
	flags.IntVar(&options.samples, "samples", 0, "the number to draw for an estimate from samples (default: 5000 to 200000, by their cost)")
	flags.StringVarP(&options.output, "output", "o", standardStream,
		"a picture as .png, .svg or .pdf, or a file of points: each cell's middle and its log-density")
	flags.StringVar(&options.plot, "plot", "", "a picture as .png, .svg or .pdf, beside a file of points or in its place")
	options.choice.add(cmd, "columns")
	deviceFlag(cmd)
	return cmd
}

// outputs checks the flags, and lists the pictures and the table to write. The table may be empty.
func (o densityOptions) outputs(cmd *cobra.Command) (pictures []string, table string, err error) {
	if o.rows < 2 || o.rows > view.MostRows {
		return nil, "", fmt.Errorf("--rows must be from 2 to %d", view.MostRows)
	}
	if cmd.Flags().Changed("samples") && (o.samples < view.LeastSamples || o.samples > view.MostSamples) {
		return nil, "", fmt.Errorf("--samples must be from %d to %d", view.LeastSamples, view.MostSamples)
	}
	switch {
	case figure.IsName(o.output) || imagefile.IsName(o.output):
		pictures = append(pictures, o.output)
	case o.plot == "" || cmd.Flags().Changed("output"):
		table, err = o.output, checkPointsPath(cmd, o.output, 3)
	}
	if o.plot != "" {
		pictures = append(pictures, o.plot)
	}
	for i := 0; i < len(pictures) && err == nil; i++ {
		err = figure.CheckPath(pictures[i])
	}
	return pictures, table, err
}

func mapDensity(cmd *cobra.Command, name string, options densityOptions) error {
	pictures, table, err := options.outputs(cmd)
	if err != nil {
		return err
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
	plan, err := view.NewPlan(model, choice)
	if err != nil {
		return err
	}
	progress := newProgress(cmd)
	d, err := plan.Density(cmd.Context(), options.rows, options.samples, progress.update)
	progress.clear()
	if err != nil {
		return err
	}
	columns, forms, rows := d.Table()
	result := densityResult{len(d.Y), len(d.X), [2]string(columns), d.Method, d.Samples, d.Mass, d.Blur, table}
	if table == "" {
		result.Output = pictures[0]
	} else if err := writeCells(cmd, table, columns, forms, rows); err != nil {
		return err
	}
	for _, path := range pictures {
		if err := d.Save(path); err != nil {
			return err
		}
	}
	return reportText(cmd, result)
}

func (r densityResult) String() string {
	var lines models.Lines
	lines.Add("wrote the log-density of %s and %s, on %d×%d cells, to %s", r.Axes[0], r.Axes[1], r.Rows, r.Columns, outputName(r.Output))
	lines.Add("their mass is %#.3g", r.Mass)
	if r.Samples > 0 {
		lines.Add("it is an estimate from %d samples; more --samples make it sharper and less noisy", r.Samples)
	}
	if r.Blur > 0 {
		lines.Add("the model has detail between the cells' middles, so it was blurred by %.2g°; more --rows blur less", r.Blur)
	}
	return lines.String()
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
