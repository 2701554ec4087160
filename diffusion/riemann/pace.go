package riemann

import "time"

// A pace keeps a fit within a time, or within a number of trials. It decides only between trials,
// so their number is all that it takes to repeat a fit that the clock cut short.
type pace struct {
	began time.Time
	// time and most are the limits, or zero. most overrides time.
	time         time.Duration
	most, trials int
	// perComponent is the last trial's cost.
	perComponent time.Duration
	hurried      bool
}

// allows reports whether a mixture of this size may be tried. After one refusal, none may.
func (p *pace) allows(size int) bool {
	switch {
	case p.hurried:
	case p.most > 0:
		p.hurried = p.trials >= p.most
	case p.time > 0:
		p.hurried = time.Since(p.began)+time.Duration(size)*p.perComponent > p.time
	}
	return !p.hurried
}

// record counts a trial that has just ended.
func (p *pace) record(size int, began time.Time) {
	p.trials++
	p.perComponent = time.Since(began) / time.Duration(size)
}
