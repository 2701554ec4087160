package pointfile

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// grouping numbers the distinct values of the column that Options.Group names.
type grouping struct {
	column  int
	numbers map[string]int
}

// setGroupAside takes the column of groups out of those that are stored.
func (c *collector) setGroupAside() error {
	column, err := c.find(strings.TrimSpace(c.options.Group))
	if err != nil {
		return fmt.Errorf("for the groups, %w", err)
	}
	c.groups = &grouping{column, map[string]int{}}
	if at := slices.Index(c.wanted, column); at >= 0 {
		c.wanted = slices.Delete(c.wanted, at, at+1)
		c.leaveOut("column "+c.label(column), "the groups")
	}
	if len(c.wanted) == 0 {
		return fmt.Errorf("column %s names the groups, and no other holds coordinates", printable(c.label(column)))
	}
	return nil
}

// addGroup notes the group of the latest row. 7.0 is the group 7, but whole numbers are compared
// as text, since a long identifier has more digits than a float64.
func (c *collector) addGroup(cell string, value float64, kind cellKind) {
	if kind == decimalCell {
		cell = strconv.FormatFloat(value, 'f', -1, 64)
	}
	number, known := c.groups.numbers[cell]
	if !known {
		number = len(c.groups.numbers)
		c.groups.numbers[strings.Clone(cell)] = number
	}
	c.table.Groups = append(c.table.Groups, number)
}
