package pointfile

import (
	"math"
	"regexp"
	"slices"
	"strings"
)

// tally is what a column has held: enough to tell coordinates from labels and indices.
type tally struct {
	wholes, decimals, texts, blanks int
	// fractional says that some number is not whole, however it is written.
	fractional bool
	// counted is the number of rows that hold start + their own index.
	start   float64
	counted int
	// gaps counts the blanks and the words for them. gap is the first, and flaw the first other cell that is no number.
	gaps      int
	gap, flaw *oddCell
}

type oddCell struct {
	row  int
	text string
}

func (t *tally) add(row int, cell string, value float64, kind cellKind) {
	switch kind {
	case decimalCell:
		t.addDecimal(value)
		return
	case wholeCell:
		t.addWhole(row, value)
		return
	case textCell:
		t.texts++
	case blankCell:
		t.blanks++
	}
	first := &t.flaw
	if kind != textCell && IsGap(cell) {
		t.gaps++
		first = &t.gap
	}
	if *first == nil {
		*first = &oddCell{row, strings.Clone(cell)}
	}
}

func (t *tally) addWhole(row int, value float64) {
	t.wholes++
	if row == 0 {
		t.start = value
	}
	if value == t.start+float64(row) {
		t.counted++
	}
}

func (t *tally) addDecimal(value float64) {
	t.decimals++
	t.fractional = t.fractional || value != math.Trunc(value)
}

var (
	// indexName matches what pandas and R call an index that was saved and read again.
	indexName     = regexp.MustCompile(`(?i)^(unnamed: \d+(\.\d+)?|\.\.\.1|row\.?names?|__index_level_\d+__)$`)
	identityName  = regexp.MustCompile(`(?i)^(.*[ _])?(id|idx|index)$`)
	labelName     = regexp.MustCompile(`(?i)^((.*[ _])?(labels?|class|clusters?)|category|target|group|component)$`)
	attributeName = regexp.MustCompile(`(?i)^(n[xyz]|normal_?[xyz]|[rgb]|red|green|blue|alpha|intensity|confidence)$`)
	dressedNumber = regexp.MustCompile(`^[^\pL\pN]{0,3}\pN[\pN,.' \x{a0}\x{202f}]*[.,]\pN+([eE][-+]?\d+)?[^\pN.]{0,8}$`)
	halfOpenRange = regexp.MustCompile(`^(\(.*,.*\]|\[.*,.*\))$`)
	dottedDate    = regexp.MustCompile(`^\d+\.\d+\.\d+( .*)?$`)
)

// The reasons why a column of a table is no coordinate.
const (
	Empty         = "empty"
	Index         = "an index"
	NamedLabel    = "a label"
	FewWholes     = "a label: a few whole numbers"
	Words         = "text"
	BesideVector  = "beside a vector"
	Attribute     = "a normal or colour"
	ScanAttribute = "a scan's colour or other attribute"
)

// IsDressedNumber reports whether a cell is a number with a unit, a currency, brackets or grouped digits.
// A bin of pandas or R, such as (2.5, 4.5], is a label.
func IsDressedNumber(cell string) bool {
	return dressedNumber.MatchString(cell) && !dottedDate.MatchString(cell) && !halfOpenRange.MatchString(cell)
}

// whyNoCoordinate says why a column of a table is left out, or returns "" to keep it. A column
// that mixes measurements with anything else is kept, so that its bad cell becomes an error.
func (c *collector) whyNoCoordinate(column int, t tally, hasPosition bool) string {
	name := c.name(column)
	switch {
	case t.blanks == c.rows:
		return Empty
	case column < 2 && NamesEdges(c.names), column >= c.vectorStart && column < c.vectorEnd && t.texts == 0:
		return ""
	case column == 0 && c.names != nil && name == "", indexName.MatchString(name):
		return Index
	case labelName.MatchString(name) && !t.fractional:
		return NamedLabel
	case identityName.MatchString(name) && !t.fractional, column == 0 && c.countsRows(t):
		return Index
	case t.texts > t.wholes && t.decimals*10 <= t.texts && !IsDressedNumber(t.flaw.text):
		return Words
	case c.vectorEnd > 0 && (column < c.vectorStart || column >= c.vectorEnd):
		return BesideVector
	case hasPosition && attributeName.MatchString(name):
		return Attribute
	}
	return ""
}

// edgeHeader matches the meanings of the first two names of an edge list.
var edgeHeader = regexp.MustCompile(`^((source|src|from|parent|child)(node)?(id)? (target|dst|to|parent|child)(node)?(id)?|node(1|a) node(2|b))$`)

// NamesEdges reports whether columns are named as the two ends of a graph's edges, as source and target are.
func NamesEdges(names []string) bool {
	return len(names) >= 2 && edgeHeader.MatchString(meaning(names[0])+" "+meaning(names[1]))
}

// countsRows reports whether the first column is 0, 1, 2, … or 1, 2, 3, …, and is not the x of a graph.
func (c *collector) countsRows(t tally) bool {
	isAbscissa := c.width < 3 || (strings.EqualFold(c.name(0), "x") && !slices.Contains(c.names[1:], "x"))
	return t.counted == c.rows && c.rows > 3 && (t.start == 0 || t.start == 1) && !isAbscissa
}

// namesPosition reports whether the columns include x, y and z.
func (h heading) namesPosition() bool {
	_, err := h.pick([]string{"x", "y", "z"})
	return err == nil
}
