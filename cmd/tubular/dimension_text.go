package main

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/tubular/tubular/geometry/dimension"
)

func (r dimensionReport) print(w io.Writer) {
	printConclusion(w, r.Result)
	if r.Sphere != nil {
		fmt.Fprintf(w, "sphere\tevery row has length %.3g, so the points lie on a sphere\n", *r.Sphere)
	}
	fmt.Fprintf(w, "points\t%d distinct, spanning %d of %d columns\n", r.PointsUsed, r.Span, len(r.Used))
	if r.Duplicates > 0 {
		fmt.Fprintf(w, "left out\tas exact or near copies of other rows: %d\n", r.Duplicates)
	}
	r.printColumns(w, "copies or sums of others", r.DependentColumns)
	r.printColumns(w, "nothing but noise", r.NoiseColumns)
	printScales(w, r.Scales)
	r.printClasses(w)
}

func printConclusion(w io.Writer, r *dimension.Result) {
	fmt.Fprintf(w, "dimension\t%s, by %s\n", threeDigits(r.Dimension), r.Method)
	fmt.Fprintf(w, "interval\t%s to %s\n", threeDigits(r.Interval[0]), threeDigits(r.Interval[1]))
	if r.Plateau == nil {
		fmt.Fprintf(w, "plateau\tnone: the dimension runs from %s to %s with the scale, and the figure above is that of the finest\n",
			threeDigits(r.Range[0]), threeDigits(r.Range[1]))
	} else {
		fmt.Fprintf(w, "plateau\tat scales from %.3g to %.3g\n", r.Plateau[0], r.Plateau[1])
	}
	if r.Pieces != nil {
		dims := strings.ReplaceAll(strings.Trim(fmt.Sprint(r.Pieces), "[]"), " ", ", ")
		fmt.Fprintf(w, "pieces\tparts of the cloud have the dimensions %s; -o gives each row's own\n", dims)
	}
	if r.Noise == nil {
		fmt.Fprintln(w, "noise\tunknown")
	} else {
		fmt.Fprintf(w, "noise\t%.2g in each column\n", *r.Noise)
	}
}

func printScales(w io.Writer, scales []dimension.Scale) {
	// A model's scales are noise levels, and have no neighbours.
	counted := scales[0].Neighbours > 0
	if counted {
		fmt.Fprint(w, "\nscale\tneighbours\tdimension\tstderr\n")
	} else {
		fmt.Fprint(w, "\nscale\tdimension\tstderr\n")
	}
	for _, scale := range scales {
		fmt.Fprintf(w, "%.3g\t", scale.Scale)
		if counted {
			fmt.Fprintf(w, "%d\t", scale.Neighbours)
		}
		fmt.Fprintf(w, "%s\t%.2f", threeDigits(scale.Dimension), scale.Stderr)
		if scale.OnPlateau {
			fmt.Fprint(w, "  plateau")
		}
		fmt.Fprintln(w)
	}
}

// threeDigits writes the thousands that images reach without an exponent.
func threeDigits(dimension float64) string {
	if dimension >= 100 {
		return fmt.Sprintf("%.0f", dimension)
	}
	return fmt.Sprintf("%.3g", dimension)
}

func (r dimensionReport) printColumns(w io.Writer, reason string, numbers []int) {
	const mostNamed = 6
	var names []string
	for _, number := range numbers[:min(len(numbers), mostNamed)] {
		names = append(names, plainText(r.Used[number-1]))
	}
	if len(numbers) > mostNamed {
		names = append(names, fmt.Sprintf("and %d more", len(numbers)-mostNamed))
	}
	if names != nil {
		fmt.Fprintf(w, "left out\tas %s: %s\n", reason, strings.Join(names, ", "))
	}
}

func (r dimensionReport) printClasses(w io.Writer) {
	if r.Classes == nil {
		return
	}
	fmt.Fprintf(w, "\n%s\trows\tdimension\tinterval\n", cmp.Or(r.LabelColumn, "class"))
	for _, class := range r.Classes {
		fmt.Fprintf(w, "%s\t%d\t", plainText(class.Label), class.Rows)
		if class.Dimension == nil {
			fmt.Fprint(w, "unknown\ttoo few points\n")
			continue
		}
		fmt.Fprintf(w, "%.3g\t%.3g to %.3g", *class.Dimension, class.Interval[0], class.Interval[1])
		if !class.Plateau {
			fmt.Fprint(w, ", with no plateau")
		}
		fmt.Fprintln(w)
	}
}

// plainText quotes a file's text if a terminal would not show it as it is.
func plainText(text string) string {
	if strings.IndexFunc(text, func(r rune) bool { return !strconv.IsPrint(r) }) >= 0 {
		return strconv.Quote(text)
	}
	return text
}
