package pointfile

import (
	"fmt"
	"math"
	"slices"

	"github.com/tubular/tubular/geometry/cloud"
)

// A gapRule says what becomes of a row that lacks a coordinate.
type gapRule int

const (
	refuseGaps gapRule = iota
	skipGaps
	keepGaps
)

func (o Options) gapRule() gapRule {
	if o.SkipGaps {
		return skipGaps
	}
	return refuseGaps
}

// finishFindingCoordinates is finish for tables, whose columns may also be labels or an index.
func (c *collector) finishFindingCoordinates() (*Table, error) {
	c.findsCoordinates, c.table.holdsText = len(c.options.Columns) == 0, true
	return c.finish()
}

// finish returns what the options ask for.
func (c *collector) finish() (*Table, error) {
	if c.rows == 0 {
		return nil, errNoPoints
	}
	if !c.options.Cells {
		return c.coordinates(c.options.gapRule())
	}
	table := c.tableOf(firstColumns(len(c.wanted)))
	table.cells = c
	return table, nil
}

// coordinates returns the stored columns that hold coordinates, or the first bad cell in them.
func (c *collector) coordinates(gaps gapRule) (*Table, error) {
	kept, leftOut := c.sortColumns()
	if kept == nil {
		return nil, fmt.Errorf("no column holds coordinates: %s is %s; if it is one, pick it by --columns",
			printable("column "+c.label(c.wanted[0])), c.reasons[0])
	}
	// A square table may be a matrix of distances, which would pass for points without some of its rows.
	if gaps == skipGaps && c.rows == len(kept) {
		gaps = refuseGaps
	}
	if err := c.firstBadCell(kept, gaps); err != nil {
		return nil, err
	}
	table := c.tableOf(kept)
	table.LeftOut = slices.Concat(table.LeftOut, leftOut)
	if c.findsCoordinates {
		table = c.withoutWholeLabels(table, kept)
	}
	if gaps != skipGaps || !slices.ContainsFunc(kept, func(k int) bool { return c.tallies[k].gaps > 0 }) {
		return table, nil
	}
	return table, table.SkipGaps()
}

// sortColumns sets the reasons that names and tallies give, and returns the stored columns that have none.
func (c *collector) sortColumns() (kept []int, leftOut []Omission) {
	if !c.findsCoordinates {
		return firstColumns(len(c.wanted)), nil
	}
	hasPosition := c.namesPosition()
	for k, tally := range c.tallies {
		column := c.wanted[k]
		c.reasons[k] = c.whyNoCoordinate(column, tally, hasPosition)
		switch {
		case c.reasons[k] == "":
			kept = append(kept, k)
		case tally.blanks < c.rows || c.name(column) != "":
			leftOut = append(leftOut, Omission{"column " + c.label(column), c.reasons[k]})
		}
	}
	return kept, leftOut
}

func (c *collector) firstBadCell(kept []int, gaps gapRule) error {
	var first *oddCell
	var where int
	for _, k := range kept {
		bad := []*oddCell{c.tallies[k].flaw}
		if gaps == refuseGaps {
			bad = append(bad, c.tallies[k].gap)
		}
		for _, cell := range bad {
			if cell != nil && (first == nil || cell.row < first.row) {
				first, where = cell, k
			}
		}
	}
	if first == nil {
		return nil
	}
	return c.cellError(where, first.row, first.text)
}

// tableOf returns the stored columns with the given indices.
func (c *collector) tableOf(kept []int) *Table {
	table := c.table
	table.Sources, table.picked = subset(c.wanted, kept), len(c.options.Columns) > 0
	for _, k := range kept {
		table.Used = append(table.Used, c.label(c.wanted[k]))
	}
	if slices.ContainsFunc(kept, func(k int) bool { return c.name(c.wanted[k]) != "" }) {
		table.Columns = slices.Clone(table.Used)
	}
	table.Points = cloud.Cloud{Dim: len(kept), Coords: c.gather(kept)}
	return &table
}

// SkipGaps leaves out the rows that hold a NaN, and counts them in the Account. It fails if none is left.
func (t *Table) SkipGaps() error {
	var complete []int
	gaps := make([]int, t.Points.Dim)
	for i := range t.Points.Len() {
		isComplete := true
		for j, value := range t.Points.At(i) {
			if math.IsNaN(value) {
				gaps[j]++
				isComplete = false
			}
		}
		if isComplete {
			complete = append(complete, i)
		}
	}
	skipped := t.Points.Len() - len(complete)
	if skipped == 0 {
		return nil
	}
	worst := slices.Index(gaps, slices.Max(gaps))
	name := printable(heading{names: t.Used}.label(worst))
	if complete == nil {
		return fmt.Errorf("every row has a gap, and column %s has %d; fill them, or pick other columns with --columns", name, gaps[worst])
	}
	omission := Omission{fmt.Sprintf("%d rows", skipped), fmt.Sprintf("gaps, %d of them in column %s", gaps[worst], name)}
	if skipped == 1 {
		row := slices.IndexFunc(t.Points.Coords, math.IsNaN) / t.Points.Dim
		omission = Omission{"1 row", fmt.Sprintf("a gap at %s, column %s", t.Where(row), name)}
	}
	t.keepRows(complete, omission)
	// A column that is no coordinate here may have gaps of its own.
	if t.unabridged != nil {
		t.unabridged.keepRows(complete, omission)
		if slices.ContainsFunc(t.unabridged.Points.Coords, math.IsNaN) {
			t.unabridged = nil
		}
	}
	return nil
}

func (t *Table) keepRows(rows []int, why Omission) {
	t.GapRows += t.Points.Len() - len(rows)
	t.LeftOut = append(slices.Clone(t.LeftOut), why)
	t.Points = t.Points.Pick(rows)
	if t.Groups != nil {
		t.Groups = renumbered(subset(t.Groups, rows))
	}
	if t.origins != nil {
		rows = subset(t.origins, rows)
	}
	t.origins = rows
}

// renumbered counts groups from 0 in the order of first appearance.
func renumbered(groups []int) []int {
	numbers := map[int]int{}
	for i, group := range groups {
		if _, known := numbers[group]; !known {
			numbers[group] = len(numbers)
		}
		groups[i] = numbers[group]
	}
	return groups
}

// InFileRows returns results, which have a row for each point, with a row of NaN wherever SkipGaps left one out.
func (t *Table) InFileRows(results cloud.Cloud) cloud.Cloud {
	if t.GapRows == 0 {
		return results
	}
	all := cloud.Cloud{Dim: results.Dim, Coords: slices.Repeat([]float64{math.NaN()}, (results.Len()+t.GapRows)*results.Dim)}
	for i := range results.Len() {
		copy(all.At(t.origin(i)), results.At(i))
	}
	return all
}
