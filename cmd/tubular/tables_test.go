package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"regexp"
	"strings"
	"testing"
)

// saveRows writes a file of 300 rows under a header, and returns its text.
func saveRows(t *testing.T, name, header string, row func(random *rand.Rand, i int) string) string {
	t.Helper()
	random, text := rand.New(rand.NewPCG(1, 2)), header+"\n"
	for i := range 300 {
		text += row(random, i) + "\n"
	}
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return text
}

// mustMatchRows checks the header of a file, and each of its rows.
func mustMatchRows(t *testing.T, name, header, pattern string) {
	t.Helper()
	contents, err := os.ReadFile(name)
	lines := strings.Split(strings.TrimSpace(string(contents)), "\n")
	if err != nil || lines[0] != header || len(lines) < 2 {
		t.Fatalf("%s begins %.80q: %v", name, contents, err)
	}
	for _, line := range lines[1:] {
		if !regexp.MustCompile("^" + pattern + "$").MatchString(line) {
			t.Fatalf("%s has the row %q, want %s", name, line, pattern)
		}
	}
}

type kindResult struct{ Kind string }

func TestATableIsLearnedAsItIs(t *testing.T) {
	t.Chdir(t.TempDir())
	text := saveRows(t, "shop.csv", "id,drink,day,price,cups", func(random *rand.Rand, i int) string {
		price := fmt.Sprintf("%.2f", 2+random.ExpFloat64())
		if i%10 == 0 {
			price = "NA"
		}
		return fmt.Sprintf("k%03d,%s,%d/1/2024,%s,%d", i, []string{"tea", `"flat, white"`}[i%2], 1+i%28, price, random.IntN(3_000_000))
	})
	if got := runJSON[kindResult](t, "train", "shop.csv", "--steps", "10", "--seed", "1", "-o", "shop"); got.Kind != "table" {
		t.Fatalf("the kind is %s", got.Kind)
	}
	runJSON[any](t, "sample", "shop", "-o", "some.csv", "--given", "drink=flat, white", "--given", "price=3:3.99")
	mustMatchRows(t, "some.csv", "drink,day,price,cups", `"flat, white",\d\d?/\d\d?/202[34],3(\.\d\d?)?,\d+`)
	mustFail(t, `use one of "flat, white", tea`, "sample", "shop", "--given", "drink=milk")

	if got := runJSON[imputeResult](t, "impute", "shop", "shop.csv", "-o", "filled.csv"); got.Filled != 30 {
		t.Errorf("filled %d gaps", got.Filled)
	}
	filled, _ := os.ReadFile("filled.csv")
	if !regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(text), "NA", `\d+(\.\d\d?)?`) + "$").Match(filled) {
		t.Errorf("more than the gaps changed: %.200s", filled)
	}
	runJSON[any](t, "impute", "shop", "shop.csv", "-o", "draws.csv", "--draws", "3")
	mustMatchRows(t, "draws.csv", "id,drink,day,price,cups,draw", `k\d+,[^N]*,[123]`)
	mustFail(t, "shop.csv", "impute", "shop", "shop.csv", "-o", "shop.csv")
	mustFail(t, "holds only numbers", "impute", "shop", "shop.csv", "-o", "filled.npy")
	mustFail(t, "--type applies to a table", "train", "shop.csv", "--kind", "ddpm", "--type", "cups=skip", "-o", "other")
}

func TestPointsKeepTheirKindBesideALabel(t *testing.T) {
	t.Chdir(t.TempDir())
	saveRows(t, "quakes.csv", "lon,lat,size,fault", func(random *rand.Rand, i int) string {
		return fmt.Sprintf("%.4f,%.4f,%.1f,%s", 120+random.NormFloat64(), random.NormFloat64(), 3+random.ExpFloat64(), []string{"north", "south"}[i%2])
	})
	train := func(flags ...string) string {
		return runJSON[kindResult](t, append([]string{"train", "quakes.csv", "--steps", "2", "--overwrite", "-o", "model"}, flags...)...).Kind
	}
	if kind := train("--angles", "latlon", "--columns", "lat,lon", "--components", "2"); kind != "rdm" {
		t.Errorf("picked columns give the kind %s", kind)
	}
	if kind := train("--angles", "latlon", "--components", "2"); kind != "table" {
		t.Errorf("the whole file gives the kind %s", kind)
	}
	runJSON[any](t, "sample", "model", "-n", "20", "-o", "large.csv", "--given", "size=4:4.9", "--seed", "1")
	mustMatchRows(t, "large.csv", "lon,lat,size,fault", `1[12]\d\.\d+,-?\d\.\d+,4(\.\d)?,(north|south)`)
	mustFail(t, "are needed", "train", "quakes.csv", "--manifold", "t2", "-o", "other")
}

func TestATubesAnswersKeepTheirRows(t *testing.T) {
	t.Chdir(t.TempDir())
	saveRows(t, "queries.csv", "x,y", func(_ *rand.Rand, i int) string {
		if i == 1 {
			return "NA,1"
		}
		return fmt.Sprintf("%.3f,%.3f", math.Cos(float64(i)), math.Sin(float64(i)))
	})
	runJSON[any](t, "tube", "--shape", "circle", "queries.csv", "-o", "near.csv")
	contents, _ := os.ReadFile("near.csv")
	if lines := strings.Split(string(contents), "\n"); len(lines) != 302 || !strings.HasPrefix(lines[2], "NaN,") {
		t.Errorf("%d lines, from %.200s", len(lines), contents)
	}
}
