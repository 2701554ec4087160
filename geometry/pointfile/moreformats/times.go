package moreformats

import "time"

// A timeStyle finds the shortest layout that holds all of a column's times, as pandas does when it writes CSV.
type timeStyle struct {
	// isClock says that the times have no date, and isUTC that they have a zone.
	isClock, isUTC bool
	hasHours       bool
	// digits is the number of digits after the seconds.
	digits int
}

func (s *timeStyle) see(t time.Time) {
	hour, minute, second := t.Clock()
	s.hasHours = s.hasHours || hour+minute+second > 0
	switch nanoseconds := t.Nanosecond(); {
	case nanoseconds%1e3 != 0:
		s.digits = 9
	case nanoseconds%1e6 != 0:
		s.digits = max(s.digits, 6)
	case nanoseconds != 0:
		s.digits = max(s.digits, 3)
	}
}

func (s timeStyle) layout() string {
	clock := time.TimeOnly
	if s.digits > 0 {
		clock += ".000000000"[:1+s.digits]
	}
	switch {
	case s.isClock:
		return clock
	case s.isUTC:
		return time.DateOnly + " " + clock + "-07:00"
	case s.hasHours || s.digits > 0:
		return time.DateOnly + " " + clock
	}
	return time.DateOnly
}

const day = 24 * time.Hour

// afterEpoch is the time so many units after the start of 1970, which may be further than a time.Duration reaches.
func afterEpoch(count int64, unit time.Duration) time.Time {
	if unit >= time.Second {
		return time.Unix(count*int64(unit/time.Second), 0).UTC()
	}
	perSecond := int64(time.Second / unit)
	return time.Unix(count/perSecond, count%perSecond*int64(unit)).UTC()
}
