package pointfile

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/tubular/tubular/geometry/mesh"
)

// Binary STL has 80 bytes of any text and a count. Each facet is a normal, three vertices and two spare bytes.
const stlTextBytes, stlHeaderBytes, stlFacetBytes = 80, 84, 50

var textSTLStart = regexp.MustCompile(`(?i)^\s*solid\b[^\r\n]*\s+(facet\s+normal|endsolid)`)

// isBinarySTL goes by the numbers, as the format has no magic, and its header often begins with "solid" too.
func isBinarySTL(start []byte) bool {
	// Four bytes of text read as a count of at least 9·2²⁴, and other bytes soon read as an absurd length.
	const mostFacets, shortest, longest = 1 << 27, 1e-37, 1e15
	if len(start) < stlHeaderBytes+stlFacetBytes {
		return false
	}
	count := int(binary.LittleEndian.Uint32(start[stlTextBytes:]))
	facets := start[stlHeaderBytes:]
	for i := range min(count, len(facets)/stlFacetBytes) {
		for _, vertex := range facetVertices(facets[i*stlFacetBytes:]) {
			for _, v := range vertex {
				if v != 0 && (math.IsNaN(v) || math.Abs(v) < shortest || math.Abs(v) > longest) {
					return false
				}
			}
		}
	}
	return count > 0 && count < mostFacets
}

func facetVertices(facet []byte) (vertices [3]mesh.Vector) {
	for i := range 9 {
		vertices[i/3][i%3] = scalar{'f', 4}.decode(facet[12+4*i:], false)
	}
	return vertices
}

// stlMesh makes one point of each vertex, which STL writes again for every facet that it is in.
type stlMesh struct {
	*collector
	faces   *polygons
	numbers map[mesh.Vector]int
}

func newSTLMesh(options Options) (*stlMesh, error) {
	options.expectedRows = 0
	c, err := newCollector("stl", xyz(), nil, options)
	if err != nil {
		return nil, err
	}
	return &stlMesh{c, c.newPolygons(firstColumns(3)), map[mesh.Vector]int{}}, nil
}

func (s *stlMesh) addFacet(vertices [3]mesh.Vector) error {
	var corners [3]int
	for i, vertex := range vertices {
		number, known := s.numbers[vertex]
		if !known {
			number = s.rows
			s.numbers[vertex] = number
			if err := s.addPosition(vertex); err != nil {
				return err
			}
		}
		corners[i] = number
	}
	s.faces.add(corners[:]...)
	return nil
}

func readBinarySTL(in *bufio.Reader, options Options) (*Table, error) {
	s, err := newSTLMesh(options)
	if err != nil {
		return nil, err
	}
	buffer := make([]byte, stlHeaderBytes)
	if _, err := io.ReadFull(in, buffer); err != nil {
		return nil, err
	}
	count, facet := int(binary.LittleEndian.Uint32(buffer[stlTextBytes:])), buffer[:stlFacetBytes]
	for held := range count {
		if _, err := io.ReadFull(in, facet); err != nil {
			return nil, fmt.Errorf("the STL header declares %d facets, but the file holds %d; "+
				"it may have been cut short, so copy it again", count, held)
		}
		if err := s.addFacet(facetVertices(facet)); err != nil {
			return nil, err
		}
	}
	if _, err := io.ReadFull(in, facet); err == nil {
		return nil, fmt.Errorf("the STL header declares %d facets, but the file holds more; save it again", count)
	}
	return s.finishMesh(s.faces)
}

// readTextSTL reads every solid of the file.
func readTextSTL(in *bufio.Reader, options Options) (*Table, error) {
	s, err := newSTLMesh(options)
	if err != nil {
		return nil, err
	}
	lines := newLineReader(in)
	var cells []string
	var vertices []mesh.Vector
	isOpen := false
	for l, ok := lines.next(); ok; l, ok = lines.next() {
		cells = split(cells[:0], l.text, ' ')
		switch strings.ToLower(cells[0]) {
		case "facet":
			isOpen = true
		case "endsolid", "end":
			isOpen = false
		case "vertex":
			vertex, ok := parseVector(cells[1:])
			if !ok || len(vertices) == 3 {
				return nil, fmt.Errorf("line %d: %s should be one of a facet's three vertices; correct it", l.number, quoted(l.text))
			}
			vertices = append(vertices, vertex)
		case "endloop":
			if len(vertices) != 3 {
				return nil, fmt.Errorf("line %d ends a facet of %d vertices, where STL has 3; correct it", l.number, len(vertices))
			}
			if err := s.addFacet([3]mesh.Vector(vertices)); err != nil {
				return nil, err
			}
			vertices = vertices[:0]
		}
	}
	if lines.err != nil {
		return nil, lines.err
	}
	if isOpen {
		return nil, fmt.Errorf("the STL file ends on line %d without endsolid; it may have been cut short, so copy it again", lines.number)
	}
	return s.finishMesh(s.faces)
}

func parseVector(cells []string) (vector mesh.Vector, ok bool) {
	if len(cells) != len(vector) {
		return vector, false
	}
	for i, cell := range cells {
		// Some programs write the decimal mark of their locale.
		value, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64)
		if err != nil {
			return vector, false
		}
		vector[i] = value
	}
	return vector, true
}
