package main

import (
	"bytes"
	"image"
	"image/png"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"testing"
)

// A use is a command line that works once its slots are filled.
type use struct {
	line string
	// model is of the right kind, and otherKind of a wrong one. input and output are files that it takes.
	model, otherKind, input, output string
}

var uses = []use{
	{line: "radius IN -o OUT", input: "ring.csv", output: "out.csv"},
	{line: "radius IN --plot OUT", input: "ring.csv", output: "out.png"},
	{line: "tube IN ring.csv -o OUT", input: "ring.csv", output: "out.csv"},
	{line: "tube --shape circle IN", input: "ring.csv"},
	{line: "shape circle -o OUT", output: "out.csv"},
	{line: "phase IN -o OUT", input: "ring.csv", output: "report"},
	{line: "phase MODEL --data IN -o report", model: "flat", otherKind: "earthquakes", input: "torus.csv"},
	{line: "distance ring.csv IN", input: "ring.csv"},
	{line: "dimension IN -o OUT", input: "ring.csv", output: "out.csv"},
	{line: "dimension IN --plot OUT", input: "ring.csv", output: "out.png"},
	{line: "curvature IN", input: "ring.csv"},
	{line: "embed IN --manifold e1 -o OUT", input: "ring.csv", output: "out.csv"},
	{line: "train IN -o OUT", input: "ring.csv", output: "new"},
	{line: "train IN --from MODEL -o new", model: "fashion", otherKind: "flat", input: "image.png"},
	{line: "import IN --prediction flow --calls 20000 -o OUT", input: "network.onnx", output: "new"},
	{line: "sample MODEL -o OUT", model: "flat", output: "out.csv"},
	{line: "sample MODEL -o OUT", model: "fashion", otherKind: "flat", output: "out.png"},
	{line: "impute MODEL IN -o OUT", model: "flat", otherKind: "fashion", input: "torus.csv", output: "out.csv"},
	{line: "evaluate MODEL IN -o OUT", model: "earthquakes", otherKind: "flat", input: "ring.csv", output: "out.csv"},
	{line: "evaluate earthquakes ring.csv --plot OUT", output: "out.png"},
	{line: "density MODEL -o OUT", model: "earthquakes", otherKind: "fashion", output: "out.png"},
	{line: "encode MODEL IN -o OUT", model: "fashion", otherKind: "flat", input: "image.png", output: "out.csv"},
	{line: "encode fashion image.png --plot OUT", output: "out.png"},
	{line: "decode MODEL IN -o OUT", model: "fashion", otherKind: "earthquakes", input: "latent.csv", output: "out.png"},
	{line: "reconstruct MODEL IN -o OUT", model: "fashion", otherKind: "flat", input: "image.png", output: "out.png"},
	{line: "interpolate MODEL IN --to 1 -o OUT", model: "fashion", otherKind: "flat", input: "image.png", output: "out.png"},
	{line: "models MODEL", model: "flat"},
	{line: "export MODEL -o OUT", model: "flat", output: "new"},
}

// misuses fills one slot wrongly in every way, and maps each line to the name that its error must give.
func (u use) misuses() map[string]string {
	lines := map[string]string{}
	try := func(slot string, wrong ...string) {
		for _, name := range wrong {
			if name != "" && strings.Contains(u.line, slot) {
				lines[strings.NewReplacer(slot, name, "MODEL", u.model, "IN", u.input, "OUT", u.output).Replace(u.line)] = name
			}
		}
	}
	try("MODEL", "missing", "hollow", "empty.csv", "flat/model.json", u.otherKind)
	try("IN", "missing.csv", "empty.csv", "hollow", "binary.csv")
	if u.input != "image.png" && !strings.HasPrefix(u.line, "train") {
		try("IN", "image.png")
	}
	switch extension := filepath.Ext(u.output); extension {
	case "":
		try("OUT", "ring.csv", "ring.csv/below")
	case ".csv":
		try("OUT", "flat/model.json", "link.json")
		fallthrough
	default:
		try("OUT", "missing/"+u.output, "folder"+extension, "locked"+extension, "out.docx")
		if filepath.Ext(u.input) == extension {
			try("OUT", u.input)
		}
	}
	return lines
}

// enterWorkshop moves to a folder that holds every file that uses and misuses name.
func enterWorkshop(t *testing.T) {
	t.Chdir(t.TempDir())
	var picture bytes.Buffer
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	check(png.Encode(&picture, image.NewGray(image.Rect(0, 0, 28, 28))))
	for name, contents := range map[string][]byte{"empty.csv": nil, "binary.csv": make([]byte, 999), "image.png": picture.Bytes()} {
		check(os.WriteFile(name, contents, 0o600))
	}
	for _, extension := range []string{".csv", ".png"} {
		check(os.WriteFile("locked"+extension, []byte("kept"), 0o400))
		check(os.Mkdir("folder"+extension, 0o700))
	}
	check(os.Mkdir("hollow", 0o700))
	for _, line := range []string{"shape circle -o ring.csv", "shape torus -o torus.csv", "export doughnut -o flat", "encode fashion image.png -o latent.csv"} {
		runJSON[any](t, strings.Fields(line)...)
	}
	check(os.Symlink("flat/model.json", "link.json"))
	writeFlow(t)
}

// snapshot maps each path below the working directory to its contents.
func snapshot(t *testing.T) map[string]string {
	files := map[string]string{}
	if err := filepath.WalkDir(".", func(path string, _ fs.DirEntry, err error) error {
		contents, _ := os.ReadFile(path)
		files[path] = string(contents)
		return err
	}); err != nil {
		t.Fatal(err)
	}
	return files
}

