package pointfile

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/tubular/tubular/geometry/mesh"
)

// A closed mesh has two triangles for each vertex, so cornersPerPoint leaves room for one at the limit of points.
const cornersPerPoint = 8

// polygons gathers the faces of a mesh. A fault in them costs only the faces: the vertices are points still.
type polygons struct {
	// corners holds every polygon's vertices, counted from 0, and ends the place where each polygon stops.
	corners, ends []int32
	most          int
	// fault is the first reason not to use them.
	fault string
}

// newPolygons returns nil unless the options ask for faces, and the stored columns are the three positions.
func (c *collector) newPolygons(positions []int) *polygons {
	isPosition := slices.Equal(slices.Sorted(slices.Values(c.wanted)), slices.Sorted(slices.Values(positions)))
	if !c.options.Faces || len(positions) != 3 || !isPosition {
		return nil
	}
	return &polygons{most: min(cornersPerPoint*c.mostRows, 1<<30)}
}

// wanted reports whether more faces are worth reading.
func (p *polygons) wanted() bool { return p != nil && p.fault == "" }

func (p *polygons) fail(format string, values ...any) {
	if p.wanted() {
		p.fault = fmt.Sprintf(format, values...)
	}
}

func (p *polygons) addCorner(vertex int) {
	switch {
	case vertex < 0 || vertex >= p.most:
		p.fail("face %d names a vertex that is not there", len(p.ends)+1)
	case len(p.corners) >= p.most:
		p.fail("they have over %d corners", p.most)
	default:
		p.corners = append(p.corners, int32(vertex))
	}
}

// end closes the polygon of the corners since the last.
func (p *polygons) end() {
	start := 0
	if len(p.ends) > 0 {
		start = int(p.ends[len(p.ends)-1])
	}
	if len(p.corners)-start < 3 {
		p.corners = p.corners[:start]
		return
	}
	p.ends = append(p.ends, int32(len(p.corners)))
}

func (p *polygons) add(vertices ...int) {
	if !p.wanted() {
		return
	}
	for _, vertex := range vertices {
		p.addCorner(vertex)
	}
	p.end()
}

// addCounted reads so many lines, each with a count after the skipped cells, and then that many vertices.
func (p *polygons) addCounted(lines *lineReader, count, skipped int) {
	var cells []string
	for face := 0; face < count && p.wanted(); face++ {
		l, ok := lines.next()
		if !ok {
			p.cutShort(count, face)
			return
		}
		cells = split(cells[:0], l.text, ' ')
		list := cells[min(skipped, len(cells)-1):]
		corners, err := strconv.Atoi(list[0])
		if err != nil || corners < 0 || corners >= len(list) {
			p.fail("line %d is no face", l.number)
			return
		}
		for _, cell := range list[1 : 1+corners] {
			vertex, err := strconv.Atoi(cell)
			if err != nil {
				p.fail("line %d is no face", l.number)
			}
			p.addCorner(vertex)
		}
		p.end()
	}
}

func (p *polygons) cutShort(declared, held int) {
	p.fail("the header declares %d, but the file holds %d", declared, held)
}

// finishMesh is finish for a file that may have faces. One that touches a vertex with a gap is left out with it.
func (c *collector) finishMesh(p *polygons) (*Table, error) {
	table, err := c.finish()
	if err != nil || p == nil {
		return table, err
	}
	if len(p.corners) > 0 && int(slices.Max(p.corners)) >= c.rows {
		p.fail("one names a vertex past the file's %d", c.rows)
	}
	if p.fault != "" {
		table.LeftOut = append(table.LeftOut, Omission{"the faces", p.fault})
		return table, nil
	}
	place := slices.Repeat([]int32{-1}, c.rows)
	for i := range table.Points.Len() {
		place[table.origin(i)] = int32(i)
	}
	for i, vertex := range p.corners {
		p.corners[i] = place[vertex]
	}
	start := int32(0)
	for _, end := range p.ends {
		if polygon := p.corners[start:end]; !slices.Contains(polygon, -1) {
			table.Faces = mesh.Triangulate(table.Faces, table.Points, polygon)
		}
		start = end
	}
	return table, nil
}

// xyz is the heading of a format that holds only positions.
func xyz() heading { return heading{3, []string{"x", "y", "z"}} }

// addPosition adds a row to a collector of xyz.
func (c *collector) addPosition(position mesh.Vector) error {
	row, err := c.newRow(0)
	if err != nil {
		return err
	}
	for k, column := range c.wanted {
		row[k] = position[column]
		if row[k]-row[k] != 0 {
			return c.cellError(k, c.rows-1, fmt.Sprint(row[k]))
		}
		c.tallies[k].addDecimal(row[k])
	}
	if c.groups != nil {
		c.addGroup("", position[c.groups.column], decimalCell)
	}
	return nil
}
