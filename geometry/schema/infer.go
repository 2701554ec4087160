package schema

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tubular/tubular/geometry/internal/columnname"
	"github.com/tubular/tubular/geometry/pointfile"
)

const (
	// mostLabels is the most values of a column that is taken for labels, and mostHintedLabels of one that is said to be.
	mostLabels, mostHintedLabels = 200, 1000
	// mostWholeLabels is the most whole numbers that are labels under any name, and leastRepeats the
	// fewest rows, on average, that show each to be repeated on purpose.
	mostWholeLabels, leastRepeats = 10, 5
	// mostMixedLabels is the most labels among which most cells are numbers, as with 1, 2, 3 and "4 or more".
	mostMixedLabels = 20
	// probeRows is the number of cells that show whether a column holds dates.
	probeRows = 200
)

// A Hint is the user's word on what a column holds.
type Hint string

// The hints. The last three are dates with their parts in that order.
const (
	AsNumber   Hint = "number"
	AsLabel    Hint = "label"
	AsTime     Hint = "date"
	Skip       Hint = "skip"
	DayFirst   Hint = "dmy"
	MonthFirst Hint = "mdy"
	YearFirst  Hint = "ymd"
)

func (h Hint) isOrder() bool { return h == DayFirst || h == MonthFirst || h == YearFirst }

// Hints hold a Hint for some columns, by name or by number in the file.
type Hints map[string]Hint

// ParseHints reads entries of the form NAME=TYPE.
func ParseHints(entries []string) (Hints, error) {
	hints := Hints{}
	for _, entry := range entries {
		at := strings.LastIndex(entry, "=")
		if at < 0 {
			return nil, fmt.Errorf("%.60q is not of the form NAME=TYPE, such as zip=label", entry)
		}
		hints[entry[:at]] = Hint(strings.ToLower(strings.TrimSpace(entry[at+1:])))
	}
	return hints, nil
}

// byColumn has an entry for each of the table's columns, empty where there is no hint.
func (h Hints) byColumn(table *pointfile.Table) ([]Hint, error) {
	hints := make([]Hint, table.Points.Dim)
	for _, name := range slices.Sorted(maps.Keys(h)) {
		choice := name
		if table.Columns == nil {
			choice = strings.TrimPrefix(name, "x")
		}
		j, err := table.Find(choice)
		if err != nil {
			return nil, fmt.Errorf("--type: %w", err)
		}
		hints[j] = h[name]
		if hints[j] == Hint(Time) {
			hints[j] = AsTime
		}
		if !hints[j].isOrder() && !slices.Contains([]Hint{AsNumber, AsLabel, AsTime, Skip}, hints[j]) {
			return nil, fmt.Errorf("--type: there is no type %.40q; use number, label, date, dmy, mdy, ymd or skip", h[name])
		}
	}
	return hints, nil
}

// Infer finds what each column of a table holds; read the table with pointfile.Options.Cells. It returns a
// new table of the columns that can be learned, in which a label is its index, a time is seconds and a gap
// is NaN. The notes say what was chosen for each column, and which were left out. hints may be nil.
func Infer(table *pointfile.Table, hints Hints) (coded *pointfile.Table, types []Column, notes []string, err error) {
	plan, err := Survey(table, SurveyOptions{Hints: hints, AsTable: true})
	return plan.Table, plan.Types, plan.Notes, err
}

// A guess is what one column holds, or why it is left out.
type guess struct {
	Column
	leftOut string
	// merged lists the texts that are taken as other spellings of its labels.
	merged []string
	// inBody says that it is a coordinate of a point cloud or of a curved space.
	inBody bool
}

// A census counts the kinds of cell in a column.
type census struct {
	numbers, words int
	// codes counts the numbers with zeros in front, or with more digits than a float64.
	codes int
	// firstWord is the row of the first cell that is neither a number nor a gap.
	firstWord int
}

func takeCensus(table *pointfile.Table, j int) (c census) {
	for i := range table.Points.Len() {
		word := table.Word(i, j)
		switch {
		case !math.IsNaN(table.Points.At(i)[j]):
			c.numbers++
			if word != "" {
				c.codes++
			}
		case !pointfile.IsGap(word):
			if c.words == 0 {
				c.firstWord = i
			}
			c.words++
		}
	}
	return c
}

// guessColumn types column j. role is the reader's reason why it is no coordinate, if there is one.
func guessColumn(table *pointfile.Table, j int, role string, hint Hint) (guess, error) {
	cells := takeCensus(table, j)
	switch {
	case hint == Skip:
		return guess{leftOut: "as asked"}, nil
	case cells.numbers+cells.words == 0:
		return guess{leftOut: pointfile.Empty}, nil
	case hint == AsLabel:
		labels := labelsOf(table, j, mostHintedLabels)
		if labels == nil {
			return guess{}, fmt.Errorf("column %s has over %d values, too many for labels; merge the rare ones", table.Name(j), mostHintedLabels)
		}
		return labelGuess(labels), nil
	case hint == AsNumber && cells.words > 0:
		return guess{}, table.NotANumber(cells.firstWord, j)
	case hint == AsNumber:
		return guess{Column: spreadOf(table.Points, j).numberColumn()}, nil
	case hint != "", cells.words > cells.numbers && holdsTimes(table, j):
		return guessTime(table, j, hint)
	case cells.words > 0:
		return guessWords(table, j, role, cells)
	}
	return guessNumbers(table, j, role, cells), nil
}

func labelGuess(labels []string) guess { return guess{Column: Column{Type: Label, Labels: labels}} }

