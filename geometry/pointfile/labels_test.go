package pointfile

import (
	"slices"
	"strings"
	"testing"
)

func TestLabelsAsPeopleListThem(t *testing.T) {
	numbers, words := []string{"7", "0", "7"}, []string{"cat", "sea lion", "cat"}
	for file, want := range map[string][]string{
		"7\n0\n7\n": numbers, "label\r\n7\r\n0\r\n7\r\n": numbers, "id,Label\n1,7\n2,0\n3,7\n": numbers,
		"cat\nsea lion\ncat\n": words, "kind\ncat\nsea lion\ncat\n": words, "file;class\na.png;cat\nb.png;sea lion\nc.png;cat\n": words,
		"cat\ndog\ncat\n": {"cat", "dog", "cat"},
		"7\n0\n":          nil, "label\ncat\ndog\n": nil, "a,b\n1,2\n3,4\n5,6\n": nil, "id,label\n1,cat\n2,\n3,cat\n": nil,
	} {
		labels, err := ReadLabels(strings.NewReader(file), 3)
		if !slices.Equal(labels, want) || (err == nil) != (want != nil) {
			t.Errorf("%q gives %q, %v", file, labels, err)
		}
	}
}
