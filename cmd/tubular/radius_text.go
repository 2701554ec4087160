package main

import (
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/tubular/tubular/geometry/reach"
)

// write prints the report for people.
func (r radiusReport) write(w io.Writer) {
	r.writeRadius(w)
	if exact := r.ClosedForm; exact != nil {
		fmt.Fprintf(w, "closed form\t%.5g for %s (R1 %s, R2 %s)", exact.Radius, exact.Shape, lengthText(exact.R1), lengthText(exact.R2))
		if r.Radius != nil {
			fmt.Fprintf(w, "; the estimate is off by %+.2g%%", 100*(*r.Radius/exact.Radius-1))
		}
		fmt.Fprintln(w)
	}
	r.writeCloud(w)
	writeSmoothed(w, r.Smoothed)
	if r.Radius != nil {
		fmt.Fprintln(w, "\nThe radius is Federer's reach, measured through the surrounding space: 1 for the unit circle, not π.")
	}
}

func (r radiusReport) writeRadius(w io.Writer) {
	if r.Radius == nil {
		fmt.Fprintf(w, "verdict\t%s: %s\n", r.Verdict, r.Reason)
		if math.IsInf(r.Interval.High, 1) {
			fmt.Fprintln(w, "radius\tinfinite")
		} else if r.UnlikeUnits {
			fmt.Fprintln(w, "radius\tnone; for one, pick columns of one unit with --columns")
		} else {
			fmt.Fprintf(w, "radius\tnone; it is at most %.3g\n", r.Interval.High)
		}
	} else {
		fmt.Fprintf(w, "verdict\t%s, by %s\n", r.Verdict, r.Method)
		fmt.Fprintf(w, "radius\t%.5g (between %.5g and %.5g), limited by %s\n", *r.Radius, r.Interval.Low, r.Interval.High, r.LimitedBy)
		r1 := "none that the points fix"
		if r.R1 != nil {
			r1 = lengthText(r.R1)
		}
		fmt.Fprintf(w, "R1\t%s (least radius of curvature)\n", r1)
		fmt.Fprintf(w, "R2\t%s (half the narrowest bottleneck)\n", lengthText(r.R2))
	}
	label := "witness"
	for _, point := range r.Witness {
		fmt.Fprintf(w, "%s\t%s\n", label, pointText(point))
		label = ""
	}
}

func (r radiusReport) writeCloud(w io.Writer) {
	fmt.Fprintf(w, "dimension\t%d\n", r.Dimension)
	if r.FittedNoise != nil {
		fmt.Fprintf(w, "noise\t%.2g\n", *r.FittedNoise)
	} else if r.Method == "none" {
		fmt.Fprintln(w, "noise\tunknown, as no shape was fitted")
	}
	if r.Components > 0 {
		fmt.Fprintf(w, "components\t%d\n", r.Components)
	}
	if r.Edges {
		writeEdges(w, r.Result)
	}
	if q := r.LocalRadius; q != nil && !r.UnlikeUnits {
		fmt.Fprintf(w, "local radius\t5%%: %s, 25%%: %s, median: %s, 75%%: %s, 95%%: %s\n",
			lengthText(q.P05), lengthText(q.P25), lengthText(q.P50), lengthText(q.P75), lengthText(q.P95))
	}
	fmt.Fprintf(w, "points\t%s\n", pointsText(r.Result))
	if r.Faces > 0 {
		fmt.Fprintf(w, "faces\t%d\n", r.Faces)
	}
	if r.Account != nil {
		fmt.Fprintf(w, "columns\t%s\n", shortList(r.Used))
	}
	if r.Seed != nil {
		fmt.Fprintf(w, "seed\t%d\n", *r.Seed)
	}
}

func writeEdges(w io.Writer, result *reach.Result) {
	gap := "no two face each other across a gap"
	if result.EdgeGap != nil {
		gap = "the narrowest gap between them is " + lengthText(result.EdgeGap)
	}
	fmt.Fprintf(w, "edges\tfound, so any radius is that of the interior; %s\n", gap)
}

func pointsText(result *reach.Result) string {
	text := fmt.Sprintf("%d used", result.PointsUsed)
	if result.Outliers > 0 {
		text += fmt.Sprintf(", of which %d are outliers", result.Outliers)
	}
	if result.Duplicates > 0 {
		text += fmt.Sprintf("; %d duplicates merged", result.Duplicates)
	}
	return text
}

func lengthText(length *float64) string {
	if length == nil {
		return "none"
	}
	return fmt.Sprintf("%.5g", *length)
}

func pointText(point []float64) string {
	coordinates := make([]string, len(point))
	for i, v := range point {
		coordinates[i] = fmt.Sprintf("%.7g", v)
	}
	return "(" + shortList(coordinates) + ")"
}

// shortList joins the items, leaving out the middle of a long list.
func shortList(items []string) string {
	const most = 8
	if len(items) > most {
		return fmt.Sprintf("%s, … %s; %d in all", strings.Join(items[:most-2], ", "), items[len(items)-1], len(items))
	}
	return strings.Join(items, ", ")
}
