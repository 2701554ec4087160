package pointfile

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tubular/tubular/geometry/cloud"
)

var gapWords = []string{"", "NA", "NaN", "null", "?", "#N/A", "n/a"}

func mustRead(t *testing.T, text string, options Options) *Table {
	t.Helper()
	table, err := Read(strings.NewReader(text), options)
	if err != nil {
		t.Fatalf("%.200q: %v", text, err)
	}
	return table
}

// Gaps fall anywhere, in the first rows too, and the result is that of the file without those rows.
func TestSkippingGapsIsDeletingTheirRows(t *testing.T) {
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 1))
		gapped, clean := "site,east,north,up\n", "site,east,north,up\n"
		var lines []string
		for row := range 30 + 10*int(seed) {
			cells, whole := []string{fmt.Sprint("s", row%3)}, true
			for range 3 {
				cell := fmt.Sprintf("%.3f", random.NormFloat64())
				if random.IntN(4) == 0 {
					cell, whole = gapWords[random.IntN(len(gapWords))], false
				}
				cells = append(cells, cell)
			}
			gapped += strings.Join(cells, ",") + "\n"
			if whole {
				clean, lines = clean+strings.Join(cells, ",")+"\n", append(lines, fmt.Sprint("line ", row+2))
			}
		}
		got, want := mustRead(t, gapped, Options{SkipGaps: true}), mustRead(t, clean, Options{})
		if !slices.Equal(got.Points.Coords, want.Points.Coords) || got.GapRows != 30+10*int(seed)-len(lines) {
			t.Fatalf("seed %d: %s; want %d points", seed, got.Summary(), len(lines))
		}
		for i, line := range lines {
			if got.Where(i) != line {
				t.Fatalf("seed %d: point %d is at %s, not %s", seed, i, got.Where(i), line)
			}
		}
		later, err := mustRead(t, gapped, Options{SkipGaps: true, Cells: true}).Coordinates()
		if err != nil || later.Summary() != got.Summary() || !slices.Equal(later.Points.Coords, got.Points.Coords) {
			t.Fatalf("seed %d: the cells' coordinates differ: %v", seed, err)
		}
	}
}

func TestWhatIsNoGapStillStopsTheReader(t *testing.T) {
	for text, want := range map[string]string{
		"x,y\n1.5,2\n3,inf\n4,5\n":     "line 3",
		"x,y\n1.5,2\n3,4o\n4,5\n":      "line 3",
		"x,y\n1.5,\n,4\nNA,5\n":        "every row has a gap",
		"0,1.5,2\n1.5,0,\n2,2.5,0.0\n": "line 2",
	} {
		if _, err := Read(strings.NewReader(text), Options{SkipGaps: true}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: error %v, want %q", text, err, want)
		}
	}
}

func TestArraysAndJSONHaveGaps(t *testing.T) {
	points := cloud.Cloud{Dim: 2, Coords: []float64{1.5, 2, math.NaN(), 4, 5, 6.5}}
	for _, name := range []string{".npy", ".json"} {
		var file bytes.Buffer
		if err := Write(&file, name, nil, points); err != nil {
			t.Fatal(err)
		}
		if got := mustRead(t, file.String(), Options{SkipGaps: true}); got.GapRows != 1 || got.Where(1) != "point 3" {
			t.Errorf("%s: %s", name, got.Summary())
		}
		if got := mustRead(t, file.String(), Options{Cells: true}); !math.IsNaN(got.Points.At(1)[0]) {
			t.Errorf("%s: %v", name, got.Points)
		}
	}
}

func TestATableOfWordsAloneIsRead(t *testing.T) {
	rows := strings.Repeat("Room 12;red\nRoom 7;blue\n", 5)
	if got := mustRead(t, "room;colour\n"+rows, Options{Cells: true}); got.Points.Len() != 10 || got.Columns[1] != "colour" || got.Text(1, 0) != "Room 7" {
		t.Errorf("with a header: %s", got.Summary())
	}
	if got := mustRead(t, rows, Options{Cells: true}); got.Points.Len() != 10 || got.Columns != nil {
		t.Errorf("without one: %s", got.Summary())
	}
}

func TestSpacesInsideCellsSeparateNothing(t *testing.T) {
	got := mustRead(t, "day,rain\n11 May 2020,5\n12 May 2020,0\n13 May 2020,2\n", Options{Cells: true})
	if got.Points.Dim != 2 || got.Text(0, 0) != "11 May 2020" {
		t.Error(got.Summary())
	}
}

func TestKeptTextHasALimit(t *testing.T) {
	text := "note,x\n" + strings.Repeat(strings.Repeat("word", 100)+",1.5\n", 100)
	if _, err := Read(strings.NewReader(text), Options{Cells: true, MaxValues: 1000}); !errors.Is(err, ErrTooLarge) {
		t.Errorf("error %v", err)
	}
}

