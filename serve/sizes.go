package serve

import (
	"net/http"

	"github.com/tubular/tubular/models"
)

// Sizes bound what one request may send and ask for.
type Sizes struct {
	// FileBytes bounds an upload, as sent and after decompression. Points and Columns bound
	// its cloud, and Pixels its image.
	FileBytes               int64
	Points, Columns, Pixels int
	// Values bounds points × columns, both in an upload and in an answer.
	Values int
	// Evaluations bounds samples × network calls.
	Evaluations int
	// Cost bounds the work of a model, or of a tube's queries. Sixteen such requests on two cores still end within the time limit.
	Cost models.Cost
}

func defaultSizes() Sizes {
	return Sizes{FileBytes: 100_000_000, Points: 1_000_000, Columns: 4096, Pixels: 25_000_000, Values: 10_000_000, Evaluations: 20_000_000, Cost: 30}
}

// A price is what each of a request's rows takes.
type price struct {
	work models.Cost
	// calls counts its network calls, and values its numbers in the answer.
	calls, values int
}

// most is the number of rows that the limits allow.
func (s Sizes) most(each price) int {
	return min(s.Values/each.values, s.Evaluations/max(each.calls, 1), int(min(s.Cost/each.work, 1e15)))
}

// checkCount refuses a field that asks for more rows than the most.
func checkCount(field string, n, most int) error {
	if n > most {
		return refuse(http.StatusUnprocessableEntity, "too_large", field, "%s asks for %d, and with these settings the limit is %d; split the request, or use the command", field, n, most)
	}
	return nil
}

// of is the cost of n rows to a queue, of which so many are in memory at once.
func (each price) of(n, held int) cost {
	// A queue counts in calls of a small network. A number is held as floats and as text.
	const smallCall, bytesPerValue = 3e-6, 48
	return cost{rows: int(models.Cost(n) * each.work / smallCall), bytes: bytesPerValue * int64(min(n, held)*each.values)}
}
