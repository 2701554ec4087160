package schema

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tubular/tubular/geometry/pointfile"
)

const secondsInDay = 86_400

// dateLayouts holds the ways to write a day. Of two that both fit, the first is the stricter.
var dateLayouts = []string{
	"2006-01-02", "2006/01/02", "2006.01.02", "2006-1-2", "2006/1/2",
	"02/01/2006", "2/1/2006", "01/02/2006", "1/2/2006", "02-01-2006", "2-1-2006", "01-02-2006", "1-2-2006",
	"02.01.2006", "2.1.2006", "02.01.06", "02/01/06", "2/1/06", "01/02/06", "1/2/06", "06/01/02",
	"02 Jan 2006", "2 Jan 2006", "2 January 2006", "02-Jan-2006", "2-Jan-2006", "02-Jan-06", "2-Jan-06",
	"Jan 2, 2006", "January 2, 2006", "Jan 2 2006", "January 2 2006",
}

var (
	clockLayouts = []string{"15:04:05", "15:04", "3:04:05 PM", "3:04 PM"}
	monthLayouts = []string{"2006-01", "2006/01", "Jan 2006", "January 2006"}
	zoneLayouts  = []string{"", "-07:00", "Z07:00", "-0700", "-07", " -0700", " -07:00", " UTC"}
)

// digitsLayout is a date only where the user says so, since it is a number too.
const digitsLayout = "20060102"

var timeLayouts = sync.OnceValue(func() []string {
	layouts := slices.Concat(dateLayouts, clockLayouts, monthLayouts)
	for _, date := range dateLayouts {
		for _, clock := range clockLayouts {
			for _, zone := range zoneLayouts {
				layouts = append(layouts, date+" "+clock+zone)
				if date == dateLayouts[0] {
					layouts = append(layouts, date+"T"+clock+zone)
				}
			}
		}
	}
	return layouts
})

// fraction matches the part of a second, in a time or in its layout.
var fraction = regexp.MustCompile(`(:\d\d:\d\d)[.,](\d+)`)

// withoutFraction is a layout that reads any number of digits after the seconds, or none.
func withoutFraction(layout string) string { return fraction.ReplaceAllString(layout, "$1") }

// parseTime gives seconds from 1970, to the microsecond. A time of day counts from midnight.
func parseTime(layout, text string) (seconds float64, ok bool) {
	moment, err := time.Parse(layout, text)
	if err != nil {
		return 0, false
	}
	if isClock(layout) {
		moment = moment.AddDate(1970, 0, 0)
	}
	return float64(moment.UnixMicro()) / 1e6, true
}

func isClock(layout string) bool { return !strings.Contains(layout, "06") }

func formatTime(layout string, seconds float64) string {
	return time.UnixMicro(int64(math.Round(seconds * 1e6))).UTC().Format(layout)
}

// orderOf is dmy, mdy or ymd.
func orderOf(layout string) Hint {
	switch {
	case strings.HasPrefix(layout, "2006"), strings.HasPrefix(layout, "06"):
		return YearFirst
	case strings.HasPrefix(layout, "2"), strings.HasPrefix(layout, "02"):
		return DayFirst
	}
	return MonthFirst
}

// layoutsOf returns the layouts that read a text.
func layoutsOf(text string, layouts []string) []string {
	const longestTime = 48
	if len(text) > longestTime || !strings.ContainsAny(text, "0123456789") {
		return nil
	}
	var fitting []string
	for _, layout := range layouts {
		if _, ok := parseTime(layout, text); ok {
			fitting = append(fitting, layout)
		}
	}
	return fitting
}

// A timeSearch is what came of reading a column as times.
type timeSearch struct {
	// layouts read every cell above the row of stray, which is −1 if they read them all.
	layouts []string
	stray   int
}

// searchLayouts narrows the layouts to those that read all of column j.
func searchLayouts(table *pointfile.Table, j int, layouts []string) timeSearch {
	for i := range table.Points.Len() {
		text := table.Text(i, j)
		if pointfile.IsGap(text) {
			continue
		}
		fitting := layoutsOf(text, layouts)
		if fitting == nil {
			return timeSearch{layouts, i}
		}
		layouts = fitting
		// A looser spelling of the same order need not be tried on every row.
		if len(layouts) > 1 && !slices.ContainsFunc(layouts, func(l string) bool { return orderOf(l) != orderOf(layouts[0]) }) {
			return searchInTurn(table, j, layouts)
		}
	}
	return timeSearch{layouts, -1}
}

func searchInTurn(table *pointfile.Table, j int, layouts []string) (furthest timeSearch) {
	for _, layout := range layouts {
		search := searchLayouts(table, j, []string{layout})
		if search.stray < 0 {
			return search
		}
		if search.stray >= furthest.stray {
			furthest = search
		}
	}
	return furthest
}

// findLayout returns the one layout of column j. The hint may settle the order of day and month.
func findLayout(table *pointfile.Table, j int, hint Hint) (string, error) {
	layouts := append(slices.Clone(timeLayouts()), digitsLayout)
	if hint.isOrder() {
		layouts = slices.DeleteFunc(layouts, func(layout string) bool { return orderOf(layout) != hint })
	}
	search := searchLayouts(table, j, layouts)
	if search.stray >= 0 {
		problem := "%.40q is not a date or time like those above it; correct it, or write them all as 2024-01-31 or 2024-01-31 23:59:00"
		return "", table.CellError(search.stray, j, fmt.Sprintf(problem, table.Text(search.stray, j)))
	}
	layout := search.layouts[0]
	for i := 0; i < table.Points.Len() && len(search.layouts) > 1; i++ {
		text := table.Text(i, j)
		one, _ := parseTime(layout, text)
		for _, rival := range search.layouts[1:] {
			if other, _ := parseTime(rival, text); other != one {
				const problem = "%q could be %s or %s; write dates as 2024-01-31, or train with --type %s=%s or %[4]s=%[6]s"
				return "", table.CellError(i, j, fmt.Sprintf(problem, text, formatTime("2 January 2006", one),
					formatTime("2 January 2006", other), table.Name(j), orderOf(layout), orderOf(rival)))
			}
		}
	}
	return layout, nil
}

// timeColumn describes a column of times, which are given in order.
func timeColumn(table *pointfile.Table, j int, layout string, sorted []float64) Column {
	const mostDigits = 6
	digits := 0
	for i := 0; i < min(table.Points.Len(), probeRows); i++ {
		if parts := fraction.FindStringSubmatch(table.Word(i, j)); parts != nil {
			digits = max(digits, len(parts[2]))
		}
	}
	micros := int64(secondsInDay * 1e6)
	for _, seconds := range sorted {
		micros = gcd(micros, int64(math.Round(seconds*1e6)))
	}
	column := Column{Type: Time, Layout: layout, Step: float64(micros) / 1e6}
	if micros%1e6 != 0 {
		needed := mostDigits
		for rest := micros; rest%10 == 0; rest /= 10 {
			needed--
		}
		column.Step, digits = math.Pow10(-needed), max(digits, needed)
	}
	if digits > 0 {
		column.Layout = strings.Replace(layout, ":05", ":05."+strings.Repeat("0", digits), 1)
	}
	if isClock(layout) {
		column.Low, column.High = new(0.0), new(secondsInDay-column.Step)
	}
	return column
}
