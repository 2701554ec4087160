package pointfile

import (
	"strconv"
	"strings"
)

// leastVector is the length from which a list is an embedding or an image, to which a record's other numbers do not
// belong. Shorter ones are as likely a part of the point, as a position is beside a time.
const leastVector = 16

// A Field is a member of a file's records: one column, or a list of numbers that is spread over several.
type Field struct {
	Name string
	// Width is the number of its columns. It is 0 for a field that is left out, and Reason then says why.
	Width  int
	Reason string
	// IsList names the columns NAME_0, NAME_1 and so on. IsPoint says that no other field holds coordinates.
	IsList, IsPoint bool
}

// headingOf gives no names for the 0, 1, 2, … of a data frame that has none.
func headingOf(fields []Field) (h heading) {
	isNamed := false
	for _, f := range fields {
		for i := 0; i < f.Width && h.width <= MaxColumns; i++ {
			name := f.Name
			if f.IsList {
				name += "_" + strconv.Itoa(i)
			}
			isNamed = isNamed || f.Name != "" && name != strconv.Itoa(h.width)
			h.names = append(h.names, name)
			h.width++
		}
	}
	if !isNamed {
		h.names = nil
	}
	return h
}

// noteFields accounts for the fields without columns, and finds the one that is the whole point, if any is.
func (c *collector) noteFields(fields []Field) {
	first, vectors := 0, 0
	for _, f := range fields {
		if f.Reason != "" {
			c.leaveOut("column "+f.Name, f.Reason)
		}
		if f.IsPoint || f.Width >= leastVector {
			c.vectorStart, c.vectorEnd = first, first+f.Width
			vectors++
		}
		first += f.Width
	}
	if vectors > 1 {
		c.vectorEnd = 0
	}
}

// list finds the columns NAME_0, NAME_1 and so on, and their number, which is 0 if there are none.
func (h heading) list(name string) (first, count int) {
	for first < len(h.names) && !strings.EqualFold(h.names[first], name+"_0") {
		first++
	}
	for strings.EqualFold(h.name(first+count), name+"_"+strconv.Itoa(count)) {
		count++
	}
	return first, count
}
