package serve

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/pipeline"
)

// shop is a model of a table in which tea costs about 2, and =coffee about 5.
var shop = sync.OnceValue(func() models.Model {
	random, text := rand.New(rand.NewPCG(1, 2)), "drink,day,price\n"
	for i := range 400 {
		text += fmt.Sprintf("%s,2024-01-%02d,%.2f\n", []string{"tea", "=coffee"}[i%2], 1+random.IntN(28), 2+3*float64(i%2)+0.2*random.NormFloat64())
	}
	choice := must(pipeline.Choose(must(pointfile.Read(strings.NewReader(text), pointfile.Options{Cells: true})), pipeline.ChooseOptions{}))
	dir := must(os.MkdirTemp("", "shop"))
	defer os.RemoveAll(dir)
	return must(pipeline.Train(context.Background(), choice.Table, choice.Recipe, pipeline.Options{Dir: dir, Steps: 60, Seed: new(uint64(1)), Device: "cpu"}))
})

type cellRows struct{ Samples, Rows [][]any }

// auditTables holds the answers of a table's model to the document.
func auditTables(a auditor) {
	s := newServer(a.T, serving(shop(), "shop"))
	a.audit(http.MethodGet, "/v1/models/{name}", ask(s, "GET /v1/models/shop", nil))
	for _, c := range []struct {
		route, body string
		formats     []format
	}{
		{"sample", `{"n": 3, "given": {"drink": "tea", "price": [1, null]}}`, []format{asJSON, asNPY, asPNG, asNDJSON}},
		{"impute", `{"points": [["tea", null, 2.5], [null, "2024-01-05", 5]], "draws": 2}`, []format{asJSON, asNPY}},
		{"log-density", `{"points": [["tea", "2024-01-05", 2.5]], "given": ["drink"]}`, []format{asJSON, asCSV}},
	} {
		path := "/v1/models/{name}/" + c.route
		a.conforms("the request to "+path, a.document.Paths.Value(path).Post.RequestBody.Value.Content[string(asJSON)].Schema, c.body)
		for _, accept := range c.formats {
			answer := post(s, "shop/"+c.route, c.body, "Accept", string(accept))
			if a.audit(http.MethodPost, path, answer); answer.Code != http.StatusOK {
				a.Errorf("%s as %s: %s", c.route, accept, answer.Body)
			}
		}
	}
	a.audit(http.MethodPost, "/v1/models/{name}/impute", post(s, "shop/impute", "drink,day,price\ntea,,2\n", "Accept", string(asCSV)))
}

func TestSamplesMeetTheirConditionsInTheFilesForms(t *testing.T) {
	s := newServer(t, serving(shop(), "shop"))
	const body = `{"n": 50, "seed": 1, "given": {"drink": "=coffee", "day": ["2024-01-10", "2024-01-19"]}}`
	rows := decode[cellRows](t, post(s, "shop/sample", body)).Samples
	lines := strings.Split(post(s, "shop/sample", body, "Accept", "text/csv").Body.String(), "\n")
	if len(rows) != 50 || lines[0] != "drink,day,price" {
		t.Fatalf("%d rows under %q", len(rows), lines[0])
	}
	for i, row := range rows {
		if row[0] != "=coffee" || !strings.HasPrefix(row[1].(string), "2024-01-1") || lines[i+1] != fmt.Sprintf("'%s,%s,%v", row...) {
			t.Fatalf("row %v, line %q", row, lines[i+1])
		}
	}
}

func TestImputeKeepsWhatIsKnown(t *testing.T) {
	s := newServer(t, serving(shop(), "shop"))
	rows := decode[cellRows](t, post(s, "shop/impute", `{"points": [{"price": 2.001, "drink": null, "day": "2024-01-02"}]}`)).Rows
	if !slices.Equal(rows[0], []any{"tea", "2024-01-02", 2.001}) {
		t.Errorf("got %v", rows)
	}
	file := post(s, "shop/impute?draws=2&seed=1", "id;price;drink;day\n07;2,00;;2024-01-02\n", "Accept", "text/csv").Body.String()
	if file != "id;price;drink;day;draw\n07;2,00;tea;2024-01-02;1\n07;2,00;tea;2024-01-02;2\n" {
		t.Errorf("got %q", file)
	}
}

func TestAGivenColumnIsNotScored(t *testing.T) {
	s := newServer(t, serving(shop(), "shop"))
	score := func(query, row string) float64 {
		return decode[LogDensityResponse](t, post(s, "shop/log-density"+query, "drink,day,price\n"+row)).Mean
	}
	usual, odd := score("?given=drink,day", "tea,2024-01-02,2.0"), score("?given=drink,day", "tea,2024-01-02,5.0")
	if whole := score("", "tea,2024-01-02,2.0"); !(usual > odd+1 && usual > whole+2) {
		t.Errorf("a usual price has %g, an odd one %g, and the whole row %g", usual, odd, whole)
	}
}

func TestBadConditionsAreRefused(t *testing.T) {
	s := newServer(t, serving(shop(), "shop"))
	for _, c := range []struct{ route, body, want string }{
		{"sample", `{"given": {"drink": "milk"}}`, "400 invalid_value given"},
		{"sample", `{"given": {"price": [100, 200]}}`, "400 invalid_value given"},
		{"sample", `{"given": ["drink"]}`, "400 invalid_value given"},
		{"sample", `{"given": {"drink": "tea"}, "n": 900000000}`, "422 too_large n"},
		{"log-density", `{"points": [["tea", null, 2]], "given": "size"}`, "400 invalid_value given"},
		{"impute", `{"points": [["milk", null, 2]]}`, "400 invalid_value points"},
		{"impute?draws=10000", "drink,day,price\n" + strings.Repeat("tea,,2\n", 2000), "422 too_large draws"},
	} {
		if got := outcome(post(s, "shop/"+c.route, c.body)); got != c.want {
			t.Errorf("%.80s: got %s, want %s", c.body, got, c.want)
		}
	}
}

func TestMeasuringCountsTheRowsWithGaps(t *testing.T) {
	answer := post(newServer(t, nil), "/v1/radius", circle()+"NA,1,0\n0.5,,0\n")
	if got := decode[struct {
		Rows int `json:"rows_with_gaps"`
	}](t, answer); got.Rows != 2 || answer.Header().Get(gapRowsHeader) != "2" {
		t.Errorf("%.300s", answer.Body)
	}
}
