package schema

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tubular/tubular/geometry/pointfile"
)

// Column returns what column j holds, which without Types is any number.
func (s Schema) Column(j int) Column {
	if j == s.Dimension && s.Classes > 0 {
		class := Column{Type: Label, Labels: s.ClassLabels, Names: s.ClassNames}
		for label := len(class.Labels); label < s.Classes; label++ {
			class.Labels = append(class.Labels, strconv.Itoa(label))
		}
		return class
	}
	if s.Types == nil {
		return Column{Type: Number}
	}
	return s.Types[j]
}

// Find returns the column that a name, or a number from 1, stands for. Without names, x3 and 3 are the
// third column of the training file.
func (s Schema) Find(name string) (int, error) {
	if s.Classes > 0 {
		if !strings.EqualFold(strings.TrimSpace(name), ClassColumn) {
			return 0, fmt.Errorf("the model takes no %.60q; only its %s can be given", name, ClassColumn)
		}
		return s.Dimension, nil
	}
	names := make([]string, s.Dimension)
	for j := range names {
		names[j] = s.Name(j)
	}
	choice := strings.TrimSpace(name)
	if _, isNumber := parseNumber(choice); isNumber && s.Columns == nil {
		choice = "x" + choice
	}
	j, err := pointfile.FindColumn(names, s.Dimension, choice)
	if errors.Is(err, pointfile.ErrNoSuchColumn) {
		return 0, fmt.Errorf("the model has no column %.60q; use one of %s", name, listed(names, mostListed))
	}
	return j, err
}

// FindAll is Find for several names, and gives each column once.
func (s Schema) FindAll(names []string) (columns []int, _ error) {
	for _, name := range names {
		j, err := s.Find(name)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(columns, j) {
			columns = append(columns, j)
		}
	}
	return columns, nil
}

// ParseConditions reads entries such as cut=Ideal, cut=Good,Fair, carat=1, carat=1:2, carat=2: and
// date=2015-06:2015-08. Entries for one column of labels add up. The conditions are in the order of their columns.
func (s Schema) ParseConditions(entries []string) ([]Condition, error) {
	var conditions []Condition
	for _, entry := range entries {
		j, text, err := s.cutEntry(entry)
		if err != nil {
			return nil, err
		}
		conditions, err = s.add(conditions, j, text)
		if err != nil {
			return nil, err
		}
	}
	return conditions, nil
}

// cutEntry cuts at the first = that follows a column's name, since names and labels may hold one too.
func (s Schema) cutEntry(entry string) (column int, value string, err error) {
	const mostTried = 4
	err = fmt.Errorf("%.60q is not of the form NAME=VALUE or NAME=LOW:HIGH", entry)
	parts := strings.SplitN(entry, "=", mostTried+1)
	for cut := 1; cut < len(parts); cut++ {
		name := strings.Join(parts[:cut], "=")
		j, findErr := s.Find(name)
		if findErr == nil {
			return j, strings.Join(parts[cut:], "="), nil
		}
		if cut == 1 && !strings.HasSuffix(name, "<") && !strings.HasSuffix(name, ">") {
			err = findErr
		}
	}
	return 0, "", err
}

// Conditions reads the object form, as package json decodes it. A value is a number, a boolean, or a text as in
// ParseConditions. A list is several labels, or else [low, high], with null for an open end.
func (s Schema) Conditions(object map[string]any) ([]Condition, error) {
	var conditions []Condition
	for _, name := range slices.Sorted(maps.Keys(object)) {
		j, err := s.Find(name)
		if err != nil {
			return nil, err
		}
		conditions, err = s.add(conditions, j, object[name])
		if err != nil {
			return nil, err
		}
	}
	return conditions, nil
}

func (s Schema) add(conditions []Condition, j int, value any) ([]Condition, error) {
	name := listed([]string{s.Name(j)}, 1)
	condition, err := s.Column(j).condition(value)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	condition.Column = j
	at, isRepeat := slices.BinarySearchFunc(conditions, j, func(c Condition, j int) int { return c.Column - j })
	switch {
	case !isRepeat:
		return slices.Insert(conditions, at, condition), nil
	case condition.Labels == nil:
		return nil, fmt.Errorf("%s has two conditions; give one value, or one range such as 1:2", name)
	}
	conditions[at].Labels = union(conditions[at].Labels, condition.Labels)
	return conditions, nil
}

