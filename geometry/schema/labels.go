package schema

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/tubular/tubular/geometry/pointfile"
)

// isLabelGap is pointfile.IsGap for labels, among which None and Nat are as likely an answer and a name.
func isLabelGap(text string) bool {
	return pointfile.IsGap(text) && !strings.EqualFold(text, "none") && text != "Nat"
}

// labelsOf returns the distinct cells of column j, numbers first and in order, or nil if there are more than most.
func labelsOf(table *pointfile.Table, j, most int) []string {
	seen, hasWords := map[string]bool{}, false
	for i := range table.Points.Len() {
		text := table.Text(i, j)
		if seen[text] || isLabelGap(text) {
			continue
		}
		seen[strings.Clone(text)] = true
		hasWords = hasWords || math.IsNaN(table.Points.At(i)[j]) && !pointfile.IsGap(text)
		if len(seen) > most {
			return nil
		}
	}
	labels := slices.Collect(maps.Keys(seen))
	if !hasWords {
		labels = slices.DeleteFunc(labels, pointfile.IsGap)
	}
	return SortedLabels(labels)
}

// SortedLabels lists each label once: numbers first and in order, and then words.
func SortedLabels(labels []string) []string {
	distinct := slices.Compact(slices.Sorted(slices.Values(labels)))
	slices.SortStableFunc(distinct, func(a, b string) int { return cmp.Compare(labelRank(a), labelRank(b)) })
	return distinct
}

func labelRank(label string) float64 {
	if value, ok := parseNumber(label); ok {
		return value
	}
	return math.Inf(1)
}

// spelling is the same for texts that differ only in letter case, Unicode form or a full stop at the end.
func spelling(label string) string {
	return strings.ToLower(strings.TrimSuffix(norm.NFKC.String(label), "."))
}

// isCased reports whether a label's letter case may carry meaning, as in the genotypes Aa and AaBb.
func isCased(label string) bool {
	const longestCode = 2
	if utf8.RuneCountInString(label) <= longestCode {
		return !strings.EqualFold(label, "no")
	}
	return slices.ContainsFunc(strings.Fields(label), func(word string) bool {
		_, first := utf8.DecodeRuneInString(word)
		return word != strings.ToUpper(word) && word[first:] != strings.ToLower(word[first:])
	})
}

// mergeSpellings keeps the commonest of each label's spellings in column j, and returns the others too.
func mergeSpellings(table *pointfile.Table, j int, labels []string) (kept, merged []string) {
	alike := map[string][]string{}
	for _, label := range labels {
		alike[spelling(label)] = append(alike[spelling(label)], label)
	}
	if len(alike) == len(labels) {
		return labels, nil
	}
	counts := map[string]int{}
	for i := range table.Points.Len() {
		counts[table.Text(i, j)]++
	}
	for _, label := range labels {
		group := alike[spelling(label)]
		if len(group) > 1 && isCased(label) {
			return labels, nil
		}
		if label == slices.MaxFunc(group, func(a, b string) int { return counts[a] - counts[b] }) {
			kept = append(kept, label)
		} else {
			merged = append(merged, label)
		}
	}
	return kept, merged
}

// ListLabels writes the first few labels, each with its name if it has one.
func (c Column) ListLabels() string {
	words := slices.Clone(c.Labels)
	for k, name := range c.Names {
		words[k] += " (" + name + ")"
	}
	return listed(words, mostListed)
}

func (c Column) unknownLabel(text string) string {
	return fmt.Sprintf("the model knows no label %.60q; use one of %s", text, c.ListLabels())
}

// findLabel prefers the same text, then the one label that is the same number or has its spelling. It gives −1 for none.
func (c Column) findLabel(text string) int {
	if index := slices.Index(c.Labels, text); index >= 0 {
		return index
	}
	value, isNumber := parseNumber(text)
	alike := func(label string) bool {
		return spelling(label) == spelling(text) || isNumber && math.Abs(value) < 1<<53 && labelRank(label) == value
	}
	index := slices.IndexFunc(c.Labels, alike)
	if index >= 0 && slices.ContainsFunc(c.Labels[index+1:], alike) {
		return -1
	}
	if index < 0 && c.Names != nil {
		return Column{Labels: c.Names}.findLabel(text)
	}
	return index
}
