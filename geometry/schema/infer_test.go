package schema

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/geometry/space"
)

// A source makes the cell of row i.
type source func(r *rand.Rand, i int) string

func printed(format string, value func(*rand.Rand) float64) source {
	return func(r *rand.Rand, _ int) string { return fmt.Sprintf(format, value(r)) }
}

func oneOf(cells ...string) source {
	return func(r *rand.Rand, _ int) string { return cells[r.IntN(len(cells))] }
}

func dates(layout string, step time.Duration) source {
	return func(r *rand.Rand, _ int) string {
		return `"` + time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC).Add(time.Duration(r.Int64N(int64(900*24*time.Hour/step)))*step).Format(layout) + `"`
	}
}

var (
	normal = printed("%v", (*rand.Rand).NormFloat64)
	size   = printed("%.2f", (*rand.Rand).ExpFloat64)
	wide   = printed("%v", func(r *rand.Rand) float64 { return 1000 * r.NormFloat64() })
)

func fileOf(seed uint64, header string, sources ...source) string {
	random, text := rand.New(rand.NewPCG(seed, 2)), []byte(header)
	for i := range 400 {
		for j, cell := range sources {
			text = append(append(text, "\n,"[min(j, 1)]), cell(random, i)...)
		}
	}
	return string(text) + "\n"
}

func cellsOf(t *testing.T, text string) *pointfile.Table {
	t.Helper()
	table, err := pointfile.Read(strings.NewReader(text), pointfile.Options{Cells: true})
	if err != nil {
		t.Fatal(err)
	}
	return table
}

const day = 24 * time.Hour

var columnCases = []struct {
	name string
	source
	want string
}{
	{"v", normal, "v: number"},
	{"v", size, "v: number, at least 0, in steps of 0.01"},
	{"v", printed("%v", (*rand.Rand).Float64), "v: number, from 0 to 1"},
	{"v", printed("%v", func(r *rand.Rand) float64 { return 1e-12 * r.NormFloat64() }), "v: number"},
	{"v", printed("%v", func(r *rand.Rand) float64 { return 0.1 * float64(r.IntN(900)-400) }), "v: number, in steps of 0.1"},
	{"v", printed("%.0f", func(r *rand.Rand) float64 { return 100 * r.Float64() }), "v: whole number, from 0 to 100"},
	{"v", printed("%.1f", func(r *rand.Rand) float64 { return 2.5 * float64(r.IntN(900)-400) }), "v: number, in steps of 2.5"},
	{"v", printed("%.2f", func(r *rand.Rand) float64 { return 0.15 * float64(r.IntN(900)-400) }), "v: number, in steps of 0.15"},
	{"v", printed("%.1f", func(r *rand.Rand) float64 { return float64(25 * r.IntN(200)) }), "v: number, at least 0, in steps of 25"},
	{"v", printed("%.3f", func(r *rand.Rand) float64 { return min(5+r.NormFloat64(), 6) }), "v: number, from 0 to 6, in steps of 0.001, often exactly 6"},
	{"cylinders", oneOf("4", "6", "8", "12"), "cylinders: label: 4, 6, 8, 12"},
	{"v", oneOf("True", "False"), "v: label: False, True"},
	{"v", oneOf("None", "Brick", "Stone"), "v: label: Brick, None, Stone"},
	{"v", oneOf("rain", "rain", "rain", "RAIN", "rain.", "sun"), "v: label: rain, sun; also spelled RAIN, rain."},
	{"v", oneOf("AA", "Aa", "aa"), "v: label: AA, Aa, aa"},
	{"v", oneOf("AABB", "AaBb", "aabb"), "v: label: AABB, AaBb, aabb"},
	{"v", oneOf("2", "3", "4", "5more"), "v: label: 2, 3, 4, 5more"},
	{"zip", oneOf("02134", "10001"), "zip: label: 02134, 10001"},
	{"v", oneOf("2.5"), "v: always 2.5"},
	{"v", dates("2006-01-02", day), "v: date or time, written as 2024-12-31"},
	{"v", dates("1/2/2006", day), "v: date or time, written as 12/31/2024"},
	{"v", dates("02/01/2006 15:04", time.Minute), "v: date or time, written as 31/12/2024 23:59"},
	{"v", dates("Jan 2, 2006", day), "v: date or time, written as Dec 31, 2024"},
	{"v", dates("15:04:05", time.Second), "v: date or time, written as 23:59:00"},
	{"v", dates("2006-01-02T15:04:05.000Z07:00", time.Millisecond), "v: date or time, written as 2024-12-31T23:59:00.000Z"},
	{"v", func(_ *rand.Rand, i int) string { return fmt.Sprint("note ", i) }, "v: left out (free text or an identifier: over 200 different values)"},
	{"UserId", func(_ *rand.Rand, i int) string { return fmt.Sprint(7*i + 1000) }, "UserId: left out (an identifier)"},
	{"v", oneOf("", "NA"), "v: left out (empty)"},
}

