package pointfile

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

var plyScalars = map[string]scalar{
	"char": {'i', 1}, "uchar": {'u', 1}, "short": {'i', 2}, "ushort": {'u', 2}, "int": {'i', 4}, "uint": {'u', 4},
	"int8": {'i', 1}, "uint8": {'u', 1}, "int16": {'i', 2}, "uint16": {'u', 2}, "int32": {'i', 4}, "uint32": {'u', 4},
	"float": {'f', 4}, "double": {'f', 8}, "float32": {'f', 4}, "float64": {'f', 8},
}

var plyEncodings = []string{"ascii", "binary_little_endian", "binary_big_endian"}

type plyElement struct {
	name        string
	count       int
	properties  []string
	fields      []field
	recordBytes int
	hasList     bool
}

type plyHeader struct {
	binary, bigEndian bool
	elements          []plyElement
	lines             int
}

// readPLY reads the vertex element of a PLY file: x, y and z, unless options pick other properties.
func readPLY(in *bufio.Reader, options Options) (*Table, error) {
	header, err := readPLYHeader(in)
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(header.elements, func(e plyElement) bool { return e.name == "vertex" })
	if at < 0 {
		return nil, errors.New("the PLY header has no vertex element, so the file holds no points")
	}
	before, vertex := header.elements[:at], header.elements[at]
	if vertex.hasList || (header.binary && slices.ContainsFunc(before, func(e plyElement) bool { return e.hasList })) {
		return nil, errors.New("this PLY file has lists in or before its vertices; save it again with plain vertices first")
	}
	columns := heading{len(vertex.properties), vertex.properties}
	positions, err := columns.pick([]string{"x", "y", "z"})
	if err != nil {
		// Without a z, the points lie in the plane; without x and y, every property counts.
		positions, _ = columns.pick([]string{"x", "y"})
	}
	c, err := newCollector("ply", columns, positions, options)
	if err != nil {
		return nil, err
	}
	isLast := at == len(header.elements)-1
	if header.binary {
		err = addPLYBinary(c, in, header.bigEndian, before, vertex)
	} else {
		err = addPLYText(c, in, header.lines, before, vertex, isLast)
	}
	if err != nil {
		return nil, err
	}
	return c.finish()
}

func addPLYText(c *collector, in io.Reader, headerLines int, before []plyElement, vertex plyElement, isLast bool) error {
	lines := newLineReader(in)
	lines.number = headerLines
	for _, element := range before {
		for range element.count {
			if _, ok := lines.next(); !ok {
				break
			}
		}
	}
	return addVertices(c, lines, vertex.count, isLast)
}

func addPLYBinary(c *collector, in io.Reader, bigEndian bool, before []plyElement, vertex plyElement) error {
	for _, element := range before {
		if _, err := io.CopyN(io.Discard, in, int64(element.count)*int64(element.recordBytes)); err != nil {
			return cutShortError(vertex.count, 0)
		}
	}
	return records{count: vertex.count, bytes: vertex.recordBytes, fields: vertex.fields, bigEndian: bigEndian}.addTo(c, in)
}

func readPLYHeader(in *bufio.Reader) (plyHeader, error) {
	var header plyHeader
	for header.lines < MaxColumns {
		text, err := in.ReadSlice('\n')
		header.lines++
		words := strings.Fields(string(text))
		if len(words) > 0 && words[0] == "end_header" {
			return header, nil
		}
		if err != nil {
			break
		}
		if !header.add(words) {
			return header, fmt.Errorf("line %d: %s has no meaning in a PLY header; correct it", header.lines, quoted(strings.Join(words, " ")))
		}
	}
	return header, errors.New("the PLY header has no end_header line; the file may have been cut short, so copy it again")
}

// add takes in one line of the header, and reports whether it made sense.
func (h *plyHeader) add(words []string) bool {
	switch {
	case len(words) == 0 || words[0] == "ply" || words[0] == "comment" || words[0] == "obj_info":
		return true
	case len(words) < 3:
		return false
	case words[0] == "format":
		h.binary, h.bigEndian = words[1] != "ascii", words[1] == "binary_big_endian"
		return slices.Contains(plyEncodings, words[1])
	case words[0] == "element":
		count, err := strconv.ParseUint(words[2], 10, 40)
		h.elements = append(h.elements, plyElement{name: words[1], count: int(count)})
		return err == nil
	case words[0] != "property" || len(h.elements) == 0:
		return false
	}
	e := &h.elements[len(h.elements)-1]
	kind, ok := plyScalars[words[1]]
	e.properties, e.fields = append(e.properties, strings.ToValidUTF8(words[2], "\uFFFD")), append(e.fields, field{kind, e.recordBytes})
	e.recordBytes += kind.size
	e.hasList = e.hasList || words[1] == "list"
	return ok || words[1] == "list"
}
