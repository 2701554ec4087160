//go:build js && wasm

package main

import (
	"fmt"
	"reflect"
	"strings"
	"syscall/js"
)

// decode fills the struct that options points to from the job's options, where each field's name
// starts with a small letter. Fields may be numbers, strings, booleans and slices of those.
func (r request) decode(options any) error {
	fields := reflect.ValueOf(options).Elem()
	for i := range fields.NumField() {
		name := fields.Type().Field(i).Name
		name = strings.ToLower(name[:1]) + name[1:]
		if !assign(fields.Field(i), r.options.Get(name)) {
			return fmt.Errorf("the option %s must be of type %s", name, fields.Field(i).Type())
		}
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
		to.Set(reflect.MakeSlice(to.Type(), from.Length(), from.Length()))
		for i := range to.Len() {
			if !assign(to.Index(i), from.Index(i)) {
				return false
			}
		}
	default:
		return false
	}
	return true
}
