package site_test

import (
	"bytes"
	"encoding/csv"
	"slices"
	"strconv"
	"strings"

	"github.com/chromedp/chromedp/kb"
)

func generatesPenguins(d desk) {
	d.open(`#generate?model=penguins&given={"species":["Emu"],"wings":[1,2],"body_mass_g":"heavy"}`)
	d.mustHaveResults("own", "density")
	d.mustShow("#generate-about", "Palmer Station")
	d.mustShow("#generate-given", "none")
	d.mustShow("#generate-table", strings.Join(d.savedRows()[0][:2], "\t"))
	if texts := d.textsOf("own"); !slices.Contains(texts, "Chinstrap") {
		d.Errorf("the colours have no key: %q", texts)
	}

	d.press(`#generate-fields [value=Adelie]`, " ")
	d.press(`#generate-fields [value=Gentoo]`, " ")
	d.press(`#generate-fields [aria-label="body_mass_g from"]`, "4500"+kb.Enter)
	d.mustHaveResults("own", "density")
	d.mustShow("#generate-given", "species is Adelie or Gentoo; body_mass_g is at least 4500")
	seen := map[string]bool{}
	for _, row := range d.savedRows() {
		seen[row[0]] = true
		if grams, _ := strconv.Atoi(row[5]); grams < 4500 {
			d.Fatalf("a sample is %q", row)
		}
	}
	if len(seen) != 2 || seen["Chinstrap"] {
		d.Errorf("the species are %v", seen)
	}
	d.commandGivesSavedRows()
	d.commandsRepeat("density")
	d.looksRight("generate-penguins")

	// A column with one value has no density, and a condition that cannot be met says what can.
	d.press(`#generate-fields [aria-label="bill_depth_mm from"]`, "15"+kb.Tab+"15"+kb.Enter)
	d.mustHaveResults("own")
	d.expectOnConsole("Failed to load resource")
	d.press(`#generate-fields [aria-label="flipper_length_mm to"]`, "20"+kb.Enter)
	d.until(`document.querySelector("#generate-own .problem").textContent.includes("flipper_length_mm runs from")`)
	if rows := d.value(`document.querySelector("#generate-table tbody").innerText`); strings.Contains(rows, "Gentoo") {
		d.Errorf("old rows stand beside the new conditions: %s", rows)
	}
	d.screenshot("generate-impossible")
	d.value("history.back()")
	d.until(`!document.querySelector("[aria-label='flipper_length_mm to']").value`)
	d.mustHaveResults("own")
	d.press("#generate-clear", kb.Enter)
	d.mustHaveResults("own", "density")
}

func generatesAClass(d desk) {
	d.open("#generate?model=fashion")
	d.until(`document.querySelector("#generate-fields").innerText.includes("Trouser")`)
	d.press(`#generate-fields [value="1"]`, " ")
	d.mustHaveResults("own", "curvature")
	d.mustShow("#generate-given", "label is Trouser")
	d.commandsRepeat("own")
	// Trousers are narrow, and most other clothes are not.
	const side, margin = 28, 6
	pixels, ink := d.numbersInJSON(d.download("#generate-own [data-format=json]")), 0.0
	for i, pixel := range pixels {
		if i%side < margin {
			ink += pixel * side / margin / float64(len(pixels))
		}
	}
	if ink > 0.03 {
		d.Errorf("the pixels to the left of the trousers average %.3f", ink)
	}
	d.looksRight("generate-class")
}

// takesDates has the model of shopTable in sight.
func takesDates(d desk) {
	d.value(`location.hash = '#generate?model=shop&columns=2,1&given={"day":["2024-01-10","2024-01-20"]}'`)
	d.until(`document.querySelector("#generate-fields [type=date]").value === "2024-01-10"`)
	d.mustHaveResults("own", "density")
	for _, row := range d.savedRows() {
		if row[1] < "2024-01-10" || row[1] > "2024-01-20" {
			d.Fatalf("a sample is %q", row)
		}
	}
	d.commandGivesSavedRows()
	d.mustShareAxes("day", "18 Jan", "drink", "coffee", "tea")
}

// savedRows are those of the first result's CSV file, without its header.
func (p page) savedRows() [][]string {
	p.Helper()
	return p.rowsOf(p.download("#generate-own [data-format=csv]"))
}

func (p page) rowsOf(content []byte) [][]string {
	p.Helper()
	rows, err := csv.NewReader(bytes.NewReader(content)).ReadAll()
	p.must(err)
	return rows[1:]
}

func (d desk) commandGivesSavedRows() {
	d.Helper()
	d.shell(d.command("own", "tubular"))
	if !slices.EqualFunc(d.savedRows(), d.rowsOf(d.read("sample.csv")), slices.Equal) {
		d.Errorf("%s gives other rows than the page", d.command("own", "tubular"))
	}
}