// holdsTimes reports whether nearly all of a column's first words are dates or times.
func holdsTimes(table *pointfile.Table, j int) bool {
	const strayShare = 10
	words, strays := 0, 0
	var last []string
	for i := 0; i < table.Points.Len() && words < probeRows && strays <= probeRows/strayShare; i++ {
		word := table.Word(i, j)
		if pointfile.IsGap(word) {
			continue
		}
		words++
		if layoutsOf(word, last) == nil {
			last = layoutsOf(word, timeLayouts())
		}
		if last == nil {
			strays++
		}
	}
	return strays*strayShare <= words
}

func guessTime(table *pointfile.Table, j int, hint Hint) (guess, error) {
	layout, err := findLayout(table, j, hint)
	if err != nil {
		return guess{}, err
	}
	times := table.Pick([]int{j})
	codeTimes(times, 0, layout)
	values := spreadOf(times.Points, 0)
	if values.least() == values.greatest() {
		return labelGuess(labelsOf(table, j, mostLabels)), nil
	}
	return guess{Column: timeColumn(table, j, layout, values)}, nil
}

// amount matches a whole number with grouped digits, a currency or a per cent sign.
var amount = regexp.MustCompile(`^-?(\p{Sc}?\d{1,3}(['\pZ]\d{3})+|\p{Sc}\d+|\d+\pZ?[%\p{Sc}])$`)

func guessWords(table *pointfile.Table, j int, role string, cells census) (guess, error) {
	labels, filled := labelsOf(table, j, mostLabels), cells.numbers+cells.words
	isFew := labels != nil && len(labels) <= mostMixedLabels && filled >= leastRepeats*len(labels)
	word := table.Word(cells.firstWord, j)
	isMeasured := role == "" && (cells.numbers > cells.words || pointfile.IsDressedNumber(word)) ||
		role == pointfile.Words && amount.MatchString(word)
	switch {
	// One word among numbers is a slip of the pen, however few they are.
	case isMeasured && (!isFew || cells.words == 1):
		return guess{}, table.NotANumber(cells.firstWord, j)
	case labels == nil:
		return guess{leftOut: fmt.Sprintf("free text or an identifier: over %d different values", mostLabels)}, nil
	case 2*len(labels) > filled && len(labels) > 1:
		return guess{leftOut: "free text or an identifier: most values differ"}, nil
	}
	g := labelGuess(labels)
	g.Labels, g.merged = mergeSpellings(table, j, labels)
	return g, nil
}

func guessNumbers(table *pointfile.Table, j int, role string, cells census) guess {
	values := spreadOf(table.Points, j)
	counts := values.counts()
	var lastWord string
	if table.Columns != nil {
		words := columnname.Parse(table.Columns[j]).Words
		lastWord = strings.Join(words[max(len(words)-1, 0):], "")
	}
	isWhole, repeats := values.isWhole(), len(values) >= leastRepeats*len(counts)
	isCode := isWhole && (cells.codes > 0 || lastWord == "id")
	isClass := isCode || role == pointfile.NamedLabel && (lastWord != "target" || len(counts) <= mostMixedLabels)
	// A value that occurs once shows that other rows will hold new ones, as counts do.
	isFew := len(counts) <= mostWholeLabels && slices.Min(counts) > 1
	switch {
	case len(counts) == 1 && role != pointfile.Index, isWhole && repeats && len(counts) > 1 && (isFew || isClass):
		if labels := labelsOf(table, j, mostLabels); labels != nil {
			return labelGuess(labels)
		}
	case role == pointfile.Index && (lastWord != "index" || 2*len(counts) > len(values) || len(counts) == 1):
		return guess{leftOut: pointfile.Index}
	}
	if isCode {
		return guess{leftOut: "an identifier"}
	}
	return guess{Column: values.numberColumn()}
}

// parseNumber reads a finite number in decimal digits.
func parseNumber(text string) (value float64, ok bool) {
	value, err := strconv.ParseFloat(text, 64)
	return value, err == nil && !math.IsNaN(value*0) && !strings.ContainsAny(text, "_xX")
}

// assemble codes the columns that are not left out.
func assemble(table *pointfile.Table, guesses []guess) (Plan, error) {
	var plan Plan
	var kept []int
	for j, g := range guesses {
		if g.leftOut != "" {
			continue
		}
		if g.inBody {
			plan.Body = append(plan.Body, len(kept))
		}
		if table.Columns == nil && table.Sources != nil {
			g.Source = table.Sources[j] + 1
		}
		kept, plan.Types = append(kept, j), append(plan.Types, g.Column)
	}
	if kept == nil {
		return Plan{}, errors.New("no column can be learned: all are empty, free text or identifiers; say what one holds with --type NAME=label or NAME=number")
	}
	plan.Table = table.Pick(kept)
	if err := code(plan.Table, plan.Types); err != nil {
		return Plan{}, err
	}
	plan.Table.Detach()
	// Round-off in the file, as in 46.516999999999996, is no part of the data.
	for at, value := range plan.Table.Points.Coords {
		plan.Table.Points.Coords[at] = plan.Types[at%len(kept)].Round(value)
	}
	dropCopiedSpikes(plan.Table.Points, plan.Types)
	for k, j := range kept {
		guesses[j].Column = plan.Types[k]
	}
	plan.Notes = describe(table, guesses, plan.Table)
	plan.Table.LeftOut = append(plan.Table.LeftOut, omissions(table, guesses)...)
	return plan, nil
}

func omissions(table *pointfile.Table, guesses []guess) (leftOut []pointfile.Omission) {
	for j, g := range guesses {
		if g.leftOut != "" {
			leftOut = append(leftOut, pointfile.Omission{Part: "column " + table.Name(j), Reason: g.leftOut})
		}
	}
	return leftOut
}
