package pointfile

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"
)

func packed(order binary.ByteOrder, values ...any) string {
	var data []byte
	for _, value := range values {
		data, _ = binary.Append(data, order, value)
	}
	return string(data)
}

func npy(descr, fortran, shape, data string) string {
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': %s, }\n", descr, fortran, shape)
	return npyMagic + "\x01\x00" + packed(binary.LittleEndian, uint16(len(header))) + header + data
}

func ply(format string, count int, data string) string {
	return fmt.Sprintf("ply\r\nformat %s 1.0\r\nelement camera 1\r\nproperty short f\r\nelement vertex %d\r\n"+
		"property float x\r\nproperty uchar red\r\nproperty double y\r\nproperty short z\r\nend_header\r\n..%s", format, count, data)
}

func zipped(text string) string {
	var out bytes.Buffer
	zipper := gzip.NewWriter(&out)
	_, _ = zipper.Write([]byte(text))
	zipper.Close()
	return out.String()
}

var little, big = binary.LittleEndian, binary.BigEndian

var binaryFiles = map[string]struct {
	data string
	want []float64
	dim  int
}{
	"float64":          {npy("<f8", "False", "(2, 2)", packed(little, []float64{1, 2, 3, -4})), []float64{1, 2, 3, -4}, 2},
	"big float32":      {npy(">f4", "False", "(1, 2)", packed(big, []float32{1.5, -2})), []float64{1.5, -2}, 2},
	"float32":          {npy("<f4", "False", "(1, 2)", packed(little, []float32{1.5, -2})), []float64{1.5, -2}, 2},
	"float16":          {npy("<f2", "False", "(3,)", packed(little, []uint16{0x3c00, 0xc100, 1})), []float64{1, -2.5, 0x1p-24}, 1},
	"int16":            {npy("<i2", "False", "(1, 2)", packed(little, []int16{-300, 7})), []float64{-300, 7}, 2},
	"big int64":        {npy(">i8", "False", "(1L, 2L)", packed(big, []int64{-1 << 40, 7})), []float64{-1 << 40, 7}, 2},
	"Fortran":          {npy("|u1", "True", "(2, 3)", "\x01\x04\x02\x05\x03\xff"), []float64{1, 2, 3, 4, 5, 255}, 3},
	"Fortran, 3 axes":  {npy("|i1", "True", "(2, 2, 2)", "\x00\x04\x02\x06\x01\x05\x03\x07"), []float64{0, 1, 2, 3, 4, 5, 6, 7}, 4},
	"IDX":              {"\x00\x00\x08\x03" + packed(big, []uint32{2, 1, 2}) + "\x01\x02\x03\xff", []float64{1, 2, 3, 255}, 2},
	"little PLY":       {ply("binary_little_endian", 1, packed(little, float32(1.5), uint8(9), 2.5, int16(-3))), []float64{1.5, 2.5, -3}, 3},
	"big PLY, gzipped": {zipped(ply("binary_big_endian", 1, packed(big, float32(1.5), uint8(9), 2.5, int16(-3)))), []float64{1.5, 2.5, -3}, 3},
}

func TestBinaryFiles(t *testing.T) {
	for name, file := range binaryFiles {
		table, err := Read(strings.NewReader(file.data), Options{})
		if err != nil || table.Points.Dim != file.dim || !slices.Equal(table.Points.Coords, file.want) {
			t.Errorf("%s: read %+v, %v; want %v", name, table, err, file.want)
		}
		for length := range len(file.data) {
			if _, err := Read(strings.NewReader(file.data[:length]), Options{}); err == nil {
				t.Errorf("%s: the first %d bytes were taken for a whole file", name, length)
			}
		}
	}
}

func TestANumberThatIsNotFiniteIsFoundAnywhere(t *testing.T) {
	for at := range 9 {
		for _, odd := range []float64{math.NaN(), math.Inf(1), math.Inf(-1), -math.MaxFloat64} {
			values := make([]float64, 9)
			values[at] = odd
			_, err := Read(strings.NewReader(npy("<f8", "False", "(9,)", packed(little, values))), Options{})
			if isNamed := err != nil && strings.HasPrefix(err.Error(), fmt.Sprint("point ", at+1)); isNamed == (odd == -math.MaxFloat64) {
				t.Errorf("%v at %d: error %v", odd, at, err)
			}
		}
	}
}

