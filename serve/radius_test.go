package serve

import (
	"math"
	"testing"
)

func TestAnUploadedMeshIsMeasuredByItsFacesAndAtAScale(t *testing.T) {
	const cube = "OFF\n8 6 0\n0 0 0\n2 0 0\n2 2 0\n0 2 0\n0 0 2\n2 0 2\n2 2 2\n0 2 2\n" +
		"4 0 1 2 3\n4 4 5 6 7\n4 0 1 5 4\n4 1 2 6 5\n4 2 3 7 6\n4 3 0 4 7\n"
	s := newServer(t, nil)
	got := decode[RadiusResponse](t, post(s, "/v1/radius?scale=0.2", cube))
	if got.Verdict != "singular" || got.Faces != 12 || len(got.Smoothed) != 1 || math.Abs(*got.Smoothed[0].Radius-0.23) > 0.02 {
		t.Errorf("the cube gave %+v", got.Result)
	}
	form, formType := formBody("data", cube, "queries", "1,1,2.1\n1.5,1,1\n")
	tube := decode[TubeResponse](t, post(s, "/v1/tube?scale=0.2", form, "Content-Type", formType))
	if tube.Radius != nil || *tube.Inside != 1 || math.Abs(tube.Distances[0]-0.1) > 1e-3 {
		t.Errorf("its tube is %+v", tube)
	}
	for query, want := range map[string]string{"scale=9": "422 unmeasurable scale", "scale=0": "400 invalid_value scale"} {
		if got := outcome(post(s, "/v1/tube?"+query, form, "Content-Type", formType)); got != want {
			t.Errorf("%s: %s, want %s", query, got, want)
		}
	}
}
