package pointfile

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var pcdStart = regexp.MustCompile(`^\s*(#.*\s+)*(VERSION\s+\S+\s+)?FIELDS\s.*\s+SIZE\s`)

var pcdKeywords = []string{"VERSION", "FIELDS", "SIZE", "TYPE", "COUNT", "WIDTH", "HEIGHT", "VIEWPOINT", "POINTS", "DATA"}

// pcdHeader holds the words after each keyword of the Point Cloud Library's format.
type pcdHeader map[string][]string

// pcdLayout is how the points are stored. A field of several numbers has a column for each.
type pcdLayout struct {
	records
	names []string
	// fieldBytes holds the size of each whole field.
	fieldBytes []int
}

// readPCD reads x, y and z, unless options pick other fields. A point that the sensor missed is NaN, and so a gap.
func readPCD(in *bufio.Reader, options Options) (*Table, error) {
	header, headerLines, err := readPCDHeader(in)
	if err != nil {
		return nil, err
	}
	layout, err := header.layout()
	if err != nil {
		return nil, err
	}
	columns := heading{len(layout.names), layout.names}
	c, err := newCollector("pcd", columns, columns.positions(), options)
	if err != nil {
		return nil, err
	}
	switch encoding := strings.Join(header["DATA"], " "); encoding {
	case "ascii":
		lines := newLineReader(in)
		lines.number = headerLines
		err = addVertices(c, lines, layout.count, true)
	case "binary":
		err = layout.addTo(c, in)
	case "binary_compressed":
		err = layout.addCompressed(c, in)
	default:
		err = fmt.Errorf("line %d: PCD data is ascii, binary or binary_compressed, not %s", headerLines, quoted(encoding))
	}
	if err != nil {
		return nil, err
	}
	return c.finish()
}

func readPCDHeader(in *bufio.Reader) (header pcdHeader, lines int, _ error) {
	header = pcdHeader{}
	for header["DATA"] == nil {
		text, err := in.ReadSlice('\n')
		if err != nil {
			return nil, 0, errors.New("the PCD header has no DATA line; the file may have been cut short, so copy it again")
		}
		lines++
		words := strings.Fields(strings.ToValidUTF8(string(text), "\uFFFD"))
		if len(words) == 0 || words[0][0] == '#' {
			continue
		}
		if !slices.Contains(pcdKeywords, words[0]) {
			return nil, 0, fmt.Errorf("line %d: %s has no meaning in a PCD header; correct it", lines, quoted(words[0]))
		}
		header[words[0]] = words[1:]
	}
	return header, lines, nil
}

// number is the whole number at a place after a keyword: absent without the keyword, and −1 if it is none.
func (h pcdHeader) number(keyword string, place, absent int) int {
	words, given := h[keyword]
	if !given {
		return absent
	}
	if place >= len(words) {
		return -1
	}
	value, err := strconv.ParseUint(words[place], 10, 31)
	if err != nil {
		return -1
	}
	return int(value)
}

func (h pcdHeader) layout() (layout pcdLayout, _ error) {
	layout.count = h.number("POINTS", 0, h.number("WIDTH", 0, -1)*max(h.number("HEIGHT", 0, 1), 0))
	if layout.count < 0 || len(h["TYPE"]) != len(h["FIELDS"]) {
		return layout, errors.New("the PCD header needs a number of POINTS, and a TYPE for each of its FIELDS; correct it")
	}
	for i, name := range h["FIELDS"] {
		kind := scalar{strings.ToLower(h["TYPE"][i])[0], h.number("SIZE", i, -1)}
		count := h.number("COUNT", i, 1)
		isKnown := kind.kind == 'f' && kind.size >= 4 || kind.kind == 'i' || kind.kind == 'u'
		if !isKnown || !slices.Contains([]int{1, 2, 4, 8}, kind.size) || count < 0 || len(layout.names)+count > MaxColumns {
			return layout, fmt.Errorf("the PCD field %s has no valid SIZE, TYPE and COUNT; correct the header", quoted(name))
		}
		for k := range count {
			column := name
			if count > 1 {
				column = fmt.Sprintf("%.40s_%d", name, k)
			}
			layout.names = append(layout.names, column)
			layout.fields = append(layout.fields, field{kind, layout.bytes})
			layout.bytes += kind.size
		}
		layout.fieldBytes = append(layout.fieldBytes, count*kind.size)
	}
	return layout, nil
}

// addCompressed reads two sizes and then LZF data, which holds each field whole.
func (l pcdLayout) addCompressed(c *collector, in io.Reader) error {
	damaged := errors.New("the compressed PCD data is damaged or cut short; copy the file again")
	if err := c.admit(l.count); err != nil {
		return err
	}
	var sizes [8]byte
	if _, err := io.ReadFull(in, sizes[:]); err != nil {
		return damaged
	}
	size := l.count * l.bytes
	if int64(size) > c.options.MaxBytes {
		return fmt.Errorf("%w: the limit is %d bytes once decompressed", ErrTooLarge, c.options.MaxBytes)
	}
	packed, err := io.ReadAll(io.LimitReader(in, int64(binary.LittleEndian.Uint32(sizes[:]))))
	if err != nil {
		return err
	}
	fields, ok := expandLZF(packed, size)
	if !ok {
		return damaged
	}
	rows, offset := make([]byte, size), 0
	for _, width := range l.fieldBytes {
		for row := 0; row < l.count && width > 0; row++ {
			fields = fields[copy(rows[row*l.bytes+offset:][:width], fields):]
		}
		offset += width
	}
	return l.addTo(c, bytes.NewReader(rows))
}

// expandLZF undoes Lehmann's LZF, and reports whether that gave exactly size bytes. The top three bits of a
// control byte are 0 before literal bytes, and else the length of a copy, with 7 for one that the next byte adds to.
func expandLZF(packed []byte, size int) (out []byte, ok bool) {
	for len(packed) >= 2 && len(out) < size {
		length, low := int(packed[0]>>5), int(packed[0]&31)
		packed = packed[1:]
		if length == 0 {
			if low >= len(packed) {
				return nil, false
			}
			out, packed = append(out, packed[:low+1]...), packed[low+1:]
			continue
		}
		if length == 7 {
			length, packed = length+int(packed[0]), packed[1:]
		}
		if len(packed) == 0 {
			return nil, false
		}
		from := len(out) - (low<<8 + int(packed[0]) + 1)
		if from < 0 {
			return nil, false
		}
		// The copy may run on into what it writes.
		for i := range length + 2 {
			out = append(out, out[from+i])
		}
		packed = packed[1:]
	}
	return out, len(out) == size && len(packed) == 0
}
