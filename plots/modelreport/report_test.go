package modelreport

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/models"
)

func page(t *testing.T, r Report) string {
	var text strings.Builder
	if err := r.Write(&text); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func TestUsersTextStaysTextAndOddColumnsAreDrawn(t *testing.T) {
	const markup = `"><script>x</script>`
	types := []schema.Column{
		{Type: schema.Label, Labels: []string{markup, "b"}}, {Type: schema.Time, Step: 86400, Layout: "2006" + markup},
		{Type: schema.Number}, {Type: schema.Number, Step: 1},
	}
	gap := math.NaN()
	got := page(t, Report{
		Model: markup, File: markup, Figures: markup + "\t" + markup + "\n", Notes: []string{markup},
		Schema:   schema.Schema{Dimension: 4, Columns: []string{markup, "day", "constant", "empty"}, Types: types},
		Real:     cloud.Cloud{Dim: 4, Coords: []float64{0, 0, 1e30, gap, gap, 86400, 1e30, gap}},
		Samples:  cloud.Cloud{Dim: 4, Coords: []float64{1, 0, 1e30, 2, 0, 0, 1e30, 2}},
		Training: models.Training{LossCurve: []models.Losses{{Step: 1, Training: 2}, {Step: 2, Training: 1}}},
	})
	for _, unwanted := range []string{"<script", "NaN,", "ZgotmplZ", `src="http`} {
		if strings.Contains(got, unwanted) {
			t.Errorf("the page holds %s", unwanted)
		}
	}
	for part, want := range map[string]int{"<figure>": 4 + 6, "<svg": 3 + 1, "</i>100.0%": 1, "</i>50.0%": 2} {
		if count := strings.Count(got, part); count != want {
			t.Errorf("the page has %d of %s, and not %d", count, part, want)
		}
	}
}

func TestAWideTableShowsItsWorstPairFirst(t *testing.T) {
	const dim = 500
	random := rand.New(rand.NewPCG(1, 2))
	r := Report{Schema: schema.Schema{Dimension: dim}, Real: cloud.New(100, dim), Samples: cloud.New(100, dim)}
	for k := range r.Real.Coords {
		r.Real.Coords[k], r.Samples.Coords[k] = random.NormFloat64(), random.NormFloat64()
	}
	for _, row := range r.Real.Rows() {
		row[40] = row[20]
	}
	got := page(t, r)
	_, pairs, _ := strings.Cut(got, "Each pair")
	_, first, _ := strings.Cut(pairs, "<figcaption>")
	if count := strings.Count(got, "<figure>"); count != mostColumns+mostPairs || !strings.HasPrefix(first, "x41 against x21") {
		t.Errorf("%d charts, and the first pair is %.20s", count, first)
	}
}
