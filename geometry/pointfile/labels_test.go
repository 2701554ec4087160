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

func TestLabelsFollowTheFilesThatTheyName(t *testing.T) {
	files := []string{"set/a/1.png", "set/a/10.png", "set/b/2.jpg"}
	words, numbers := []string{"cat", "eel", "dog"}, []string{"7", "9", "8"}
	for file, want := range map[string][]string{
		"filename,label\n1.png,cat\n2.jpg,dog\n10.png,eel\n":                      words,
		"1.png,cat\n2.jpg,dog\n10.png,eel\n":                                      words,
		"1.png cat\n2.jpg dog\n10.png eel\n":                                      words,
		"a/1.png 7\nb/2.jpg 8\na/10.png 9\n":                                      numbers,
		"id,label\n1,cat\n2,dog\n3,ant\n10,eel\n":                                 words,
		"path;breed\nC:\\a\\1.png;cat\nC:\\c\\1.png;ant\n2.jpg;dog\n10.png;eel\n": words,
		",label\n0,cat\n1,eel\n2,dog\n":                                           words,
		"cat\neel\ndog\n":                                                         words,
		"filename,label\n1.png,cat\n2.jpg,dog\n3.png,eel\n":                       nil,
		"filename,label\n1.png,cat\n2.jpg,\n10.png,eel\n":                         nil,
		"filename,label\n1.png,cat\n1.png,ant\n2.jpg,dog\n10.png,eel\n":           nil,
	} {
		labels, err := ReadLabels(strings.NewReader(file), len(files), files...)
		if !slices.Equal(labels, want) || (err == nil) != (want != nil) {
			t.Errorf("%q gives %q, %v", file, labels, err)
		}
	}
}

func FuzzLabelsByName(f *testing.F) {
	f.Add("file,label\na/1.png,cat\n2,dog\n")
	f.Add("1.png cat\n2.png\n")
	f.Fuzz(func(t *testing.T, file string) {
		labels, err := ReadLabels(strings.NewReader(file), 2, "a/1.png", "a/2.png")
		if err == nil && (len(labels) != 2 || slices.Contains(labels, "")) {
			t.Errorf("%q gives %q", file, labels)
		}
	})
}
