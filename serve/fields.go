package serve

import (
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"maps"
	"math"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/tubular/tubular/geometry/pointfile"
)

// A field is one of a wire type's, with what its tags say.
type field struct {
	reflect.StructField
	name     string
	optional bool
	// least and most bound a whole number, where they are not nil.
	least, most *int64
}

// A fieldList has the fields of a wire type, with those of the types that it embeds.
type fieldList []field

func fieldsOf(wire reflect.Type) (fields fieldList) {
	bound := func(tag string) *int64 {
		if value, err := strconv.ParseInt(tag, 10, 64); err == nil {
			return &value
		}
		return nil
	}
	for _, f := range reflect.VisibleFields(wire) {
		if name, options, _ := strings.Cut(f.Tag.Get("json"), ","); name != "" && name != "-" {
			fields = append(fields, field{f, name, options != "", bound(f.Tag.Get("min")), bound(f.Tag.Get("max"))})
		}
	}
	return fields
}

func (f field) isUpload() bool { return f.Type == reflect.TypeFor[Upload]() }

func (fields fieldList) takesFiles() bool { return slices.ContainsFunc(fields, field.isUpload) }

// fill decodes and checks a request.
func (fields fieldList) fill(request any, c *call) error {
	wire := reflect.ValueOf(request).Elem()
	err := fields.fillFromBody(wire, c)
	err = cmp.Or(fields.fillFromQuery(wire, c.request.URL.RawQuery), err)
	for _, f := range fields {
		if err == nil {
			err = f.check(wire.FieldByIndex(f.Index))
		}
	}
	return err
}

// fillFromBody takes the body as JSON whatever its Content-Type, so that a plain curl -d works. Where
// points are wanted it may also be a form, or their file.
func (fields fieldList) fillFromBody(wire reflect.Value, c *call) error {
	switch text, first := bytes.TrimSpace(bytes.TrimPrefix(c.body, []byte("\ufeff"))), fields[0]; {
	case len(text) == 0 && first.optional:
		return nil
	case first.isUpload() && c.boundary() != "":
		return c.eachPart(func(name string, contents []byte) error { return fields.set(wire, name, contents) })
	case first.isUpload() && first.isWholeOf(text):
		return fields.set(wire, first.name, c.body)
	default:
		return fields.explain(json.Unmarshal(text, wire.Addr().Interface(), json.RejectUnknownMembers(true)))
	}
}

// isWholeOf reports whether a body is this upload's file. An object is a request, but where the tag
// allows it, one that does not name the field is a file too, such as the answer to a request for samples.
func (f field) isWholeOf(body []byte) bool {
	if !bytes.HasPrefix(body, []byte("{")) || pointfile.StartsAsGeoJSON(body) || pointfile.IsJSONLines(body) {
		return true
	}
	return f.Tag.Get("body") == "file" && !hasMember(body, f.name)
}

func hasMember(object []byte, name string) bool {
	tokens := jsontext.NewDecoder(bytes.NewBuffer(object), jsontext.AllowDuplicateNames(true))
	for _, err := tokens.ReadToken(); err == nil && tokens.PeekKind() == '"'; err = tokens.SkipValue() {
		if member, err := tokens.ReadToken(); err == nil && member.String() == name {
			return true
		}
	}
	return false
}

func (fields fieldList) fillFromQuery(wire reflect.Value, raw string) error {
	query, err := url.ParseQuery(raw)
	if err != nil {
		return blameClient(err, http.StatusBadRequest, "invalid_value", "")
	}
	for _, name := range slices.Sorted(maps.Keys(query)) {
		if f, known := fields.find(name); !fields.takesFiles() || known && f.isUpload() {
			return refuse(http.StatusBadRequest, "unknown_field", name, "this route takes no %.100q in its address; send the fields as JSON in the body", name)
		}
		if err := fields.set(wire, name, []byte(strings.Join(query[name], ","))); err != nil {
			return err
		}
	}
	return nil
}

func (fields fieldList) find(name string) (field, bool) {
	if i := slices.IndexFunc(fields, func(f field) bool { return f.name == name }); i >= 0 {
		return fields[i], true
	}
	return field{}, false
}

// set gives a field a file, a text without quotes, or a number.
func (fields fieldList) set(wire reflect.Value, name string, contents []byte) error {
	f, known := fields.find(name)
	if !known {
		return fields.unknown(name)
	}
	value := wire.FieldByIndex(f.Index)
	if !value.IsZero() {
		return invalid(name, "%s is given twice; give each field once, and several files in several requests or as one array", name)
	}
	switch target := value.Addr().Interface().(type) {
	case *Upload:
		*target = Upload{contents: contents, isFile: true}
	case *string:
		*target = string(contents)
	case *Names:
		// A JSON list can hold names that have commas.
		if json.Unmarshal(contents, (*[]string)(target)) != nil {
			*target = splitNames(string(contents))
		}
	case **float64:
		// Unlike JSON, people write .5 too.
		number, err := strconv.ParseFloat(string(bytes.TrimSpace(contents)), 64)
		if *target = &number; err != nil || math.IsNaN(number) {
			return f.invalid()
		}
	default:
		if json.Unmarshal(contents, target) != nil {
			return f.invalid()
		}
	}
	return nil
}

func (fields fieldList) unknown(name string) error {
	names := make([]string, len(fields))
	for i, f := range fields {
		names[i] = f.name
	}
	return refuse(http.StatusBadRequest, "unknown_field", name, "there is no field %.100q; use %s", name, listOf(names))
}

func (fields fieldList) explain(err error) error {
	if err == nil {
		return nil
	}
	var place jsontext.Pointer
	if semantic, ok := errors.AsType[*json.SemanticError](err); ok {
		place = semantic.JSONPointer
	} else if syntactic, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		// NaN and Infinity, which Python writes, end up here.
		for name := range syntactic.JSONPointer.Tokens() {
			if _, known := fields.find(name); known {
				return refuse(http.StatusBadRequest, "invalid_json", name, "the body stops being JSON at byte %d, in %s; give each field once, and only finite numbers", syntactic.ByteOffset, name)
			}
			break
		}
	}
	for name := range place.Tokens() {
		if f, known := fields.find(name); known {
			return f.invalid()
		}
		return fields.unknown(name)
	}
	return refuse(http.StatusBadRequest, "invalid_json", "", `the body must be one JSON object, such as {"%s": …}`, fields[0].name)
}

func (f field) check(value reflect.Value) error {
	switch {
	case value.IsZero() && !f.optional:
		return invalid(f.name, "%s is needed: %s", f.name, f.expects())
	case value.IsZero():
	case f.least != nil && value.Elem().Int() < *f.least, f.most != nil && value.Elem().Int() > *f.most:
		return f.invalid()
	}
	return nil
}

func (f field) invalid() error { return invalid(f.name, "%s must be %s", f.name, f.expects()) }

func (f field) expects() string {
	switch reflect.Zero(f.Type).Interface().(type) {
	case *int:
		if f.most != nil {
			return fmt.Sprintf("a whole number from %d to %d", *f.least, *f.most)
		}
		return fmt.Sprintf("a whole number of at least %d, in digits alone", *f.least)
	case *uint64:
		return "a whole number in digits alone, not negative and within 64 bits"
	case *float64:
		return "a number"
	case string:
		return "a string"
	case bool, *bool:
		return "true or false"
	case map[string]any:
		return `an object of conditions, such as {"cut": "Ideal", "carat": [1, 2]}`
	case []float64:
		return "a list of numbers"
	case Upload:
		return "a list of points, each a list of as many numbers, or a file as the body"
	}
	return "a list of strings"
}
