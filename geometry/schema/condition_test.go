package schema

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

var gems = Schema{Dimension: 5, Columns: []string{"cut", "carat", "sold", "facets", "at"}, Types: []Column{
	{Type: Label, Labels: []string{"Good", "Ideal", "a,b", "<=5:1"}},
	{Type: Number},
	{Type: Time, Layout: "2006-01-02 15:04:05", Step: 1},
	{Type: Label, Labels: []string{"4", "6", "8"}},
	{Type: Time, Layout: "15:04", Step: 60},
}}

func shown(conditions []Condition, err error) string {
	if err != nil {
		return err.Error()
	}
	return fmt.Sprint(conditions)
}

var conditionCases = []struct{ entries, object, want string }{
	{"carat=1:2|cut=ideal", `{"cut": "Ideal", "carat": [1, 2]}`, "[{0 0 0 [1]} {1 1 2 []}]"},
	{"cut=Ideal|cut=Good", `{"cut": ["Ideal", "Good"]}`, "[{0 0 0 [0 1]}]"},
	{"cut=Good, Ideal", `{"1": "Good,Ideal"}`, "[{0 0 0 [0 1]}]"},
	{"cut=a,b|cut=<=5:1", `{"cut": ["a,b", "<=5:1"]}`, "[{0 0 0 [2 3]}]"},
	{"Carat=-1.5", `{"carat": -1.5}`, "[{1 -1.5 -1.5 []}]"},
	{"carat=2:", `{"carat": [2, null]}`, "[{1 2 +Inf []}]"},
	{"facets=5:", `{"facets": [5, null]}`, "[{3 0 0 [1 2]}]"},
	{"facets=4.0,8", `{"facets": [4, 8]}`, "[{3 0 0 [0 2]}]"},
	{"sold=1970-01-02", `{"sold": "1970-01-02"}`, "[{2 86400 172799 []}]"},
	{"sold=1970-01-01 00:01:00:1970-01-02", `{"sold": ["1970-01-01T00:01:00Z", "1970-01-02"]}`, "[{2 60 172799 []}]"},
	{"at=01:00:02:00", `{"at": ["01:00", "2:00 AM"]}`, "[{4 3600 7200 []}]"},
	{"at=:02:00", `{"at": [null, "02:00"]}`, "[{4 -Inf 7200 []}]"},
	{"cut=Poor", `{"cut": "Poor"}`, "use one of Good, Ideal"},
	{"size=1", `{"size": 1}`, "use one of cut, carat, sold"},
	{"carat=2:1", `{"carat": [2, 1]}`, "lower end first"},
	{"carat=NaN", `{"carat": "big"}`, "neither a number nor a range"},
	{"carat=:", `{"carat": [null, null]}`, "at least one end"},
	{"carat=1|carat=2", `{"carat": 1, "2": 2}`, "two conditions"},
	{"facets=9:", `{"facets": [9, 10]}`, "use one of 4, 6, 8"},
}

func TestBothFormsOfAConditionAgree(t *testing.T) {
	for _, c := range conditionCases {
		var object map[string]any
		if err := json.Unmarshal([]byte(c.object), &object); err != nil {
			t.Fatal(err)
		}
		typed, sent := shown(gems.ParseConditions(strings.Split(c.entries, "|"))), shown(gems.Conditions(object))
		if !strings.Contains(typed, c.want) || !strings.Contains(sent, c.want) {
			t.Errorf("%s gives %s and %s, want %s", c.entries, typed, sent, c.want)
		}
	}
}

func TestColumnsWithoutNamesAreCountedAsInTheirFile(t *testing.T) {
	plain := Schema{Dimension: 3}
	if got := shown(plain.ParseConditions([]string{"x3=1", "1=0:"})); got != "[{0 0 +Inf []} {2 1 1 []}]" {
		t.Error(got)
	}
	narrowed := Schema{Dimension: 2, Types: []Column{{Type: Number, Source: 2}, {Type: Number, Source: 3}}}
	if got := shown(narrowed.ParseConditions([]string{"2=5"})); got != "[{0 5 5 []}]" {
		t.Error(got)
	}
	if got := shown(narrowed.ParseConditions([]string{"1=5"})); !strings.Contains(got, "use one of x2, x3") {
		t.Error(got)
	}
}

func FuzzConditions(f *testing.F) {
	for _, c := range conditionCases {
		f.Add(c.entries)
		f.Add(c.object)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var object map[string]any
		_ = json.Unmarshal([]byte(text), &object)
		typed, _ := gems.ParseConditions(strings.Split(text, "|"))
		sent, _ := gems.Conditions(object)
		for _, c := range append(typed, sent...) {
			if !(c.Low <= c.High) || (gems.Types[c.Column].Type == Label) != (len(c.Labels) > 0) {
				t.Errorf("%q gives %v", text, c)
			}
		}
	})
}
