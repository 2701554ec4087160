package pointfile

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"math"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/mesh"
)

// Every file here holds one rectangle, of area 6, with these corners.
var rectangle = []float64{1, 0, 5, 3, 0, 5, 3, 3, 5, 1, 3, 5}

func singles(values ...float32) string { return packed(little, values) }

func binarySTL(header string, count uint32) string {
	return fmt.Sprintf("%-80s", header) + packed(little, count) +
		singles(0, 0, 1, 1, 0, 5, 3, 0, 5, 3, 3, 5) + "\x00\x00" + singles(0, 0, 0, 1, 0, 5, 3, 3, 5, 1, 3, 5) + "\x1f\x7c"
}

const textSTL = "solid a\n facet normal 0 0 1\n outer loop\n vertex 1 0 5\n vertex 3 0 5\n vertex 3 3 5\n endloop\n endfacet\nendsolid a\n" +
	"solid\nfacet normal 0 0 0\nouter loop\n\tvertex 1.0E+000 -0 5\nvertex 3 3 5\nvertex 1 3 5\nendloop\nendfacet\nendsolid\n"

const rectangleRows = "1 0 5\n3 0 5\n3 3 5\n1 3 5\n"

func meshPLY(format, data string) string {
	return "ply\nformat " + format + " 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z\n" +
		"element edge 1\nproperty short a\nelement face 1\nproperty uchar flag\nproperty list uchar int vertex_indices\n" +
		"property list uchar float texcoord\nend_header\n" + data
}

// gltfBuffer has the unit square, with a spare number after each vertex, and then the corners of two triangles.
var gltfBuffer = singles(9, 0, 0, 0, 9, 1, 0, 0, 9, 1, 1, 0, 9, 0, 1, 0) + packed(little, []uint16{0, 1, 2, 0, 2, 3})

// gltf scales the square and turns it a quarter about z. Its parent turns it back, and moves it.
func gltf(uri string) string {
	return `{"accessors":[{"bufferView":0,"byteOffset":4,"componentType":5126,"count":4,"type":"VEC3"},
{"bufferView":1,"componentType":5123,"count":6,"type":"SCALAR"}],"asset":{"version":"2.0"},"buffers":[{` + uri + `"byteLength":76}],
"bufferViews":[{"buffer":0,"byteLength":64,"byteStride":16},{"buffer":0,"byteOffset":64,"byteLength":12}],
"meshes":[{"primitives":[{"attributes":{"POSITION":0},"indices":1}]}],"scene":1,"scenes":[{"nodes":[2]},{"nodes":[1]}],
"nodes":[{"mesh":0,"scale":[2,3,1],"rotation":[0,0,0.70710678,0.70710678],"translation":[0,0,2]},
{"children":[0],"matrix":[0,-1,0,0,1,0,0,0,0,0,1,0,1,0,3,1]},{"mesh":0}]}`
}

var embeddedGLTF = gltf(`"uri":"data:application/octet-stream;base64,` + base64.StdEncoding.EncodeToString([]byte(gltfBuffer)) + `",`)

func glb(document string) string {
	return "glTF" + packed(little, []uint32{2, 0, uint32(len(document))}) + "JSON" + document +
		packed(little, uint32(len(gltfBuffer))) + "BIN\x00" + gltfBuffer
}

var meshFiles = map[string]string{
	"binary STL":          binarySTL("", 2),
	"binary STL as solid": binarySTL("solid a\nfacet normal", 2),
	"gzipped STL":         zipped(binarySTL("solid", 2)),
	"text STL":            textSTL,
	"text STL, Windows":   "\ufeff" + strings.ToUpper(strings.ReplaceAll(textSTL, "\n", "\r\n")),
	"OBJ":                 "v 1 0 5\nv 3 0 5\nv 3 3 5\nf 1/1/1 2//1 -1\nv 1 3 5\nf -4 3 4\nl 1 2\n",
	"OBJ polygon":         "v 1 0 5\nv 3 0 5\nv 3 3 5\nv 1 3 5\nf 1 2 3 4\n",
	"OFF":                 "OFF\n4 1 0\n" + rectangleRows + "4 0 1 2 3 255 0 0\n",
	"text PLY":            meshPLY("ascii", rectangleRows+"7\n1 4 0 1 2 3 1 0.5\n"),
	"binary PLY": meshPLY("binary_big_endian",
		packed(big, []float32{1, 0, 5, 3, 0, 5, 3, 3, 5, 1, 3, 5}, int16(7), []uint8{1, 4}, []int32{0, 1, 2, 3}, uint8(1), float32(0.5))),
	"glTF":       embeddedGLTF,
	"glTF fan":   respell(embeddedGLTF, `"indices":1`, `"mode":6`),
	"binary glb": glb(gltf("")),
}

