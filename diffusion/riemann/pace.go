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
	cutShort     bool
	// running says that a trial may be given up. The fit's first steps and its stand-ins may not.
	running bool
}

var errNoTime = errors.New("there is no time for the trial")

func isFailure(err error) bool { return err != nil && !errors.Is(err, errNoTime) }

// try runs a trial that should take so long, and returns how long it took. After one errNoTime, all get it.
func (p *pace) try(expected time.Duration, trial func() error) (time.Duration, error) {
	if p.most > 0 {
		p.cutShort = p.trials >= p.most
	} else if p.time > 0 && p.trials > 0 {
		p.cutShort = p.cutShort || time.Since(p.began)+expected > p.time
	}
	if p.cutShort {
		return 0, errNoTime
	}
	began := time.Now()
	p.running = p.trials > 0
	err := trial()
	p.running = false
	if err == nil {
		p.trials++
	}
	return time.Since(began), err
}

// check fails once a trial has run a fifth past the limit.
func (p *pace) check() error {
	if p.running && p.most == 0 && p.time > 0 && time.Since(p.began) > p.time+p.time/5 {
		p.cutShort = true
		return errNoTime
	}
	return nil
}
