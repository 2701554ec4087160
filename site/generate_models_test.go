package site_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"

	"github.com/tubular/tubular/models/onnx"
	"github.com/tubular/tubular/serve"
)

const (
	// awkwardName would run a command, or make an element, wherever it was not kept as text.
	awkwardName = "it's $(x) <b>"
	trainUsers  = `
tubular train angles.csv --kind rdm --manifold t2 --components 2 --steps 1 --seed 1 -o "it's \$(x) <b>" --about '<img src=x>'
tubular train rows.csv --kind mvae --manifold h2,u2 --prior none --steps 2 --seed 1 -o rows
tubular train colour.csv --kind vae --manifold e2 --pixels 3x2 --prior none --steps 2 --seed 1 -o colour
tubular train shop.csv --steps 2 --seed 1 -o shop
tubular train line.csv --kind rdm --manifold e1 --components 2 --steps 1 --seed 1 -o line`
)

func generatesFromUsersModels(d desk) {
	d.write("angles.csv", randomTable("phi,<i>psi</i>\n", 2))
	d.write("rows.csv", randomTable("a,b,c,d,=e\n", 5))
	d.write("colour.csv", randomTable("", 3*2*3))
	d.write("line.csv", randomTable("", 1))
	d.write("shop.csv", shopTable())
	d.shell(trainUsers)
	d.url = d.host(d.serverOfFolder())

	d.open("#generate?model=gone&seed=x&start=3&columns=9,9")
	d.mustHaveResults("own", "geodesic", "curvature")
	d.mustShow("#generate-unknown", "no model “gone”, so here is colour")
	d.mustShow("#generate-cards", "colour images")

	d.chooseModel(awkwardName)
	d.mustHaveResults("own", "density")
	d.mustShow("#generate-cards", awkwardName)
	d.mustShow("#generate-about", "<img src=x>")
	d.commandsRepeat("density")
	d.looksRight("generate-region")

	d.chooseModel("line")
	d.mustHaveResults("own")

	d.chooseModel("shop")
	d.mustHaveResults("own", "density")
	d.mustShow("#generate-cards", "A table of 4 columns")
	if table := d.download("#generate-own [data-format=csv]"); !bytes.Contains(table, []byte("\ntea,2024-")) {
		d.Errorf("the CSV begins %.80q", table)
	}
	d.looksRight("generate-table")
	takesDates(d)

	d.chooseModel("rows")
	d.mustHaveResults("own", "geodesic", "curvature")
	d.commandsRepeat("geodesic")
	if table := d.download("#generate-own [data-format=csv]"); !bytes.HasPrefix(table, []byte("a,b,c,d,'=e\n")) {
		d.Errorf("the CSV begins %.20q", table)
	}
	before := d.picture("generate-own")
	d.press("#generate-columns select:last-child", "n")
	if !d.pictureChanges("generate-own", before) || !strings.Contains(d.value("location.hash"), "columns=1%2C2") {
		d.Error("the third column cannot be left out")
	}
	d.looksRight("generate-rows")
}

// serverOfFolder returns the real server, with the models that the desk's folder now holds.
func (d desk) serverOfFolder() http.Handler {
	served, err := serve.OpenModels(d.Context(), d.dir, onnx.Device{}, func(err error) { d.Error(err) })
	d.must(err)
	return d.server(func(config *serve.Config) { config.Models = served })
}

// shopTable has a label, a date and two numbers.
func shopTable() []byte {
	table := []byte("drink,day,price,cups\n")
	for i := range 200 {
		table = fmt.Appendf(table, "%s,2024-01-%02d,%.2f,%d\n", []string{"tea", "coffee"}[i%2], 1+i%28, 2+float64(i%37)/10, i*i%101)
	}
	return table
}

// randomTable is 100 rows of numbers from 0 to 1.
func randomTable(header string, columns int) []byte {
	random, table := rand.New(rand.NewPCG(1, 2)), []byte(header)
	for range 100 {
		for range columns {
			table = fmt.Appendf(table, "%.4f,", random.Float64())
		}
		table[len(table)-1] = '\n'
	}
	return table
}
