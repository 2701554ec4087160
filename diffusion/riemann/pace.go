package riemann

import (
	"errors"
	"time"
)

// A pace keeps a fit within a time, or within a number of trials. A trial counts whole or not at all,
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

var errOverdue = errors.New("the trial is overdue")

// check fails for a trial that has proved much slower than expected, unless the fit needs it: the
// first, and one that stands in for a refused one.
func (p *pace) check() error {
	if p.trials == 0 || p.hurried || p.most > 0 || p.time == 0 || time.Since(p.began) < p.time+p.time/5 {
		return nil
	}
	p.hurried = true
	return errOverdue
}

// record counts a trial that has just ended, unless it was given up.
func (p *pace) record(size int, began time.Time) {
	if !p.hurried {
		p.trials++
		p.perComponent = time.Since(began) / time.Duration(size)
	}
}
