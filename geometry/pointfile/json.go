package pointfile

import (
	"bufio"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
)

// jsonStart tells JSON from a table whose first heading is in brackets.
var jsonStart = regexp.MustCompile(`^\s*(\[\s*([-\d\[\]{"]|$)|\{\s*(["}]|$))`)

var errJSONForm = errors.New(`JSON points are an array of rows, as in [[1, 2], [3, 4]] or [{"x": 1, "y": 2}], alone or under "points", "samples" or "data"`)

// jsonReader turns each row, an array or an object, into cells.
type jsonReader struct {
	*jsontext.Decoder
	// names holds the first row's keys, and columnOf their places.
	names    []string
	columnOf map[string]int
	cells    []string
}

func readJSON(in *bufio.Reader, options Options) (*Table, error) {
	j := jsonReader{Decoder: jsontext.NewDecoder(&tokenLimiter{reader: in})}
	table, err := j.read(options)
	return table, explainSyntax(err)
}

func explainSyntax(err error) error {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("the JSON is not valid at byte %d (%w); correct it, and remove any NaN", syntax.ByteOffset, syntax.Err)
	}
	return err
}

func (j *jsonReader) read(options Options) (*Table, error) {
	if err := j.enterRows(); err != nil {
		return nil, err
	}
	var c *collector
	for point := 1; j.PeekKind() != ']'; point++ {
		err := j.readRow(point)
		if err == nil && c == nil {
			c, err = newCollector("json", heading{len(j.cells), j.names}, nil, options)
		}
		if err == nil && len(j.cells) != c.width {
			err = raggedError(fmt.Sprint("point ", point), len(j.cells), c.width)
		}
		if err == nil {
			err = c.addCells(0, j.cells)
		}
		if err != nil {
			return nil, err
		}
	}
	for j.StackDepth() > 0 {
		if _, err := j.ReadToken(); err != nil {
			return nil, err
		}
	}
	if _, err := j.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("more follows the first JSON value; %w", errJSONForm)
	}
	if c == nil {
		return nil, errNoPoints
	}
	return c.finishFindingCoordinates()
}

// enterRows reads up to and including the bracket that opens the rows.
func (j *jsonReader) enterRows() error {
	token, err := j.ReadToken()
	if err != nil || token.Kind() == '[' {
		return err
	}
	for j.StackDepth() > 0 {
		if token, err = j.ReadToken(); err != nil {
			return err
		}
		kind, tokens := j.StackIndex(j.StackDepth())
		isTopKey := j.StackDepth() == 1 && kind == '{' && tokens%2 == 1
		if isTopKey && slices.Contains([]string{"points", "samples", "data"}, token.String()) && j.PeekKind() == '[' {
			_, err = j.ReadToken()
			return err
		}
	}
	return errJSONForm
}

func (j *jsonReader) readRow(point int) error {
	opening, err := j.ReadToken()
	if err != nil {
		return err
	}
	switch opening.Kind() {
	case '[':
		for j.cells = j.cells[:0]; err == nil && j.PeekKind() != ']' && len(j.cells) <= MaxColumns; {
			j.cells = append(j.cells, "")
			err = j.readCell(&j.cells[len(j.cells)-1])
		}
	case '{':
		err = j.readMembers(point)
	default:
		return errJSONForm
	}
	if err == nil {
		_, err = j.ReadToken()
	}
	return err
}

// readMembers matches keys to the first row's, in any order. A key that is absent leaves a blank.
func (j *jsonReader) readMembers(point int) error {
	if point == 1 {
		j.columnOf = map[string]int{}
	}
	j.cells = slices.Grow(j.cells[:0], len(j.names))[:len(j.names)]
	clear(j.cells)
	for j.PeekKind() != '}' && len(j.cells) <= MaxColumns {
		token, err := j.ReadToken()
		if err != nil {
			return err
		}
		key := token.String()
		column, known := j.columnOf[key]
		if !known && point > 1 {
			return fmt.Errorf("point %d has the key %s, which the first point lacks; give every point the same keys", point, quoted(key))
		} else if !known {
			column, j.columnOf[key] = len(j.names), len(j.names)
			j.names, j.cells = append(j.names, key), append(j.cells, "")
		}
		if err := j.readCell(&j.cells[column]); err != nil {
			return err
		}
	}
	return nil
}

func (j *jsonReader) readCell(cell *string) error {
	token, err := j.ReadToken()
	if err != nil {
		return err
	}
	if kind := token.Kind(); kind == '[' || kind == '{' {
		return errJSONForm
	}
	*cell = token.String()
	return nil
}

// tokenLimiter stops a decoder, which holds each token whole, from growing its buffer without end.
type tokenLimiter struct{ reader io.Reader }

func (t *tokenLimiter) Read(p []byte) (int, error) {
	if len(p) > maxLineBytes {
		return 0, fmt.Errorf("%w: a JSON value is longer than %d bytes", ErrTooLarge, maxLineBytes)
	}
	return t.reader.Read(p)
}
