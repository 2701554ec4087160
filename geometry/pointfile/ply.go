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
	"int64": {'i', 8}, "uint64": {'u', 8},
}

var plyEncodings = []string{"ascii", "binary_little_endian", "binary_big_endian"}

type plyElement struct {
	name       string
	count      int
	properties []string
	fields     []field
	// counts holds the type of each list's length, and the zero value for any other property.
	counts      []scalar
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
	positions := columns.positions()
	c, err := newCollector("ply", columns, positions, options)
	if err != nil {
		return nil, err
	}
	faces, after := c.newPolygons(positions), header.elements[at+1:]
	if header.binary {
		if err := addPLYBinary(c, in, header.bigEndian, before, vertex); err != nil {
			return nil, err
		}
		faces.addPLYBinary(in, header.bigEndian, after)
		return c.finishMesh(faces)
	}
	lines := newLineReader(in)
	lines.number = header.lines
	skipElements(lines, before)
	if err := addVertices(c, lines, vertex.count, len(after) == 0); err != nil {
		return nil, err
	}
	faces.addPLYText(lines, after)
	return c.finishMesh(faces)
}

// positions finds x, y and z. Without a z, the points lie in the plane. Without x and y it is nil, and every column counts.
func (h heading) positions() []int {
	positions, err := h.pick([]string{"x", "y", "z"})
	if err != nil {
		positions, _ = h.pick([]string{"x", "y"})
	}
	return positions
}

func skipElements(lines *lineReader, elements []plyElement) {
	for _, element := range elements {
		for range element.count {
			if _, ok := lines.next(); !ok {
				break
			}
		}
	}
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
	var count scalar
	if words[1] == "list" && len(words) >= 5 {
		count, words = plyScalars[words[2]], words[2:]
		if count.size == 0 {
			return false
		}
	}
	kind, ok := plyScalars[words[1]]
	e.properties = append(e.properties, strings.ToValidUTF8(words[2], "\uFFFD"))
	e.fields, e.counts = append(e.fields, field{kind, e.recordBytes}), append(e.counts, count)
	e.recordBytes += kind.size
	e.hasList = e.hasList || count.size > 0
	return ok
}
