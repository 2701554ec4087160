package pointfile

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// offKeyword is Geomview's [ST][C][N][4][n]OFF. ModelNet's files run the counts on to it.
var offKeyword = regexp.MustCompile(`^\s*(?:ST)?C?N?(4?)(n?)OFF((?:\s+BINARY)?[\d\s]*)$`)

// readOFF reads an OFF or nOFF file.
func readOFF(lines *lineReader, options Options) (*Table, error) {
	header, _ := lines.next()
	keyword := offKeyword.FindStringSubmatch(header.text)
	if keyword[1] != "" || strings.Contains(keyword[3], "BINARY") {
		return nil, fmt.Errorf("line %d: binary and homogeneous OFF are not read; save the mesh as text OFF or as PLY", header.number)
	}
	sizes := strings.Fields(keyword[3])
	if keyword[2] == "" {
		sizes = slices.Insert(sizes, 0, "3")
	}
	for len(sizes) < 2 {
		next, ok := lines.next()
		if !ok {
			return nil, cmp.Or(lines.err, errNoPoints)
		}
		header, sizes = next, append(sizes, strings.Fields(next.text)...)
	}
	dim, dimErr := strconv.Atoi(sizes[0])
	count, countErr := strconv.Atoi(sizes[1])
	if dimErr != nil || countErr != nil || count < 0 {
		return nil, fmt.Errorf("line %d: %s should be the numbers of vertices, faces and edges", header.number, quoted(header.text))
	}
	c, err := newCollector("off", heading{width: dim}, nil, options)
	if err != nil {
		return nil, err
	}
	if err := addVertices(c, lines, count, len(sizes) > 2 && sizes[2] == "0"); err != nil {
		return nil, err
	}
	faces := c.newPolygons(firstColumns(dim))
	if len(sizes) > 2 {
		faceCount, _ := strconv.Atoi(sizes[2])
		faces.addCounted(lines, faceCount, 0)
	}
	return c.finishMesh(faces)
}

// addVertices reads the lines that a header declared, which isLast says should end the file.
func addVertices(c *collector, lines *lineReader, count int, isLast bool) error {
	if err := c.admit(count); err != nil {
		return err
	}
	c.options.expectedRows = min(c.options.expectedRows, count+1)
	var cells []string
	var plain *plainRows
	width := 0
	for c.rows < count {
		l, ok := lines.next()
		if !ok {
			return cmp.Or(lines.err, cutShortError(count, c.rows))
		}
		cells = split(cells[:0], l.text, ' ')
		// Colours may follow the position. A change of width is where the faces begin.
		if width = cmp.Or(width, max(len(cells), c.width)); len(cells) != width {
			return fmt.Errorf("line %d has %d numbers where a vertex has %d; correct it, or the header's count of %d vertices", l.number, len(cells), width, count)
		}
		if plain == nil {
			plain = newPlainRows("", dialect{separator: ' ', width: width})
		}
		if err := cmp.Or(c.addCells(l.number, cells), plain.addTo(c, lines, count)); err != nil {
			return err
		}
	}
	if isLast {
		if _, more := lines.next(); more {
			return surplusError(count)
		}
	}
	if width > c.width {
		c.leaveOut(fmt.Sprint("the columns after ", c.width), "not a position")
	}
	return nil
}

func cutShortError(declared, held int) error {
	return fmt.Errorf("the header declares %d points, but the file holds %d; it may have been cut short, so copy it again", declared, held)
}

func surplusError(declared int) error {
	return fmt.Errorf("the header declares %d points, but the file holds more; correct the count, or save it again", declared)
}

// objStatements are those of polygons, of free-form curves and surfaces, and of groups and display.
const objStatements = " v vn vt vp f l p " +
	"cstype deg bmat step curv curv2 surf parm trim hole scrv sp end con " +
	"o g s mg mtllib usemtl maplib usemap bevel c_interp d_interp lod shadow_obj trace_obj ctech stech "

// isOBJ tells Wavefront's statements from a table whose first column holds labels.
func isOBJ(sample []line) bool {
	hasVertex, isContinued := false, false
	for _, l := range sample {
		cells := split(nil, l.text, ' ')
		if !isContinued && !strings.Contains(objStatements, " "+cells[0]+" ") {
			return false
		}
		isContinued = strings.HasSuffix(cells[len(cells)-1], `\`)
		hasVertex = hasVertex || (cells[0] == "v" && len(cells) > 3) || cells[0] == "vn" || cells[0] == "vt"
	}
	return hasVertex
}

// readOBJ reads a Wavefront OBJ file.
func readOBJ(lines *lineReader, options Options) (*Table, error) {
	c, err := newCollector("obj", heading{width: 3}, nil, options)
	if err != nil {
		return nil, err
	}
	var cells []string
	hasCurves := false
	faces := c.newPolygons(firstColumns(3))
	plain := newPlainRows("v ", dialect{separator: ' ', width: 3})
	for l, ok := lines.next(); ok; l, ok = lines.next() {
		cells = split(cells[:0], l.text, ' ')
		if cells[0] == "f" && faces.wanted() {
			faces.addOBJ(l.number, cells[1:], c.rows)
		}
		hasCurves = hasCurves || cells[0] == "curv" || cells[0] == "surf"
		if cells[0] != "v" {
			continue
		}
		if len(cells) < 4 {
			return nil, raggedError(fmt.Sprint("line ", l.number), len(cells)-1, 3)
		}
		if err := cmp.Or(c.addCells(l.number, cells[1:]), plain.addTo(c, lines, math.MaxInt)); err != nil {
			return nil, err
		}
	}
	if lines.err != nil {
		return nil, lines.err
	}
	if hasCurves {
		c.leaveOut("the free-form curves and surfaces", "only their control points are read, which need not lie on them")
	}
	return c.finishMesh(faces)
}

// addOBJ adds a face whose corners are vertex/texture/normal. Vertices count from 1, or back from the last so far.
func (p *polygons) addOBJ(line int, corners []string, vertices int) {
	for _, corner := range corners {
		number, _, _ := strings.Cut(corner, "/")
		vertex, err := strconv.Atoi(number)
		if err != nil {
			p.fail("line %d is no face", line)
		}
		if vertex < 0 {
			vertex += vertices + 1
		}
		p.addCorner(vertex - 1)
	}
	p.end()
}
