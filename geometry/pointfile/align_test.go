package pointfile

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// headed is a table of two rows, in which column j holds j + 0.5.
func headed(t testing.TB, header string, columns ...string) *Table {
	t.Helper()
	row := "0.5"
	for j := range strings.Count(header, ",") {
		row += fmt.Sprintf(",%d.5", j+1)
	}
	table, err := Read(strings.NewReader(header+"\n"+row+"\n"+row), Options{Columns: columns})
	if err != nil {
		t.Fatal(err)
	}
	return table
}

func TestColumnsMatchInAnySpellingAndOrder(t *testing.T) {
	spellings := [][]string{
		{"lat", "Latitude", "LAT (°N)", "decimalLatitude", "latitude [degrees]", "lat_deg"},
		{"lon", "LONGITUDE", "lng", "Long (°)", "longitude (degrees_east)"},
		{"depth", "Depth (km)", "depth_km", "DEPTH[km]"},
		{"sepal length", "Sepal.Length", "sepalLength", "sepal_length_cm"},
		{"x[1]", "X1", "x_1"},
		{"x[2]", "X2", "x_2"},
	}
	random := rand.New(rand.NewPCG(1, 2))
	spell := func(j int) string { return spellings[j][random.IntN(len(spellings[j]))] }
	for range 300 {
		var ours, theirs []string
		order := random.Perm(len(spellings))
		for _, j := range order {
			ours = append(ours, spell(j))
		}
		var want []float64
		for j := range 2 + random.IntN(len(spellings)-1) {
			theirs, want = append(theirs, spell(j)), append(want, float64(slices.Index(order, j))+0.5)
		}
		table := headed(t, strings.Join(ours, ","))
		note, err := table.Align("a", len(theirs), theirs, "b")
		if err != nil || !slices.Equal(table.Points.At(1), want) || !strings.Contains(note, table.Columns[0]+" as "+theirs[0]) {
			t.Fatalf("%q against %q gave %v, %q, %v", ours, theirs, table.Points.At(1), note, err)
		}
		if picked := headed(t, strings.Join(ours, ","), theirs...); !slices.Equal(picked.Points.At(1), want) {
			t.Fatalf("picking %q from %q gave %v", theirs, ours, picked.Points.At(1))
		}
	}
}

func TestPositionsCountOnlyWhereNamesCannotMislead(t *testing.T) {
	for _, c := range []struct{ ours, picked, theirs, refusal string }{
		{"a,b", "", "", ""},
		{"V1,V2", "", "lat,lon", ""},
		{"a,b", "", "x0,x1", ""},
		{"a,b", "1-2", "c,d", ""},
		{"X,Y", "Y X", "lat,lon", ""},
		{"a,b", "", "c,d", "pick 1,2 with"},
		{"a,b", "", "a,d", "pick 1,2 with"},
		{"x2,x1", "", "a,b", "same names"},
		{"X,Y", "", "lat,lon", "same names"},
		{"X,Y", "X Y", "lat,lon", "x is the longitude"},
		{"pickup_longitude,pickup_latitude", "1-2", "lat,lon", `would be taken as "lat"`},
		{"a,b", "1-2", "b,c", `"b" is coordinate 1`},
		{"a (m),b", "", "b,a (km)", "different units"},
		{"t (min),t (max)", "", "u,t", "same names"},
		{"a,b,c", "", "a,d", "has 3"},
	} {
		names := strings.FieldsFunc(c.theirs, func(r rune) bool { return r == ',' })
		if c.theirs == "" {
			names = nil
		}
		_, err := headed(t, c.ours, strings.Fields(c.picked)...).Align("a", 2, names, "b")
		if (err == nil) != (c.refusal == "") || (err != nil && !strings.Contains(err.Error(), c.refusal)) {
			t.Errorf("%+v: %v", c, err)
		}
	}
}

func FuzzAlign(f *testing.F) {
	f.Add("Lat (°N),lon,x[0]", "longitude,latitude")
	f.Add("a,a,A", "A,a,a")
	f.Fuzz(func(t *testing.T, header, theirs string) {
		table, err := Read(strings.NewReader(header+"\n0.5,1.5,2.5\n"), Options{})
		if err != nil {
			return
		}
		names := strings.Split(theirs, ",")
		note, err := table.Align("a", len(names), names, "b")
		if strings.ContainsAny(fmt.Sprint(note, err), "\n\x1b") {
			t.Errorf("%q and %q are not plain lines", note, err)
		}
		if distinct := slices.Compact(slices.Sorted(slices.Values(table.Sources))); err == nil && len(distinct) != len(names) {
			t.Errorf("took the columns %v for %q", table.Sources, names)
		}
	})
}

// generated is a table whose columns are of the kinds that the letters name.
func generated(random *rand.Rand, header, kinds string) string {
	side, classes := 8+random.IntN(10), 2+random.IntN(9)
	format := []string{"%.0f", "%.1f", "%.18e"}[random.IntN(3)]
	text := header + "\n"
	for i := range side * 30 {
		var cells []string
		for _, kind := range kinds {
			whole := map[rune]int{'k': random.IntN(classes), 'c': random.IntN(256), 'i': i % side, 'j': i / side, '0': 0}
			if value, isWhole := whole[kind]; isWhole {
				cells = append(cells, fmt.Sprintf(format, float64(value)))
			} else {
				cells = append(cells, fmt.Sprint(random.NormFloat64()))
			}
		}
		text += strings.Join(cells, ",") + "\n"
	}
	return text
}

func TestWholeNumbersAreCoordinatesOnlyWhereTheyPlacePoints(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	// f has fractions, k is a class, c a colour's level, i and j index a grid, and 0 is constant.
	for _, c := range []struct{ header, kinds, want string }{
		{"a,b,kind", "ffk", "a b"}, {"sex,a,site,b", "kfkf", "a b"}, {"a,count,kind", "fck", "a count"},
		{"", "ffk", "1 2"}, {"", "kfff", "2 3 4"},
		{"", "fffccc", "1 2 3"}, {"", "fffccc0", "1 2 3"}, {"", "ffffccc", "1 2 3"}, {"", "fffcccfff", "1 2 3"},
		{"", "ijk", "1 2 3"}, {"a,b,c", "ijk", "a b c"}, {"", "ijf", "1 2 3"}, {"a,b,c", "ijf", "a b c"},
		{"x,y,z", "ffk", "x y z"}, {"", "ff0", "1 2 3"}, {"a,b,c", "ff0", "a b c"}, {"", "cccccc", "1 2 3 4 5 6"},
		{"p1,p2,p3", "kfk", "p1 p2 p3"}, {"", "0kffk", "1 2 3 4 5"},
	} {
		for range 5 {
			text := generated(random, c.header, c.kinds)
			table, err := Read(strings.NewReader(text), Options{})
			if err != nil || strings.Join(table.Used, " ") != c.want || len(table.LeftOut) != len(c.kinds)-table.Points.Dim {
				t.Fatalf("%+v: %s, %v", c, table.Summary(), err)
			}
			// A model that was trained on every column still gets them all.
			all, _ := Read(strings.NewReader(text), Options{Columns: []string{"1-"}})
			if _, err := table.Align("a", all.Points.Dim, all.Columns, "b"); err != nil || !slices.Equal(table.Points.Coords, all.Points.Coords) {
				t.Fatalf("%+v, against every column: %v", c, err)
			}
		}
	}
}