func TestEachColumnGetsItsType(t *testing.T) {
	for _, c := range columnCases {
		for seed := range uint64(3) {
			_, _, notes, err := Infer(cellsOf(t, fileOf(seed, "other,"+c.name, normal, c.source)), nil)
			if err != nil || notes[1] != c.want {
				t.Errorf("seed %d: got %q (%v), want %q", seed, notes, err, c.want)
			}
		}
	}
}

// Rows that are written in their forms, with gaps, are matched as the same rows again.
func TestRowsSurviveEveryFormat(t *testing.T) {
	header, sources := "first", []source{normal}
	for k, c := range columnCases {
		header += fmt.Sprintf(",c%d %s", k, c.name)
		sources = append(sources, func(r *rand.Rand, i int) string {
			return oneOf("", "NA", c.source(r, i), c.source(r, i), c.source(r, i))(r, i)
		})
	}
	coded, types, _, err := Infer(cellsOf(t, fileOf(1, header, sources...)), nil)
	if err != nil {
		t.Fatal(err)
	}
	s := Schema{Dimension: len(types), Columns: coded.Columns, Types: types}
	for _, name := range []string{".csv", ".tsv", ".json", ".npy"} {
		var file bytes.Buffer
		writer, _ := pointfile.NewFormWriter(&file, name, s.Columns, s.Forms(), coded.Points.Len(), s.Dimension)
		if err := writer.Write(coded.Points); err != nil || writer.Close() != nil {
			t.Fatal(err)
		}
		table := cellsOf(t, file.String())
		for range 2 {
			rows, _, err := s.Match(table, name)
			same := func(a, b float64) bool { return a == b || math.IsNaN(a) && math.IsNaN(b) }
			if err != nil || !slices.EqualFunc(rows.Coords, coded.Points.Coords, same) {
				t.Fatalf("%s gives other rows: %v", name, err)
			}
		}
	}
}

func TestDoubtfulCellsAreNamed(t *testing.T) {
	at := func(row int, odd string, usual source) source {
		return func(r *rand.Rand, i int) string {
			if i == row {
				return odd
			}
			return usual(r, i)
		}
	}
	for want, cells := range map[string]source{
		"line 302, column v: \"1.2.3x\"": at(300, "1.2.3x", size),
		"line 52, column v: \"l\"":       at(50, "l", oneOf("0", "1")),
		"line 302, column v: \"soon\"":   at(300, "soon", dates("2006-01-02", day)),
		"--type v=dmy or v=mdy":          oneOf("01/02/2024", "03/04/2024"),
		"column v: \"3 ":                 printed("3 %03.0f", func(r *rand.Rand) float64 { return 999 * r.Float64() }),
		"remove units":                   printed("%.2f kg", (*rand.Rand).ExpFloat64),
	} {
		if _, _, _, err := Infer(cellsOf(t, fileOf(1, "other,v", normal, cells)), nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want %q", err, want)
		}
	}
}

func TestHintsCorrectAGuess(t *testing.T) {
	text := fileOf(1, "day,age,zip,note,stamp", oneOf("01/02/2024", "03/02/2024"), oneOf("1", "2", "3"),
		printed("%.0f", func(r *rand.Rand) float64 { return float64(10000 + r.IntN(50)) }), oneOf("a", "b"), dates("20060102", day))
	hints, _ := ParseHints([]string{"day=dmy", "Age=number", "zip=label", "4=skip", "stamp=date"})
	coded, types, _, err := Infer(cellsOf(t, text), hints)
	if err != nil || len(types) != 4 || types[1].Type != Number || len(types[2].Labels) != 50 || types[3].Type != Time {
		t.Fatalf("%v: %v", types, err)
	}
	if month := time.Unix(int64(coded.Points.Coords[0]), 0).UTC().Month(); month != time.February {
		t.Errorf("the first row is in %v", month)
	}
	if _, types, _, err = Infer(cellsOf(t, fileOf(1, "", normal, size)), Hints{"x1": Skip}); len(types) != 1 || types[0].Source != 2 {
		t.Errorf("without names, %v: %v", types, err)
	}
	for entry, want := range map[string]string{"size=label": "pick from day, age", "age=text": "use number, label"} {
		hints, _ := ParseHints([]string{entry})
		if _, _, _, err := Infer(cellsOf(t, text), hints); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: error %v", entry, err)
		}
	}
}

