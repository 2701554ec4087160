// Package testfiles finds the repository, and the public data sets that tests and benchmarks
// read but the project does not hold.
package testfiles

import (
	"cmp"
	"os"
	"path/filepath"
	"testing"
)

// Root is the repository's top folder, found by walking up from the working directory.
func Root() string {
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	return dir
}

// DataPath is where the data set with a name such as "clouds/tore3D_1307.off" belongs:
// under $TUBULAR_DATA, or else shared/data beside the repository.
func DataPath(name string) string {
	return filepath.Join(cmp.Or(os.Getenv("TUBULAR_DATA"), filepath.Join(Root(), "..", "shared", "data")), name)
}

// Data returns DataPath(name), and skips the test where the file is absent.
func Data(t testing.TB, name string) string {
	t.Helper()
	path := DataPath(name)
	if _, err := os.Stat(path); err != nil {
		t.Skipf("the data set %s is absent; set TUBULAR_DATA to its folder", name)
	}
	return path
}

// UseBuiltRuntime points a test program at the ONNX Runtime that ./build.sh put in bin/, unless
// another is named. Call it from TestMain.
func UseBuiltRuntime() {
	libraries, _ := filepath.Glob(filepath.Join(Root(), "bin", "libonnxruntime.*"))
	if os.Getenv("TUBULAR_ONNXRUNTIME") == "" && len(libraries) > 0 {
		_ = os.Setenv("TUBULAR_ONNXRUNTIME", libraries[0])
	}
}
