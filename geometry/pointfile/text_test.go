package pointfile

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"
)

// four is what every file in sameFourPoints holds.
var four = []float64{1.5, -2, 3.25, 4.5, 5.5, 6, -7.5, 8.5, 9.5, 0.125, 1e3, -2.5}

const fourRows = "1.5,-2,3.25\n4.5,5.5,6\n-7.5,8.5,9.5\n0.125,1e3,-2.5\n"

func respell(text string, pairs ...string) string { return strings.NewReplacer(pairs...).Replace(text) }

// frame puts a cell before and after each of fourRows; {} stands for the row's index.
func frame(before, after string) string {
	var text string
	for i, row := range strings.Fields(fourRows) {
		text += strings.ReplaceAll(before+row+after+"\n", "{}", string(rune('0'+i)))
	}
	return text
}

func utf16(text string) string {
	encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	return encoded
}

var spaced = respell(fourRows, ",", " ")

var sameFourPoints = map[string]struct{ text, columns, leftOut string }{
	"bare":                    {text: fourRows},
	"no final newline":        {text: strings.TrimSpace(fourRows)},
	"header":                  {"a,b,c\n" + fourRows, "a b c", ""},
	"CRLF":                    {respell("a,b,c\n"+fourRows, "\n", "\r\n"), "a b c", ""},
	"CR":                      {respell("a,b,c\n"+fourRows, "\n", "\r"), "a b c", ""},
	"UTF-8 mark":              {"\uFEFFa,b,c\n" + fourRows, "a b c", ""},
	"UTF-16":                  {utf16("é,b,c\n" + fourRows), "é b c", ""},
	"tabs":                    {text: respell(fourRows, ",", "\t")},
	"aligned":                 {text: respell("  "+fourRows, ",", " \t  ", "\n", " \n ")},
	"comma and space":         {text: respell(fourRows, ",", ", ")},
	"semicolons":              {text: respell(fourRows, ",", ";")},
	"decimal commas":          {"a;b;c\n" + respell(fourRows, ",", ";", ".", ","), "a b c", ""},
	"decimal commas, spaces":  {text: respell(fourRows, ",", " ", ".", ",")},
	"decimal commas, quoted":  {text: strings.TrimSuffix(`"`+respell(fourRows, ",", `","`, ".", ",", "\n", "\"\n\""), `"`)},
	"typographic minus":       {text: respell(fourRows, "-", "−")},
	"Fortran exponent":        {text: respell(fourRows, "1e3", "0.1D+04")},
	"empty rows":              {text: respell(fourRows, "\n", "\n\n,,\n  \n")},
	"comments":                {text: "# one\n% two\n" + respell(fourRows, "\n", " # three, four\n// five\n")},
	"code block":              {"```csv\na,b,c\n" + fourRows + "```\n", "a b c", ""},
	"numpy.savetxt header":    {"# a b c\n" + spaced, "a b c", ""},
	"trailing separator":      {"a,b,c\n" + frame("", ","), "a b c", ""},
	"title":                   {"Scan 12\n\na,b,c\n" + fourRows, "a b c", "line 1"},
	"padded title":            {"Scan,,\nPoints,4,\n,,\na,b,c\n" + fourRows, "a b c", "line 1 line 2"},
	"title without header":    {"Scan of 2024\n" + spaced, "", "line 1"},
	"units":                   {"a,b,c\nmm,mm,mm\n" + fourRows, "a b c", "line 2"},
	"grouped header":          {"at,at,at\na,b,c\n" + fourRows, "a b c", "line 1"},
	"label":                   {frame("", ",a0{}"), "", "column 4"},
	"label like a number":     {respell(frame("{}d,", ""), "3d", "1e10"), "", "column 1"},
	"label on two lines":      {"a,b,c,note\n" + frame("", ",\"5\"\", and\n\n# more\""), "a b c", "column note"},
	"label with inches":       {frame("", `,a 5" pipe`), "", "column 4"},
	"dates":                   {frame("2024-01-1{},1{}.01.2024,", ""), "", "column 1 column 2"},
	"class":                   {"a,b,c,Label\n" + frame("", ",7"), "a b c", "column Label"},
	"class as floats":         {"a,b,c,true_label\n" + frame("", ",{}.0"), "a b c", "column true_label"},
	"label with underscore":   {frame("", ",1_{}"), "", "column 4"},
	"some labels marked":      {"n,a,b,c\n" + respell(frame("n{},", ""), "n0", "#ff0000", "n2", "%fat"), "a b c", "column n"},
	"every label marked":      {"n,a,b,c\n" + frame("#{},", ""), "a b c", "column n"},
	"label with a hash":       {"n,a,b,c\n" + frame("Flat # {},", ""), "a b c", "column n"},
	"rows commented out":      {"n,a,b,c\n# p,1,2,3\n#see 1, 2\n" + frame("p,", ""), "a b c", "line 2 column n"},
	"numbers commented out":   {"#7,8,9\n#7,8,9\n" + fourRows + "#7,8,9\n", "", "line 1 and 2 more"},
	"labels that are marks":   {"n,a,b,c\n" + respell(frame("n{},", ""), "n0", "#", "n3", "% of all"), "a b c", "column n"},
	"marks among words":       {respell(frame("n{},", ""), "n0", "#", "n3", "%", ",", " "), "", "column 1"},
	"header as a comment":     {"#x1,x2,x3\n" + fourRows, "x1 x2 x3", ""},
	"pandas, numeric names":   {",400,410,450\n" + frame("{},", ""), "400 410 450", "line 1 column 1"},
	"normals":                 {"x,y,z,nx\n" + frame("", ",0.5"), "x y z", "column nx"},
	"bins":                    {"a,b,c,k\n" + frame("", `,"(2.5, 4.5]"`), "a b c", "column k"},
	"pandas index":            {",a,b,c\n" + frame("{}7,", ""), "a b c", "column 1"},
	"pandas index read again": {"Unnamed: 0,a,b,c\n" + frame("{}7,", ""), "a b c", "column Unnamed: 0"},
	"pandas without names":    {",0,1,2\n" + frame("{},", ""), "0 1 2", "line 1 column 1"},
	"pandas without either":   {"0,1,2\n" + respell(fourRows, "-2,", "-2.0,", ",6", ",6.0", "1e3", "1000.0"), "", "line 1"},
	"pandas without header":   {frame("{},", ""), "", "column 1"},
	"R write.csv":             {`"","a","b","c"` + "\n" + frame(`"{}",`, ""), "a b c", "column 1"},
	"R write.table":           {`"a" "b" "c"` + "\n" + respell(frame(`"{}",`, ""), ",", " "), "a b c", "column 1"},
	"chemical XYZ":            {"4\nenergy = -1.5 eV\n" + respell(frame("C,", ""), ",", " "), "", "line 2 column 1"},
	"JSON rows":               {text: "[" + strings.TrimSuffix(frame("[", "],"), ",\n") + "]"},
	"JSON from the API":       {text: `{"seed": {"data": [1]}, "samples": [` + strings.TrimSuffix(frame("[", "],"), ",\n") + `], "more": [2]}`},
	"JSON records": {`[{"a":1.5,"b":-2,"c":3.25,"n":"p"}, {"c":6,"b":5.5,"a":4.5,"n":"q"}, {"a":-7.5,"b":8.5,"c":9.5},
		{"a":0.125,"b":1e3,"c":-2.5,"n":null}]`, "a b c", "column n"},
	"thousands, quoted":  {"a,b,c\n" + respell(fourRows, "1e3", `"1,000.0"`), "a b c", ""},
	"thousands, tabs":    {text: respell(fourRows, ",", "\t", "1e3", "1,000.00")},
	"thousands, German":  {text: respell(fourRows, ",", ";", ".", ",", "1e3", "1.000,0")},
	"thousands, French":  {text: respell(fourRows, ",", ";", ".", ",", "1e3", "1\u202f000,0")},
	"printed by NumPy":   {text: "[" + strings.TrimSpace(respell(frame(" [ ", "]"), ",", "  ", "1e3", "1.e+03\n")) + "]\n"},
	"printed by PyTorch": {text: "tensor([" + strings.TrimSuffix(frame("[", "],"), ",\n") + "], device='cuda:0', dtype=torch.float64)"},
	"GloVe":              {respell(frame("w{},", ""), "w0", "the", "w1", `"`, "w2", "#", "w3", ". . .", ",", " "), "", "column 1"},
	"word2vec": {"4 3\n" + respell(frame("w{},", ","), "w0", "</s>", "w1", "total", "w2", "1990", "w3", ",", ",", " "),
		"", "column 1"},
	"node2vec":            {"4 3\n" + respell(frame("7{},", ""), ",", " "), "", "column 1"},
	"JSON Lines, CR":      {text: respell(frame("[", "]"), "\n", "\r")},
	"JSON Lines of lists": {text: frame("[", "]")},
	"JSON Lines": {`{"at":{"x":1.5,"y":-2},"z":[3.25]}` + "\r\n\n" + `{"z":[6],"at":{"y":5.5,"x":4.5}}` + "\n" +
		`{"at":{"x":-7.5,"y":8.5},"z":[9.5]}` + "\n" + `{"at":{"x":0.125,"y":1e3},"z":[-2.5]}`, "at.x at.y z_0", ""},
	"JSON from pandas": {`{"a":{"0":1.5,"1":4.5,"2":-7.5,"7":0.125},"b":{"0":-2,"1":5.5,"2":8.5,"7":1e3},` +
		`"c":{"0":3.25,"1":6,"2":9.5,"7":-2.5}}`, "a b c", ""},
	"OBJ with a curve": {respell(frame("v,", ""), ",", " ") + "cstype bspline\ndeg 3\ncurv 0 1 1 2 \\\n3 4\nparm u 0 0 0 0 1 1 1 1\nend\n",
		"", "the free-form curves and surfaces"},
	"OFF":          {text: "OFF\n# made by hand\n4 1 0\n" + spaced + "3 0 1 2\n"},
	"ModelNet OFF": {text: "OFF4 0 0\n" + spaced},
	"nOFF":         {text: "nOFF\n3\n4 0 0\n" + spaced},
	"COFF":         {"COFF\n4 0 0\n" + respell(spaced, "\n", " 9 9 9 255\n"), "", "the columns after 3"},
	"OBJ":          {text: "mtllib a.mtl\no thing\n" + respell(frame("v,", "\nvn 0 0 1"), ",", " ") + "f 1 2 3\n"},
	"PLY": {"ply\nformat ascii 1.0\nelement camera 1\nproperty int f\nelement vertex 4\nproperty uchar red\nproperty float x\nproperty float y\n" +
		"property float z\nelement face 1\nproperty list uchar int i\nend_header\n35\n" + respell(frame("9,", ""), ",", " ") + "3 0 1 2\n", "x y z", "column red"},
}

