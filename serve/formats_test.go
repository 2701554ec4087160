package serve

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/tubular/tubular/geometry/pointfile"
)

func TestUploadsMayBeParquetOrJSONLines(t *testing.T) {
	points := must(pointfile.Read(strings.NewReader(circle()), pointfile.Options{})).Points
	var parquet, lines bytes.Buffer
	if err := pointfile.Write(&parquet, "circle.parquet", nil, points); err != nil {
		t.Fatal(err)
	}
	for i := range points.Len() {
		fmt.Fprintf(&lines, `{"points": [%v, %v]}`+"\n", points.At(i)[0], points.At(i)[1])
	}
	if !isPacked(parquet.Bytes()) {
		t.Error("a small Parquet file would be read outside the uploads' budget")
	}
	s, tight := newServer(t, func(*Config) {}), newServer(t, func(c *Config) { c.Limits.Points = points.Len() - 1 })
	radius := func(body string) string {
		_, rest, _ := strings.Cut(ask(s, "POST /v1/radius", strings.NewReader(body)).Body.String(), `"radius":`)
		number, _, _ := strings.Cut(rest, ",")
		return number
	}
	want := radius(circle())
	for name, body := range map[string]string{"Parquet": parquet.String(), "JSON Lines": lines.String()} {
		if got := radius(body); got == "" || got != want {
			t.Errorf("%s gave the radius %q, and CSV %q", name, got, want)
		}
		if got := outcome(ask(tight, "POST /v1/radius", strings.NewReader(body))); !strings.HasPrefix(got, "413 too_large") {
			t.Errorf("%s past the limit: %s", name, got)
		}
	}
}
