package schema

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/tubular/tubular/geometry/pointfile"
)

// String says in a few words what the column holds.
func (c Column) String() string {
	switch {
	case c.Type == Label && len(c.Labels) == 1:
		return "always " + listed(c.Labels, 1)
	case c.Type == Label:
		const shown = 8
		return "label: " + listed(c.Labels, shown)
	case c.Type == Time:
		// The last day of a year shows the order of day and month.
		const example = 1_735_689_540
		return "date or time, written as " + formatTime(c.Layout, example)
	}
	parts := []string{"number"}
	if c.Step == 1 {
		parts[0] = "whole number"
	}
	switch {
	case c.Low != nil && c.High != nil:
		parts = append(parts, "from "+c.Format(*c.Low)+" to "+c.Format(*c.High))
	case c.Low != nil:
		parts = append(parts, "at least "+c.Format(*c.Low))
	case c.High != nil:
		parts = append(parts, "at most "+c.Format(*c.High))
	}
	if c.Step != 0 && c.Step != 1 {
		parts = append(parts, "in steps of "+pointfile.NumberText(c.Step))
	}
	if c.Spike != nil {
		parts = append(parts, "often exactly "+c.Format(*c.Spike))
	}
	return strings.Join(parts, ", ")
}

// Format writes a value as the file would. A gap is empty.
func (c Column) Format(value float64) string {
	switch {
	case math.IsNaN(value):
		return ""
	case c.Type == Time && !math.IsInf(value, 0):
		return formatTime(c.Layout, value)
	case c.Type == Label && value >= 0 && value < float64(len(c.Labels)):
		return c.Labels[int(value)]
	}
	return pointfile.NumberText(value)
}

// labelValues returns the numbers that the labels are, or nil unless they all are numbers.
func (c Column) labelValues() []float64 {
	var values []float64
	for _, label := range c.Labels {
		value, ok := parseNumber(label)
		if !ok {
			return nil
		}
		values = append(values, value)
	}
	return values
}

// Forms says how a pointfile.Writer is to write the schema's rows. It is nil without Types.
// A format without text gets labels that are numbers as those, other labels as indices, and times as seconds.
func (s Schema) Forms() []pointfile.Form {
	var forms []pointfile.Form
	for _, c := range s.Types {
		form := pointfile.Form{Count: len(c.Labels), Layout: c.Layout, Whole: c.Step >= 1 && c.Step == math.Trunc(c.Step)}
		if c.Type != Number {
			form.Text = c.Format
		}
		if c.Type == Label {
			form.Literal = !slices.ContainsFunc(c.Labels, func(label string) bool { return !pointfile.IsLiteral(label) })
		}
		if values := c.labelValues(); values != nil {
			form.Number = func(index float64) float64 { return values[int(index)] }
		}
		forms = append(forms, form)
	}
	return forms
}

// NumberNotes say what stands for each column's text in a format that holds only numbers.
func (s Schema) NumberNotes() (notes []string) {
	for j, c := range s.Types {
		switch {
		case c.Type == Time:
			notes = append(notes, s.Name(j)+" is written as seconds from the start of 1970")
		case c.Type == Label && c.labelValues() == nil:
			notes = append(notes, fmt.Sprintf("%s is written as an index, from 0, into %s", s.Name(j), listed(c.Labels, mostListed)))
		}
	}
	return notes
}

// Name is what conditions and messages call column j: its own name, or x and its number in the training file.
func (s Schema) Name(j int) string {
	switch {
	case j == s.Dimension && s.Classes > 0:
		return ClassColumn
	case s.Columns != nil:
		return s.Columns[j]
	case s.Types != nil && s.Types[j].Source > 0:
		return "x" + strconv.Itoa(s.Types[j].Source)
	}
	return "x" + strconv.Itoa(j+1)
}

// mostListed is the number of labels or names that a message shows.
const mostListed = 40

// listed joins texts for a message, cut short and without anything that could steer a terminal.
func listed(texts []string, most int) string {
	const longest = 60
	var shown []string
	for _, text := range texts[:min(len(texts), most)] {
		if len(text) > longest || strings.ContainsFunc(text, func(r rune) bool { return r == ',' || unicode.IsControl(r) }) {
			text = fmt.Sprintf("%.*q", longest, text)
		}
		shown = append(shown, text)
	}
	if len(texts) > most {
		return fmt.Sprintf("%s … (%d in all)", strings.Join(shown, ", "), len(texts))
	}
	return strings.Join(shown, ", ")
}

// describe has a line for each of the table's columns, and one for all those of the body. coded has the kept ones.
func describe(table *pointfile.Table, guesses []guess, coded *pointfile.Table) (notes []string) {
	const shown = 9
	gaps := make([]int, coded.Points.Dim)
	for at, value := range coded.Points.Coords {
		if math.IsNaN(value) {
			gaps[at%len(gaps)]++
		}
	}
	var body []string
	bodyGaps := 0
	for j, g := range guesses {
		name := table.Name(j)
		if table.Columns == nil {
			name = "x" + name
		} else if name == strconv.Itoa(j+1) {
			name = "column " + name
		}
		switch {
		case g.leftOut != "":
			notes = append(notes, fmt.Sprintf("%s: left out (%s)", name, g.leftOut))
			continue
		case g.inBody:
			body, bodyGaps = append(body, name), bodyGaps+gaps[0]
		default:
			notes = append(notes, fmt.Sprintf("%s: %s%s%s", name, g.Column, g.mergeNote(), gapNote(gaps[0])))
		}
		gaps = gaps[1:]
	}
	if body == nil {
		return notes
	}
	return slices.Insert(notes, 0, listed(body, shown)+": the coordinates of a point"+gapNote(bodyGaps))
}

func (g guess) mergeNote() string {
	const shown = 5
	if g.merged == nil {
		return ""
	}
	return "; also spelled " + listed(g.merged, shown)
}

func gapNote(gaps int) string {
	switch gaps {
	case 0:
		return ""
	case 1:
		return "; 1 gap"
	}
	return fmt.Sprintf("; %d gaps", gaps)
}