func TestEverySpellingGivesTheSamePoints(t *testing.T) {
	for name, file := range sameFourPoints {
		table, err := Read(iotest.OneByteReader(strings.NewReader(file.text)), Options{})
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		var leftOut []string
		for _, omission := range table.LeftOut {
			leftOut = append(leftOut, omission.Part)
		}
		if !slices.Equal(table.Points.Coords, four) || table.Points.Dim != 3 ||
			strings.Join(table.Columns, " ") != file.columns || strings.Join(leftOut, " ") != file.leftOut {
			t.Errorf("%s: read %v as %s", name, table.Points.Coords, table.Summary())
		}
	}
}

var faultyFiles = []struct{ text, want string }{
	{"", "empty"},
	{"\n# nothing\n", "no points"},
	{"x,y,z\n", "no points"},
	{"[]", "no points"},
	{"a,b\nc,d\n", "line 2, like those above it, holds no plain numbers"},
	{respell(fourRows, "5.5", "NaN"), `line 2, column 2: "NaN" is not a finite number`},
	{"nan,nan,nan\n" + fourRows, "line 1, column 1"},
	{respell(fourRows, "5.5", "1e999"), "line 2, column 2"},
	{respell(fourRows, "4.5", "#N/A"), "line 2, column 1"},
	{frame("", ",nan"), "line 1, column 4"},
	{"a,b,c\n\n" + respell(fourRows, "8.5", ""), "line 5, column b: the cell is empty"},
	{respell(fourRows, "1.5", ""), "line 1, column 1"},
	{frame("", " mm"), `line 1, column 3: "3.25 mm" is not a plain number`},
	{"1.5,2.5\n" + fourRows, "line 1 has 2 columns where the other rows have 3"},
	{fourRows + "1,2,3,4\n", "line 5 has 4 columns"},
	{fourRows + "the end\n", "line 5 has 1 column where"},
	{frame("p,", "") + "Total,1,2,3\n", "line 5 holds totals"},
	{frame("p,", "") + "Mean,1,2,3\n", "line 5 holds totals or averages"},
	{frame("p,", "") + "Grand Total,1,2,3\n", "line 5 holds totals"},
	{"n,a,b,c\nq,,,\n" + frame("p,", ""), "line 2, column a: the cell is empty"},
	{"height\n1,5\n2,25\n", "could mark decimals or columns"},
	{"x;y\n1.23,5;2,5\n3,5;4,5\n", `line 2, column x: "1.23,5" is not a plain number`},
	{"x\ty\n1.5\t2.5\n3,456\t4.5\n", `line 3, column x: "3,456" has another decimal mark`},
	{"species\ncat\nbig bird\n", `one column of text, such as "big bird"`},
	{"room\nRoom 12\nHall\nRoom 15\n", "one column of text"},
	{"day\n2024-01-01\n2024-01-05\n", "one column of text"},
	{"size\n1.5mm\n2.5mm\n", "without units"},
	{"[[1. 2.]\n ...\n [3. 4.]]", "line 2: the array was printed with ..."},
	{"n,v\n1.5,[0.5 -1.  2e-3 ... 0.25 1.5 2.5]\n", "line 2: a cell's array was written with ..."},
	{"[[1. 2.]\n [3.]]", "line 2 has 1 column"},
	{"[[1. 2.]\n [3. 4.", "brackets do not pair up"},
	{"[1] 0.5 0.25", "in no row"},
	{"5 3\n" + respell(frame("w,", ""), ",", " "), "line 1 declares 5 points, but the file holds 4"},
	{"\" 1.5 2.5\nthe 1.5 2.5 3.5\n", "line 2 has 4 columns"},
	{`{"v": [1, 2]}` + "\n" + `{"v": [3]}`, `point 2: "v" has another length`},
	{`{"v": [1, 2]}` + "\n" + `{"v": [3, 4]`, "not valid"},
	{`{"samples": [[1, 2]]}` + "\n" + `{"samples": [[3, 4]]}`, "no points"},
	{`{"x": {"0": 1, "1": 2}, "y": {"1": 3, "0": 4}}`, "array of rows"},
	{`{"x": {"0": 1, "1": 2}, "y": {"0": 3}}`, "array of rows"},
	{`{"data": {"x": [1, 2, 3], "y": [4, 5, 6]}}`, "array of rows"},
	{"x,y\n1,5,2,5\n3,5,4,5\n", "line 1 names 2 columns, but line 2 has 4"},
	{"1,234\t2,500\n3,100\t4,000\n", "could mark decimals or thousands"},
	{"1,5;2,5\n3,5;1.234\n", `line 2, column 2: "1.234" has another decimal mark`},
	{"1.5;2.5\n3.5;4,5\n", "another decimal mark"},
	{fourRows + "\"1,2,3\n4,5,6\n", "line 5 opens a quotation mark"},
	{"9\ncomment\n" + spaced, "line 1 declares 9 points"},
	{"OFF\n9 0 0\n" + spaced, "declares 9 points, but the file holds 4"},
	{"OFF\n5 1 0\n" + spaced + "3 0 1 2\n", "line 7 has 4 numbers"},
	{"OFF\n3 0 0\n" + spaced, "holds more"},
	{"OFF\nmany 0 0\n", "line 2"},
	{"v 1 2 3\nv 1 2\n", "line 2 has 2 columns"},
	{"ply\nformat ascii 1.0\nelement vertex 1\nproperty float x\nend_header\nnan\n", "line 6, column x"},
	{"ply\nformat ascii 1.0\nelement vertex -1\n", "line 3"},
	{"ply\nformat ascii 1.0\n", "end_header"},
	{"[[1,2],[3]]", "point 2 has 1 column where"},
	{"// points\n[[1,2],[3,4]]", "the JSON starts only on line 2"},
	{"```json\n{\n\"points\": [[1,2]]}\n```", "the JSON starts only on line 2"},
	{"[[1,2],[3,null]]", "point 2, column 2"},
	{"[[1,2],[3,NaN]]", "not valid at byte 10"},
	{"[[1,2],[3,4]", "not valid"},
	{"[[1,2]]\n[[3,4]]", "more follows"},
	{`{"x": [1, 2]}`, "array of rows"},
	{`[{"x": 1}, {"y": 2}]`, `point 2 has the key "y"`},
	{"PK\x03\x04", ".xlsx"},
	{"\x89PNG\r\n\x1a\n\x00\x00\x00\r", "neither text"},
}

