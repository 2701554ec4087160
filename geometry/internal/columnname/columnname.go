// Package columnname tells what the heading of a column means, however it is spelled.
package columnname

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// A Name is a heading in plain form: "Depth (km)" and "depth_km" both have the word depth and the unit km.
type Name struct {
	Words []string
	Unit  string
}

var (
	// bracketedUnit leaves alone an index, as in x[0].
	bracketedUnit = regexp.MustCompile(`^(.*\S)\s*[(\[]([^()\[\]]*[^()\[\]\d][^()\[\]]*)[)\]]\s*$`)
	camelHump     = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)
	// suffixUnits are those that are known without brackets, as a name's last word.
	suffixUnits = []string{"deg", "rad", "km", "m", "cm", "mm", "um", "nm", "ft", "px", "kg", "g", "ms", "s"}
	// spellings holds the usual spelling of a word. An empty one says that the word adds nothing.
	spellings = map[string]string{
		"latitude": "lat", "longitude": "lon", "long": "lon", "lng": "lon", "decimal": "",
		"degree": "deg", "degrees": "deg", "dd": "deg", "radian": "rad", "radians": "rad",
		"metre": "m", "metres": "m", "meter": "m", "meters": "m",
	}
	// usualBearings are the directions in which latitudes and longitudes grow anyway.
	usualBearings = []string{"n", "north", "e", "east"}
)

// Parse ignores letter case and punctuation.
func Parse(heading string) Name {
	if parts := bracketedUnit.FindStringSubmatch(heading); parts != nil {
		unit := words(parts[2])
		if len(unit) == 2 && unit[0] == "deg" && slices.Contains(usualBearings, unit[1]) {
			unit = unit[:1]
		}
		return Name{words(parts[1]), strings.Join(unit, " ")}
	}
	all := words(heading)
	if last := len(all) - 1; last > 0 && slices.Contains(suffixUnits, all[last]) {
		return Name{all[:last], all[last]}
	}
	return Name{Words: all}
}

func words(text string) []string {
	text = strings.ToLower(camelHump.ReplaceAllString(strings.ReplaceAll(text, "°", " deg "), "$1 $2"))
	var found []string
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("_-.:()[]", r) }) {
		stem := Stem(word)
		if usual, known := spellings[stem]; known {
			word = usual + word[len(stem):]
		}
		if word != "" {
			found = append(found, word)
		}
	}
	return found
}

// Meaning is equal for two names of one quantity.
func (n Name) Meaning() string { return strings.Join(n.Words, "") }

// Has reports whether one of the name's words, less any number after it, is the given one.
func (n Name) Has(word string) bool {
	return slices.ContainsFunc(n.Words, func(own string) bool { return Stem(own) == word })
}

// Stem is a text without the digits at its end.
func Stem(text string) string { return strings.TrimRight(text, "0123456789") }
