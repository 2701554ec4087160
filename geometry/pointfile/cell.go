package pointfile

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

type cellKind int

const (
	// wholeCell is a whole number written without a decimal mark, as indices and classes are.
	wholeCell cellKind = iota
	decimalCell
	blankCell
	// missingCell stands where a number should be: NaN, NA, inf, a spreadsheet's error.
	missingCell
	textCell
)

func (k cellKind) isNumber() bool { return k <= decimalCell }

// numberStyle is the way a file writes its numbers.
type numberStyle struct {
	decimalComma bool
	// groups says that the file is known to group thousands, so that 1,234 is no slip of the decimal mark.
	groups bool
}

func (s numberStyle) mark() byte {
	if s.decimalComma {
		return ','
	}
	return '.'
}

// otherSpellings turns a typographic minus and Fortran's exponents into what strconv reads.
var otherSpellings = strings.NewReplacer("−", "-", "D+", "e+", "D-", "e-")

func (s numberStyle) parse(cell string) (float64, cellKind) {
	if cell == "" {
		return 0, blankCell
	}
	if value, kind, end := scanDecimal(cell, 0, s.mark()); end == len(cell) {
		return value, kind
	}
	// strconv would read the labels 1_2 and 0x1p2 as Go does.
	if (cell[0] >= 'A' && cell[0] <= 'z') || strings.ContainsAny(cell, "_xX") {
		return 0, wordKind(cell)
	}
	value, kind := s.parseSpelled(cell)
	if kind == textCell {
		if plain := s.ungrouped(cell); plain != cell {
			return s.parseSpelled(plain)
		}
	}
	return value, kind
}

// parseSpelled reads the rarer spellings of a number.
func (s numberStyle) parseSpelled(cell string) (float64, cellKind) {
	spelled := cell
	if s.decimalComma {
		if strings.Contains(spelled, ".") {
			return 0, textCell
		}
		spelled = strings.Replace(spelled, ",", ".", 1)
	}
	value, err := strconv.ParseFloat(spelled, 64)
	if err != nil && strings.ContainsAny(spelled, "−D") {
		value, err = strconv.ParseFloat(otherSpellings.Replace(spelled), 64)
	}
	switch {
	case math.IsInf(value, 0):
		return 0, missingCell
	case err != nil:
		return 0, wordKind(cell)
	case value == math.Trunc(value) && !strings.Contains(spelled, "."):
		return value, wholeCell
	}
	return value, decimalCell
}

// groupedParts gives the thousands and the decimals of a number whose digits are grouped.
var groupedParts = regexp.MustCompile(`^[-+−]?[1-9]\d{0,2}((?:,\d{3})+|(?:\.\d{3})+|(?:['’ \x{a0}\x{202f}]\d{3})+)([.,]\d+)?$`)

// ungrouped takes the thousands separators out of a number where they can be nothing else, as in -1,989.925 or 1,234,567.
func (s numberStyle) ungrouped(cell string) string {
	parts := groupedParts.FindStringSubmatch(cell)
	if parts == nil || parts[1][0] == s.mark() || parts[2] != "" && parts[2][0] != s.mark() {
		return cell
	}
	// Without decimals, 192.168.100.200 is an address and 555 123 456 a telephone number.
	if parts[2] == "" && !s.groups && strings.Count(cell, ",") < 2 {
		return cell
	}
	separator, _ := utf8.DecodeRuneInString(parts[1])
	return strings.ReplaceAll(cell, string(separator), "")
}

var (
	missingWords     = []string{"nan", "-nan", "na", "n/a", "null", "none", "<na>", "nat", "?", `\N`, "inf", "infinity"}
	spreadsheetError = regexp.MustCompile(`^#(N/A|[A-Z/0]+[!?])`)
)

func wordKind(cell string) cellKind {
	for _, word := range missingWords {
		if len(cell) == len(word) && strings.EqualFold(cell, word) {
			return missingCell
		}
	}
	if cell[0] == '#' && spreadsheetError.MatchString(cell) {
		return missingCell
	}
	return textCell
}

// IsGap reports whether a cell's text stands for a value that is not known: nothing, NA, NaN, null, None,
// a question mark, a spreadsheet's error and the like. An infinite number is no gap.
func IsGap(cell string) bool {
	return cell == "" || wordKind(cell) == missingCell && cell[0] != 'i' && cell[0] != 'I'
}

// complaint gives the cause and cure for a cell that is no coordinate.
func (s numberStyle) complaint(cell string) string {
	const orSkip = ", or pick other columns with --columns"
	_, kind := s.parse(cell)
	_, otherKind := numberStyle{decimalComma: !s.decimalComma}.parse(cell)
	switch {
	case kind == blankCell:
		return "the cell is empty; fill it or remove the row" + orSkip
	case kind == missingCell:
		return quoted(cell) + " is not a finite number; correct it or remove the row" + orSkip
	case otherKind.isNumber():
		return quoted(cell) + " has another decimal mark than the rest of the file; use one mark, and no thousands separators"
	case dressedNumber.MatchString(cell), groupedNumber.MatchString(cell):
		return quoted(cell) + " is not a plain number; remove units, brackets and thousands separators" + orSkip
	}
	return quoted(cell) + " is not a number; correct it" + orSkip
}

// quoted shows the start of a user's text in a message.
func quoted(text string) string {
	const shown = 40
	if len(text) > shown {
		text = strings.ToValidUTF8(text[:shown], "") + "…"
	}
	return strconv.Quote(text)
}

// printable keeps a user's text from steering a terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}

// needsGuard reports whether a spreadsheet would run a column's name as a formula, or a reader
// take it for data. Such a name is written behind an apostrophe, which Read takes off again.
func needsGuard(name string) bool {
	bare := strings.TrimSpace(strings.TrimLeft(name, "'"))
	_, withPoint := numberStyle{}.parse(bare)
	_, withComma := numberStyle{decimalComma: true}.parse(bare)
	return bare != "" && (withPoint != textCell || withComma != textCell || strings.Contains("=+-@", bare[:1]))
}

func unguarded(name string) string {
	if needsGuard(name) {
		name = strings.TrimPrefix(name, "'")
	}
	return strings.ToValidUTF8(name, "\uFFFD")
}
