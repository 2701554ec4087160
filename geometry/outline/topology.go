package outline

import "math"

// A topology is the part of a TopoJSON file that holds the countries. An arc that two of them share is stored once.
type topology struct {
	Objects struct {
		Countries struct {
			Geometries []struct {
				// Arcs nests lists of arcs' numbers. An arc that is followed backwards has the number's complement.
				Arcs any `json:"arcs"`
			} `json:"geometries"`
		} `json:"countries"`
	} `json:"objects"`
	// Arcs holds steps on a lattice, from its origin. Transform takes the lattice to degrees.
	Arcs      [][][2]int32 `json:"arcs"`
	Transform struct {
		Scale     [2]float64 `json:"scale"`
		Translate [2]float64 `json:"translate"`
	} `json:"transform"`
}

func (t topology) lines() (lines []Line) {
	uses := map[int]int{}
	for _, country := range t.Objects.Countries.Geometries {
		countUses(uses, country.Arcs)
	}
	for number, steps := range t.Arcs {
		for _, places := range withoutCuts(t.places(steps)) {
			lines = append(lines, Line{places, uses[number] > 1})
		}
	}
	return lines
}

func countUses(uses map[int]int, arcs any) {
	switch arcs := arcs.(type) {
	case float64:
		uses[max(int(arcs), ^int(arcs))]++
	case []any:
		for _, inner := range arcs {
			countUses(uses, inner)
		}
	}
}

func (t topology) places(steps [][2]int32) [][2]float64 {
	places, at := make([][2]float64, len(steps)), t.Transform.Translate
	for i, step := range steps {
		east := float64(step[0]) * t.Transform.Scale[0]
		if i > 0 {
			east = math.Remainder(east, 360)
		}
		at = [2]float64{at[0] + east, at[1] + float64(step[1])*t.Transform.Scale[1]}
		places[i] = at
	}
	return places
}

// withoutCuts leaves out the edges that only close a polygon: along the date line, and round the south pole.
func withoutCuts(places [][2]float64) (pieces [][][2]float64) {
	const nearDateLine, nearPole = 1e-3, -89.5
	onCut := func(place [2]float64) bool {
		return math.Abs(math.Remainder(place[0]-180, 360)) < nearDateLine || place[1] < nearPole
	}
	from := 0
	for i := 1; i <= len(places); i++ {
		if i < len(places) && (!onCut(places[i-1]) || !onCut(places[i])) {
			continue
		}
		if i-from > 1 {
			pieces = append(pieces, places[from:i])
		}
		from = i
	}
	return pieces
}
