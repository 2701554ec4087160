package pointfile

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tubular/tubular/geometry/cloud"
)

func randomCloud(n, dim int) cloud.Cloud {
	random := rand.New(rand.NewPCG(1, 2))
	points := cloud.New(n, dim)
	for i := range points.Coords {
		points.Coords[i] = random.NormFloat64()
	}
	return points
}

// written writes the points in two batches.
func written(t testing.TB, name string, columns []string, points cloud.Cloud) []byte {
	t.Helper()
	var out bytes.Buffer
	w, err := NewWriter(&out, name, columns, points.Len(), points.Dim)
	if err != nil {
		t.Fatal(err)
	}
	for _, err := range []error{w.Write(points.Slice(0, 1)), w.Write(points.Slice(1, points.Len())), w.Close()} {
		if err != nil {
			t.Fatal(err)
		}
	}
	return out.Bytes()
}

func TestEveryFormatReadsBackExactly(t *testing.T) {
	extreme := randomCloud(3000, 3)
	for i := range extreme.Len() {
		extreme.At(i)[0] += 6.4e9
		extreme.At(i)[1] *= 1e-200
	}
	// This one starts like a header of numbered columns, and its first column counts the rows.
	counting := cloud.Cloud{Dim: 3, Coords: []float64{0, 1, 2, 1, 0.5, 0.5, 2, 0.5, 0.5, 3, 0.5, 0.5}}
	for extension := range layouts {
		if extension == geoJSONExtension {
			continue // It holds only places, and has its own tests.
		}
		for _, points := range []cloud.Cloud{extreme, counting, randomCloud(5, 1), randomCloud(1, 2), randomCloud(5, 48)} {
			for _, name := range []string{"a" + extension, strings.ToUpper("a" + extension + ".gz")} {
				if CheckName(name, points.Dim) != nil {
					continue
				}
				table, err := Read(bytes.NewReader(written(t, name, nil, points)), Options{})
				if err != nil || table.Points.Dim != points.Dim || !slices.Equal(table.Points.Coords, points.Coords) {
					t.Errorf("%s of %d × %d came back changed, or with the error %v", name, points.Len(), points.Dim, err)
				}
			}
		}
	}
}

func TestNamesStayText(t *testing.T) {
	for _, name := range []string{
		"=cmd|' /C calc'!A0", "+1", "-x", "@a", "'=a", "it's", "'", "400", "1,5", "nan", `a "b", c`, "a;b", "# n", "%", "[1]", "x (mm)", "größe", "OFF", "v",
	} {
		columns := []string{name, "b", name}
		for _, file := range []string{"a.csv", "a.tsv", "a.txt"} {
			table, err := Read(bytes.NewReader(written(t, file, columns, randomCloud(4, 3))), Options{})
			if err != nil || !slices.Equal(table.Columns, columns) || table.Points.Len() != 4 {
				t.Errorf("%s with %q: read %+v, %v", file, name, table, err)
			}
		}
		records, err := csv.NewReader(bytes.NewReader(written(t, "a.csv", columns, randomCloud(4, 3)))).ReadAll()
		if err != nil || len(records) != 5 || strings.ContainsAny(records[0][0][:1], "=+-@") {
			t.Errorf("%q: a spreadsheet would read %q, %v", name, records, err)
		}
	}
}

func TestJSONHasNullForWhatIsNotFinite(t *testing.T) {
	var rows [][]*float64
	data := written(t, "a.json", nil, cloud.Cloud{Dim: 2, Coords: []float64{1, math.Inf(1)}})
	if err := json.Unmarshal(data, &rows); err != nil || *rows[0][0] != 1 || rows[0][1] != nil {
		t.Errorf("wrote %s: %v", data, err)
	}
}

func TestWriterKeepsItsHeaderTrue(t *testing.T) {
	for _, name := range []string{"a", "a.gz", "a.xlsx", "a.ply", "a.obj"} {
		if _, err := NewWriter(io.Discard, name, nil, 2, 2); err == nil {
			t.Errorf("%s was accepted for points of dimension 2", name)
		}
	}
	w, _ := NewWriter(io.Discard, "a.npy", nil, 2, 2)
	if w.Write(randomCloud(3, 2)) == nil || w.Write(randomCloud(1, 3)) == nil || w.Close() == nil {
		t.Error("points that do not match the header were accepted")
	}
}

func TestWritingAllocatesNothing(t *testing.T) {
	points := randomCloud(2000, 3)
	for extension := range layouts {
		if extension == geoJSONExtension {
			continue // It holds only places, and has its own tests.
		}
		w, _ := NewWriter(io.Discard, extension, nil, math.MaxInt32, 3)
		if allocations := testing.AllocsPerRun(2, func() { _ = w.Write(points) }); allocations > 0 {
			t.Errorf("%s: %v allocations a batch", extension, allocations)
		}
	}
}

func BenchmarkWriteCSV(b *testing.B) {
	points := randomCloud(100_000, 3)
	w, _ := NewWriter(io.Discard, "a.csv", nil, math.MaxInt32, 3)
	for b.Loop() {
		_ = w.Write(points)
	}
}

func BenchmarkReadCSV(b *testing.B) {
	data := written(b, "a.csv", nil, randomCloud(100_000, 3))
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		if _, err := Read(bytes.NewReader(data), Options{}); err != nil {
			b.Fatal(err)
		}
	}
}
