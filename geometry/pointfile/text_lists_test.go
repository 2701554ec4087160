package pointfile

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// embeddingTable is a table whose every row has a list of 16 numbers, with the given text between them.
func embeddingTable(rows int, between string) (text string, coords []float64) {
	text = ",review,tokens,embedding\n"
	for row := range rows {
		var items []string
		for i := range leastVector {
			coords = append(coords, float64(row*i)-0.25)
			items = append(items, fmt.Sprint(coords[len(coords)-1]))
		}
		text += fmt.Sprintf("%d,\"good, [very]\",%d.5,\"[%s]\"\n", row, row*row, strings.Join(items, between))
	}
	return text, coords
}

func TestAnEmbeddingInACellIsThePoint(t *testing.T) {
	for _, between := range []string{", ", ",", "  ", "\n ", strings.Repeat("\n ", 12)} {
		text, want := embeddingTable(300, between)
		for _, columns := range [][]string{nil, {"embedding"}} {
			table, err := Read(strings.NewReader(text), Options{Columns: columns})
			if err != nil || !slices.Equal(table.Points.Coords, want) {
				t.Fatalf("with %q between the numbers: %v", between, err)
			}
		}
	}
	text, _ := embeddingTable(300, ", ")
	for row, want := range map[string]string{`300,bad,1.5,"[1, 2]"`: `line 302: "embedding" is no list of 16`, "300,bad": "line 302 has 2"} {
		if _, err := Read(strings.NewReader(text+row), Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want one with %s", err, want)
		}
	}
}

func TestATableThatIsWrittenBackKeepsItsLists(t *testing.T) {
	text, _ := embeddingTable(5, ", ")
	table, err := Read(strings.NewReader(text), Options{KeepText: true})
	if err != nil || !slices.Equal(table.Columns, []string{"tokens"}) {
		t.Errorf("read %+v, %v", table, err)
	}
}
