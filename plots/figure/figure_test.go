package figure

import (
	"bytes"
	"compress/zlib"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg/draw"
)

func sampleDrawing() Drawer {
	lines := New("Γ(t) <b>", "step", "σ")
	lines.Line("a line", []float64{0, 1, 2, 3}, []float64{1, math.NaN(), 40, 900}, Solid(Colour(0)))
	lines.Dots("dots", []float64{1, 2}, []float64{3, 4}, 2, Plain(Colour(1)))
	lines.Vertical("a rule", 1.5, Dashed(Grey))
	Logarithmic(&lines.Y)
	heat, scale := New("heat", "x", "y"), Sequential(0, 3)
	heat.Raster([]float64{0, 1, 2, 3}, 2, -1, 1, -1, 1, scale)
	heat.EqualAspect = true
	return Grid(2, lines, WithColourBar(heat, scale, "value"), New("empty", "", ""))
}

func TestSavePicksTheFormatByExtension(t *testing.T) {
	for name, magic := range map[string]string{"a.PNG": "\x89PNG", "a.svg": "<svg", "a.pdf": "%PDF"} {
		path := filepath.Join(t.TempDir(), name)
		if err := Save(path, sampleDrawing(), 640, 480); err != nil {
			t.Fatal(err)
		}
		if saved, _ := os.ReadFile(path); !bytes.HasPrefix(saved, []byte(magic)) {
			t.Errorf("%s does not begin with %q", name, magic)
		}
	}
	if CheckPath("a.gif") == nil || CheckPath(filepath.Join(t.TempDir(), "missing", "a.png")) == nil {
		t.Error("a path that cannot be written passed")
	}
	if bytes.Contains(SVG(sampleDrawing(), 640, 480), []byte("<b>")) {
		t.Error("a title became markup")
	}
}

// A page's y axis runs upward, and so must that of the square that a picture is drawn in.
func TestPDFPicturesAreUpright(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.pdf")
	if err := Save(path, sampleDrawing(), 640, 480); err != nil {
		t.Fatal(err)
	}
	file, _ := os.ReadFile(path)
	_, packed, _ := bytes.Cut(file, []byte("stream\n"))
	unpacked, err := zlib.NewReader(bytes.NewReader(packed))
	if err != nil {
		t.Fatal(err)
	}
	page, _ := io.ReadAll(unpacked)
	words, upward, pictures := strings.Fields(string(page)), []bool{true}, 0
	for i, word := range words {
		switch top := len(upward) - 1; word {
		case "q":
			upward = append(upward, upward[top])
		case "Q":
			upward = upward[:top]
		case "cm":
			upward[top] = upward[top] != strings.HasPrefix(words[i-3], "-")
		case "Do":
			if pictures++; !upward[top] {
				t.Errorf("picture %d is upside down", pictures)
			}
		}
	}
	if pictures != 2 {
		t.Errorf("%d pictures, want 2", pictures)
	}
}

func TestEqualAspect(t *testing.T) {
	chart, ratio := New("", "x", "y"), 0.0
	chart.EqualAspect = true
	chart.Line("key", []float64{0, 1}, []float64{-5, 5}, Solid(Grey))
	chart.Add(Painter(func(canvas draw.Canvas, p *plot.Plot) {
		x, y := p.Transforms(&canvas)
		ratio = float64((x(1) - x(0)) / (y(1) - y(0)))
	}))
	if SVG(chart, 600, 300); math.Abs(ratio-1) > 0.02 {
		t.Errorf("a unit of x is %g units of y", ratio)
	}
}
