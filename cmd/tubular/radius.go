package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/geometry/reach"
	"github.com/tubular/tubular/internal/memory"
	"github.com/tubular/tubular/plots"
	"github.com/tubular/tubular/plots/figure"
)

// radiusReport is what `radius` prints.
type radiusReport struct {
	*reach.Result
	*pointfile.Account
	ClosedForm *closedForm `json:"closed_form,omitempty"`
	Seed       *uint64     `json:"seed,omitempty"`
}

// closedForm holds the exact radii of a known shape.
type closedForm struct {
	Shape  string   `json:"shape"`
	Radius float64  `json:"radius"`
	R1     *float64 `json:"r1"`
	R2     *float64 `json:"r2"`
}

type radiusFlags struct {
	shape        *shapeChoice
	output, plot string
	count        int
	noise        float64
	seed         *uint64
	equation     *equationChoice
	method       *radiusMethod
	scale        *smoothingScale
}

func radiusCommand() *cobra.Command {
	var flags radiusFlags
	cmd := &cobra.Command{
		Use:   "radius FILE | --shape SPEC | --equation EXPR... --box=LO:HI",
		Short: "Measure the injectivity radius of a cloud of points or of an equation",
		Long: "Measure the injectivity radius (Federer's reach): the thickness of the widest tube round the data\n" +
			"in which every point has one nearest point on it. Data that cannot support a radius gets none,\n" +
			"but still gets its dimension, an upper bound and the quantiles of its local radius,\n" +
			"and the radius of its shape smoothed at each of a range of scales. The faces of a mesh are used.",
		Example: "  tubular radius scan.ply --plot scan.png\n  tubular radius scan.stl --scale 0.5 -o local.ply\n" +
			"  tubular radius --shape torus:R=3,r=1 --noise 0.01\n" +
			"  tubular radius --equation 'x^2/4 + y^2 = 1' --box=-3:3",
		Args: argumentCount(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error { return runRadius(cmd, args, flags) },
	}
	flags.shape = shapeFlags(cmd)
	cmd.Flags().IntVarP(&flags.count, "count", "n", 5000, "points to draw from --shape")
	cmd.Flags().Float64Var(&flags.noise, "noise", 0, "standard deviation of the noise on each coordinate of --shape")
	cmd.Flags().StringVarP(&flags.output, "output", "o", "",
		"write each point with its local radius, curvature, dimension and component, as a table or the scalar fields of a .ply;\n"+
			"for --equation, points of the zero set with the first two")
	cmd.Flags().StringVar(&flags.plot, "plot", "", "draw the local radius, the witness and any smoothed radii, as PNG, SVG or PDF")
	flags.equation, flags.method = equationFlags(cmd), methodFlag(cmd)
	flags.scale = scaleFlag(cmd)
	columnsFlag(cmd)
	flags.seed = seedFlag(cmd)
	return cmd
}

func runRadius(cmd *cobra.Command, args []string, flags radiusFlags) error {
	if flags.equation.given() {
		return runEquations(cmd, args, flags)
	}
	if err := flags.checkOutputs(cmd, 0); err != nil {
		return err
	}
	table, summary, err := radiusInput(cmd, args, flags)
	if err != nil {
		return err
	}
	if flags.output != "" && flags.output != standardStream {
		fields, _ := reach.LocalTable(nil)
		if err := pointfile.CheckFieldsName(flags.output, len(fields), table.Points.Dim); err != nil {
			return err
		}
	}
	summary.Result, err = measureCloud(cmd, table)
	if err != nil {
		return err
	}
	if *flags.method == methodAEIR {
		summary.Seed = flags.seed
		if err := remeasureByNetwork(cmd, table.Points, summary.Result, *flags.seed); err != nil {
			return err
		}
	}
	bar := newProgress(cmd)
	err = summary.AddSmoothed(cmd.Context(), table.Points, float64(*flags.scale), reach.Options{Progress: bar.update, Faces: table.Faces})
	bar.clear()
	if err != nil {
		return err
	}
	if err := writeLocals(cmd, table, summary, flags); err != nil {
		return err
	}
	return report(cmd, summary, summary.write)
}

// checkOutputs fails, before any long work, where -o could not take so many columns or --plot could not be drawn.
func (flags radiusFlags) checkOutputs(cmd *cobra.Command, columns int) error {
	if flags.output != "" {
		if err := checkPointsPath(cmd, flags.output, columns); err != nil {
			return err
		}
	}
	if flags.plot != "" {
		return figure.CheckPath(flags.plot)
	}
	return nil
}

// radiusInput reads the file, or samples the shape, and starts the report with where the points came from.
func radiusInput(cmd *cobra.Command, args []string, flags radiusFlags) (*pointfile.Table, radiusReport, error) {
	known, err := flags.shape.known()
	if err != nil {
		return nil, radiusReport{}, err
	}
	if (len(args) == 1) == (known != nil) {
		return nil, radiusReport{}, errors.New("give one thing to measure; usage: " + cmd.UseLine())
	}
	if len(args) == 1 {
		if cmd.Flags().Changed("count") || cmd.Flags().Changed("noise") {
			return nil, radiusReport{}, errors.New("--count or --noise applies to --shape, not to a file; leave it out")
		}
		table, err := readShape(cmd, args[0])
		if err != nil {
			return nil, radiusReport{}, err
		}
		return table, radiusReport{Account: &table.Account}, nil
	}
	if err := checkDraw(flags.count, pointfile.DefaultMaxValues/known.Dim(), flags.noise); err != nil {
		return nil, radiusReport{}, err
	}
	if err := memory.Reading.Check(flags.count, known.Dim()); err != nil {
		return nil, radiusReport{}, err
	}
	points := noisySampler(*known, flags.noise, *flags.seed)(flags.count)
	r1, r2 := known.Radii()
	exact := &closedForm{Shape: known.String(), Radius: known.Radius(), R1: reach.Finite(r1), R2: reach.Finite(r2)}
	return &pointfile.Table{Points: points}, radiusReport{ClosedForm: exact, Seed: flags.seed}, nil
}

// measureCloud is reach.Measure with a progress bar.
func measureCloud(cmd *cobra.Command, table *pointfile.Table) (*reach.Result, error) {
	bar := newProgress(cmd)
	defer bar.clear()
	options := reach.Options{Progress: bar.update, Faces: table.Faces, UnlikeUnits: table.HasUnlikeUnits()}
	return reach.Measure(cmd.Context(), table.Points, options)
}

// writeLocals writes the files that -o and --plot ask for. With --scale, they show the smoothed shape.
func writeLocals(cmd *cobra.Command, table *pointfile.Table, summary radiusReport, flags radiusFlags) error {
	if flags.output == "" && flags.plot == "" {
		return nil
	}
	ctx, fields := cmd.Context(), pointfile.Fields{Points: table.Points, Axes: table.Columns}
	if *flags.scale != 0 {
		smoothed := summary.Smoothed[0]
		locals, err := smoothed.At(ctx, table.Points)
		if err != nil {
			return err
		}
		fields.Names, fields.Values = reach.SmoothedTable(locals)
		return flags.save(cmd, fields, func() error { return plots.SmoothedRadius(ctx, flags.plot, table.Points, locals, smoothed) })
	}
	locals, err := summary.PerPoint(ctx)
	if err != nil {
		return err
	}
	var exact *float64
	if summary.ClosedForm != nil {
		exact = &summary.ClosedForm.Radius
	}
	fields.Names, fields.Values = reach.LocalTable(locals)
	return flags.save(cmd, fields, func() error { return plots.Radius(ctx, flags.plot, table.Points, locals, summary.Result, exact) })
}

// save calls draw for --plot, and writes the fields for -o.
func (flags radiusFlags) save(cmd *cobra.Command, fields pointfile.Fields, draw func() error) error {
	if flags.plot != "" {
		if err := draw(); err != nil {
			return err
		}
	}
	if flags.output == "" {
		return nil
	}
	return writeFile(cmd, flags.output, fields.Write)
}
