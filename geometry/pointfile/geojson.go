package pointfile

import (
	"bufio"
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
)

// mostProperties bounds the table that features with different keys can spread into.
const mostProperties = 1000

var (
	otherGeometries = []string{"LineString", "MultiLineString", "Polygon", "MultiPolygon", "GeometryCollection", "Topology"}
	geoJSONTypes    = append([]string{"FeatureCollection", "Feature", "Point", "MultiPoint"}, otherGeometries...)
	// positionNames are the columns of a position. Its third number is optional.
	positionNames = []string{"longitude", "latitude", "altitude"}

	errPosition = errors.New("its coordinates are not a longitude and a latitude, as in [8.54, 47.37]")
)

// StartsAsGeoJSON looks among the first members of a JSON object for one that only GeoJSON has.
func StartsAsGeoJSON(start []byte) bool {
	d := jsontext.NewDecoder(bytes.NewReader(start[:min(len(start), startBytes)]))
	for {
		token, err := d.ReadToken()
		if err != nil || d.StackDepth() == 0 {
			return false
		}
		kind, tokens := d.StackIndex(1)
		if kind != '{' {
			return false
		}
		if d.StackDepth() > 1 || tokens%2 == 0 {
			continue
		}
		key := token.String()
		value, err := d.ReadToken()
		if err != nil {
			return false
		}
		if key == "type" && slices.Contains(geoJSONTypes, value.String()) || key == "features" && d.PeekKind() == '{' {
			return true
		}
	}
}

// A feature has a row for each of its positions, all with the same properties.
type feature struct {
	positions  [][3]string
	properties []property
}

type property struct {
	column int
	text   string
}

// geoReader holds every feature, since the last may still add a column.
type geoReader struct {
	*jsontext.Decoder
	options  Options
	features []feature
	// names are those of the properties, and columnOf their places in that list.
	names       []string
	columnOf    map[string]int
	rows        int
	hasAltitude bool
}

func readGeoJSON(in *bufio.Reader, options Options) (*Table, error) {
	g := geoReader{Decoder: jsontext.NewDecoder(&tokenLimiter{reader: in}), options: options, columnOf: map[string]int{}}
	// Features may also follow one another, a line each.
	for g.PeekKind() == '{' {
		if err := g.readFeature(); err != nil {
			return nil, fmt.Errorf("GeoJSON feature %d: %w", len(g.features)+1, explainSyntax(err))
		}
	}
	if _, err := g.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, errors.New("something other than a feature follows the GeoJSON; remove it")
	}
	return g.table()
}

// readFeature reads a feature, a collection of them, or a bare geometry.
func (g *geoReader) readFeature() error {
	var f feature
	isCollection := false
	err := g.eachMember(func(key string) error {
		switch {
		case key == "features" && g.StackDepth() == 1:
			isCollection = true
			return g.eachElement(g.readFeature)
		case key == "geometry":
			return g.eachMember(func(key string) error { return g.readGeometry(&f, key) })
		case key == "properties":
			return g.eachMember(func(key string) error { return g.readProperty(&f, key) })
		case key == "id":
			return g.readProperty(&f, key)
		}
		return g.readGeometry(&f, key)
	})
	if err != nil || isCollection {
		return err
	}
	if f.positions == nil {
		// A feature without a place is a row with gaps.
		err = g.addPosition(&f, [3]string{})
	}
	g.features = append(g.features, f)
	return err
}

// eachMember has read take the value of each key of an object, which may be null.
func (g *geoReader) eachMember(read func(key string) error) error {
	return g.each('{', "an object", func() error {
		key, err := g.ReadToken()
		if err != nil {
			return err
		}
		return read(key.String())
	})
}

func (g *geoReader) eachElement(read func() error) error { return g.each('[', "a list", read) }

func (g *geoReader) each(opening jsontext.Kind, name string, read func() error) error {
	token, err := g.ReadToken()
	if err != nil || token.Kind() == 'n' {
		return err
	}
	if token.Kind() != opening {
		return fmt.Errorf("%s stands where %s should be", quoted(token.String()), name)
	}
	for g.PeekKind() != '}' && g.PeekKind() != ']' {
		if err := read(); err != nil {
			return err
		}
	}
	_, err = g.ReadToken()
	return err
}