func TestGroupedDigitsAreReadOnlyWhereTheyAreCertain(t *testing.T) {
	for text, want := range map[string][]float64{
		"a,b\n\"-1,989.925\",2\n\"1,234\",\"1,234,567\"\n": {-1989.925, 2, 1234, 1234567},
		"1,989.925\n12.5\n7\n":                             {1989.925, 12.5, 7},
		"1,989.925\n2,100.5\n":                             {1, 989.925, 2, 100.5},
		"phone;a\n555 123 456;1,5\n555 654 321;2,5\n":      {1.5, 2.5},
	} {
		table, err := Read(strings.NewReader(text), Options{})
		if err != nil || !slices.Equal(table.Points.Coords, want) {
			t.Errorf("%q: read %+v, %v", text, table, err)
		}
	}
}

func TestFaultsAreNamed(t *testing.T) {
	for _, file := range faultyFiles {
		if _, err := Read(strings.NewReader(file.text), Options{}); err == nil || !strings.Contains(err.Error(), file.want) {
			t.Errorf("%q: error %v, want one with %q", file.text, err, file.want)
		}
	}
}

func TestATypoInAnyCellIsAnErrorOnItsLine(t *testing.T) {
	for _, separator := range []string{",", " ", "\t", ";"} {
		for _, header := range []string{"# none\n", "a,b,c\n"} {
			for i := range four {
				cells := strings.Split(respell(fourRows, "\n", "\n,"), ",")
				cells[i] = "O" + cells[i]
				text := respell(header+strings.Join(cells, ","), "\n,", "\n", ",", separator)
				want := "line " + string(rune('2'+i/3))
				if _, err := Read(strings.NewReader(text), Options{}); err == nil || !strings.HasPrefix(err.Error(), want) {
					t.Errorf("%q: error %v, want one on %s", text, err, want)
				}
			}
		}
	}
}