func near(a, b float64) bool { return math.Abs(a-b) < 1e-9 }

func area(table *Table) (sum float64) {
	for _, f := range table.Faces {
		at := func(k int) mesh.Vector { return mesh.Vector(table.Points.At(int(f[k]))) }
		sum += at(1).Minus(at(0)).Cross(at(2).Minus(at(0))).Length() / 2
	}
	return sum
}

func TestEveryMeshFormatGivesTheSameSurface(t *testing.T) {
	for name, data := range meshFiles {
		table, err := Read(strings.NewReader(data), Options{Faces: true})
		if err != nil || !slices.EqualFunc(table.Points.Coords, rectangle, near) || len(table.Faces) != 2 || !near(area(table), 6) {
			t.Errorf("%s: read %+v, %v", name, table, err)
		}
		for _, options := range []Options{{}, {Faces: true, Columns: []string{"1", "2"}}, {Cells: true}} {
			table, err := Read(strings.NewReader(data), options)
			if err != nil || table.Points.Len() != 4 || table.Faces != nil {
				t.Errorf("%s, %+v: read %+v, %v", name, options, table, err)
			}
		}
	}
}

func TestFaultyFacesAreLeftOutAndNamed(t *testing.T) {
	for _, data := range []string{
		meshFiles["OBJ"] + "f 1 2 9\n", meshFiles["OBJ"] + "f 1 2 x\n", meshFiles["OBJ"] + "f 0 1 2\n",
		"OFF\n4 2 0\n" + rectangleRows + "3 0 1 2\n", "OFF\n4 1 0\n" + rectangleRows + "5 0 1 2\n",
		strings.TrimSuffix(meshFiles["binary PLY"], "\x00"),
	} {
		table, err := Read(strings.NewReader(data), Options{Faces: true})
		if err != nil || table.Faces != nil || !strings.Contains(table.Summary(), "the faces") {
			t.Errorf("%q: read %+v, %v", data, table, err)
		}
	}
	table, err := Read(strings.NewReader("v 0 nan 0\n"+meshFiles["OBJ polygon"]+"f 2 3 4 5\n"), Options{Faces: true, SkipGaps: true})
	if err != nil || !near(area(table), 6) {
		t.Errorf("with a gap: read %+v, %v", table, err)
	}
}

func pcd(count int, encoding, data string) string {
	return fmt.Sprintf("# .PCD v0.7\nVERSION 0.7\nFIELDS x y tag z\nSIZE 4 4 1 8\nTYPE F F U F\nCOUNT 1 1 2 1\nWIDTH %d\nHEIGHT 1\n"+
		"VIEWPOINT 0 0 0 1 0 0 0\nPOINTS %[1]d\nDATA %s\n%s", count, encoding, data)
}

var pcdFiles = func() map[string]string {
	nan := float32(math.NaN())
	record := func(x, y float32) string { return singles(x, y) + "ab" + packed(little, 5.0) }
	// Runs of literal bytes, a short copy and a long one that overlaps itself.
	lzf := "\x13" + singles(1, 3, nan, 3, 1) + "\x13" + singles(0, 0, nan, 3, 3) + "\x01ab" + "\xc0\x01" + "\x07" + packed(little, 5.0) + "\xe0\x17\x07"
	return map[string]string{
		"ascii":      pcd(5, "ascii", "1 0 1 2 5\n3 0 1 2 5\nnan nan 1 2 nan\n3 3 1 2 5\n1 3 1 2 5\n"),
		"binary":     pcd(5, "binary", record(1, 0)+record(3, 0)+record(nan, nan)+record(3, 3)+record(1, 3)+"\x00\x00"),
		"compressed": pcd(5, "binary_compressed", packed(little, []uint32{uint32(len(lzf)), 90})+lzf),
	}
}()

func TestPCDLeavesOutMissedPoints(t *testing.T) {
	for name, data := range pcdFiles {
		table, err := Read(strings.NewReader(data), Options{SkipGaps: true})
		if err != nil || !slices.Equal(table.Points.Coords, rectangle) || table.GapRows != 1 {
			t.Errorf("%s: read %+v, %v", name, table, err)
		}
	}
}

