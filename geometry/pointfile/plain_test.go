package pointfile

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"
	"testing/iotest"
)

// checkAgainstGeneralReader reads a text whole, and a byte at a time, which leaves plainRows no
// second line to work on.
func checkAgainstGeneralReader(t *testing.T, text string) {
	got, err := Read(strings.NewReader(text), Options{})
	want, wantErr := Read(iotest.OneByteReader(strings.NewReader(text)), Options{})
	if !reflect.DeepEqual(got, want) || fmt.Sprint(err) != fmt.Sprint(wantErr) {
		t.Fatalf("a text that ends %q: errors %v and %v, or the tables differ", text[max(0, len(text)-120):], err, wantErr)
	}
}

// longFiles start with more rows than the reader's sample, and end with two more.
var longFiles = []struct{ header, row string }{
	{"", "1.5,-2,3e-07\n"}, {"a;b;c\n", "1,5;-2;3,25\n"}, {"", " 1.5  -2 walk \n"}, {"", "1.5\t-2\t3\n"},
	{"", "\"1,5\",\"2,5\"\n"}, {"", "v 1.5 -2 3\n"}, {fmt.Sprintln("OFF", sampleLines+3, 0, 0), "1.5 -2 3\n"},
}

func longFile(kind uint, odd string) string {
	file := longFiles[kind%uint(len(longFiles))]
	return file.header + strings.Repeat(file.row, sampleLines+1) + odd + file.row
}

func TestPlainRowsReadAsAnyOthers(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"", " ", "\t", ",", ";", "\n", "\r", "\"", " # ", "%", "-", ".", "e+01", "7", "00000000000000000000", "nan", "total", "é"}
	for kind := range uint(300) {
		row := longFiles[kind%uint(len(longFiles))].row
		at := random.IntN(len(row))
		checkAgainstGeneralReader(t, longFile(kind, row[:at]+pieces[random.IntN(len(pieces))]+row[at+random.IntN(2):]))
	}
}

func FuzzPlainRowsReadAsAnyOthers(f *testing.F) {
	for kind, file := range longFiles {
		f.Add(uint(kind), file.row)
	}
	f.Fuzz(func(t *testing.T, kind uint, odd string) { checkAgainstGeneralReader(t, longFile(kind, odd)) })
}

func TestAFilesSizeOnlySavesTime(t *testing.T) {
	short, long := strings.Repeat("1.5,2\n", 300), strings.Repeat("1.0000000005,2.0000000005\n", 300)
	for _, text := range []string{short, short + long, long + short + short} {
		file, _ := fstest.MapFS{"points": {Data: []byte(text)}}.Open("points")
		got, err := Read(file, Options{})
		if want, _ := Read(strings.NewReader(text), Options{}); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%d bytes: error %v, or the tables differ", len(text), err)
		}
	}
}