func TestLabelsComeBackAsTheyWereWritten(t *testing.T) {
	labels := []string{"plain", "a, b", `5" nail`, "=1+1", "'=x", "-ve", "+", "#ff0000", "two\nlines", "007", "a # b", "né", "// c"}
	rows := cloud.Cloud{Dim: 2}
	for i := range labels {
		rows.Coords = append(rows.Coords, float64(i), 1e6+float64(i))
	}
	forms := []Form{{Text: func(index float64) string { return labels[int(index)] }}, {}}
	for _, name := range []string{".csv", ".tsv", ".txt", ".json"} {
		var file bytes.Buffer
		writer, _ := NewFormWriter(&file, name, []string{"name", "count"}, forms, rows.Len(), 2)
		if err := writer.Write(rows); err != nil || writer.Close() != nil {
			t.Fatal(err)
		}
		if strings.Contains(file.String(), "\n=") || !strings.Contains(file.String(), "1000001") {
			t.Errorf("%s: %s", name, &file)
		}
		got := mustRead(t, file.String(), Options{Cells: true})
		for i, label := range labels {
			if got.Points.Len() != len(labels) || got.Text(i, 0) != label {
				t.Fatalf("%s: %q is lost in %s", name, label, &file)
			}
		}
	}
}

// filled puts 9.5 in the gaps of the columns a and b.
func filled(text, name string, draws int) (string, error) {
	file, err := Read(strings.NewReader(text), Options{Cells: true, KeepText: true})
	if err != nil {
		return "", err
	}
	table := file.Pick(firstColumns(file.Points.Dim))
	if _, err := table.Align("the file", 2, []string{"b", "a"}, "the model"); err != nil {
		return "", err
	}
	var out strings.Builder
	err = table.Fill(&out, name, Filling{Draws: draws, Complete: func(rows cloud.Cloud, _ int) (cloud.Cloud, error) {
		return cloud.Cloud{Dim: 2, Coords: slices.Repeat([]float64{9.5}, len(rows.Coords))}, nil
	}})
	return out.String(), err
}

// In these files, _ marks a gap.
var gappedFiles = map[string]string{
	"# survey\r\nid,\"a\",note,b\r\n007,1.50,\"x,\r\ny\",_\r\n\r\n008, _,NA,2e0\r\n009,3,,4\r\n": ".csv",
	"Title\n\na;b\n1,25;_\n_;_\n_;2,5\n3,0;4,5\n;\n":                                             ".csv",
	"a\tb\tc\n_\t1.5\tx\n2.5\t_\ty\n1\t2\tz":                                                     ".tsv",
	"a,b\n1.5,_ # checked\n2.5,3\n# end\n":                                                       ".csv",
}

func TestFillChangesOnlyTheGaps(t *testing.T) {
	for marked, name := range gappedFiles {
		value := "9.5"
		if strings.Contains(marked, ";") {
			value = "9,5"
		}
		for _, gap := range []string{"NA", "", "NaN"} {
			if gap == "" && strings.Contains(marked, "_ #") {
				continue
			}
			got, err := filled(strings.ReplaceAll(marked, "_", gap), name, 0)
			if want := strings.ReplaceAll(marked, "_", value); got != want {
				t.Errorf("got %q (%v), want %q", got, err, want)
			}
		}
	}
}

func TestFillCountsItsCopies(t *testing.T) {
	const text = "id,a,b\nk1,1.50,\nk2,2.5,3"
	for name, want := range map[string]string{
		".csv": "id,a,b,draw\nk1,1.50,9.5,1\nk2,2.5,3,1\nk1,1.50,9.5,2\nk2,2.5,3,2",
		".tsv": "id\ta\tb\tdraw\nk1\t1.5\t9.5\t1\nk2\t2.5\t3\t1\nk1\t1.5\t9.5\t2\nk2\t2.5\t3\t2\n",
	} {
		if got, err := filled(text, name, 2); got != want {
			t.Errorf("%s: got %q (%v)", name, got, err)
		}
	}
}

func TestResultsStandBesideTheirIdentifiers(t *testing.T) {
	table, err := mustRead(t, "id,x,y\n001,1.5,2\n002,,3\n003,2.5,4\n", Options{Cells: true, SkipGaps: true}).Coordinates()
	if err != nil {
		t.Fatal(err)
	}
	columns, forms, rows := table.Beside([]string{"score"}, cloud.Cloud{Dim: 1, Coords: []float64{7, 8}})
	var file strings.Builder
	writer, _ := NewFormWriter(&file, ".csv", columns, forms, rows.Len(), rows.Dim)
	if err := writer.Write(rows); err != nil || writer.Close() != nil || file.String() != "id,score\n001,7\n003,8\n" {
		t.Errorf("%q: %v", &file, err)
	}
}

// Filling a file without gaps copies it, and no file makes it panic.
func FuzzFill(f *testing.F) {
	for marked := range gappedFiles {
		f.Add(strings.ReplaceAll(marked, "_", "7"))
		f.Add(strings.ReplaceAll(marked, "_", ""))
	}
	f.Fuzz(func(t *testing.T, text string) {
		file, err := Read(strings.NewReader(text), Options{Cells: true, KeepText: true, MaxValues: 1e5})
		if err != nil {
			return
		}
		table := file.Pick(firstColumns(file.Points.Dim))
		var out strings.Builder
		err = table.Fill(&out, ".txt", Filling{Complete: func(rows cloud.Cloud, _ int) (cloud.Cloud, error) {
			return cloud.New(rows.Len(), rows.Dim), nil
		}})
		written := file.cells.written
		if gaps, _ := table.Gaps(); err != nil || written != nil && gaps == 0 && out.String() != written.text.String() {
			t.Errorf("%q became %q: %v", text, &out, err)
		}
	})
}
