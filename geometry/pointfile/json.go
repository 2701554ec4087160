package pointfile

import (
	"bufio"
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
)

// jsonStart tells JSON from a table whose first heading is in brackets.
var jsonStart = regexp.MustCompile(`^\s*(\[\s*([-\d\[\]{"]|$)|\{\s*(["}]|$))`)

// rowsKeys are those under which an object may hold the rows.
var rowsKeys = []string{"points", "samples", "data", "embeddings"}

var errJSONForm = errors.New(`JSON points are an array of rows, as in [[1, 2], [3, 4]] or [{"x": 1, "y": 2}], ` +
	`alone or under "points", "samples", "data" or "embeddings", or a row on each line`)

// jsonReader turns each row, an array or an object, into cells.
type jsonReader struct {
	*jsontext.Decoder
	options Options
	// c is nil before the first row.
	c     *collector
	cells []string
	// fields are those of the first row, and placeOf says where each one's cells go.
	fields  []Field
	placeOf map[string]jsonPlace
}

func readJSON(in *bufio.Reader, options Options) (*Table, error) {
	start := peekLine(in)
	j := jsonReader{Decoder: jsontext.NewDecoder(&tokenLimiter{reader: io.MultiReader(bytes.NewReader(start), in)}), options: options}
	read := j.readDocument
	if IsJSONLines(start) {
		read = j.readRows
	}
	if err := read(); err != nil {
		return nil, explainSyntax(err)
	}
	if _, err := j.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("more follows the first JSON value; %w", errJSONForm)
	}
	if j.c == nil {
		return nil, errNoPoints
	}
	return j.c.finishFindingCoordinates()
}

// peekLine takes the first line that is not blank and a little more, or as much as a line may hold.
// A failure to read comes again at the next read.
func peekLine(in *bufio.Reader) (start []byte) {
	for isOver := false; !isOver && len(start) < maxLineBytes; {
		part, err := in.ReadSlice('\n')
		start = append(start, part...)
		isOver = err == nil && len(bytes.TrimSpace(part)) > 0 || err != nil && !errors.Is(err, bufio.ErrBufferFull)
	}
	more, _ := in.Peek(startBytes)
	start = append(start, more...)
	_, _ = in.Discard(len(more))
	return start
}

// IsJSONLines reports whether a text's first line is a row in JSON, and another follows with no comma between.
func IsJSONLines(start []byte) bool {
	start = bytes.TrimSpace(start)
	end := max(0, bytes.IndexAny(start, "\r\n"))
	first, rest := bytes.TrimSpace(start[:end]), bytes.TrimSpace(start[end:])
	if len(first) < 2 || len(rest) == 0 || first[0] != rest[0] {
		return false
	}
	last := first[len(first)-1]
	return first[0] == '{' && last == '}' || first[0] == '[' && last == ']' && first[1] != '['
}

func explainSyntax(err error) error {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("the JSON is not valid at byte %d (%w); correct it, and remove any NaN", syntax.ByteOffset, syntax.Err)
	}
	return err
}

func (j *jsonReader) readDocument() error {
	var frame jsonFrame
	found, err := j.enterRows(&frame)
	if err != nil {
		return err
	}
	if !found {
		return frame.addTo(j)
	}
	for err = j.readRows(); err == nil && j.StackDepth() > 0; {
		_, err = j.ReadToken()
	}
	return err
}

// enterRows reads up to and including the bracket that opens the rows. Until then, the object may be a frame.
func (j *jsonReader) enterRows(frame *jsonFrame) (found bool, _ error) {
	token, err := j.ReadToken()
	if err != nil || token.Kind() == '[' {
		return true, err
	}
	for j.PeekKind() != '}' {
		token, err := j.ReadToken()
		if err != nil {
			return false, err
		}
		key, kind := token.String(), j.PeekKind()
		frame.isOther = frame.isOther || kind != '{'
		switch {
		case kind == '[' && slices.Contains(rowsKeys, key):
			_, err = j.ReadToken()
			return true, err
		case kind == '[' && key == "columns":
			err = j.readNames()
		case !frame.isOther:
			err = frame.readMember(j, key)
		default:
			err = skipJSON(j.Decoder, j.StackDepth())
		}
		if err != nil {
			return false, err
		}
	}
	_, err = j.ReadToken()
	return false, err
}

// readNames reads the names that come before rows without any, as in pandas' orient="split".
func (j *jsonReader) readNames() error {
	depth := j.StackDepth()
	for {
		token, err := j.ReadToken()
		if err != nil || j.StackDepth() == depth {
			return err
		}
		if kind := token.Kind(); (kind == '"' || kind == '0') && len(j.fields) <= MaxColumns {
			j.fields = append(j.fields, Field{Name: token.String(), Width: 1})
		}
	}
}

// readRows reads up to a closing bracket or, outside any, to the end.
func (j *jsonReader) readRows() error {
	for point := 1; j.PeekKind() != ']'; point++ {
		err := j.readRow(point)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = j.addRow(point)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (j *jsonReader) addRow(point int) (err error) {
	if j.c == nil {
		columns := headingOf(j.fields)
		if columns.width != len(j.cells) {
			columns, j.fields = heading{width: len(j.cells)}, nil
		}
		j.c, err = newCollector("json", columns, nil, j.options)
		if err != nil {
			return err
		}
		j.c.noteFields(j.fields)
	}
	if len(j.cells) != j.c.width {
		return raggedError(fmt.Sprint("point ", point), len(j.cells), j.c.width)
	}
	return j.c.addCells(0, j.cells)
}

// readRow returns io.EOF only where no row starts.
func (j *jsonReader) readRow(point int) error {
	opening, err := j.ReadToken()
	if err != nil {
		return err
	}
	switch {
	case opening.Kind() == '[':
		var isFlat bool
		j.cells, isFlat, err = j.appendList(j.cells[:0])
		if err == nil && !isFlat {
			return errJSONForm
		}
		return err
	case opening.Kind() != '{':
		return errJSONForm
	case point == 1:
		j.cells, j.fields, j.placeOf = nil, nil, map[string]jsonPlace{}
	}
	clear(j.cells)
	return j.readMembers(point, "")
}

// appendList reads the rest of an array. If that holds arrays or objects, it is not flat, and they are skipped.
func (j *jsonReader) appendList(cells []string) (_ []string, isFlat bool, _ error) {
	for depth := j.StackDepth() - 1; len(cells) <= MaxColumns; {
		token, err := j.ReadToken()
		if err != nil {
			return nil, false, err
		}
		switch token.Kind() {
		case ']':
			return cells, true, nil
		case '[', '{':
			return cells, false, skipJSON(j.Decoder, depth)
		}
		cells = append(cells, token.String())
	}
	return nil, false, errTooManyColumns
}

// skipJSON reads at least one token, and up to the given depth. The decoder's SkipValue would add its own parser
// to the page's download.
func skipJSON(d *jsontext.Decoder, depth int) error {
	for {
		_, err := d.ReadToken()
		if err != nil || d.StackDepth() == depth {
			return err
		}
	}
}

// tokenLimiter stops a decoder, which holds each token whole, from growing its buffer without end.
type tokenLimiter struct{ reader io.Reader }

func (t *tokenLimiter) Read(p []byte) (int, error) {
	if len(p) > maxLineBytes {
		return 0, fmt.Errorf("%w: a JSON value is longer than %d bytes", ErrTooLarge, maxLineBytes)
	}
	return t.reader.Read(p)
}
