package space

import (
	"fmt"
	"math"
	"slices"
)

// LatitudeLongitude gives, in radians, the place of a point of a two-dimensional sphere.
func LatitudeLongitude(x []float64) (latitude, longitude float64) {
	return math.Atan2(x[2], math.Hypot(x[0], x[1])), math.Atan2(x[1], x[0])
}

// FromLatitudeLongitude is the inverse of LatitudeLongitude, on a sphere of the given radius.
func FromLatitudeLongitude(dst []float64, latitude, longitude, radius float64) {
	ring := radius * math.Cos(latitude)
	dst[0], dst[1], dst[2] = ring*math.Cos(longitude), ring*math.Sin(longitude), radius*math.Sin(latitude)
}

func (u Units) readAngles(f field, dst, values []float64) error {
	toRadians := math.Pi / u.halfTurn()
	if f.form == asLatLon {
		latitude, longitude := values[0], values[1]
		if slices.Contains(u.LongitudeFirst, f.from) {
			latitude, longitude = longitude, latitude
		}
		if math.Abs(latitude) > 90 {
			return fmt.Errorf("the latitude %g is past 90°; correct it, or put the latitude first with --columns", latitude)
		}
		FromLatitudeLongitude(dst, latitude*toRadians, longitude*toRadians, f.part.Radius())
		return u.checkAngle(longitude)
	}
	for i, value := range values {
		if err := u.checkAngle(value); err != nil {
			return err
		}
		dst[i] = Wrap(value * toRadians)
	}
	if f.part.Spherical() {
		dst[0], dst[1] = f.part.Radius()*math.Cos(dst[0]), f.part.Radius()*math.Sin(dst[0])
	}
	return nil
}

// checkAngle refuses more than a full turn, which means other units or a mark for a missing value.
func (u Units) checkAngle(value float64) error {
	switch {
	case math.Abs(value) <= 2*u.halfTurn()*(1+rounding):
		return nil
	case u.halfTurn() == math.Pi:
		return fmt.Errorf("the angle %g is more than a full turn in radians; for degrees use --angles degrees", value)
	}
	return fmt.Errorf("the angle %g is more than a full turn; wrap it, or remove the row if it marks a missing value", value)
}

func (u Units) writeAngles(f field, dst, x []float64) {
	switch {
	case f.form == asLatLon:
		dst[0], dst[1] = LatitudeLongitude(x)
		if slices.Contains(u.LongitudeFirst, f.from) {
			slices.Reverse(dst)
		}
	case f.part.Spherical():
		dst[0] = math.Atan2(x[1], x[0])
	default:
		copy(dst, x)
	}
	for i := range dst {
		if dst[i] < 0 && slices.Contains(u.FromZero, f.from+i) {
			dst[i] += 2 * math.Pi
		}
		dst[i] = dst[i] / math.Pi * u.halfTurn()
	}
}
