package serve

import (
	"strings"
	"testing"
)

func TestDimensionOfAFileAndOfEachRow(t *testing.T) {
	s := newServer(t, nil)
	got := decode[DimensionResponse](t, post(s, "/v1/dimension?labels=name", circle()))
	if got.Dimension != 1 || got.Sphere == nil || len(got.Classes) != 1 || got.LabelColumn != "name" {
		t.Errorf("got %+v", got.Result)
	}
	rows := ask(s, "POST /v1/dimension", strings.NewReader(circle()), "Accept", "text/csv").Body.String()
	if strings.ReplaceAll(rows, ".0", "") != "dimension\n"+strings.Repeat("1\n", 200) {
		t.Errorf("the rows are %.60q", rows)
	}
	if got := outcome(post(s, "/v1/dimension?labels=colour", circle())); got != "400 invalid_value labels" {
		t.Errorf("an unknown column gives %s", got)
	}
	if got := outcome(post(s, "/v1/dimension", "1.5,2\n2.5,1\n")); got != "422 unmeasurable points" {
		t.Errorf("two points give %s", got)
	}
}
