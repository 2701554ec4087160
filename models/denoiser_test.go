package models_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/models"
)

// classed is a model as if its network had a class input. chosen is −1 until OfClass sets it.
type classed struct {
	models.Flat
	chosen int
}

func (c classed) Schema() schema.Schema {
	columns := c.Flat.Schema()
	if c.chosen < 0 {
		columns.Classes = 10
	}
	// This shows which class a wrapper holds.
	columns.Dimension = c.chosen
	return columns
}

func (c classed) OfClass(label int) models.Flat { return classed{c.Flat, label} }

func TestADenoiserIsOfOneClass(t *testing.T) {
	doughnut, err := models.Open("doughnut")
	if err != nil {
		t.Fatal(err)
	}
	defer doughnut.Close()
	all := classed{doughnut.(models.Flat), -1}
	for want, class := range map[int]*int{0: nil, 7: new(7)} {
		chosen, err := models.OneClass(all, class, class != nil)
		if err != nil {
			t.Fatal(err)
		}
		flat, err := models.FlatOf(chosen)
		name := models.DenoiserName(chosen)
		if err != nil || flat.Schema().Dimension != want || !strings.HasSuffix(name, fmt.Sprint("class ", want)) {
			t.Errorf("class %d gave %q: %v", want, name, err)
		}
	}
	for _, class := range []*int{nil, new(-1), new(10)} {
		if _, err := models.OneClass(all, class, true); err == nil {
			t.Errorf("data passed with the class %v", class)
		}
	}
}
