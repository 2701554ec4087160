package pointfile

import (
	"bufio"
	"fmt"
	"regexp"
	"strings"
)

// printedStart matches an array as NumPy or PyTorch prints it: after its name, or with no commas.
var printedStart = regexp.MustCompile(`^\s*((array|tensor)\(\[\[|\[[\[ ]*[-\d][^,"]*$)`)

// readPrinted reads a printed array, or rows that were printed one by one. A row may run over several lines.
func readPrinted(in *bufio.Reader, options Options) (*Table, error) {
	lines := newLineReader(in)
	var c *collector
	var cells []string
	// A row's bracket opens at depth 2 in an array, and at 1 where it stands alone.
	depth, rowDepth := 0, 0
	for text, ok := lines.rawLine(); ok; text, ok = lines.rawLine() {
		for text != "" {
			end := strings.IndexAny(text, "[], \t")
			if end < 0 {
				end = len(text)
			}
			word, mark := text[:end], text[end:min(end+1, len(text))]
			text = text[end+len(mark):]
			if word == "..." {
				return nil, fmt.Errorf("line %d: the array was printed with ... in place of most of its numbers; save it with numpy.save", lines.number)
			}
			if _, kind := (numberStyle{}).parse(word); word != "" && (depth > 0 || kind.isNumber()) {
				cells = append(cells, word)
				if rowDepth == 0 {
					rowDepth = min(depth, 2)
				}
				if depth == 0 || depth < rowDepth || len(cells) > MaxColumns {
					return nil, fmt.Errorf("line %d: %s is in no row of at most %d numbers; save the array with numpy.save",
						lines.number, quoted(word), MaxColumns)
				}
			}
			if mark == "[" {
				depth++
			}
			if mark != "]" {
				continue
			}
			depth--
			if depth >= rowDepth || len(cells) == 0 {
				continue
			}
			var err error
			c, err = addPrintedRow(c, lines.number, cells, options)
			if err != nil {
				return nil, err
			}
			cells = cells[:0]
		}
	}
	lines.noteEnd()
	switch {
	case lines.err != nil:
		return nil, lines.err
	case depth != 0 || c == nil:
		return nil, fmt.Errorf("line %d: the array's brackets do not pair up; copy all of it", lines.number)
	}
	return c.finishFindingCoordinates()
}

// addPrintedRow makes the collector if it is nil.
func addPrintedRow(c *collector, line int, cells []string, options Options) (_ *collector, err error) {
	if c == nil {
		c, err = newCollector("table", heading{width: len(cells)}, nil, options)
		if err != nil {
			return nil, err
		}
	}
	if len(cells) != c.width {
		return nil, raggedError(fmt.Sprint("line ", line), len(cells), c.width)
	}
	return c, c.addCells(line, cells)
}
