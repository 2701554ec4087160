package diffusion

import "fmt"

// Calls is a number of network calls that prints with its noun.
type Calls int

func (c Calls) String() string {
	if c == 1 {
		return "1 network call"
	}
	return fmt.Sprintf("%d network calls", int(c))
}
