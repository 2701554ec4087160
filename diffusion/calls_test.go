package diffusion

import "testing"

func TestOneCallIsSingular(t *testing.T) {
	for calls, want := range map[Calls]string{0: "0 network calls", 1: "1 network call", 11: "11 network calls"} {
		if got := calls.String(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
