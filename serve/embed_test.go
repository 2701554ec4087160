package serve

import (
	"slices"
	"strings"
	"testing"
)

func TestEmbedTakesAFileOrRowsAndAnswersAsJSONOrCSV(t *testing.T) {
	s := newServer(t, servingTiny)
	const edges = "a b\nb c\nc d\nd a\nx y\n"
	got := decode[EmbedResponse](t, post(s, "/v1/embed?dimension=1&seed=1", edges))
	if !strings.HasPrefix(got.Manifold, "s1:2.467") || got.NodesLeftOut != 2 || len(got.Points) != 4 || !slices.Equal(got.Names, []string{"a", "b", "c", "d"}) {
		t.Errorf("%+v", got)
	}
	table := post(s, "/v1/embed", `{"data": [["a", "b"], ["b", "c"], ["c", "d"], ["d", "a"]], "dimension": 1, "seed": 1}`, "Accept", "text/csv")
	if !strings.HasPrefix(table.Body.String(), "node_id,x1,x2\na,") || table.Header().Get(manifoldHeader) != got.Manifold {
		t.Errorf("%v: %s", table.Header(), table.Body)
	}
	for query, want := range map[string]string{
		"":                           "400 invalid_value manifold",
		"?dimension=2&matrix=true":   "400 invalid_file data",
		"?dimension=2&straight=true": "400 invalid_value straight",
	} {
		if got := outcome(post(s, "/v1/embed"+query, edges)); got != want {
			t.Errorf("%s: %s, want %s", query, got, want)
		}
	}
}
