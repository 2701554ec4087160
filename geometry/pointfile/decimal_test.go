package pointfile

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
)

func checkAgainstStrconv(t *testing.T, cell string) {
	got, kind := numberStyle{}.parse(cell)
	want, err := strconv.ParseFloat(otherSpellings.Replace(cell), 64)
	if isNumber := err == nil && want-want == 0; kind.isNumber() != isNumber || (isNumber && math.Float64bits(got) != math.Float64bits(want)) {
		t.Fatalf("%q: %v of kind %d, want %v", cell, got, kind, want)
	}
}

func TestNumbersMatchStrconvToTheBit(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 100_000 {
		value := random.NormFloat64() * math.Pow10(random.IntN(40)-20)
		checkAgainstStrconv(t, strconv.FormatFloat(value, "efg"[random.IntN(3)], random.IntN(23)-1, 64))
		// Between 2⁵² and 2⁵³ the floats are the integers, so these are ties and their neighbours.
		whole := strconv.FormatUint(1<<52+random.Uint64N(1<<52), 10)
		checkAgainstStrconv(t, whole+[]string{".5", ".499", ".501"}[random.IntN(3)])
	}
}

func FuzzNumbersMatchStrconv(f *testing.F) {
	for _, cell := range []string{"0", "-0", "-.5", "5.", ".", "-", "1.2.3", "9999999999999999999", "18446744073709551616", "1.5e-07", "1.5e+0x", "0.0e-26"} {
		f.Add(cell)
	}
	f.Fuzz(checkAgainstStrconv)
}
