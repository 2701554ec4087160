package serve

import (
	"mime"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

// A format is the media type of an answer.
type format string

const (
	asJSON    format = "application/json"
	asCSV     format = "text/csv"
	asNPY     format = "application/x-npy"
	asPNG     format = "image/png"
	asNDJSON  format = "application/x-ndjson"
	asGeoJSON format = "application/geo+json"
)

// negotiate picks the offered format with the highest q (RFC 9110, section 12.5.1). Of two that tie it
// takes the one that is named more exactly, and then the earlier.
func negotiate(accept []string, offered []format) (format, error) {
	header := strings.Join(accept, ",")
	if header == "*/*" || strings.TrimSpace(header) == "" {
		return offered[0], nil
	}
	var best format
	var bestQuality float64
	var bestExactness int
	for _, f := range offered {
		if quality, exactness := f.rank(header); quality > bestQuality || quality > 0 && quality == bestQuality && exactness > bestExactness {
			best, bestQuality, bestExactness = f, quality, exactness
		}
	}
	if best == "" {
		return "", refuse(http.StatusNotAcceptable, "not_acceptable", "", "this route has no format that Accept allows; ask for %s", listOf(offered))
	}
	return best, nil
}

// rank finds the header's most exact range that holds the format, and its q.
func (f format) rank(header string) (quality float64, exactness int) {
	family, _, _ := strings.Cut(string(f), "/")
	for entry := range strings.SplitSeq(header, ",") {
		name, parameters, err := mime.ParseMediaType(entry)
		match := 1 + slices.Index([]string{"*/*", family + "/*", string(f)}, name)
		if err != nil || match <= exactness {
			continue
		}
		quality, exactness = 1, match
		if q, given := parameters["q"]; given {
			quality, _ = strconv.ParseFloat(q, 64)
		}
	}
	return quality, exactness
}

// listOf writes "a, b or c".
func listOf[Name ~string](names []Name) string {
	var list string
	for i, name := range names {
		if i > 0 && i == len(names)-1 {
			list += " or "
		} else if i > 0 {
			list += ", "
		}
		list += string(name)
	}
	return list
}