func TestFaultyArraysAreNamed(t *testing.T) {
	for data, want := range map[string]string{
		npy("<f8", "False", "(2, 1)", packed(little, []float64{1, math.NaN()})): "point 2, column 1",
		npy("<c16", "False", "(1, 1)", ""):                                      "astype(float)",
		npy("|O", "False", "(1, 1)", ""):                                        "astype(float)",
		npy("|u1", "False", "()", "1"):                                          "single number",
		npy("|u1", "False", "(0, 3)", ""):                                       "no points",
		npy("|u1", "False", "(1, 1)", "12"):                                     "holds more",
		npy("|u1", "False", "(3, 1000000)", ""):                                 "transpose",
	} {
		if _, err := Read(strings.NewReader(data), Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: error %v, want one with %q", data, err, want)
		}
	}
}

func TestAHeaderCannotMakeTheReaderAllocate(t *testing.T) {
	for _, data := range []string{
		npy("<f8", "False", "(40000000, 3)", "few"),
		npy("<f8", "True", "(999999999999999999, 999999999999999999, 4294967296)", ""),
		"\x00\x00\x08\x03" + packed(big, []uint32{100000, 28, 28}),
		ply("binary_little_endian", 40000000, "few"),
		ply("ascii", 40000000, "\n1 2 3 4\n"),
		"OFF\n40000000 0 0\n1 2 3\n",
		"nOFF\n2000000000 2000000000 0 0\n",
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := Read(strings.NewReader(data), Options{})
		runtime.ReadMemStats(&after)
		if used := after.TotalAlloc - before.TotalAlloc; err == nil || used > 1<<20 {
			t.Errorf("%q: error %v after allocating %d bytes", data, err, used)
		}
	}
}

func TestLimits(t *testing.T) {
	many := strings.Repeat("1.5,2.5\n", 1000)
	for name, c := range map[string]struct {
		data    string
		options Options
	}{
		"bytes":            {many, Options{MaxBytes: 7999}},
		"bytes after gzip": {zipped(many), Options{MaxBytes: 7999}},
		"points":           {many, Options{MaxPoints: 999}},
		"values":           {many, Options{MaxValues: 1999}},
		"columns":          {strings.Repeat("1,", MaxColumns+5), Options{}},
		"JSON columns":     {"[[" + strings.Repeat("1,", MaxColumns+5) + "1]]", Options{}},
		"line":             {strings.Repeat("1", maxLineBytes+1), Options{}},
		"JSON value":       {`[["` + strings.Repeat("a", 5*maxLineBytes), Options{}},
	} {
		if _, err := Read(strings.NewReader(c.data), c.options); !errors.Is(err, ErrTooLarge) {
			t.Errorf("%s: error %v", name, err)
		}
	}
	if _, err := Read(strings.NewReader(zipped(many)), Options{MaxBytes: 8000, MaxPoints: 1000, MaxValues: 2000}); err != nil {
		t.Errorf("a file just within the limits: %v", err)
	}
}

func FuzzRead(f *testing.F) {
	for _, file := range sameFourPoints {
		f.Add([]byte(file.text), "")
	}
	for _, file := range faultyFiles {
		f.Add([]byte(file.text), "1-")
	}
	for _, file := range binaryFiles {
		f.Add([]byte(file.data), "")
	}
	f.Add([]byte("id,embedding\na,\"[0.5, 1e-3, 2]\"\nb,\"[1.5 2.\n 3]\"\n"), "")
	f.Add([]byte("id;embedding\na;[0.5, 1, 2]\nb;[1.5, 2, 3]\n"), "embedding")
	f.Fuzz(func(t *testing.T, data []byte, columns string) {
		table, err := Read(bytes.NewReader(data), Options{Columns: strings.Fields(columns), MaxBytes: 1 << 20})
		if err != nil {
			if strings.ContainsAny(err.Error(), "\n\x1b") {
				t.Errorf("the error %q is not one plain line", err)
			}
			return
		}
		points := table.Points
		if points.Len() == 0 || len(table.Used) != points.Dim || slices.ContainsFunc(points.Coords, func(v float64) bool { return v-v != 0 }) {
			t.Errorf("read %+v", table)
		}
		// A table corresponds to itself.
		if note, err := table.Align("a", points.Dim, table.Columns, "b"); err != nil || !slices.Equal(table.Points.Coords, points.Coords) {
			t.Errorf("against its own names %q: %s, %v", table.Columns, note, err)
		}
		grouped, err := Read(bytes.NewReader(data), Options{Group: "1", MaxBytes: 1 << 20})
		// A later column may have "1" as its name, and is then the one that is meant.
		keepsFirst := err == nil && slices.Contains(grouped.Sources, 0) && grouped.Columns == nil
		if err == nil && (len(grouped.Groups) != grouped.Points.Len() || keepsFirst) {
			t.Errorf("with groups, read %+v", grouped)
		}
	})
}
