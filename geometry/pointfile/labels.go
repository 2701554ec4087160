package pointfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// mostLabelLineBytes leaves room for a path and some other columns beside each label.
const mostLabelLineBytes = 4096

// leastLabelLimit leaves room for the list of a whole collection, of which only some images are used.
const leastLabelLimit = 64 << 20

// labelHeadings are the names that tell the labels from a file's other columns, the likeliest first.
var labelHeadings = []string{"label", "labels", "class", "target", "category"}

// ReadLabels reads a number or a word for each of n things, in their order. A file of several columns must
// head one of them label, class or the like. Where the things are files, and a column has their names, each gets
// the label beside its name, and of two columns neither needs a heading.
func ReadLabels(r io.Reader, n int, files ...string) ([]string, error) {
	contents, err := io.ReadAll(&limitedReader{reader: r, limit: max(int64(n+1)*mostLabelLineBytes, leastLabelLimit)})
	if err != nil {
		return nil, err
	}
	var labels []string
	table, err := Read(bytes.NewReader(contents), Options{Cells: true})
	switch {
	case errors.Is(err, errNoNumbers):
		labels, err = listOfWords(contents, n, files)
	case err == nil:
		labels, err = labelsIn(table, files)
	}
	if err != nil {
		return nil, err
	}
	if len(labels) != n {
		return nil, fmt.Errorf("it has %d labels, and one is needed for each of the %d images", len(labels), n)
	}
	return labels, nil
}

// listOfWords reads a word or a phrase a line. Only their count tells an unusual heading from the first of them.
func listOfWords(contents []byte, n int, files []string) (words []string, _ error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), contents)
	if err != nil {
		return nil, err
	}
	for line := range strings.Lines(string(text)) {
		if word := strings.Trim(line, "\" \t\r\n"); word != "" {
			words = append(words, word)
		}
	}
	named, err := labelsByName(firstAndRest(words), -1, files)
	if named != nil || err != nil {
		return named, err
	}
	if len(words) == n+1 || len(words) > 0 && slices.Contains(labelHeadings, strings.ToLower(words[0])) {
		words = words[1:]
	}
	return words, nil
}

func labelsIn(table *Table, files []string) (labels []string, _ error) {
	column, unheaded := labelColumn(table)
	if files != nil {
		named, err := labelsByName(cellTexts(table), column, files)
		if named != nil || err != nil {
			return named, err
		}
	}
	if unheaded != nil {
		return nil, unheaded
	}
	for i := range table.Points.Len() {
		if table.Text(i, column) == "" {
			return nil, fmt.Errorf("%s has no label", table.Where(i))
		}
		labels = append(labels, table.Text(i, column))
	}
	return labels, nil
}

func labelColumn(table *Table) (int, error) {
	if table.Points.Dim == 1 {
		return 0, nil
	}
	for _, heading := range labelHeadings {
		column, err := table.Find(heading)
		if err == nil {
			return column, nil
		}
	}
	return -1, errors.New("it has several columns, and none is headed label; give one label a line")
}
