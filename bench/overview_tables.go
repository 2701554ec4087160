package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"strings"
	"time"

	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/pipeline"
)

// ordersFile writes a table of six unlike columns, of whose cells a share are gaps.
func (o *overview) ordersFile(n int, gapShare float64, seed uint64) (string, error) {
	text, random := []byte("region,express,items,weight,price,day\n"), rand.New(rand.NewPCG(seed, 1))
	for range n {
		region, items := random.IntN(4), 1+random.IntN(30)
		weight := float64(items) * math.Exp(random.NormFloat64()/3)
		cells := []string{
			[]string{"north", "east", "south", "west"}[region],
			fmt.Sprint(random.IntN(5) < region),
			fmt.Sprint(items),
			fmt.Sprintf("%.1f", weight),
			fmt.Sprintf("%.2f", weight*(20+5*float64(region)+random.NormFloat64())),
			time.Date(2024, 1, 1+random.IntN(366), 0, 0, 0, 0, time.UTC).Format(time.DateOnly),
		}
		// The first cell stays, so that no row is empty.
		for j := 1; j < len(cells); j++ {
			if random.Float64() < gapShare {
				cells[j] = ""
			}
		}
		text = fmt.Appendln(text, strings.Join(cells, ","))
	}
	path := o.path(fmt.Sprintf("orders-%d-%d.csv", n, seed))
	return path, os.WriteFile(path, text, 0o666)
}

// orders is data for Python, with the dtypes that a user would give it.
func orders(path string) string {
	return fmt.Sprintf("data=pd.read_csv(%q, parse_dates=['day'], dtype={'region': 'category', 'express': 'boolean'})", path)
}

func readCells(path string) (*pointfile.Table, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return pointfile.Read(file, pointfile.Options{Cells: true})
}

func tableTrainingRows(o *overview) error {
	for _, n := range o.sizes(1000, 500_000) {
		path, err := o.ordersFile(n, 0.02, 1)
		if err != nil {
			return err
		}
		if err := o.trainingRow(training{name: "table", steps: 300, data: orders(path)}, path, count(n, "rows")); err != nil {
			return err
		}
	}
	return nil
}

// ordersModel trains a model of such a table, once.
func (o *overview) ordersModel() (string, error) {
	if o.hasOrders {
		return o.path("orders"), nil
	}
	path, err := o.ordersFile(5000, 0, 1)
	if err != nil {
		return "", err
	}
	o.hasOrders = true
	return o.path("orders"), only(o.command("train", path, "--steps", 100, "--seed", 1, "--overwrite", "-o", o.path("orders"))())
}

// eachOrdersSize is eachSize for that model.
func (o *overview) eachOrdersSize(small, large int, makeRow func(m models.Model, n int) (row, error)) error {
	folder, err := o.ordersModel()
	if err != nil {
		return err
	}
	return o.eachSize(folder, []int{small, large}, makeRow)
}

func conditionRows(o *overview) error {
	if err := o.eachOrdersSize(100, 100_000, o.givenRow("Sample a table", nil)); err != nil {
		return err
	}
	given := map[string]any{"region": "west", "price": "100:200"}
	if err := o.eachOrdersSize(100, 10_000, o.givenRow("Sample a table, given a label and a range", given)); err != nil {
		return err
	}
	return o.eachSize("doughnut", []int{100, 10_000}, o.givenRow("Sample doughnut, given a value", map[string]any{"x3": "0.5"}))
}

func imputeRows(o *overview) error {
	return o.eachOrdersSize(300, 100_000, func(m models.Model, n int) (row, error) {
		path, err := o.ordersFile(n, 0.1, 2)
		if err != nil {
			return row{}, err
		}
		table, err := readCells(path)
		if err != nil {
			return row{}, err
		}
		_, err = m.Schema().MatchRows(table, path)
		return row{
			feature: "Impute a table", input: count(n, "rows"),
			library: library(func() error { return only(m.(models.Conditional).Impute(o.ctx, table.Points)) }),
			command: o.command("impute", o.folder(m), path, "-o", o.path("filled.csv")),
			python:  o.python("model.impute(data)", o.model(m), orders(path)),
			rest:    o.post(route(m, "impute"), path),
		}, err
	})
}

func evaluateRows(o *overview) error {
	return o.eachOrdersSize(500, 100_000, func(m models.Model, n int) (row, error) {
		path, err := o.ordersFile(n, 0, 3)
		return row{
			feature: "Evaluate a table", input: count(n, "rows"),
			library: library(func() error {
				table, err := readCells(path)
				if err != nil {
					return err
				}
				return only(pipeline.Evaluate(o.ctx, m, table, pipeline.EvaluateOptions{}))
			}),
			command: o.command("evaluate", o.folder(m), path, "--seed", 0),
			python:  o.python("model.evaluate(data, seed=0)", o.model(m), orders(path)),
		}, err
	})
}
