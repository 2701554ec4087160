package pointfile

import (
	"fmt"
	"strconv"
	"strings"
)

// leastWordVector is the length of GloVe's shortest vectors.
const leastWordVector = 25

// wordVectors is the start of a file of GloVe or word2vec text. Each line is a word, which may be any marks at all,
// and then its numbers, with one space between.
type wordVectors struct {
	// count is the number of words that word2vec declares on the first line, or 0.
	count, dim int
}

// findWordVectors tells them from another table with labels by the count line, their length, or the word ".
func findWordVectors(start string) (v wordVectors, found bool) {
	start = strings.ReplaceAll(strings.ReplaceAll(start, "\r\n", "\n"), "\r", "\n")
	first, rest, _ := strings.Cut(start, "\n")
	countText, dimText, _ := strings.Cut(strings.TrimSpace(first), " ")
	count, _ := strconv.Atoi(countText)
	dim, _ := strconv.Atoi(dimText)
	if count > 0 && dim > 1 {
		v.count = count
		first, _, _ = strings.Cut(rest, "\n")
	}
	cells := strings.Split(strings.TrimRight(first, " "), " ")
	v.dim = len(cells) - 1
	var values []float64
	decimals := 0
	for _, cell := range cells[1:] {
		value, kind := numberStyle{}.parse(cell)
		values = append(values, value)
		if !kind.isNumber() {
			return v, false
		}
		if kind == decimalCell {
			decimals++
		}
	}
	_, kind := numberStyle{}.parse(cells[0])
	if v.count > 0 {
		return v, v.dim == dim && decimals > 0 && kind != decimalCell
	}
	_, isComment := cutCommentMark(cells[0])
	isQuoted := len(cells[0]) > 1 && cells[0][0] == '"'
	hasQuote := cells[0] == `"` || strings.Contains(start, "\n\" ")
	// Numbers in order are a header, of wavelengths or the like.
	isOrdered, _ := progression(values)
	return v, kind == textCell && !isComment && !isQuoted && decimals > 0 && (hasQuote || v.dim >= leastWordVector && !isOrdered)
}

func (v wordVectors) read(lines *lineReader, options Options) (*Table, error) {
	c, err := newCollector("table", heading{width: 1 + v.dim}, nil, options)
	if err != nil {
		return nil, err
	}
	if err := c.admit(v.count); err != nil {
		return nil, err
	}
	c.vectorStart, c.vectorEnd = 1, c.width
	if v.count > 0 {
		lines.rawLine()
	}
	cells := make([]string, c.width)
	for text, ok := lines.rawLine(); ok; text, ok = lines.rawLine() {
		text = strings.TrimRight(text, " ")
		if text == "" {
			continue
		}
		if !cutWordVector(cells, text) {
			if _, isComment := cutCommentMark(text); isComment && v.count == 0 {
				continue
			}
			return nil, raggedError(fmt.Sprint("line ", lines.number), strings.Count(text, " ")+1, c.width)
		}
		if err := c.addCells(lines.number, cells); err != nil {
			return nil, err
		}
	}
	lines.noteEnd()
	switch {
	case lines.err != nil:
		return nil, lines.err
	case v.count > 0 && v.count != c.rows:
		return nil, countError(1, v.count, c.rows)
	}
	return c.finishFindingCoordinates()
}

// cutWordVector fills the cells from the right, since a few of GloVe's words hold spaces. It fails where the
// numbers are too few or too many.
func cutWordVector(cells []string, text string) bool {
	for column := len(cells) - 1; column > 0; column-- {
		space := strings.LastIndexByte(text, ' ')
		if space < 0 {
			return false
		}
		text, cells[column] = text[:space], text[space+1:]
	}
	cells[0] = text
	space := strings.LastIndexByte(text, ' ')
	_, kind := numberStyle{}.parse(text[space+1:])
	return space < 0 || kind != decimalCell
}
