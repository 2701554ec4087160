package serve

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"maps"
	"mime/multipart"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// A field is one of a wire type's, with what its tags say.
type field struct {
	reflect.StructField
	name     string
	optional bool
	// least and most bound a whole number, where they are not nil.
	least, most *int64
}

// A form lists the fields of a wire type, with those of the types that it embeds.
type form []field

func formOf(wire reflect.Type) (fields form) {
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

func (fields form) takesFiles() bool { return slices.ContainsFunc(fields, field.isUpload) }

// fill decodes and checks a request. The body is taken as JSON whatever its Content-Type, so that a plain
// curl -d works. Where points are wanted it may be a form or their file, with other fields in the query.
func (fields form) fill(request any, c *call) error {
	wire := reflect.ValueOf(request).Elem()
	if err := fields.fillFromQuery(wire, c.request.URL.RawQuery); err != nil {
		return err
	}
	var err error
	switch text, first := bytes.TrimSpace(bytes.TrimPrefix(c.body, []byte("\ufeff"))), fields[0]; {
	case len(text) == 0 && !first.isUpload():
	case first.isUpload() && c.boundary() != "":
		err = fields.fillFromParts(wire, multipart.NewReader(bytes.NewReader(c.body), c.boundary()))
	case len(c.body) == 0 && first.optional:
	case first.isUpload() && (first.Tag.Get("body") == "file" || !bytes.HasPrefix(text, []byte("{"))):
		err = fields.set(wire, first.name, c.body)
	default:
		err = fields.explain(json.Unmarshal(text, request, json.RejectUnknownMembers(true)))
	}
	for _, f := range fields {
		if err == nil {
			err = f.check(wire.FieldByIndex(f.Index))
		}
	}
	return err
}

func (fields form) fillFromQuery(wire reflect.Value, raw string) error {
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

func (fields form) fillFromParts(wire reflect.Value, parts *multipart.Reader) error {
	for {
		part, err := parts.NextPart()
		if err == io.EOF { //nolint:errorlint // A wrapped one means that the form was cut short.
			return nil
		}
		var contents []byte
		if err == nil {
			contents, err = io.ReadAll(part)
		}
		if err != nil {
			return refuse(http.StatusBadRequest, "invalid_file", "", "the form is damaged or cut short; send it as curl -F %s=@FILE does", fields[0].name)
		}
		if err := fields.set(wire, part.FormName(), contents); err != nil {
			return err
		}
	}
}

func (fields form) find(name string) (field, bool) {
	if i := slices.IndexFunc(fields, func(f field) bool { return f.name == name }); i >= 0 {
		return fields[i], true
	}
	return field{}, false
}

// set gives a field a file, a text without quotes, or a number.
func (fields form) set(wire reflect.Value, name string, contents []byte) error {
	f, known := fields.find(name)
	if !known {
		return fields.unknown(name)
	}
	switch target := wire.FieldByIndex(f.Index).Addr().Interface().(type) {
	case *Upload:
		*target = Upload{contents: contents, isFile: true}
	case *string:
		*target = string(contents)
	default:
		if json.Unmarshal(contents, target) != nil {
			return f.invalid()
		}
	}
	return nil
}

func (fields form) unknown(name string) error {
	names := make([]string, len(fields))
	for i, f := range fields {
		names[i] = f.name
	}
	return refuse(http.StatusBadRequest, "unknown_field", name, "there is no field %.100q; use %s", name, listOf(names))
}

func (fields form) explain(err error) error {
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
	case []float64:
		return "a list of numbers"
	case Upload:
		return "a list of points, each a list of as many numbers, or a file as the body"
	}
	return "a list of strings"
}
