package main

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/geometry/shape"
	"github.com/tubular/tubular/internal/testfiles"
	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/models/flat"
	"github.com/tubular/tubular/models/onnx"
	"github.com/tubular/tubular/trainer"
)

// asProgram makes the test binary act as tubular, so that a test can send it signals.
const asProgram = "TUBULAR_TEST_AS_PROGRAM"

func TestMain(m *testing.M) {
	testfiles.UseBuiltRuntime()
	if os.Getenv(asProgram) != "" {
		main()
	}
	os.Exit(m.Run())
}

// ringFile writes n points of a circle through row, under a header.
func ringFile(t *testing.T, n int, header string, row func(x, y float64) string) string {
	t.Helper()
	text := header + "\n"
	for i := range n {
		y, x := math.Sincos(2 * math.Pi * float64(i) / float64(n))
		text += row(x, y) + "\n"
	}
	path := filepath.Join(t.TempDir(), "ring.csv")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func plainRow(x, y float64) string { return fmt.Sprint(x, ",", y) }

func sampleTable(t *testing.T, model string, n int) (*pointfile.Table, sampleResult) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "samples.csv")
	result := runJSON[sampleResult](t, "sample", model, "-n", fmt.Sprint(n), "-o", path, "--seed", "1")
	contents, _ := os.ReadFile(path)
	table, err := pointfile.Read(bytes.NewReader(contents), pointfile.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return table, result
}

func TestScannedTorusFromFileToSamples(t *testing.T) {
	model := filepath.Join(t.TempDir(), "torus")
	trained := runJSON[modelSummary](t, "train", testfiles.Data(t, "clouds/tore3D_1307.off"), "-o", model, "--steps", "1500", "--seed", "1")
	if g := trained.Geometry; g.Dimension != 2 || g.Radius == nil || math.Abs(*g.Radius/0.3-1) > 0.05 {
		t.Errorf("geometry %+v", g)
	}
	table, result := sampleTable(t, model, 10_000)
	mean, sectors := 0.0, map[[2]int]bool{}
	for i := range table.Points.Len() {
		p := table.Points.At(i)
		mean += shape.Torus{Major: 1, Minor: 0.3}.Nearest(make([]float64, 3), p) / 10_000
		sector := func(y, x float64) int { return int(6+6*math.Atan2(y, x)/math.Pi) % 12 }
		sectors[[2]int{sector(p[1], p[0]), sector(p[2], math.Hypot(p[0], p[1])-1)}] = true
	}
	if mean > 0.015 || len(sectors) != 144 || result.Evaluations > 7 {
		t.Errorf("%d calls end %g from the torus, in %d of 144 sectors", result.Evaluations, mean, len(sectors))
	}
}

func TestSamplesComeBackInTheDatasOwnUnits(t *testing.T) {
	for _, frame := range []struct{ origin, unit float64 }{{5e9, 1}, {0, 1e-12}} {
		file := ringFile(t, 300, "east,north,floor", func(x, y float64) string {
			return fmt.Sprint(frame.origin+frame.unit*x, ",", frame.unit*y, ",7.1")
		})
		model := filepath.Join(t.TempDir(), "ring")
		runJSON[modelSummary](t, "train", file, "-o", model, "--steps", "400", "--seed", "1")
		table, _ := sampleTable(t, model, 200)
		if got := strings.Join(table.Columns, ","); got != "east,north,floor" {
			t.Errorf("columns %q", got)
		}
		checkRing(t, table.Points, frame.origin, frame.unit)
	}
}

func checkRing(t *testing.T, samples cloud.Cloud, origin, unit float64) {
	t.Helper()
	off := 0.0
	for i := range samples.Len() {
		p := samples.At(i)
		if off += math.Abs(math.Hypot(p[0]-origin, p[1])/unit-1) / float64(samples.Len()); p[2] != 7.1 {
			t.Fatalf("the constant column came back as %v", p[2])
		}
	}
	if off > 0.03 {
		t.Errorf("origin %g, unit %g: samples are %g of the radius off the ring", origin, unit, off)
	}
}

// stopAfterCheckpoint runs tubular until its checkpoint is past a step, signals it, and returns
// the step that is then on disk.
func stopAfterCheckpoint(t *testing.T, args []string, checkpoint string, after int, signal syscall.Signal) int {
	t.Helper()
	process := exec.CommandContext(t.Context(), os.Args[0], args...)
	process.Env = append(os.Environ(), asProgram+"=1")
	if err := process.Start(); err != nil {
		t.Fatal(err)
	}
	step := func() int {
		if saved, err := trainer.ReadCheckpoint(checkpoint); err == nil {
			return saved.Step
		}
		return 0
	}
	for deadline := time.Now().Add(2 * time.Minute); step() <= after; time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("no checkpoint came")
		}
	}
	if err := process.Process.Signal(signal); err != nil || process.Wait() == nil {
		t.Fatalf("%v did not stop the run: %v", signal, err)
	}
	return step()
}

