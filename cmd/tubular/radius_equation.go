package main

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/implicit"
	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/geometry/reach"
	"github.com/tubular/tubular/plots"
)

// equationChoice holds --equation and --box.
type equationChoice struct {
	equations []string
	box       string
}

func equationFlags(cmd *cobra.Command) *equationChoice {
	choice := &equationChoice{}
	cmd.Flags().StringArrayVar(&choice.equations, "equation", nil, "measure the set where this holds, in x y z w or x1…xn; repeat it for more equations")
	cmd.Flags().StringVar(&choice.box, "box", "", "the range LO:HI of every coordinate in which to look for --equation's solutions")
	return choice
}

func (c *equationChoice) given() bool { return len(c.equations) > 0 || c.box != "" }

// measure searches the box, for the commands that want only the equations' tube.
func (c *equationChoice) measure(cmd *cobra.Command) (*reach.Result, error) {
	low, high, err := parseBox(c.box)
	if err != nil {
		return nil, err
	}
	bar := newProgress(cmd)
	defer bar.clear()
	result, _, err := reach.MeasureEquations(cmd.Context(), c.equations, low, high, reach.Options{Progress: bar.update})
	return result, err
}

func runEquations(cmd *cobra.Command, args []string, flags radiusFlags) error {
	c := flags.equation
	if len(args) > 0 || len(c.equations) == 0 {
		return errors.New("give one thing to measure, and put each equation in quotes after --equation; usage: " + cmd.UseLine())
	}
	for _, name := range []string{"shape", "ambient", "count", "noise", "columns", "scale"} {
		if cmd.Flags().Changed(name) {
			return fmt.Errorf("--%s is for clouds of points; leave it out with --equation", name)
		}
	}
	if *flags.method == methodAEIR {
		return errors.New("--method aeir fits an equation to points, and this one is given; leave it out with --equation")
	}
	low, high, err := parseBox(c.box)
	if err != nil {
		return err
	}
	if err := flags.checkOutputs(cmd, 0); err != nil {
		return err
	}
	bar := newProgress(cmd)
	result, set, err := reach.MeasureEquations(cmd.Context(), c.equations, low, high, reach.Options{Progress: bar.update})
	bar.clear()
	if err != nil {
		return err
	}
	if err := writeZeroSetPoints(cmd, set, result, flags); err != nil {
		return err
	}
	return report(cmd, result, func(w io.Writer) { writeZeroSet(w, result) })
}

// writeZeroSetPoints writes the files that -o and --plot ask for, from points spread over the zero set.
func writeZeroSetPoints(cmd *cobra.Command, set *implicit.ZeroSet, result *reach.Result, flags radiusFlags) error {
	if flags.output == "" && flags.plot == "" {
		return nil
	}
	sample, err := set.Sample(cmd.Context())
	if err != nil {
		return err
	}
	points := sample.Points
	if points.Len() == 0 {
		notify(cmd, "no regular point of the zero set was found, so -o and --plot write nothing")
		return nil
	}
	locals := make([]reach.Local, points.Len())
	for i := range locals {
		locals[i].Radius = sample.Radii[i]
	}
	if flags.plot != "" {
		if err := plots.Radius(cmd.Context(), flags.plot, points, locals, result, nil); err != nil {
			return err
		}
	}
	if flags.output == "" {
		return nil
	}
	columns, rows := reach.SampleTable(sample)
	if pointfile.IsPLY(flags.output) {
		fields := pointfile.Fields{Points: points, Names: columns[points.Dim:], Values: cloud.New(points.Len(), 2)}
		for i, row := range rows.Rows() {
			copy(fields.Values.At(i), row[points.Dim:])
		}
		return writeFile(cmd, flags.output, fields.Write)
	}
	return writePoints(cmd, flags.output, columns, rows)
}

func parseBox(text string) (low, high float64, err error) {
	from, to, _ := strings.Cut(text, ":")
	low, lowErr := strconv.ParseFloat(strings.TrimSpace(from), 64)
	high, highErr := strconv.ParseFloat(strings.TrimSpace(to), 64)
	if lowErr != nil || highErr != nil {
		return 0, 0, errors.New("--equation needs a box to search, given as two numbers: --box=-3:3")
	}
	return low, high, nil
}

// writeZeroSet prints an equation's result for people, with all the digits that it has.
func writeZeroSet(w io.Writer, result *reach.Result) {
	exactText := func(length *float64) string {
		if length == nil {
			return "none"
		}
		return fmt.Sprintf("%.10g", *length)
	}
	if result.Radius == nil {
		radiusReport{Result: result}.writeRadius(w)
	} else {
		fmt.Fprintf(w, "verdict\t%s, by %s\n", result.Verdict, result.Method)
		fmt.Fprintf(w, "radius\t%s, limited by %s\n", exactText(result.Radius), result.LimitedBy)
		fmt.Fprintf(w, "R1\t%s\nR2\t%s\n", exactText(result.R1), exactText(result.R2))
		for _, point := range result.Witness {
			fmt.Fprintf(w, "witness\t%s\n", pointText(point))
		}
	}
	fmt.Fprintf(w, "dimension\t%d\n", result.Dimension)
	if result.Components > 0 {
		fmt.Fprintf(w, "components\t%d\n", result.Components)
	}
	if result.Edges {
		writeEdges(w, result)
	}
}
