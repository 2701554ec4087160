package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/neighbours"
	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/internal/testfiles"
)

// A curvedSet is a public data set, and the best published test NLL of a neural model on it.
type curvedSet struct {
	name, file, published string
	// manifold is s2, in latitudes and longitudes, unless it names a torus.
	manifold string
	// columns picks some of the file's, and region the rows within south, north, west and east.
	columns []string
	region  []float64
	steps   int
	// twinsWithin, if positive, keeps rows within so many degrees of each other on one side of the split.
	twinsWithin float64
}

const exactTwins = 1e-9

var curvedSets = []curvedSet{
	{name: "quake", file: "quakes_all.csv", published: "-0.40", steps: 2000},
	{name: "flood", file: "flood.csv", published: "0.42", steps: 2000},
	{name: "volcano", file: "volerup.csv", published: "-7.93", steps: 300},
	{name: "volcano-apart", file: "volerup.csv", steps: 300, twinsWithin: exactTwins},
	{name: "rna", file: "rna.tsv", manifold: "t7", published: "-6.86", steps: 300},
	{name: "rna-apart", file: "rna.tsv", manifold: "t7", steps: 300, twinsWithin: 1},
	{name: "swiss", file: "swiss_quakes.csv", columns: []string{"latitude", "longitude"}, steps: 1000},
	{name: "ridgecrest", file: "ridgecrest.csv", columns: []string{"lat", "lon"}, steps: 300},
	{name: "japan", file: "quakes_all.csv", region: []float64{24, 46, 122, 150}, steps: 300, twinsWithin: exactTwins},
	{name: "india-floods", file: "flood.csv", region: []float64{5, 35, 65, 97}, steps: 300, twinsWithin: exactTwins},
}

func (set curvedSet) onGlobe() bool { return set.manifold == "" }

func (set curvedSet) read() (cloud.Cloud, error) {
	file, err := os.Open(testfiles.DataPath("curved/" + set.file))
	if err != nil {
		return cloud.Cloud{}, err
	}
	defer file.Close()
	table, err := pointfile.Read(file, pointfile.Options{Columns: set.columns})
	if err != nil {
		return cloud.Cloud{}, err
	}
	var kept []int
	for i, row := range table.Points.Rows() {
		if r := set.region; r == nil || r[0] <= row[0] && row[0] <= r[1] && r[2] <= row[1] && row[1] <= r[3] {
			kept = append(kept, i)
		}
	}
	return table.Points.Pick(kept), nil
}

// shuffle returns the rows' numbers in random order, in groups that must stay together.
func (set curvedSet) shuffle(rows cloud.Cloud, random *rand.Rand) (groups [][]int) {
	order := random.Perm(rows.Len())
	if set.twinsWithin == 0 {
		return slices.Collect(slices.Chunk(order, 1))
	}
	searcher, leaders, led := neighbours.New(rows).NewSearcher(), map[int]int{}, map[int][]int{}
	for _, i := range order {
		if _, known := leaders[i]; !known {
			for _, twin := range searcher.Within(rows.At(i), set.twinsWithin) {
				if _, known := leaders[twin.Index]; !known {
					leaders[twin.Index] = i
				}
			}
		}
		led[leaders[i]] = append(led[leaders[i]], i)
	}
	// A group's place is its first row's in a second shuffle, so large groups come no earlier.
	for _, i := range random.Perm(rows.Len()) {
		if led[i] != nil {
			groups = append(groups, led[i])
		}
	}
	return groups
}

// A curvedSplit names the files of one split. Tubular gets the training and validation rows
// together, and holds out its own tenth of them.
type curvedSplit struct{ training, validation, both, test, model string }

func (set curvedSet) split(number int) (curvedSplit, error) {
	dir, err := workFolder("curved")
	if err != nil {
		return curvedSplit{}, err
	}
	rows, err := set.read()
	if err != nil {
		return curvedSplit{}, err
	}
	var test, validation, training []int
	for _, group := range set.shuffle(rows, diffusion.Stream(2020, number)) {
		switch {
		case len(test) < rows.Len()/10:
			test = append(test, group...)
		case len(test)+len(validation) < rows.Len()/5:
			validation = append(validation, group...)
		default:
			training = append(training, group...)
		}
	}
	stem := filepath.Join(dir, fmt.Sprint(set.name, number+1))
	s := curvedSplit{stem + "-80.csv", stem + "-validation.csv", stem + "-90.csv", stem + "-test.csv", stem}
	both := slices.Concat(validation, training)
	for path, part := range map[string][]int{s.test: test, s.validation: validation, s.training: training, s.both: both} {
		if err := writeCloud(path, rows.Pick(part)); err != nil {
			return s, err
		}
	}
	return s, nil
}
