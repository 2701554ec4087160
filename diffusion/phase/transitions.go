package phase

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

const (
	// A rise counts when it is riseErrors standard errors high. That is strict because it is
	// the best of some hundreds of pairs of runs.
	riseErrors = 5
	// Two rises are separate when the lull between them is lullErrors standard errors less
	// steep than each, and at most half as steep.
	lullErrors = 4
	// A rise starts from the lowest run, which noise has pulled down, so its onset needs a wide margin.
	onsetErrors = 3
)

// A Transition is a stretch of steps over which starting later raises the distance to the data.
type Transition struct {
	// The rise leaves the noise and passes a tenth of its height at Onset, half at Middle, and
	// nine tenths at End.
	Onset  Level `json:"onset"`
	Middle Level `json:"middle"`
	End    Level `json:"end"`
	// From and To are W1 before and after.
	From float64 `json:"from"`
	To   float64 `json:"to"`
	// OutsideAtOnset is the forward process's share outside the tube, or nil without one.
	OutsideAtOnset *float64 `json:"outside_at_onset"`
}

// A curve holds runs by falling step, the way a sampler goes.
type curve []Run

// A span is the stretch of a curve between two of its runs.
type span struct{ from, to int }

func (c curve) rise(s span) (height, standardError float64) {
	return c[s.to].W1 - c[s.from].W1, math.Hypot(c[s.from].Error, c[s.to].Error)
}

func (c curve) significant(s span) bool {
	height, standardError := c.rise(s)
	return height > riseErrors*standardError
}

// slope allows for two runs' shared luck, which cancels in their difference. Taken as independent,
// their errors would hide the lull between two rises.
func (c curve) slope(s span) (slope, standardError float64) {
	height, standardError := c.rise(s)
	if from, to := c[s.from].Batches, c[s.to].Batches; from != nil {
		var differences [errorBatches]float64
		standardError = max(batchError(floats.SubTo(differences[:], to, from)), standardError/10)
	}
	length := c[s.from].Step - c[s.to].Step
	return height / length, standardError / length
}

// highestRise finds the highest significant rise within a span.
func (c curve) highestRise(within span) (best span, found bool) {
	highest := 0.0
	for from := within.from; from < within.to; from++ {
		for to := from + 1; to <= within.to; to++ {
			if height, _ := c.rise(span{from, to}); height > highest && c.significant(span{from, to}) {
				best, highest = span{from, to}, height
			}
		}
	}
	return best, highest > 0
}

// contrast is by how many standard errors the best rise within a span is steeper than the lull.
func (c curve) contrast(within, lull span) (best float64) {
	lullSlope, lullError := c.slope(lull)
	for from := within.from; from < within.to; from++ {
		for to := from + 1; to <= within.to; to++ {
			if !c.significant(span{from, to}) {
				continue
			}
			if slope, slopeError := c.slope(span{from, to}); slope > 2*lullSlope {
				best = max(best, (slope-lullSlope)/(slopeError+lullError))
			}
		}
	}
	return best
}

// rises cuts a span at its clearest lull, again and again, until each part holds one rise.
func (c curve) rises(within span) []span {
	var lull span
	clearest := 0.0
	for from := within.from + 1; from < within.to; from++ {
		for to := from + 1; to < within.to; to++ {
			candidate := span{from, to}
			if clarity := min(c.contrast(span{within.from, from}, candidate), c.contrast(span{to, within.to}, candidate)); clarity > clearest {
				lull, clearest = candidate, clarity
			}
		}
	}
	if clearest > lullErrors {
		cut := (lull.from + lull.to) / 2
		return append(c.rises(span{within.from, cut}), c.rises(span{cut, within.to})...)
	}
	if rise, found := c.highestRise(within); found {
		return []span{rise}
	}
	return nil
}

// passing interpolates the step at which a rise first reaches a distance, or last leaves it behind.
func (c curve) passing(rise span, distance float64, last bool) (step float64) {
	for i := rise.from; i < rise.to; i++ {
		if c[i].W1 < distance && distance <= c[i+1].W1 {
			step = c[i].Step + (c[i+1].Step-c[i].Step)*(distance-c[i].W1)/(c[i+1].W1-c[i].W1)
			if !last {
				break
			}
		}
	}
	return math.Round(step)
}

func (s Subject) transitions(runs []Run, tubes []Tube) []Transition {
	c := curve(slices.Clone(runs))
	slices.Reverse(c)
	found := []Transition{}
	for _, rise := range c.rises(span{0, len(c) - 1}) {
		from, to := c[rise.from].W1, c[rise.to].W1
		height := to - from
		end := c.passing(rise, from+0.9*height, false)
		middle := max(c.passing(rise, from+0.5*height, true), end)
		onset := max(c.passing(rise, from+max(0.1*height, onsetErrors*c[rise.from].Error), true), middle)
		transition := Transition{Onset: s.level(onset), Middle: s.level(middle), End: s.level(end), From: from, To: to}
		if len(tubes) > 0 {
			transition.OutsideAtOnset = new(tubes[0].Forward[int(onset)])
		}
		found = append(found, transition)
	}
	return found
}
