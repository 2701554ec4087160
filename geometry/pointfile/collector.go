package pointfile

import (
	"fmt"
	"slices"
)

const blockValues = 1 << 16

// collector gathers the rows of any format into a Table, within the limits.
type collector struct {
	heading
	options Options
	table   Table
	// wanted holds the file's columns that are stored, and tallies what each has held so far.
	wanted  []int
	tallies []tally
	numbers numberStyle
	// groups is nil unless the options name a column of them.
	groups *grouping
	// texts holds, under Options.Cells, what the numbers of each of the file's columns do not say.
	texts     []texts
	textBytes int
	// findsCoordinates says that a column may be a label or an index, and reasons which are.
	findsCoordinates bool
	reasons          []string
	// The columns from vectorStart up to vectorEnd, unless that is 0, are the only ones that may be coordinates.
	vectorStart, vectorEnd int
	// written is the table's text under Options.KeepText, or nil.
	written *transcript
	// blocks hold the rows, so that growing copies nothing.
	blocks         [][]float64
	rows, mostRows int
}

// newCollector stores the columns that the options pick, or else the positions, which formats
// with fixed coordinates give, or else every column.
func newCollector(format string, columns heading, positions []int, options Options) (*collector, error) {
	if columns.width > MaxColumns {
		return nil, errTooManyColumns
	}
	if columns.width < 1 {
		return nil, errNoPoints
	}
	c := &collector{heading: columns, options: options, wanted: positions}
	c.table.Format = format
	switch {
	case len(options.Columns) > 0:
		var err error
		if c.wanted, err = columns.pick(options.Columns); err != nil {
			return nil, err
		}
	case positions == nil:
		c.wanted = firstColumns(columns.width)
	default:
		for column := range columns.width {
			if !slices.Contains(positions, column) {
				c.leaveOut("column "+c.label(column), "not a position")
			}
		}
	}
	if options.Group != "" {
		if err := c.setGroupAside(); err != nil {
			return nil, err
		}
	}
	c.tallies, c.mostRows = make([]tally, len(c.wanted)), min(options.MaxPoints, options.MaxValues/len(c.wanted))
	c.reasons = make([]string, len(c.wanted))
	if options.Cells {
		c.texts = make([]texts, columns.width)
	}
	return c, nil
}

func (c *collector) leaveOut(part, reason string) {
	c.table.LeftOut = append(c.table.LeftOut, Omission{part, reason})
}

// admit refuses a number of rows that is past the limits.
func (c *collector) admit(rows int) error { return c.options.Admit(rows, len(c.wanted)) }

// Admit refuses a table that is past the limits of the options that a registered reader got.
func (o Options) Admit(rows, columns int) error {
	if columns > MaxColumns {
		return errTooManyColumns
	}
	if rows > o.MaxPoints {
		return fmt.Errorf("%w: the limit is %d points; use a random subset", ErrTooLarge, o.MaxPoints)
	}
	return o.AdmitValues(int64(rows) * int64(columns))
}

// AdmitValues is Admit for a count of numbers.
func (o Options) AdmitValues(count int64) error {
	if count > int64(o.MaxValues) {
		return fmt.Errorf("%w: the limit is %d numbers; use fewer points or columns", ErrTooLarge, o.MaxValues)
	}
	return nil
}

// newRow makes room for one more point, found on the given line, or 0 in a file without lines.
func (c *collector) newRow(line int) ([]float64, error) {
	if c.rows >= c.mostRows {
		return nil, c.admit(c.rows + 1)
	}
	if c.texts != nil {
		if err := c.checkText(); err != nil {
			return nil, err
		}
	}
	if line > 0 {
		c.table.runs = withLine(c.table.runs, c.rows, line)
	}
	c.rows++
	width, last := len(c.wanted), len(c.blocks)-1
	if last < 0 || len(c.blocks[last]) == cap(c.blocks[last]) {
		// A first block that holds every row saves joining them.
		room := max(min(c.rows, 1+blockValues/width), min(c.options.expectedRows, c.mostRows, int(c.options.fileBytes/int64(c.width)))-c.rows)
		c.blocks = append(c.blocks, make([]float64, 0, width*room))
		last++
	}
	filled := len(c.blocks[last])
	c.blocks[last] = c.blocks[last][:filled+width]
	return c.blocks[last][filled:], nil
}

// addCells adds a row of text. Cells that are no numbers are judged once their column is whole.
func (c *collector) addCells(line int, cells []string) error {
	row, err := c.newRow(line)
	if err != nil {
		return err
	}
	for k, column := range c.wanted {
		value, kind := c.numbers.parse(cells[column])
		row[k] = c.note(c.rows-1, k, cells[column], value, kind)
	}
	if c.groups != nil {
		cell := cells[c.groups.column]
		value, kind := c.numbers.parse(cell)
		c.addGroup(cell, value, kind)
	}
	return nil
}

func (c *collector) cellError(k, row int, cell string) error {
	return fmt.Errorf("%s, column %s: %s", c.table.Where(row), printable(c.label(c.wanted[k])), c.numbers.complaint(cell))
}

func (c *collector) gather(kept []int) []float64 {
	if len(kept) == len(c.wanted) {
		if len(c.blocks) > 1 {
			c.blocks = [][]float64{slices.Concat(c.blocks...)}
		}
		return c.blocks[0]
	}
	coords := make([]float64, 0, c.rows*len(kept))
	for _, block := range c.blocks {
		for ; len(block) > 0; block = block[len(c.wanted):] {
			for _, k := range kept {
				coords = append(coords, block[k])
			}
		}
	}
	return coords
}
