package space

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tubular/tubular/geometry/internal/columnname"
)

// Named returns the units for a file with these column names, which may tell a longitude from its latitude,
// and the order of a rotation's columns.
func (u Units) Named(names []string) Units {
	u.Rotations = u.namedRotations(names, false)
	before := u.LongitudeFirst
	u.LongitudeFirst = nil
	for _, f := range u.fields() {
		first := slices.Contains(before, f.from)
		if f.form == asLatLon && f.to <= len(names) && eastward(names[f.from]) != eastward(names[f.from+1]) {
			first = eastward(names[f.from]) > eastward(names[f.from+1])
		}
		if first {
			u.LongitudeFirst = append(u.LongitudeFirst, f.from)
		}
	}
	return u
}

// Sources gives, for each column, its place in a file with these column names, which may tell another order.
func (u Units) Sources(names []string) (sources []int) {
	named := u.Named(names)
	theirs := named.fields()
	for k, f := range u.fields() {
		for column := f.from; column < f.to; column++ {
			sources = append(sources, column)
		}
		own := sources[f.from:]
		if slices.Contains(named.LongitudeFirst, f.from) != slices.Contains(u.LongitudeFirst, f.from) {
			slices.Reverse(own)
		}
		for cell := 0; cell < len(own) && f.form == asRotation; cell++ {
			own[f.rotation.column(cell)] = f.from + theirs[k].rotation.column(cell)
		}
	}
	return sources
}

// eastward is how much more a name speaks of longitude than of latitude. Counting cancels the
// words that two names share, as in colony_lon and colony_lat.
func eastward(name string) int {
	name = strings.ToLower(name)
	east := strings.Count(name, "lon") + strings.Count(name, "lng") + strings.Count(name, "east")
	return east - strings.Count(name, "lat") - strings.Count(name, "north")
}

// checkPlaceNames refuses names that do not tell the order of a place, and speak against latitude first.
func (u Units) checkPlaceNames(names []string) error {
	for _, f := range u.fields() {
		if f.form != asLatLon || f.to > len(names) || eastward(names[f.from]) != eastward(names[f.from+1]) {
			continue
		}
		a, b := names[f.from], names[f.from+1]
		first, second := columnname.Parse(a), columnname.Parse(b)
		if first.Has("x") && second.Has("y") {
			return fmt.Errorf("%.40q and %.40q do not say which is the latitude; name them lat and lon, or put the latitude first with --columns, as in Y,X", a, b)
		}
		if (first.Has("lat") && second.Has("lat")) || (first.Has("lon") && second.Has("lon")) {
			return fmt.Errorf("%.40q and %.40q are not one place; put each latitude beside its longitude with --columns", a, b)
		}
	}
	return nil
}

// Places says which of the columns, with these labels, are taken as latitudes and longitudes.
// It is empty where the units have no place.
func (u Units) Places(labels []string) string {
	var places []string
	for _, f := range u.fields() {
		if f.form != asLatLon || f.to > len(labels) {
			continue
		}
		latitude, longitude := labels[f.from], labels[f.from+1]
		if slices.Contains(u.LongitudeFirst, f.from) {
			latitude, longitude = longitude, latitude
		}
		places = append(places, fmt.Sprintf("column %.40q as the latitude and %.40q as the longitude", latitude, longitude))
	}
	return strings.Join(places, ", then ")
}
