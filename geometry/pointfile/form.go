package pointfile

import (
	"encoding/json/jsontext"
	"math"
	"slices"
	"strings"

	"github.com/tubular/tubular/geometry/cloud"
)

// A Form says how a column's numbers are written. The zero value writes them as NumberText does.
type Form struct {
	// Text, unless nil, gives the label or date that a number stands for. An empty one is a gap.
	Text func(value float64) string
	// Literal says that JSON takes every Text as it is, without quotation marks.
	Literal bool
	// Number, unless nil, gives what a format without text holds in place of a number.
	Number func(value float64) float64
	// The rest lets a format with types choose one. Count, unless 0, says that the numbers are indices below it.
	// Layout, unless empty, says that they are seconds from 1970, which Text writes in this layout of package time.
	// Whole says that they are whole numbers.
	Count  int
	Layout string
	Whole  bool
}

// IsLiteral reports whether a text is a number, true or false as JSON writes them.
func IsLiteral(text string) bool {
	value := jsontext.Value(text)
	return text == "true" || text == "false" || value.Kind() == '0' && value.IsValid()
}

// HoldsText reports whether the format of a file's name has a place for labels and dates.
func HoldsText(name string) bool {
	extension, _ := splitExtension(name)
	return extension == ".json" || extension == geoJSONExtension || tableSeparators[extension] != 0 || layouts[extension].open != nil
}

var tableSeparators = map[string]byte{".csv": ',', ".tsv": '\t', ".txt": ' ', ".xyz": ' '}

func (f Form) text(value float64) string {
	switch {
	case math.IsNaN(value):
		return ""
	case f.Text == nil:
		return NumberText(value)
	}
	return f.Text(value)
}

func (f Form) number(value float64) float64 {
	if f.Number == nil || math.IsNaN(value) {
		return value
	}
	return f.Number(value)
}

// AppendJSON adds a cell as a JSON value. A gap is null.
func (f Form) AppendJSON(buffer []byte, value float64) []byte {
	switch text := f.text(value); {
	case text == "" || math.IsInf(value, 0):
		return append(buffer, "null"...)
	case f.Text == nil || f.Literal:
		return append(buffer, text...)
	default:
		return appendJSONText(buffer, text)
	}
}

func appendJSONText(buffer []byte, text string) []byte {
	// The only error is for invalid UTF-8, which is replaced.
	buffer, _ = jsontext.AppendQuote(buffer, text)
	return buffer
}

// cell is a value as one cell of a text table.
func (f Form) cell(value float64, separator byte) string {
	text := f.text(value)
	switch {
	case text == "" && separator == ' ':
		return "NA"
	case f.Text == nil:
		return text
	case isFormula(text):
		text = "'" + text
	}
	if strings.ContainsAny(text, "\t;,|\"#%\r\n") || strings.IndexByte(text, separator) >= 0 || strings.HasPrefix(text, "//") {
		return `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
	}
	return text
}

// isFormula reports whether a spreadsheet would run a text, once it is without any apostrophes before it.
func isFormula(text string) bool {
	bare := strings.TrimLeft(text, "'")
	if len(bare) < 2 || !strings.Contains("=+-@", bare[:1]) {
		return false
	}
	_, kind := numberStyle{}.parse(bare)
	return !kind.isNumber()
}

// unguardedText takes off the apostrophe that keeps a spreadsheet from running a label.
func unguardedText(cell string) string {
	if cell[0] == '\'' && isFormula(cell) {
		cell = cell[1:]
	}
	return strings.ToValidUTF8(cell, "\uFFFD")
}

type rowAppender = func(buffer []byte, row int, point []float64) []byte

// formRows writes rows in their forms, as far as a format allows. plain is its way with numbers.
func formRows(extension string, columns []string, forms []Form, plain rowAppender) rowAppender {
	if extension == ".json" {
		return jsonFormRows(columns, forms)
	}
	if separator, isTable := tableSeparators[extension]; isTable {
		return func(buffer []byte, _ int, point []float64) []byte {
			for j, value := range point {
				buffer = append(append(buffer, forms[j].cell(value, separator)...), separator)
			}
			buffer[len(buffer)-1] = '\n'
			return buffer
		}
	}
	numbers := make([]float64, len(forms))
	return func(buffer []byte, row int, point []float64) []byte {
		for j, value := range point {
			numbers[j] = forms[j].number(value)
		}
		return plain(buffer, row, numbers)
	}
}

func jsonFormRows(columns []string, forms []Form) rowAppender {
	brackets, keys := "[]", make([][]byte, len(forms))
	if len(columns) > 0 && !hasRepeats(columns) {
		brackets = "{}"
		for j, name := range columns {
			keys[j] = append(appendJSONText(nil, name), ':')
		}
	}
	return func(buffer []byte, row int, point []float64) []byte {
		if row > 0 {
			buffer = append(buffer, ',')
		}
		buffer = append(buffer, '\n', brackets[0])
		for j, value := range point {
			buffer = append(forms[j].AppendJSON(append(buffer, keys[j]...), value), ',')
		}
		buffer[len(buffer)-1] = brackets[1]
		return buffer
	}
}

// copyForm writes column j of a table of cells, given the number of a row.
func (t *Table) copyForm(j int) Form {
	form := Form{
		Text:    func(row float64) string { return t.Text(int(row), j) },
		Number:  func(row float64) float64 { return t.Points.At(int(row))[j] },
		Literal: true,
		Count:   t.Points.Len(),
	}
	for i := 0; i < t.Points.Len() && form.Literal; i++ {
		word := t.Word(i, j)
		form.Literal = word == "" || word == "null" || IsLiteral(word)
	}
	return form
}

// Beside puts results, a row for each of the table's, after those of the file's columns that the table left out,
// such as identifiers. It returns what NewFormWriter takes. Only a table that came from one read with
// Options.Cells has any such columns.
func (t *Table) Beside(names []string, results cloud.Cloud) (columns []string, forms []Form, rows cloud.Cloud) {
	if t.whole != nil {
		for j, source := range t.whole.Sources {
			if !slices.Contains(t.Sources, source) && t.whole.cells.tallies[j].gaps < t.whole.Points.Len() {
				columns, forms = append(columns, t.whole.Used[j]), append(forms, t.whole.copyForm(j))
			}
		}
	}
	if forms == nil {
		return names, nil, results
	}
	rows = cloud.New(results.Len(), len(forms)+results.Dim)
	for i := range results.Len() {
		for j := range forms {
			rows.At(i)[j] = float64(t.origin(i))
		}
		copy(rows.At(i)[len(forms):], results.At(i))
	}
	return append(columns, names...), append(forms, make([]Form, results.Dim)...), rows
}

// LeavesOutText reports whether any of the file's columns that the table left out holds text.
func (t *Table) LeavesOutText() bool {
	for j := 0; t.whole != nil && j < len(t.whole.Sources); j++ {
		if t.whole.cells.tallies[j].texts > 0 && !slices.Contains(t.Sources, t.whole.Sources[j]) {
			return true
		}
	}
	return false
}
