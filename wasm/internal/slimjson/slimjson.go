// Package slimjson writes the JSON that encoding/json would, for the kinds of value that the WASM
// client sends. That package would add a tenth to each visitor's download.
package slimjson

import (
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
)

type marshaler interface{ MarshalJSON() ([]byte, error) }

// Marshal knows field tags with names and omitempty, embedded structs and MarshalJSON methods.
// A map's keys come in any order.
func Marshal(value any) (string, error) {
	var w writer
	w.value(reflect.ValueOf(value))
	return string(w.text), w.err
}

type writer struct {
	text []byte
	err  error
}

func (w *writer) value(v reflect.Value) {
	if isNull(v) {
		w.text = append(w.text, "null"...)
		return
	}
	if own, ok := reflect.TypeAssert[marshaler](v); ok {
		text, err := own.MarshalJSON()
		if w.text = append(w.text, text...); err != nil {
			w.err = err
		}
		return
	}
	switch kind := v.Kind(); {
	case kind == reflect.Pointer || kind == reflect.Interface:
		w.value(v.Elem())
	case kind == reflect.Bool:
		w.text = strconv.AppendBool(w.text, v.Bool())
	case kind == reflect.String:
		w.string(v.String())
	case v.CanInt():
		w.text = strconv.AppendInt(w.text, v.Int(), 10)
	case v.CanUint():
		w.text = strconv.AppendUint(w.text, v.Uint(), 10)
	case v.CanFloat() && !math.IsInf(v.Float(), 0) && !math.IsNaN(v.Float()):
		w.text = strconv.AppendFloat(w.text, v.Float(), 'g', -1, v.Type().Bits())
	case kind == reflect.Slice || kind == reflect.Array:
		w.list(v)
	case kind == reflect.Struct || kind == reflect.Map && v.Type().Key().Kind() == reflect.String:
		w.text = append(w.text, '{')
		w.members(v)
		w.text = append(w.text, '}')
	default:
		w.err = fmt.Errorf("%v has no form in JSON", v)
	}
}

func isNull(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface, reflect.Slice, reflect.Map:
		return v.IsNil()
	}
	return !v.IsValid()
}

func isEmpty(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Slice, reflect.Map, reflect.Array:
		return v.Len() == 0
	}
	return v.Kind() != reflect.Struct && v.IsZero()
}

func (w *writer) string(text string) {
	w.text = append(w.text, '"')
	for _, letter := range text {
		if letter < ' ' || letter == '"' || letter == '\\' {
			w.text = fmt.Appendf(w.text, `\u%04x`, letter)
		} else {
			w.text = append(w.text, string(letter)...)
		}
	}
	w.text = append(w.text, '"')
}

func (w *writer) list(v reflect.Value) {
	w.text = append(w.text, '[')
	for i := range v.Len() {
		if i > 0 {
			w.text = append(w.text, ',')
		}
		w.value(v.Index(i))
	}
	w.text = append(w.text, ']')
}

// members writes a map's entries or a struct's fields.
func (w *writer) members(v reflect.Value) {
	if v.Kind() == reflect.Map {
		for entry := v.MapRange(); entry.Next(); {
			w.member(entry.Key().String(), entry.Value())
		}
		return
	}
	for i := range v.NumField() {
		field, value := v.Type().Field(i), v.Field(i)
		name, option, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch {
		case field.Anonymous && name == "" && reflect.Indirect(value).Kind() == reflect.Struct:
			w.members(reflect.Indirect(value))
		case field.Anonymous && isNull(value), !field.IsExported(), name == "-", option == "omitempty" && isEmpty(value):
		case name == "":
			w.member(field.Name, value)
		default:
			w.member(name, value)
		}
	}
}

func (w *writer) member(name string, v reflect.Value) {
	if w.text[len(w.text)-1] != '{' {
		w.text = append(w.text, ',')
	}
	w.string(name)
	w.text = append(w.text, ':')
	w.value(v)
}
