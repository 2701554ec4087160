package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tubular/tubular/models"
)

func TestEvaluateKeepsIdentifiersAndWritesAPage(t *testing.T) {
	in := func(name string) string { return filepath.Join(t.TempDir(), name) }
	random, text := rand.New(rand.NewPCG(1, 2)), "name,latitude,longitude\n"
	for i := range 40 {
		text += fmt.Sprintf("\"site, %d\",%.3f,%.3f\n", i, 40*random.Float64(), 100*random.Float64())
	}
	file, scores, page := in("places.csv"), in("scores.csv"), in("page.html")
	if err := os.WriteFile(file, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	verdict := runJSON[models.Verdict](t, "evaluate", "earthquakes", file, "--paths", "0", "--seed", "1", "-o", scores, "--report", page)
	if *verdict.DetectorAUC < 0.7 || verdict.CopyShare != nil {
		t.Errorf("places in one region got %v", verdict)
	}
	written, _ := os.ReadFile(scores)
	if !strings.HasPrefix(string(written), "name,latitude,longitude,log_density\n\"site, 0\",") {
		t.Errorf("-o wrote %.100s", written)
	}
	written, _ = os.ReadFile(page)
	if !strings.Contains(string(written), fmt.Sprintf("AUC %.3f", *verdict.DetectorAUC)) {
		t.Error("the page lacks the AUC")
	}
	mustFail(t, ".html", "evaluate", "earthquakes", file, "--report", in("page.png"))
	mustFail(t, "leave it out", "evaluate", "mnist", file, "--report", page)
}
