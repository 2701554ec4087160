package serve

import (
	"encoding/json/jsontext"
	"maps"
	"path"
	"reflect"
	"strings"

	"github.com/tubular/tubular/geometry/reach"
)

// An object is a part of the OpenAPI document.
type object = map[string]any

// schemas collects the schema of each struct that has been described, under its name.
type schemas map[string]object

func listSchema(items object) object { return object{"type": "array", "items": items} }

// ownEncodings describes the types that write or read their own JSON.
func ownEncodings() map[reflect.Type]object {
	return map[reflect.Type]object{
		reflect.TypeFor[Upload]():         listSchema(listSchema(object{"type": "number"})),
		reflect.TypeFor[jsontext.Value](): {"nullable": true},
		reflect.TypeFor[reach.Interval](): {"type": "array", "items": object{"type": "number", "nullable": true}, "minItems": 2, "maxItems": 2},
		reflect.TypeFor[reach.Limit]():    {"type": "string", "nullable": true},
	}
}

// of describes a type as encoding/json writes it.
func (s schemas) of(t reflect.Type) object {
	if own, ok := ownEncodings()[t]; ok {
		return own
	}
	switch t.Kind() {
	case reflect.Pointer:
		return s.of(t.Elem())
	case reflect.Interface:
		return object{"nullable": true}
	case reflect.Bool:
		return object{"type": "boolean"}
	case reflect.String:
		return object{"type": "string"}
	case reflect.Int:
		return object{"type": "integer"}
	case reflect.Uint64:
		return object{"type": "integer", "minimum": 0}
	case reflect.Float64:
		return object{"type": "number"}
	case reflect.Slice, reflect.Array:
		return listSchema(s.of(t.Elem()))
	case reflect.Map:
		return object{"type": "object", "additionalProperties": s.of(t.Elem())}
	}
	name := t.Name()
	if !isOwn(t) {
		name = path.Base(t.PkgPath()) + "." + name
	}
	if s[name] == nil {
		s[name] = s.ofStruct(t)
	}
	return object{"$ref": "#/components/schemas/" + name}
}

func isOwn(t reflect.Type) bool { return t.PkgPath() == reflect.TypeFor[Error]().PkgPath() }

func (s schemas) ofStruct(t reflect.Type) object {
	properties, required, isRequest := object{}, []string{}, strings.HasSuffix(t.Name(), "Request")
	for _, f := range fieldsOf(t) {
		property := s.ofField(f)
		// The fields of other packages' types, embedded or not, leave an empty list nil.
		nilList := f.Type.Kind() == reflect.Slice && (!isOwn(t) || len(f.Index) > 1)
		if !f.optional && !isRequest && (nilList || f.Type.Kind() == reflect.Pointer) {
			property["nullable"] = true
		}
		if properties[f.name] = property; !f.optional {
			required = append(required, f.name)
		}
	}
	described := object{"type": "object", "properties": properties}
	if len(required) > 0 {
		described["required"] = required
	}
	// A later release may add fields to an answer.
	if isRequest {
		described["additionalProperties"] = false
	}
	return described
}

func (s schemas) ofField(f field) object {
	property := maps.Clone(s.of(f.Type))
	// A cell of a table is a number, a text, a boolean or null.
	if f.Tag.Get("cells") != "" {
		property = s.of(reflect.TypeFor[[][]any]())
	}
	// OpenAPI 3.0 ignores whatever stands beside a reference.
	if property["$ref"] != nil {
		property = object{"type": "object", "allOf": []object{property}}
	}
	if doc := f.Tag.Get("doc"); doc != "" {
		property["description"] = doc
	}
	if values := f.Tag.Get("enum"); values != "" {
		property["enum"] = strings.Split(values, ",")
	}
	if f.least != nil {
		property["minimum"] = *f.least
	}
	if f.most != nil {
		property["maximum"] = *f.most
	}
	return property
}
