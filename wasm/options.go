//go:build js && wasm

package main

import (
	"fmt"
	"reflect"
	"strings"
	"syscall/js"
)

// decode fills the struct that options points to from the job's options. A field goes by its JSON name, or else by
// its own with a small first letter. Fields may be numbers, strings, booleans, and slices and structs of those.
func (r request) decode(options any) error {
	if !assign(reflect.ValueOf(options).Elem(), r.options) {
		return fmt.Errorf("the job's options must be of type %T", options)
	}
	return nil
}

func assign(to reflect.Value, from js.Value) bool {
	switch given := from.Type(); {
	case given == js.TypeUndefined || given == js.TypeNull:
	case given == js.TypeString && to.Kind() == reflect.String:
		to.SetString(from.String())
	case given == js.TypeBoolean && to.Kind() == reflect.Bool:
		to.SetBool(from.Bool())
	case given == js.TypeNumber && to.CanFloat():
		to.SetFloat(from.Float())
	case given == js.TypeNumber && to.CanInt():
		to.SetInt(int64(from.Float()))
	case given == js.TypeNumber && to.CanUint():
		to.SetUint(uint64(from.Float()))
	case given == js.TypeObject && to.Kind() == reflect.Slice:
		return assignSlice(to, from)
	case given == js.TypeObject && to.Kind() == reflect.Struct:
		return assignStruct(to, from)
	default:
		return false
	}
	return true
}

func assignSlice(to reflect.Value, from js.Value) bool {
	switch {
	case to.Type() == reflect.TypeFor[[]byte]() && from.InstanceOf(js.Global().Get("Uint8Array")):
		to.SetBytes(goSlice[byte](from))
	case to.Type() == reflect.TypeFor[[]float64]() && from.InstanceOf(js.Global().Get("Float64Array")):
		to.Set(reflect.ValueOf(goSlice[float64](from)))
	default:
		to.Set(reflect.MakeSlice(to.Type(), from.Length(), from.Length()))
		for i := range to.Len() {
			if !assign(to.Index(i), from.Index(i)) {
				return false
			}
		}
	}
	return true
}

func assignStruct(to reflect.Value, from js.Value) bool {
	for i := range to.NumField() {
		field := to.Type().Field(i)
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" {
			name = strings.ToLower(field.Name[:1]) + field.Name[1:]
		}
		value := from
		if !field.Anonymous {
			value = from.Get(name)
		}
		if !assign(to.Field(i), value) {
			return false
		}
	}
	return true
}