func TestTrainingGoesOnAfterAKillOrAnInterrupt(t *testing.T) {
	file, model := ringFile(t, 100, "x,y", plainRow), filepath.Join(t.TempDir(), "ring")
	checkpoint := filepath.Join(model, ".unfinished", models.CheckpointFile)
	endless := []string{"train", file, "-o", model, "--minutes", "10", "--device", "cpu"}
	killed := stopAfterCheckpoint(t, endless, checkpoint, 0, syscall.SIGKILL)
	first, _ := trainer.ReadCheckpoint(checkpoint)
	interrupted := stopAfterCheckpoint(t, endless, checkpoint, killed, syscall.SIGINT)

	mustFail(t, "not finished", "sample", model)
	mustFail(t, "other data or settings", "train", ringFile(t, 101, "x,y", plainRow), "-o", model)
	mustFail(t, "other data or settings", "train", file, "-o", model, "--raw")
	// A budget that is already spent finishes the model from the checkpoint as it is.
	if trained := runJSON[modelSummary](t, "train", file, "-o", model, "--steps", "1"); trained.Steps != interrupted || trained.Seed != first.Seed {
		t.Errorf("finished at step %d with seed %d, want %d and %d", trained.Steps, trained.Seed, interrupted, first.Seed)
	}
	mustFail(t, "--overwrite", "train", file, "-o", model)
}

func TestStepsAndSeedRepeatAModelExactly(t *testing.T) {
	file, model := ringFile(t, 100, "x,y", plainRow), filepath.Join(t.TempDir(), "ring")
	var networks [2][]byte
	for i := range networks {
		runJSON[modelSummary](t, "train", file, "-o", model, "--steps", "100", "--seed", "4", "--device", "cpu", "--overwrite")
		networks[i], _ = os.ReadFile(filepath.Join(model, flat.DenoiserFile))
	}
	if len(networks[0]) == 0 || !bytes.Equal(networks[0], networks[1]) {
		t.Error("the two networks differ")
	}
}

func TestBadTrainingInputLeavesNoFolder(t *testing.T) {
	file, model := ringFile(t, 100, "x,y", plainRow), filepath.Join(t.TempDir(), "ring")
	for want, args := range map[string][]string{
		"line 6":     {ringFile(t, 5, "x,y", plainRow)},
		"the same":   {ringFile(t, 50, "x,y", func(_, _ float64) string { return "1.5,2.5" })},
		"--raw":      {ringFile(t, 50, "x,y", func(x, y float64) string { return plainRow(1e6*x, y) }), "--raw"},
		"line 3":     {ringFile(t, 49, "x,y", func(x, y float64) string { return plainRow(x, y) + strings.Repeat("\n-9999,0", int(x)) })},
		"column y":   {ringFile(t, 50, "x,y", func(x, y float64) string { return plainRow(3e7*x, y) })},
		"millionth":  {ringFile(t, 50, "x,y", func(x, y float64) string { return plainRow(3e7*x, y) }), "--kind", "vae"},
		"either":     {file, "--shape", "circle"},
		"not both":   {file, "--steps", "5", "--minutes", "1"},
		"--minutes":  {file, "--minutes", "NaN"},
		"no device":  {file, "--device", "tpu"},
		"no kind":    {file, "--kind", "gan"},
		"no network": {file, "--network", "transformer"},
	} {
		mustFail(t, want, append([]string{"train", "-o", model}, args...)...)
		if _, err := os.Stat(model); err == nil {
			t.Fatalf("%v left a folder", args)
		}
	}
}

func TestDoctorFindsTheRuntime(t *testing.T) {
	if d := runJSON[diagnosis](t, "doctor"); d.ONNXRuntime == nil || d.Provider == "" || d.Backend == "" {
		t.Errorf("got %+v", d)
	}
	process := exec.CommandContext(t.Context(), os.Args[0], "doctor")
	process.Env = append(os.Environ(), asProgram+"=1", onnx.LibraryVariable+"="+filepath.Join(t.TempDir(), "absent.so"))
	if output, err := process.Output(); err == nil || !bytes.Contains(output, []byte("cure: run ./build.sh")) {
		t.Errorf("without a library: %v, %s", err, output)
	}
}
