package pointfile

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// A Grid makes a Table of a registered format's cells, by the rules of a text table. Every cell of a wanted
// column must be set. The columns may come in any order, but each from its first row to its last.
type Grid struct {
	c *collector
	// places holds each of the file's columns' place among those that are stored, or −1.
	places []int
	// textRead counts the bytes of all texts, which a format may store once and repeat without end.
	textRead int64
}

// NewGrid makes room for a table, unless it is past the limits.
func NewGrid(format string, fields []Field, rows int, options Options) (*Grid, error) {
	columns := headingOf(fields)
	if columns.width == 0 && len(fields) > 0 && fields[0].Reason != "" {
		return nil, fmt.Errorf("%w: column %s is left out (%s); save columns or lists of numbers",
			errNoPoints, quoted(fields[0].Name), printable(fields[0].Reason))
	}
	c, err := newCollector(format, columns, nil, options)
	if err != nil {
		return nil, err
	}
	if err := c.admit(rows); err != nil {
		return nil, err
	}
	c.noteFields(fields)
	c.rows, c.blocks = rows, [][]float64{make([]float64, rows*len(c.wanted))}
	places := slices.Repeat([]int{-1}, c.width)
	for k, column := range c.wanted {
		places[column] = k
	}
	return &Grid{c: c, places: places}, nil
}

// Wants reports whether the options ask for any of so many columns, from the first on.
func (g *Grid) Wants(first, count int) bool {
	isGroup := g.c.groups != nil && g.c.groups.column >= first && g.c.groups.column < first+count
	return isGroup || slices.ContainsFunc(g.places[first:first+count], func(k int) bool { return k >= 0 })
}

func (g *Grid) set(row, column int, cell string, value float64, kind cellKind) {
	c := g.c
	if k := g.places[column]; k >= 0 {
		c.blocks[0][row*len(c.wanted)+k] = c.note(row, k, cell, value, kind)
	} else if c.groups != nil && column == c.groups.column {
		if kind == wholeCell && cell == "" {
			kind = decimalCell
		}
		c.addGroup(cell, value, kind)
	}
}

// SetGap leaves a cell empty.
func (g *Grid) SetGap(row, column int) { g.set(row, column, "", 0, blankCell) }

// SetFloat takes NaN for a gap.
func (g *Grid) SetFloat(row, column int, value float64) {
	switch {
	case math.IsNaN(value):
		g.SetGap(row, column)
	case math.IsInf(value, 0):
		g.set(row, column, strconv.FormatFloat(value, 'g', -1, 64), 0, missingCell)
	default:
		g.set(row, column, "", value, decimalCell)
	}
}

// SetInteger keeps every digit of a long identifier.
func (g *Grid) SetInteger(row, column int, value int64) {
	digits := ""
	if math.Abs(float64(value)) >= powersOfTen[exactDigits] {
		digits = strconv.FormatInt(value, 10)
	}
	g.set(row, column, digits, float64(value), wholeCell)
}

// SetText reads a cell as a text table's is read, so it may be a number or a word for a gap.
func (g *Grid) SetText(row, column int, text string) error {
	g.textRead += int64(len(text))
	if g.textRead > g.c.options.MaxBytes {
		return tooManyBytes(g.c.options.MaxBytes)
	}
	text = strings.TrimSpace(strings.ToValidUTF8(text, "\uFFFD"))
	value, kind := g.c.numbers.parse(text)
	g.set(row, column, text, value, kind)
	return g.c.checkText()
}

// Table returns what the options ask for.
func (g *Grid) Table() (*Table, error) { return g.c.finishFindingCoordinates() }
