package metric

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/pointfile"
)

func TestPathsAndNeighboursMatchFloydWarshall(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	const n, count = 40, 5
	want, edges := cloud.Cloud{Dim: n, Coords: slices.Repeat([]float64{math.Inf(1)}, n*n)}, cloud.Cloud{Dim: 3}
	for k := 1; k < 2*n; k++ {
		a, b, length := random.IntN(min(k, 6)), k%n, 0.1+random.Float64()
		edges.Coords = append(edges.Coords, float64(a), float64(b), length)
		want.At(a)[b] = min(want.At(a)[b], length)
		want.At(b)[a], want.At(b)[b] = want.At(a)[b], 0
	}
	for via := range n {
		for k := range want.Coords {
			want.Coords[k] = min(want.Coords[k], want.At(k / n)[via]+want.At(via)[k%n])
		}
	}
	g, _ := GraphOf(edges)
	matrix, _ := NewMatrix(want)
	for _, m := range []Metric{g, matrix} {
		lists, _ := m.Nearest(t.Context(), count)
		for i, row := range cloud.New(n, n).Rows() {
			m.From(row, i)
			if !floats.EqualApprox(row, want.At(i), 1e-12) || math.Abs(lists[i][count-1].Distance-slices.Sorted(slices.Values(row))[count]) > 1e-12 {
				t.Fatalf("%T: node %d has the distances %v and the neighbours %v", m, i, row, lists[i])
			}
		}
	}
}

func TestACloudIsMeasuredAlongItsShape(t *testing.T) {
	ring := cloud.Cloud{Dim: 2}
	for i := range 1500 {
		sin, cos := math.Sincos(2 * math.Pi * float64(i%500) / 500)
		ring.Coords = append(ring.Coords, cos, sin)
	}
	g, _ := AlongCloud(t.Context(), ring)
	row := make([]float64, ring.Len())
	g.From(row, 1000)
	if row[0] != 0 || row[500] != 0 || math.Abs(row[750]-math.Pi) > 0.01 {
		t.Errorf("copies are %g and %g away, and the far side %g", row[0], row[500], row[750])
	}
}

// describe gives a file's kind, its names, the distances from the first, and the notes.
func describe(t *testing.T, text string, options Options) string {
	var notes []string
	options.Note = func(note string) { notes = append(notes, note) }
	data, err := Read(func(o pointfile.Options) (*pointfile.Table, error) { return pointfile.Read(strings.NewReader(text), o) }, options)
	if err != nil {
		return err.Error()
	}
	m, names, err := data.Connected(t.Context(), false)
	if err != nil {
		return err.Error()
	}
	row := make([]float64, m.Len())
	m.From(row, 0)
	if len(names) != len(row) {
		t.Errorf("%d names for %d points", len(names), len(row))
	}
	return fmt.Sprint(data.Kind, " ", strings.Join(names, "|"), " ", row, " ", notes)
}

var files = map[string]string{
	"a b\nb c\nb d\n":                                     "graph a|b|c|d [0 1 2 2]",
	"root,x1\nx2,x3\nx1,x2\n":                             "graph root|x1|x2|x3 [0 1 2 3]",
	"# made today\nSource,Target\r\na,b\r\nb,c\r\n":       "graph a|b|c [0 1 2]",
	"\ufeffu\tv\tkm\nNew York\tNA\t2.5\nNA\ttotal\t1\n":   "graph New York|NA|total [0 2.5 3.5]",
	"Roads, 2020\n\na;b;1,5\nb;c;2,25\nc;d;1\n":           "graph a|b|c|d [0 1.5 3.75 4.75]",
	"\"Doe, J\",Roe\nRoe,Poe\n":                           "graph Doe, J|Roe|Poe [0 1 2]",
	"% comment\n3 1\n1 2\n2 10\n":                         "graph 1|2|3|10 [0 1 1 2]",
	"from,to\n007,7\n7,8\n":                               "graph 007|7|8 [0 1 2]",
	"0 1 {}\n1 2 {}\n2 3 {}\n3 4 {}\n4 5 {}\n":            "graph 0|1|2|3|4|5 [0 1 2 3 4 5]",
	"a,b,3\nb,a,2\nb,b,0\nb,c,1\n":                        "graph a|b|c [0 2 3]",
	"a b\nb a\nb c\n":                                     "the shortest counts; left out 1",
	"adviser,student\na,b\nb,c\n":                         `with 3 nodes, and leaving out 2, such as "adviser"`,
	"source,target,year,weight\na,b,1999,4\nb,c,2001,1\n": "graph a|b|c [0 4 5]",
	"a b 1 7\nb c 2 8\n":                                  "columns 3 and 4 could both",
	"a b 1\nb c -1\n":                                     "line 2: the length is -1",
	"a,b,1\nb,c,\nc,d,2\n":                                "line 2, column 3",
	"source,target\na,b\nb,\n":                            "a node is missing",
	"a b {'weight': 2}\nb c {'weight': 3}\n":              "dictionary",
	"0 3 4\n3 0 5\n4 5 0\n":                               "matrix 1|2|3 [0 3 4]",
	"0 0 0\n3 0 0\n4 5 0\n":                               "matrix 1|2|3 [0 3 4]",
	"p,q,r\n0,3,4\n3,0,5\n4,5,0\n":                        "matrix p|q|r [0 3 4]",
	",p,q,r\np,0,3,4\nq,3,0,5\nr,4,5,0\n":                 "matrix p|q|r [0 3 4]",
	"p 0 3 4\nq 3 0 5\nr 4 5 0\n":                         "matrix p|q|r [0 3 4]",
	",0,1,2\n0,0,3,4\n1,3,0,5\n2,4,5,0\n":                 "matrix 0|1|2 [0 3 4]",
	",17,12,30\n17,0,3,4\n12,3,0,5\n30,4,5,0\n":           "matrix 17|12|30 [0 3 4]",
	"0,3,4\n3,0,\n4,5,0\n":                                "a distance is missing",
	"0 3 4\n9 0 5\n4 5 0\n":                               "symmetric",
	"0 1 0 0\n1 0 1 0\n0 1 0 1\n0 0 1 0\n":                "graph 1|2|3|4 [0 1 2 3]",
	"site,x,y\np,0.5,0\nq,,1\nr,3.5,4\n":                  "cloud p|r [0 5]",
	"x,y\n0,0\n3,4\n6,8\n":                                "cloud 1|2|3 [0 5 10]",
}

func TestFilesAsPeopleWriteThem(t *testing.T) {
	for text, want := range files {
		if got := describe(t, text, Options{PreferEdges: true}); !strings.Contains(got, want) {
			t.Errorf("%q gave %s, want %s", text, got, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for text := range files {
		f.Add(text, false)
		f.Add(text, true)
	}
	f.Fuzz(func(t *testing.T, text string, edges bool) { describe(t, text, Options{Edges: edges}) })
}