func TestEveryCommandRefusesWrongFilesInOneLineAndChangesNothing(t *testing.T) {
	enterWorkshop(t)
	before, covered := snapshot(t), []string{"serve", "doctor"}
	for _, u := range uses {
		covered = append(covered, strings.Fields(u.line)[0])
		for line, name := range u.misuses() {
			if u.otherKind == name && strings.HasPrefix(line, "evaluate") {
				name = "ddpm model"
			}
			var stdout, stderr bytes.Buffer
			status := run(t.Context(), strings.Fields(line), strings.NewReader(""), &stdout, &stderr)
			if said := stderr.String(); status != 1 || stdout.Len() > 0 || strings.Count(said, "\n") != 1 || !strings.Contains(said, name) {
				t.Errorf("tubular %s: status %d, output %q, error %q; want one line about %s", line, status, &stdout, said, name)
			}
			if !maps.Equal(before, snapshot(t)) {
				t.Fatalf("tubular %s changed the folder", line)
			}
		}
	}
	for _, command := range commands() {
		if !slices.Contains(covered, command.Name()) {
			t.Errorf("the table of uses lacks %s", command.Name())
		}
	}
}

func TestAbsurdNumbersAreRefusedInPlainWords(t *testing.T) {
	enterWorkshop(t)
	for _, line := range []string{"shape circle", "radius --shape circle", "sample flat", "phase flat -o report", "interpolate fashion"} {
		for count, want := range map[string]string{"-1": "from", "0": "", "99999999999": "from", "99999999999999999999": "a smaller number", "1e4": "a whole number"} {
			mustFail(t, want, append(strings.Fields(line), "-n", count)...)
		}
	}
	mustFail(t, "--seed takes a whole number from 0 up", "sample", "flat", "--seed", "-1")
	mustFail(t, "--minutes takes a number", "train", "ring.csv", "--minutes", "0,5")
}

func TestAPictureInTheWrongPlaceIsPointedToTheRightOne(t *testing.T) {
	t.Chdir(t.TempDir())
	mustFail(t, "use --plot", "radius", "--shape", "circle", "-o", "a.png")
	mustFail(t, ".png, .svg or .pdf", "density", "earthquakes", "-o", "a.jpg")
	mustFail(t, ".png or .jpg", "sample", "fashion", "-o", "a.svg")
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, syscall.ENOSPC }

func TestAFailureToPrintIsAFailure(t *testing.T) {
	for _, line := range []string{"--help", "sample --help", "--version", "models", "models --json", "sample doughnut", "shape circle"} {
		var stderr bytes.Buffer
		if status := run(t.Context(), strings.Fields(line), strings.NewReader(""), fullDisk{}, &stderr); status != 1 || !strings.Contains(stderr.String(), "tubular: cannot write to standard output: no space") {
			t.Errorf("tubular %s: status %d, error %q", line, status, &stderr)
		}
	}
}

// underLimit is tubular as a process under the shell's ulimit.
func underLimit(t *testing.T, limit, line string) *exec.Cmd {
	process := exec.CommandContext(t.Context(), "sh", "-c", "ulimit "+limit+` && exec "$0" `+line, os.Args[0])
	process.Env = append(os.Environ(), asProgram+"=1", "GOMAXPROCS=2")
	return process
}

func failsUnder(t *testing.T, limit, line, want string) {
	t.Helper()
	process, stderr := underLimit(t, limit, line), bytes.Buffer{}
	process.Stderr = &stderr
	if _ = process.Run(); process.ProcessState.ExitCode() != 1 || strings.Count(stderr.String(), "\n") != 1 || !strings.Contains(stderr.String(), want) {
		t.Errorf("tubular %s under ulimit %s: %s, error %.300q; want one line with %q", line, limit, process.ProcessState, &stderr, want)
	}
}

func TestADiskThatTakesNoByteIsNamedAndLeftAsItWas(t *testing.T) {
	enterWorkshop(t)
	before := snapshot(t)
	for _, u := range uses {
		if u.output != "" {
			failsUnder(t, "-f 0", strings.NewReplacer("MODEL", u.model, "IN", u.input, "OUT", u.output).Replace(u.line), "file too large; write less")
		}
	}
	if !maps.Equal(before, snapshot(t)) {
		t.Error("the folder changed")
	}
}

func TestAJobPastTheMemoryCapIsRefusedByItsSize(t *testing.T) {
	if runtime.GOOS != "linux" || raceDetector() {
		t.Skip("ulimit -d needs Linux, and leaves the race detector no room")
	}
	enterWorkshop(t)
	// An IDX file of 200,000 black images, which takes no room on disk.
	if err := os.WriteFile("many.idx", []byte("\x00\x00\x08\x03\x00\x03\x0d\x40\x00\x00\x00\x1c\x00\x00\x00\x1c"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Truncate("many.idx", 16+200_000*28*28); err != nil {
		t.Fatal(err)
	}
	for _, line := range []string{"radius many.idx", "train many.idx --kind vae -o new", "encode fashion many.idx", "radius --shape circle -n 100000000", "train --shape circle --ambient 4096 -o new"} {
		failsUnder(t, "-d 1000000", line, "memory")
	}
	if runtime.NumCPU() > 8 {
		return // a thread's stack for each core could fill the cap below
	}
	process := underLimit(t, "-d 600000", "train ring.csv --steps 1 --device cpu -o new")
	if said, err := process.CombinedOutput(); err != nil || bytes.Contains(said, []byte("mmap")) {
		t.Errorf("a small job under a cap: %v: %.300s", err, said)
	}
}

func raceDetector() bool {
	info, _ := debug.ReadBuildInfo()
	return slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}