func TestCoordinatesThatResembleOtherThingsAreKept(t *testing.T) {
	for text, want := range map[string]int{
		"x,y,z\n1,0.5,0.5\n2,0.5,0.5\n3,0.5,0.5\n4,0.5,0.5\n": 12,
		"0,0.5\n1,0.7\n2,0.1\n3,0.5\n":                        8,
		"0,1,2\n3,4,5\n":                                      6,
		"0,1\n0.5,0.8\n1,0\n":                                 6,
		"1.5\n2.5\n":                                          2,
		"v 1 2 3\nw 4 5 6\n":                                  6,
		"r,g,b\n1,2,3\n":                                      3,
	} {
		if table, err := Read(strings.NewReader(text), Options{}); err != nil || len(table.Points.Coords) != want {
			t.Errorf("%q: read %+v, %v; want %d numbers", text, table, err, want)
		}
	}
}

func TestAHeaderOfNumbersIsNoPoint(t *testing.T) {
	const rows = 10
	for _, file := range []struct {
		first, row string
		isHeader   bool
	}{
		{"country,2019,2020", "p,1500.5,2500.5", true},
		{"country,1990,2000,2020", "p,12,15,11", true},
		{"400,410,420", "0.5,0.25,0.75", true},
		{"900.5,900.1,899.7", "0.5,0.25,0.75", true},
		{"1,2,3", "0.5,0.25,0.75", true},
		{",0", "0,0.5", true},
		{"1,2", "0.5,0.25", false},
		{"1,0,0", "0.5,0.25,0.75", false},
		{"p,1,2,7", "p,0.5,0.25,0.75", false},
		{"100,100,100", "0.5,0.25,0.75", false},
	} {
		want := rows + 1
		if file.isHeader {
			want = rows
		}
		table, err := Read(strings.NewReader(file.first+strings.Repeat("\n"+file.row, rows)), Options{})
		if err != nil || table.Points.Len() != want {
			t.Errorf("%s: read %+v, %v; want %d points", file.first, table, err, want)
		}
	}
}

