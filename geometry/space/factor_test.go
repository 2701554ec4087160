package space

import (
	"fmt"
	"math"
	"strings"
	"testing"
)

func ExampleParse() {
	globe, _ := Parse("s2")
	north, equator := []float64{0, 0, 1}, []float64{1, 0, 0}
	fmt.Printf("%.4f\n", globe.Distance(north, equator))
	// Output: 1.5708
}

func TestParseNormalisesASignature(t *testing.T) {
	s := mustParse(t, " E2, h2:-0.25 ,S2:1")
	if s.String() != "e2,h2:-0.25,s2" || s.Dim() != 6 || s.Width() != 8 {
		t.Errorf("got %s, with %d dimensions and %d coordinates", s, s.Dim(), s.Width())
	}
}

func TestParseNamesTheFault(t *testing.T) {
	for signature, want := range map[string]string{
		"": "cannot read", "s2,": "cannot read", "s2xs2": "cannot read", "x2": "letter", "s0": "dimension", "e1025": "dimension",
		"e1000,e25": "at most", "s2:-1": "positive", "p2:0": "negative", "t2:1": "flat", "u2:nan": "size", "h2:-inf": "size", "s2:one": "curvature",
	} {
		if _, err := Parse(signature); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want an error that mentions %q", signature, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, signature := range signatures {
		f.Add(signature)
	}
	f.Fuzz(func(t *testing.T, signature string) {
		s, err := Parse(signature)
		if err != nil {
			return
		}
		if again := mustParse(t, s.String()); again.String() != s.String() {
			t.Errorf("%q became %s and then %s", signature, s, again)
		}
		if density := s.LogPrior(s.Origin(), 1); math.IsNaN(density) || math.IsInf(density, 0) {
			t.Errorf("%q has the log-density %g at its origin", signature, density)
		}
	})
}
