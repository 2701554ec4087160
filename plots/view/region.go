package view

import (
	"math"
	"strconv"
	"strings"

	"github.com/tubular/tubular/models"
)

// A Region is a box of latitudes and longitudes, in degrees. Across the date line, East is past 180.
type Region struct{ South, North, West, East float64 }

// ParseRegion reads SOUTH:NORTH,WEST:EAST. The longitudes run eastward from WEST, so 170:-170 and 170:190 are the
// same 20°. An empty text gives nil, and an error is a *models.RequestError.
func ParseRegion(text string) (*Region, error) {
	if text == "" {
		return nil, nil
	}
	latitudes, longitudes, _ := strings.Cut(strings.ReplaceAll(text, "−", "-"), ",")
	south, north, hasLatitudes := parseRange(latitudes)
	west, east, hasLongitudes := parseRange(longitudes)
	if !hasLatitudes || !hasLongitudes {
		return nil, models.BadRequest("region", "must be SOUTH:NORTH,WEST:EAST in degrees, such as 45.5:48,5.5:11, and not %.40q", text)
	}
	if !(south >= -90 && north <= 90 && north-south >= leastSpan) {
		return nil, models.BadRequest("region", "needs its latitudes first, from south to north, and within -90 to 90")
	}
	width := east - west
	if width < 0 {
		width += 360
	}
	if !(max(math.Abs(west), math.Abs(east)) <= 360 && width >= leastSpan && width <= 360) {
		return nil, models.BadRequest("region", "needs two different longitudes, at most a turn apart; -180:180 takes in all")
	}
	west = turnedTo(west, -180)
	return &Region{south, north, west, west + width}, nil
}

func parseRange(text string) (low, high float64, ok bool) {
	first, second, _ := strings.Cut(text, ":")
	low, err := strconv.ParseFloat(strings.TrimSpace(first), 64)
	if err != nil {
		return 0, 0, false
	}
	high, err = strconv.ParseFloat(strings.TrimSpace(second), 64)
	return low, high, err == nil
}

// within fixes a globe's frame.
func (v View) within(r Region) View {
	v.Bottom, v.Top, v.Left, v.Right, v.fixed = r.South, r.North, r.West, r.East, true
	return v.shaped()
}