// readGeometry reads one member of a geometry.
func (g *geoReader) readGeometry(f *feature, key string) error {
	switch key {
	case "coordinates":
		return g.readPositions(f)
	case "type":
		kind, err := g.ReadToken()
		if err == nil && slices.Contains(otherGeometries, kind.String()) {
			return fmt.Errorf("it is a %s, and only Point and MultiPoint are read; save its centroids or vertices as points", kind.String())
		}
		if err == nil && !slices.Contains(geoJSONTypes, kind.String()) {
			return fmt.Errorf("%s is no type of GeoJSON; use Point or MultiPoint", quoted(kind.String()))
		}
		return err
	}
	return g.SkipValue()
}

// readPositions reads a position, or lists of them. The geometry's type may come later, and refuse them then.
func (g *geoReader) readPositions(f *feature) error {
	var position [3]string
	numbers := 0
	err := g.eachElement(func() error {
		if g.PeekKind() == '[' {
			return g.readPositions(f)
		}
		token, err := g.ReadToken()
		if err != nil {
			return err
		}
		if token.Kind() != '0' {
			return errPosition
		}
		if numbers < len(position) {
			position[numbers] = token.String()
			// Whole numbers could be taken for labels or an index.
			if !strings.ContainsAny(position[numbers], ".eE") {
				position[numbers] += ".0"
			}
		}
		numbers++
		return nil
	})
	if err != nil || numbers == 0 {
		return err
	}
	longitude, _ := numberStyle{}.parse(position[0])
	latitude, kind := numberStyle{}.parse(position[1])
	if !kind.isNumber() {
		return errPosition
	}
	if math.Abs(longitude) > 360 || math.Abs(latitude) > 90 {
		return fmt.Errorf("[%g, %g] is not a longitude and then a latitude; swap them, or save the file in WGS 84", longitude, latitude)
	}
	g.hasAltitude = g.hasAltitude || numbers > 2
	return g.addPosition(f, position)
}

func (g *geoReader) addPosition(f *feature, position [3]string) error {
	f.positions = append(f.positions, position)
	g.rows++
	return (&collector{options: g.options, mostRows: g.options.MaxValues / 2}).admit(g.rows)
}

// readProperty keeps a list or an object as its JSON text.
func (g *geoReader) readProperty(f *feature, key string) error {
	column, known := g.columnOf[key]
	if !known && len(g.names) == mostProperties {
		return fmt.Errorf("%w: the limit is %d different properties; remove those that you do not need", ErrTooLarge, mostProperties)
	}
	if !known {
		column = len(g.names)
		g.columnOf[key], g.names = column, append(g.names, key)
	}
	if kind := g.PeekKind(); kind == '[' || kind == '{' {
		value, err := g.ReadValue()
		f.properties = append(f.properties, property{column, string(value)})
		return err
	}
	token, err := g.ReadToken()
	if err == nil && token.Kind() != 'n' {
		f.properties = append(f.properties, property{column, token.String()})
	}
	return err
}

// table has the position's columns, and then the properties. One that repeats a name of the position is left out.
func (g *geoReader) table() (*Table, error) {
	position := positionNames[:2]
	if g.hasAltitude {
		position = positionNames
	}
	names, cellOf := slices.Clone(position), make([]int, len(g.names))
	var repeated []string
	for k, name := range g.names {
		if slices.ContainsFunc(position, func(own string) bool { return strings.EqualFold(own, name) }) {
			cellOf[k], repeated = -1, append(repeated, name)
		} else {
			cellOf[k], names = len(names), append(names, name)
		}
	}
	c, err := newCollector("geojson", heading{len(names), names}, nil, g.options)
	if err != nil {
		return nil, err
	}
	if err := c.admit(g.rows); err != nil {
		return nil, err
	}
	for _, name := range repeated {
		c.leaveOut("property "+name, "the geometry gives it")
	}
	cells := make([]string, len(names))
	for _, f := range g.features {
		clear(cells)
		for _, p := range f.properties {
			if cellOf[p.column] >= 0 {
				cells[cellOf[p.column]] = p.text
			}
		}
		for _, numbers := range f.positions {
			copy(cells, numbers[:len(position)])
			if err := c.addCells(0, cells); err != nil {
				return nil, err
			}
		}
	}
	return c.finishFindingCoordinates()
}
