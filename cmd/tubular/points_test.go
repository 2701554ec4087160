package main

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/pointfile"
)

// pipedCommand returns a command with --columns and --json, and its standard output and error.
func pipedCommand(t *testing.T, stdin string, args ...string) (cmd *cobra.Command, stdout, stderr *bytes.Buffer) {
	t.Helper()
	cmd, stdout, stderr = &cobra.Command{}, &bytes.Buffer{}, &bytes.Buffer{}
	columnsFlag(cmd)
	cmd.Flags().Bool("json", false, "")
	cmd.SetContext(t.Context())
	cmd.SetIn(strings.NewReader(stdin))
	cmd.SetOut(stdout)
	cmd.SetErr(stderr)
	if err := cmd.ParseFlags(args); err != nil {
		t.Fatal(err)
	}
	return cmd, stdout, stderr
}

func TestPointsGoThroughAPipe(t *testing.T) {
	cmd, stdout, stderr := pipedCommand(t, "Survey\nsite;a;b\np;1,5;2,5\n", "--columns", "B,a")
	table, err := readPoints(cmd, "-")
	if err != nil {
		t.Fatal(err)
	}
	if err := writePoints(cmd, "-", table.Columns, table.Points); err != nil {
		t.Fatal(err)
	}
	if _, err := cmd.OutOrStdout().Write([]byte("report")); err != nil || stdout.String() != "b,a\n2.5,1.5\n" {
		t.Errorf("standard output holds %q: %v", stdout, err)
	}
	if !strings.Contains(stderr.String(), "left out line 1") {
		t.Errorf("standard error holds %q", stderr)
	}
}

func TestAFailedStreamKeepsTheOldFile(t *testing.T) {
	cmd, _, _ := pipedCommand(t, "")
	path := filepath.Join(t.TempDir(), "points.npy")
	if err := writePoints(cmd, path, nil, cloud.Cloud{Dim: 2, Coords: []float64{1, 2}}); err != nil {
		t.Fatal(err)
	}
	failure := errors.New("halfway")
	err := streamPoints(cmd, path, nil, nil, 100_000, 2, func(write func(cloud.Cloud) error) error {
		return errors.Join(write(cloud.New(50_000, 2)), failure)
	})
	entries, _ := os.ReadDir(filepath.Dir(path))
	table, readErr := readPoints(cmd, path)
	if !errors.Is(err, failure) || readErr != nil || !slices.Equal(table.Points.Coords, []float64{1, 2}) || len(entries) != 1 {
		t.Errorf("after %v, the folder holds %v: %v", err, entries, readErr)
	}
}

func TestCancellingEndsAReadFromASilentPipe(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	in, out := io.Pipe()
	defer out.Close()
	go func() {
		_, _ = out.Write([]byte("1,2\n"))
		cancel()
	}()
	if _, err := untilInterrupted(ctx, 0, func() (*pointfile.Table, error) { return pointfile.Read(in, pointfile.Options{}) }); !errors.Is(err, context.Canceled) {
		t.Errorf("the read ended with %v", err)
	}
}

func TestBadPathsAreNamed(t *testing.T) {
	cmd, _, _ := pipedCommand(t, "", "--json")
	dir, protected := t.TempDir(), savedText(t, "1,2\n")
	if err := os.Chmod(protected, 0o444); err != nil {
		t.Fatal(err)
	}
	if runtime.GOOS == "linux" {
		// Not even root can make a file there.
		if err := checkPointsPath(cmd, "/proc/a.csv", 2); err == nil {
			t.Error("a folder that takes no files was accepted")
		}
	}
	for path, want := range map[string]string{
		protected: "read-only", "-": "--json", "a.xlsx": ".csv", "a.ply": "3 coordinates", filepath.Join(dir, "absent", "a.csv"): "no folder",
	} {
		if err := checkPointsPath(cmd, path, 2); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("writing %s: %v", path, err)
		}
	}
	for path, want := range map[string]string{dir: "is a folder", filepath.Join(dir, "a.csv"): "no such file", "-": "standard input: the file is empty"} {
		if _, err := readPoints(cmd, path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("reading %s: %v", path, err)
		}
	}
}
