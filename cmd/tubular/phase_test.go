package main

import (
	"bytes"
	"encoding/csv"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tubular/tubular/plots/phasereport"
)

// runPhase runs a small analysis, and checks that its files are whole.
func runPhase(t *testing.T, dir string, args ...string) (phasereport.Report, string) {
	t.Helper()
	result := runJSON[phasereport.Report](t, append([]string{"phase", "-o", dir, "-n", "50", "--starts", "standard", "--seed", "1"}, args...)...)
	tables, _ := filepath.Glob(filepath.Join(dir, "*.csv"))
	for _, path := range tables {
		contents, _ := os.ReadFile(path)
		if _, err := csv.NewReader(bytes.NewReader(contents)).ReadAll(); err != nil || bytes.Contains(contents, []byte("NaN")) {
			t.Errorf("%s is ragged or holds NaN: %v", path, err)
		}
	}
	page, err := os.ReadFile(filepath.Join(dir, phasereport.PageFile))
	if err != nil || len(tables) != 8 || !bytes.Contains(page, []byte("<svg")) {
		t.Fatalf("%d CSV files, and a page without plots: %v", len(tables), err)
	}
	return result, string(page)
}

func TestPhaseOfAShapeAndThenOfAnUnresolvedCloud(t *testing.T) {
	dir := t.TempDir()
	result, page := runPhase(t, dir, "--shape", "arcs", "--ambient", "16", "--tube", "3")
	if len(result.Tubes) != 4 || len(result.Table) != 7 || *result.Radius != 1 || !strings.Contains(page, "arc b") {
		t.Errorf("%d tubes and %d rows", len(result.Tubes), len(result.Table))
	}
	path := filepath.Join(t.TempDir(), "<img src=x>.csv")
	if err := os.WriteFile(path, []byte("990\n1010\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	result, page = runPhase(t, dir, path)
	shares, _ := os.ReadFile(filepath.Join(dir, "shares.csv"))
	if result.Radius != nil || len(result.Tubes) != 0 || !strings.Contains(page, "--tube RADIUS") || bytes.Count(shares, []byte("\n")) != 1 {
		t.Errorf("an unresolved cloud has radius %v and %d tubes, or kept the earlier report's", result.Radius, len(result.Tubes))
	}
	if strings.Contains(page, "<img") {
		t.Error("the file's name became markup")
	}
	// Two points 20 apart are the paper's ±1, in units of 10.
	if at := result.Thermodynamics.SymmetryBreaking; math.Abs(at.Step-293) > 1 || math.Abs(at.Sigma-11.89) > 0.03 {
		t.Errorf("symmetry breaks at %+v", at)
	}
	if result, _ = runPhase(t, dir, path, "--tube", "2"); len(result.Tubes) != 1 || result.Tubes[0].Radius != 2 {
		t.Errorf("--tube 2 gave %d tubes", len(result.Tubes))
	}
}

func TestPhaseOfAModelFollowsTheForwardProcess(t *testing.T) {
	result, _ := runPhase(t, t.TempDir(), "doughnut")
	gap := 0.0
	for step, forward := range result.Tubes[0].Forward {
		gap += math.Abs(forward-result.Tubes[0].Reverse[step]) / 1000
	}
	if result.Denoiser != "network" || gap > 0.1 {
		t.Errorf("the %s denoiser's shares are %g from the forward ones", result.Denoiser, gap)
	}
}

func TestPhaseRefusesBadRequests(t *testing.T) {
	dir := t.TempDir()
	mine := filepath.Join(dir, "table.csv")
	if err := os.WriteFile(mine, []byte("1,2\n1,2\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	fresh := filepath.Join(dir, "report")
	mustFail(t, "not from an earlier report", "phase", "--shape", "circle", "-o", dir)
	mustFail(t, "is a file", "phase", "--shape", "circle", "-o", mine)
	mustFail(t, "usage", "phase", "--shape", "circle")
	mustFail(t, "usage", "phase", mine, "--shape", "circle", "-o", fresh)
	mustFail(t, "all the points are the same", "phase", mine, "-o", fresh)
	mustFail(t, "a model is a folder", "phase", mine, "--data", mine, "-o", fresh)
	mustFail(t, "--data applies to a model", "phase", "--shape", "circle", "--data", mine, "-o", fresh)
	mustFail(t, "the model has 3", "phase", "doughnut", "--data", mine, "-o", fresh)
	mustFail(t, "positive length", "phase", "--shape", "circle", "--tube", "-1", "-o", fresh)
	mustFail(t, "to 12288", "phase", "--shape", "circle", "--ambient", "12289", "-o", fresh)
	mustFail(t, "ask for at most 1666", "phase", "--shape", "circle", "--ambient", "12288", "-n", "2000", "-o", fresh)
	mustFail(t, "must be positive", "phase", "--shape", "circle", "--cpu-minutes", "0", "-o", fresh)
}