func TestCloudsAndTablesAreToldApart(t *testing.T) {
	sphere, _ := space.Parse("s2")
	places := &space.Units{Space: sphere, Angles: space.LatLon}
	counter := func(_ *rand.Rand, i int) string { return fmt.Sprint(i) }
	wave := func(phase float64) source {
		return func(_ *rand.Rand, i int) string { return fmt.Sprint(math.Cos(float64(i) - phase)) }
	}
	gapped := func(r *rand.Rand, i int) string { return oneOf("", normal(r, i))(r, i) }
	for _, c := range []struct {
		header  string
		sources []source
		curved  *space.Units
		want    string
	}{
		{"", []source{normal, wide}, nil, "points"},
		{"x,y,z", []source{size, size, normal}, nil, "points"},
		{"id,x,y,z,red", []source{counter, normal, normal, normal, oneOf("0", "255")}, nil, "points"},
		{"first,second", []source{normal, normal}, nil, "points"},
		{"cos,sin", []source{wave(0), wave(math.Pi / 2)}, nil, "points"},
		{"first,second", []source{normal, wide}, nil, "table []"},
		{"mass,length", []source{size, size}, nil, "table []"},
		{"mass_kg,length_m", []source{normal, normal}, nil, "table []"},
		{"", []source{size, wide}, nil, "table []"},
		{"x,kind,y", []source{normal, oneOf("a", "b"), wide}, nil, "table [0 2]"},
		{"x,y", []source{normal, gapped}, nil, "table [0 1]"},
		{"east,north,height", []source{wide, wide, normal}, nil, "points"},
		{"lat,lon,z", []source{normal, normal, wide}, nil, "table []"},
		{"track,x,y", []source{func(_ *rand.Rand, i int) string { return fmt.Sprint("t", i/5) }, normal, normal}, nil, "points"},
		{"stop_lat,stop_lon,fare", []source{normal, normal, size}, places, "table [0 1]"},
		{"lat_error,lat,lon", []source{size, normal, normal}, places, "table [1 2]"},
		{"lat,lon", []source{normal, normal}, places, "points"},
		{"mag,Longitude,Latitude,day", []source{size, normal, normal, dates("2006-01-02", day)}, places, "table [1 2]"},
	} {
		plan, err := Survey(cellsOf(t, fileOf(1, c.header, c.sources...)), SurveyOptions{Curved: c.curved})
		got := "points"
		if plan.Types != nil {
			got = fmt.Sprint("table ", plan.Body)
		}
		if err != nil || got != c.want {
			t.Errorf("%q is taken as %s (%v), want %s", c.header, got, err, c.want)
		}
	}
}

func TestAnotherFileIsMatchedByName(t *testing.T) {
	s := Schema{Dimension: 3, Columns: []string{"cut", "carat", "sold"}, Types: gems.Types[:3]}
	rows, _, err := s.Match(cellsOf(t, "id,Sold,Carat,cut\na,02.01.1970,1.5,ideal\nb,,NA,\n"), "b.csv")
	if err != nil || !slices.Equal(rows.At(0), []float64{1, 1.5, 86400}) || !math.IsNaN(rows.At(1)[0]) {
		t.Errorf("%v: %v", rows, err)
	}
	for text, want := range map[string]string{
		"cut,carat,sold\nGood,1,\nPoor,2,\n": `line 3, column cut: the model knows no label "Poor"; use one of Good, Ideal`,
		"cut,carat\nGood,1\n":                "lacks the model's column sold",
		"cut,carat,sold\nGood,1,10:30\n":     "line 2, column sold",
	} {
		if _, _, err := s.Match(cellsOf(t, text), "b.csv"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want %q", err, want)
		}
	}
}

// Whatever is inferred of a file, the same file matches.
func FuzzInfer(f *testing.F) {
	f.Add("a,b,c\n1,x,2024-01-02\n2.5,x,2024-01-03\n,y,\n4,x,2024-02-01\n")
	f.Add("k1\t10:30\t1\nk2\t11:45\t1\nk3\tNA\t2\n")
	f.Add(`[{"a": true, "b": null}, {"a": true, "b": 1.5}]`)
	f.Fuzz(func(t *testing.T, text string) {
		file, err := pointfile.Read(strings.NewReader(text), pointfile.Options{Cells: true, MaxValues: 1e4})
		if err != nil {
			return
		}
		_, _ = Survey(file, SurveyOptions{})
		coded, types, _, err := Infer(file, nil)
		if err != nil {
			return
		}
		names := slices.Sorted(slices.Values(file.Columns))
		s := Schema{Dimension: len(types), Columns: coded.Columns, Types: types}
		if _, _, err := s.Match(file, "the file"); err != nil && len(slices.Compact(names)) == len(file.Columns) {
			t.Errorf("%q: %v", text, err)
		}
	})
}