func TestFaultyMeshesAreNamedWithoutAllocating(t *testing.T) {
	for data, want := range map[string]string{
		binarySTL("solid", 40_000_000):                                                            "cut short",
		binarySTL("", 1):                                                                          "holds more",
		strings.TrimSuffix(textSTL, "endsolid\n"):                                                 "cut short",
		respell(textSTL, "vertex 3 0 5", "vertex 3 0"):                                            "line 5",
		respell(textSTL, "vertex 3 0 5", "vertex 3 0 inf"):                                        "column z",
		pcd(40_000_000, "binary", "few"):                                                          "cut short",
		pcd(40_000_000, "binary_compressed", "\xff\xff\xff\xff\xff\xff\xff\xff\x01ab"):            "damaged",
		pcd(1, "zip", ""):                                                                         "binary_compressed",
		respell(embeddedGLTF, `"count":4`, `"count":40000000`):                                    "past the end",
		respell(embeddedGLTF, `"children":[0]`, `"children":[1]`):                                 "tree",
		respell(embeddedGLTF, `"scene":1`, `"extensionsRequired":["KHR_draco_mesh_compression"]`): "Draco",
		gltf(`"uri":"a.bin",`):                                                                    "did not come with it",
		glb(gltf(""))[:200]:                                                                       "cut short",
		embeddedGLTF[:300]:                                                                        "not valid",
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := Read(strings.NewReader(data), Options{Faces: true})
		runtime.ReadMemStats(&after)
		if used := after.TotalAlloc - before.TotalAlloc; err == nil || !strings.Contains(err.Error(), want) || used > 1<<20 {
			t.Errorf("%.60q: error %v after %d bytes, want one with %q", data, err, used, want)
		}
	}
}

func TestGLTFBuffersComeOnlyFromItsOwnFolder(t *testing.T) {
	outer := t.TempDir()
	buffer := &fstest.MapFile{Data: []byte(gltfBuffer)}
	if err := os.CopyFS(outer, fstest.MapFS{"a.bin": buffer, "own/parts/a b.bin": buffer}); err != nil {
		t.Fatal(err)
	}
	for uri, isRead := range map[string]bool{
		"./parts/a%20b.bin": true, "../a.bin": false, outer + "/a.bin": false, "%2e%2e/a.bin": false, "file://" + outer + "/a.bin": false,
	} {
		_, err := Read(strings.NewReader(gltf(`"uri":"`+uri+`",`)), Options{Beside: InFolder(outer + "/own")})
		if (err == nil) != isRead {
			t.Errorf("%s: error %v", uri, err)
		}
	}
	_, err := Read(strings.NewReader(embeddedGLTF), Options{MaxPoints: 3})
	if !errors.Is(err, ErrTooLarge) {
		t.Errorf("past the limit: %v", err)
	}
	table, err := Read(strings.NewReader(`{"scene": "hall", "points": [[1.5, 2]]}`), Options{})
	if err != nil || table.Format != "json" {
		t.Errorf("JSON that starts as glTF does: %+v, %v", table, err)
	}
}

func TestFieldsReadBack(t *testing.T) {
	fields := Fields{
		Points: cloud.Cloud{Dim: 2, Coords: []float64{665187.522077, 5648349.895035, 1.5, 2}}, Axes: []string{"east", "north"},
		Names: []string{"size", "bend"}, Values: cloud.Cloud{Dim: 2, Coords: []float64{0.5, 2, 0.25, 4}},
	}
	for name, c := range map[string]struct {
		columns string
		want    []float64
	}{
		"a.csv":    {"1 bend east 4", []float64{0.5, 2, 665187.522077, 5648349.895035}},
		"a.ply.gz": {"x y z quality scalar_size scalar_bend", []float64{665187.522077, 5648349.895035, 0, 0.5, 0.5, 2}},
	} {
		var file bytes.Buffer
		if err := fields.Write(&file, name); err != nil {
			t.Fatal(err)
		}
		table, err := Read(&file, Options{Columns: strings.Fields(c.columns)})
		if err != nil || table.Points.Len() != 2 || !slices.Equal(table.Points.At(0), c.want) {
			t.Errorf("%s: read %+v, %v", name, table, err)
		}
	}
	if CheckFieldsName("a.ply", 2, 4) == nil {
		t.Error("PLY took four coordinates")
	}
}

func FuzzMeshes(f *testing.F) {
	for _, files := range []map[string]string{meshFiles, pcdFiles} {
		for _, data := range files {
			f.Add([]byte(data))
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		table, err := Read(bytes.NewReader(data), Options{Faces: true, SkipGaps: true, MaxBytes: 1 << 20, MaxPoints: 1e4})
		if err != nil {
			if strings.ContainsAny(err.Error(), "\n\x1b") {
				t.Errorf("the error %q is not one plain line", err)
			}
			return
		}
		if slices.ContainsFunc(table.Points.Coords, func(v float64) bool { return v-v != 0 }) {
			t.Errorf("read %+v", table)
		}
		for _, face := range table.Faces {
			if table.Points.Dim != 3 || slices.Min(face[:]) < 0 || int(slices.Max(face[:])) >= table.Points.Len() {
				t.Errorf("the face %v among %d points", face, table.Points.Len())
			}
		}
	})
}