func union(a, b []int) []int {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

// scalarText is a JSON value other than a list or an object, as text. null is empty.
func scalarText(value any) (string, error) {
	switch value := value.(type) {
	case nil:
		return "", nil
	case string:
		return strings.TrimSpace(value), nil
	case float64:
		return pointfile.NumberText(value), nil
	case bool, int:
		return fmt.Sprint(value), nil
	}
	return "", errors.New("give a value, a list of labels, or [low, high]")
}

func (c Column) condition(value any) (Condition, error) {
	list, isList := value.([]any)
	if !isList {
		text, err := scalarText(value)
		if err != nil {
			return Condition{}, err
		}
		return c.parseCondition(text)
	}
	texts := make([]string, len(list))
	for i, item := range list {
		text, err := scalarText(item)
		if err != nil {
			return Condition{}, err
		}
		texts[i] = text
	}
	if c.Type == Label && len(texts) > 0 {
		condition, err := c.anyOf(texts)
		if err == nil || len(texts) != 2 || c.labelValues() == nil {
			return condition, err
		}
	}
	if len(texts) != 2 {
		return Condition{}, errors.New("a range is a list of two, [low, high], with null for an open end")
	}
	return c.between(texts[0], texts[1])
}

func (c Column) parseCondition(text string) (Condition, error) {
	const longestRange = 200
	if c.Type == Label {
		if c.findLabel(text) >= 0 {
			return c.anyOf([]string{text})
		}
		if c.labelValues() == nil || !strings.Contains(text, ":") {
			return c.anyOf(strings.Split(text, ","))
		}
	} else if low, high, ok := c.span(text); ok {
		return c.within(low, high)
	}
	// A time has colons of its own.
	for at := range min(len(text), longestRange) {
		if text[at] != ':' {
			continue
		}
		low, high := strings.TrimSpace(text[:at]), strings.TrimSpace(text[at+1:])
		if c.isEnd(low) && c.isEnd(high) {
			return c.between(low, high)
		}
	}
	return Condition{}, c.notAValue(text)
}

func (c Column) notAValue(text string) error {
	if c.Type == Time {
		return fmt.Errorf("%.60q is neither a %s, nor a range LOW:HIGH of them", text, c)
	}
	return fmt.Errorf("%.60q is neither a number nor a range, such as 1.5 or 1:2", text)
}

func (c Column) anyOf(labels []string) (condition Condition, _ error) {
	for _, label := range labels {
		index := c.findLabel(strings.TrimSpace(label))
		if index < 0 {
			return Condition{}, errors.New(c.unknownLabel(label))
		}
		condition.Labels = union(condition.Labels, []int{index})
	}
	return condition, nil
}

func (c Column) isEnd(text string) bool {
	_, _, ok := c.span(text)
	return ok || text == ""
}

// between reads the ends of a range, of which one may be empty.
func (c Column) between(from, to string) (Condition, error) {
	for _, end := range []string{from, to} {
		if !c.isEnd(end) {
			return Condition{}, c.notAValue(end)
		}
	}
	low, high := math.Inf(-1), math.Inf(1)
	if from != "" {
		low, _, _ = c.span(from)
	}
	if to != "" {
		_, high, _ = c.span(to)
	}
	switch {
	case from == "" && to == "":
		return Condition{}, errors.New("a range needs at least one end, as in 1:2, 1: or :2")
	case low > high:
		return Condition{}, fmt.Errorf("the range from %s to %s is empty; put the lower end first", from, to)
	}
	return c.within(low, high)
}

// within is the condition of a range, which for labels that are numbers lists those in it.
func (c Column) within(low, high float64) (condition Condition, _ error) {
	if c.Type != Label {
		return Condition{Low: low, High: high}, nil
	}
	for index, value := range c.labelValues() {
		if value >= low && value <= high {
			condition.Labels = append(condition.Labels, index)
		}
	}
	if condition.Labels == nil {
		return condition, fmt.Errorf("no label lies in that range; use one of %s", listed(c.Labels, mostListed))
	}
	return condition, nil
}

// periods are the ways to name a time that any column of dates takes, with the years, months and days that they last.
var periods = []struct {
	layout              string
	years, months, days int
}{
	{"2006", 1, 0, 0}, {"2006-01", 0, 1, 0}, {"2006-01-02", 0, 0, 1},
	{"2006-01-02 15:04:05", 0, 0, 0}, {"2006-01-02T15:04:05", 0, 0, 0}, {time.RFC3339, 0, 0, 0},
	{"2006-01-02 15:04", 0, 0, 0}, {"2006-01-02T15:04", 0, 0, 0},
}

// span gives the first and last value that a text stands for. They differ for a year, a month or a day.
func (c Column) span(text string) (first, last float64, ok bool) {
	if c.Type != Time {
		first, ok = parseNumber(text)
		return first, first, ok
	}
	layouts := []string{withoutFraction(c.Layout)}
	if isClock(c.Layout) {
		layouts = append(layouts, clockLayouts...)
	} else {
		for _, period := range periods {
			first, ok = parseTime(period.layout, text)
			if ok {
				next := time.Unix(int64(first), 0).UTC().AddDate(period.years, period.months, period.days)
				if next.Unix() == int64(first) {
					return first, first, true
				}
				return first, max(first, float64(next.Unix())-c.Step), true
			}
		}
	}
	for _, layout := range layouts {
		first, ok = parseTime(layout, text)
		if ok {
			break
		}
	}
	return first, first, ok
}
