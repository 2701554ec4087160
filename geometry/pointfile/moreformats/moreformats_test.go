//go:build !js

package moreformats

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"runtime/metrics"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/pointfile"
)

func contents(t testing.TB, name string) []byte {
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func named(t testing.TB, pattern string) (names []string) {
	paths, _ := filepath.Glob(filepath.Join("testdata", pattern))
	for _, path := range paths {
		names = append(names, filepath.Base(path))
	}
	if names == nil {
		t.Fatalf("no file is named %s", pattern)
	}
	return names
}

func mustRead(t *testing.T, data []byte, options pointfile.Options) *pointfile.Table {
	t.Helper()
	table, err := pointfile.Read(bytes.NewReader(data), options)
	if err != nil {
		t.Fatal(err)
	}
	return table
}

// spelled has a line for the names and for each row of a table of cells.
func spelled(table *pointfile.Table) string {
	lines := []string{strings.Join(table.Columns, "|")}
	for i := range table.Points.Len() {
		cells := make([]string, table.Points.Dim)
		for j := range cells {
			if text := table.Text(i, j); !pointfile.IsGap(text) {
				cells[j] = text
			}
		}
		lines = append(lines, strings.Join(cells, "|"))
	}
	return strings.Join(lines, "\n")
}

func TestEveryFormatGivesTheTableOfTheCSV(t *testing.T) {
	clean := contents(t, "table.csv")
	for _, name := range named(t, "table.*") {
		t.Run(name, func(t *testing.T) {
			data := contents(t, name)
			got, want := mustRead(t, data, pointfile.Options{Cells: true}), mustRead(t, clean, pointfile.Options{Cells: true})
			if spelled(got) != spelled(want) || !slices.Equal(got.Roles(), want.Roles()) || !got.HoldsText() {
				t.Errorf("read %q as\n%s\nwant %q and\n%s", got.Roles(), spelled(got), want.Roles(), spelled(want))
			}
			for _, options := range []pointfile.Options{{SkipGaps: true}, {Columns: []string{"visits", "east"}, Group: "species"}} {
				got, want := mustRead(t, data, options), mustRead(t, clean, options)
				if !slices.Equal(got.Points.Coords, want.Points.Coords) || !slices.Equal(got.Used, want.Used) ||
					!slices.Equal(got.Groups, want.Groups) {
					t.Errorf("read %s in groups %v; want %s in %v", got.Summary(), got.Groups, want.Summary(), want.Groups)
				}
			}
		})
	}
}

func TestEveryFormatGivesTheVectorsOfTheCSV(t *testing.T) {
	want := mustRead(t, contents(t, "vectors.csv"), pointfile.Options{})
	for _, name := range named(t, "vectors.*") {
		t.Run(name, func(t *testing.T) {
			var zipped bytes.Buffer
			zipper := gzip.NewWriter(&zipped)
			_, _ = zipper.Write(contents(t, name))
			_ = zipper.Close()
			fromCells, err := mustRead(t, contents(t, name), pointfile.Options{Cells: true}).Coordinates()
			if err != nil {
				t.Fatal(err)
			}
			for _, got := range []*pointfile.Table{fromCells, mustRead(t, zipped.Bytes(), pointfile.Options{})} {
				if !slices.Equal(got.Points.Coords, want.Points.Coords) || got.Points.Dim != want.Points.Dim {
					t.Errorf("read %s", got.Summary())
				}
			}
		})
	}
}

func TestWhatIsLeftOutIsNamed(t *testing.T) {
	for _, c := range []struct{ name, columns, want string }{
		{"vectors.list.parquet", "", "left out column tags (no list of numbers), column tokens (lists of unlike lengths), " +
			"column text (text), column score (beside a vector), column __index_level_0__ (an index)"},
		{"vectors.list.parquet", "score embedding", "from columns score, embedding_0, "},
		{"vectors.labelled.npz", "", "left out column y (beside a vector), array seed (of shape []), array other (of shape [3])"},
		{"several.npz", "normals", "2 points from columns 1, 2, 3; left out array images (of shape [2 3 4]), array kind"},
		{"ragged.parquet", "x", "2 points from columns x"},
		{"untidy.xlsx", "x", "left out line 1 (text above the table), sheet Old (only the first is read), sheet Sheet"},
	} {
		got := mustRead(t, contents(t, c.name), pointfile.Options{Columns: strings.Fields(c.columns)}).Summary()
		if !strings.Contains(got, c.want) {
			t.Errorf("%s: %s; want %s", c.name, got, c.want)
		}
	}
	images := mustRead(t, contents(t, "several.npz"), pointfile.Options{Columns: []string{"images"}})
	if !slices.Equal(images.Shape, []int{3, 4}) {
		t.Errorf("the images have the shape %v", images.Shape)
	}
}

func TestTypesAndStyles(t *testing.T) {
	for name, want := range map[string]string{
		"types.parquet": "price|serial|at.x|pair_0|pair_1|utc|date|clock|kind|nothing\n" +
			"-12.34|18446744073709551615|1.5|||1970-01-01 00:00:01.500+00:00|0001-01-01|23:59:00|p|\n" +
			"|9007199254740993|2.5|1.5||1970-01-01 00:00:00.000+00:00|2024-02-29|00:00:01|q|",
		"untidy.xlsx": "1|x|share|start\n|1234.5678|0.125|09:30:00\n|-2.5||17:00:00",
	} {
		if got := spelled(mustRead(t, contents(t, name), pointfile.Options{Cells: true})); got != want {
			t.Errorf("%s:\n%s\nwant\n%s", name, got, want)
		}
	}
}

func archiveOf(name string, data []byte) []byte {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	entry, _ := archive.Create(name)
	_, _ = entry.Write(data)
	_ = archive.Close()
	return out.Bytes()
}

func npy(descr, shape string, data []byte) []byte {
	header := fmt.Sprintf("{'descr': %s, 'fortran_order': False, 'shape': %s, }\n", descr, shape)
	return append(fmt.Appendf(nil, "\x93NUMPY\x01\x00%c\x00%s", len(header), header), data...)
}

func TestRefusalsSayWhatToDo(t *testing.T) {
	for want, data := range map[string][]byte{
		"torch.load":                     archiveOf("archive/data.pkl", nil),
		"unpack it, and name":            archiveOf("points.csv", nil),
		"save it as .xlsx":               archiveOf("content.xml", nil),
		"read_h5ad":                      []byte("\x89HDF\r\n\x1a\n\x00\x00"),
		"pickle":                         []byte("\x80\x04\x95\x00\x00"),
		"read_feather":                   []byte("ARROW1\x00\x00"),
		"word2vec's binary":              []byte("2 2\nthe \x00\x00\x80\xbf\x00\x00\x80\x3f"),
		"Python objects":                 npy("'|O'", "(2,)", nil),
		"astype(float)":                  npy("'<c16'", "(1, 1)", nil),
		"of up to 64 bits":               npy("'<f16'", "(1, 1)", nil),
		"nested fields":                  npy("[('a', [('b', '<f8')])]", "(1,)", nil),
		`"images" of shape [2 3 4], "no`: contents(t, "several.npz"),
		`point 2, column "v": the list`:  contents(t, "ragged.parquet"),
		`sheet "Survey": line 5, column`: contents(t, "untidy.xlsx"),
	} {
		if _, err := pointfile.Read(bytes.NewReader(data), pointfile.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want one with %s", err, want)
		}
	}
	if table := mustRead(t, npy(`[("it's", '<f8')]`, "(1,)", make([]byte, 8)), pointfile.Options{}); table.Columns[0] != "it's" {
		t.Errorf("the field is named %q", table.Columns)
	}
	for _, heading := range []string{"PAR1", "X", "ORC", "CDF", "BZh"} {
		mustRead(t, []byte(heading+"\n1.5\n2.5\n"), pointfile.Options{})
	}
}

func TestAFileThatIsCutShortIsRefused(t *testing.T) {
	for _, name := range []string{"table.snappy.parquet", "table.openpyxl.xlsx", "table.npz", "table.npy", "vectors.safetensors"} {
		data := contents(t, name)
		for length := 10; length < len(data); length += 7 {
			if _, err := pointfile.Read(bytes.NewReader(data[:length]), pointfile.Options{Cells: true}); err == nil {
				t.Errorf("%s: the first %d bytes were taken for a whole file", name, length)
			}
		}
	}
}

var smallLimits = pointfile.Options{Cells: true, MaxBytes: 1 << 20, MaxPoints: 10_000, MaxValues: 100_000}

func TestBombsAreRefusedBeforeTheyUnpack(t *testing.T) {
	zeros := make([]byte, 20<<20)
	bombs := map[string][]byte{
		"npz":             archiveOf("a.npy", npy("'<f8'", "(1000, 10)", zeros)),
		"xlsx":            archiveOf("xl/workbook.xml", zeros),
		"structured rows": npy("[('a', '<f8')]", "(999999999999,)", nil),
		"structured text": npy("[('a', '<U9999999')]", "(1,)", nil),
		"structured list": npy("[('a', '<f8', (999999999, 999999999))]", "(1,)", nil),
	}
	for _, name := range append(named(t, "long_*"), "many_rows.parquet", "far_corner.xlsx") {
		bombs[name] = contents(t, name)
	}
	for name, data := range bombs {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := pointfile.Read(bytes.NewReader(data), smallLimits)
		runtime.ReadMemStats(&after)
		if used := after.TotalAlloc - before.TotalAlloc; !errors.Is(err, pointfile.ErrTooLarge) || used > 16<<20 {
			t.Errorf("%s: error %v after allocating %d bytes", name, err, used)
		}
	}
}

func TestAPageUnpacksToNoMoreThanItDeclares(t *testing.T) {
	page := bytes.Repeat([]byte("0123456789"), 1000)
	for _, codec := range boundedCodecs() {
		packed, _ := codec.Encode(nil, page)
		if got, err := codec.Decode(make([]byte, len(page)), packed); err != nil || !bytes.Equal(got, page) {
			t.Errorf("%s: %v", codec, err)
		}
		if _, err := codec.Decode(make([]byte, 100), packed); err == nil {
			t.Errorf("%s unpacked more than its room", codec)
		}
	}
}

func TestParquetReadsBackAsItWasWritten(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct {
		name      string
		columns   []string
		rows, dim int
	}{{"a.parquet", []string{"z", "a.b", "m n"}, 30_000, 3}, {"a.parquet.gz", nil, 7, 300}} {
		points := cloud.New(c.rows, c.dim)
		for i := range points.Coords {
			points.Coords[i] = random.NormFloat64()
		}
		var file bytes.Buffer
		if err := pointfile.Write(&file, c.name, c.columns, points); err != nil {
			t.Fatal(err)
		}
		table, err := pointfile.Read(&file, pointfile.Options{})
		if err != nil || !slices.Equal(table.Points.Coords, points.Coords) || !slices.Equal(table.Columns, c.columns) {
			t.Errorf("%s came back as %v, %v", c.name, table, err)
		}
	}
}

func TestParquetColumnsHaveTypes(t *testing.T) {
	labels := func(texts ...string) pointfile.Form {
		return pointfile.Form{Count: len(texts), Text: func(index float64) string { return texts[int(index)] }}
	}
	forms := []pointfile.Form{{}, {Whole: true}, {Layout: "02/01/2006"},
		labels("7", "9"), labels("007", "9"), labels("false", "true"), labels("=a", "b")}
	var file bytes.Buffer
	writer, err := pointfile.NewFormWriter(&file, "a.parquet", strings.Fields("x n day class code flag x"), forms, 2, len(forms))
	if err != nil {
		t.Fatal(err)
	}
	gaps := slices.Repeat([]float64{math.NaN()}, len(forms))
	rows := cloud.Cloud{Dim: len(forms), Coords: append([]float64{0.5, 3, 86400, 1, 0, 1, 0}, gaps...)}
	if err := errors.Join(writer.Write(rows), writer.Close()); err != nil {
		t.Fatal(err)
	}
	const want = "x|n|day|class|code|flag|x_7\n0.5|3|1970-01-02|9|007|True|=a\n||||||"
	if got := spelled(mustRead(t, file.Bytes(), pointfile.Options{Cells: true})); got != want {
		t.Errorf("read\n%s", got)
	}
	opened, _ := parquet.OpenFile(bytes.NewReader(file.Bytes()), int64(file.Len()))
	var kinds []string
	for _, column := range opened.Root().Columns() {
		kinds = append(kinds, column.Type().Kind().String())
	}
	if got := strings.Join(kinds, " "); got != "DOUBLE INT64 INT64 INT64 BYTE_ARRAY BOOLEAN BYTE_ARRAY" {
		t.Errorf("the types are %s", got)
	}
}

// checkReadsOrRefuses holds any bytes to a table or a plain error, in little memory.
func checkReadsOrRefuses(t *testing.T, data []byte) {
	allocated := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(allocated)
	before := allocated[0].Value.Uint64()
	table, err := pointfile.Read(io.MultiReader(bytes.NewReader(data)), smallLimits)
	metrics.Read(allocated)
	if used := allocated[0].Value.Uint64() - before; used > 100<<20 {
		t.Errorf("%d bytes were allocated, with the error %v", used, err)
	}
	if err != nil && strings.ContainsAny(err.Error(), "\n\x1b") {
		t.Errorf("the error %q is not one plain line", err)
	}
	if err == nil && (table.Points.Len() == 0 || len(table.Used) != table.Points.Dim) {
		t.Errorf("read %+v", table)
	}
}

func wholeFiles(t testing.TB) []string {
	return slices.Concat(named(t, "table.*"), named(t, "vectors.*"), named(t, "types.*"))
}

func TestDamagedBytesDoNoHarm(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, name := range wholeFiles(t) {
		t.Run(name, func(t *testing.T) {
			whole := contents(t, name)
			for range 60 {
				data := bytes.Clone(whole)
				for range 1 + random.IntN(3) {
					const telling = "\x00\xff\xff\x7f\n9,[]{}'\""
					at := random.IntN(len(data))
					data[at] = [...]byte{byte(random.Uint32()), data[at] + 1, telling[random.IntN(len(telling))]}[random.IntN(3)]
				}
				checkReadsOrRefuses(t, data)
			}
		})
	}
}

func FuzzRead(f *testing.F) {
	for _, name := range wholeFiles(f) {
		f.Add(contents(f, name))
	}
	f.Fuzz(checkReadsOrRefuses)
}

func Example() {
	var file bytes.Buffer
	points := cloud.Cloud{Dim: 2, Coords: []float64{0.5, 1, 2, 3.5, 4, 1}}
	if err := pointfile.Write(&file, "points.parquet", []string{"x", "y"}, points); err != nil {
		fmt.Println(err)
	}
	table, err := pointfile.Read(&file, pointfile.Options{})
	fmt.Println(table.Format, table.Summary(), err)
	// Output: parquet 3 points from columns x, y <nil>
}
