package main

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular/geometry/reach"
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

func (c *equationChoice) run(cmd *cobra.Command, args []string) error {
	if len(args) > 0 || len(c.equations) == 0 {
		return errors.New("give one thing to measure, and put each equation in quotes after --equation; usage: " + cmd.UseLine())
	}
	for _, name := range []string{"shape", "ambient", "points", "noise", "columns", "output", "plot"} {
		if cmd.Flags().Changed(name) {
			return fmt.Errorf("--%s is for clouds of points; leave it out with --equation", name)
		}
	}
	if cmd.Flag("method").Value.String() == methodAEIR {
		return errors.New("--method aeir fits an equation to points, and this one is given; leave it out with --equation")
	}
	low, high, err := parseBox(c.box)
	if err != nil {
		return err
	}
	bar := newProgress(cmd)
	result, err := reach.MeasureEquations(cmd.Context(), c.equations, low, high, reach.Options{Progress: bar.update})
	bar.clear()
	if err != nil {
		return err
	}
	return report(cmd, result, func(w io.Writer) { writeZeroSet(w, result) })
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
		fmt.Fprintf(w, "edges\tthe box cuts the zero set, so the radius is that of the part inside; narrowest gap between them: %s\n", lengthText(result.EdgeGap))
	}
}