func TestPickingColumns(t *testing.T) {
	const text = "Lat,lon,up-down,note,X,x\n1,2,3,hello,5,6\n"
	for choices, want := range map[string][]float64{
		"LON,lat": {2, 1}, "2, 1": {2, 1}, "1-3": {1, 2, 3}, "5-": {5, 6}, "lat-lon": {1, 2}, "up-down": {3}, "x,X": {6, 5},
	} {
		table, err := Read(strings.NewReader(text), Options{Columns: strings.Split(choices, ",")})
		if err != nil || !slices.Equal(table.Points.Coords, want) {
			t.Errorf("%s: read %+v, %v; want %v", choices, table, err, want)
		}
	}
	for choices, want := range map[string]string{
		"height": "pick from Lat, lon", "0": "1 to 6", "7": "1 to 6", "3-1": "no column", "1,lat": "twice", "note": "line 2, column note", "": "no column",
	} {
		if _, err := Read(strings.NewReader(text), Options{Columns: strings.Split(choices, ",")}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: error %v, want one with %q", choices, err, want)
		}
	}
}

func TestWhereCountsEveryLine(t *testing.T) {
	table, err := Read(strings.NewReader("# c\r\nx,y\r\n1.5,2\r\n3,4\r\n\r\n# c\r\n5,6\r\n7,8"), Options{})
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []string{"line 3", "line 4", "line 7", "line 8"} {
		if got := table.Where(i); got != want {
			t.Errorf("point %d is on %s, want %s", i, got, want)
		}
	}
}

func TestAFailedReadIsNotMistakenForTheEnd(t *testing.T) {
	for name, file := range sameFourPoints {
		if _, err := Read(iotest.TimeoutReader(strings.NewReader(file.text)), Options{}); !errors.Is(err, iotest.ErrTimeout) {
			t.Errorf("%s: error %v", name, err)
		}
	}
}
