package pointfile

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/tubular/tubular/geometry/internal/columnname"
)

const geoJSONExtension = ".geojson"

// IsGeoJSON reports whether a file's name asks for GeoJSON.
func IsGeoJSON(name string) bool {
	extension, _ := splitExtension(name)
	return extension == geoJSONExtension
}

// FindPlace returns the first columns whose names say that they are a longitude and a latitude.
// A name that is just that word comes before the others.
func FindPlace(columns []string) (longitude, latitude int, found bool) {
	find := func(whole, word string) int {
		if exact := slices.Index(columns, whole); exact >= 0 {
			return exact
		}
		return slices.IndexFunc(columns, func(name string) bool { return columnname.Parse(name).Has(word) })
	}
	longitude, latitude = find("longitude", "lon"), find("latitude", "lat")
	return longitude, latitude, longitude >= 0 && latitude >= 0 && longitude != latitude
}

// geoJSONTemplate writes a Point for each row, with the other columns as its properties. forms may be nil.
func geoJSONTemplate(columns []string, forms []Form) (template, error) {
	longitude, latitude, found := FindPlace(columns)
	if !found {
		return template{}, errors.New("GeoJSON needs columns named longitude and latitude, and these rows have none; write .csv")
	}
	if forms == nil {
		forms = make([]Form, len(columns))
	}
	keys, taken := make([][]byte, len(columns)), map[string]bool{}
	for j, name := range columns {
		for taken[name] {
			name = fmt.Sprint(name, "_", j+1)
		}
		taken[name] = true
		if j != longitude && j != latitude {
			keys[j] = append(appendJSONText(nil, name), ':')
		}
	}
	appendFeature := func(buffer []byte, row int, point []float64) []byte {
		if row > 0 {
			buffer = append(buffer, ',')
		}
		buffer = append(buffer, "\n"+`{"type":"Feature","geometry":`...)
		buffer = appendGeometry(buffer, forms[longitude].number(point[longitude]), forms[latitude].number(point[latitude]))
		buffer = append(buffer, `,"properties":{`...)
		separator := ""
		for j, key := range keys {
			if key != nil {
				buffer = forms[j].AppendJSON(append(append(buffer, separator...), key...), point[j])
				separator = ","
			}
		}
		return append(buffer, "}}"...)
	}
	return template{header: `{"type":"FeatureCollection","features":[`, footer: "\n]}\n", appendPoint: appendFeature}, nil
}

// appendGeometry writes a longitude from −180 to 180, and null for a place with a gap.
func appendGeometry(buffer []byte, longitude, latitude float64) []byte {
	if math.IsNaN((longitude + latitude) * 0) {
		return append(buffer, "null"...)
	}
	buffer = append(buffer, `{"type":"Point","coordinates":[`...)
	buffer = append(Form{}.AppendJSON(buffer, math.Remainder(longitude, 360)), ',')
	return append(Form{}.AppendJSON(buffer, latitude), "]}"...)
}
