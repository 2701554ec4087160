package phase

import (
	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
)

const (
	fieldCells      = 64
	fieldDataPoints = 400
)

// A Field is the score on a square grid in a plane through the data's mean (appendix K).
// A point's place in the plane is its dot product with each of Axes.
type Field struct {
	// Axes are the first two coordinate axes where those show most of the data's spread, and
	// else, with Principal set, its two principal axes.
	Axes      [2][]float64 `json:"axes"`
	Principal bool         `json:"principal"`
	// U and V are the places of the grid's columns and rows.
	U []float64 `json:"u"`
	V []float64 `json:"v"`
	// Data holds the places of some points of the data.
	Data   cloud.Cloud `json:"-"`
	Frames []Frame     `json:"frames"`
}

// A Frame is the field at one step. Its values run along each row of the grid in turn.
type Frame struct {
	Level
	// Score holds the score's two components in the plane, and SquaredJacobian the sum of the
	// squares of their four derivatives, by central differences over the grid.
	Score           cloud.Cloud `json:"-"`
	SquaredJacobian []float64   `json:"-"`
}

func (s *study) measureField(result *Result) error {
	if s.axes.Directions.Len() < 2 {
		return nil
	}
	field := s.plane()
	gridRow := s.layGrid(field)
	// The noise levels, as multiples of the data's widest spread.
	multiples := []float64{3, 1.2, 0.7, 0.45, 0.25, 0.1}
	for k, multiple := range multiples {
		s.Progress("mapping the score", float64(k)/float64(len(multiples)))
		frame := Frame{Level: s.level(float64(s.stepAt(multiple * s.axes.Spread[0]))), Score: cloud.Cloud{Dim: 2}}
		if k > 0 && frame.Step == field.Frames[len(field.Frames)-1].Step {
			continue
		}
		for row := range fieldCells {
			score, err := s.score(gridRow(row), frame.Level)
			if err != nil {
				return err
			}
			frame.Score.Coords = append(frame.Score.Coords, field.project(score).Coords...)
		}
		floats.Scale(1/s.Scale, frame.Score.Coords)
		frame.SquaredJacobian = squaredJacobian(frame.Score, field.U[1]-field.U[0])
		field.Frames = append(field.Frames, frame)
	}
	result.Field = field
	return nil
}

func (s *study) plane() *Field {
	const most = 0.8
	inFirstTwo := 0.0
	for k, direction := range s.axes.Directions.Rows() {
		inFirstTwo += s.axes.Spread[k] * s.axes.Spread[k] * floats.Dot(direction[:2], direction[:2])
	}
	if inFirstTwo < most*floats.Dot(s.axes.Spread[:2], s.axes.Spread[:2]) {
		return &Field{Axes: [2][]float64{s.axes.Directions.At(0), s.axes.Directions.At(1)}, Principal: true}
	}
	unit := cloud.New(2, s.clean.Dim)
	unit.At(0)[0], unit.At(1)[1] = 1, 1
	return &Field{Axes: [2][]float64{unit.At(0), unit.At(1)}}
}

func (f *Field) project(points cloud.Cloud) cloud.Cloud {
	places := cloud.New(points.Len(), 2)
	for i := range points.Len() {
		for k, axis := range f.Axes {
			places.At(i)[k] = floats.Dot(points.At(i), axis)
		}
	}
	return places
}

// layGrid fills in the field's places, and returns what makes a row of the grid, in model units.
// The grid is centred on the model's origin, where the noise is, and reaches well past the data.
func (s *study) layGrid(field *Field) func(row int) cloud.Cloud {
	const margin = 1.5
	shown := s.clean.Slice(0, fieldDataPoints)
	field.Data = field.project(shown)
	half := 0.0
	for _, point := range shown.Rows() {
		half = max(half, margin*floats.Norm(point, 2))
	}
	ticks := floats.Span(make([]float64, fieldCells), -half, half)
	base := append([]float64(nil), s.axes.Mean...)
	var places [2][]float64
	for k, axis := range field.Axes {
		floats.AddScaled(base, -floats.Dot(base, axis), axis)
		origin := floats.Dot(s.Center, axis)
		for _, tick := range ticks {
			places[k] = append(places[k], origin+s.Scale*tick)
		}
		for _, place := range field.Data.Rows() {
			place[k] = origin + s.Scale*place[k]
		}
	}
	field.U, field.V = places[0], places[1]
	return func(row int) cloud.Cloud {
		points := cloud.New(fieldCells, s.clean.Dim)
		for column, point := range points.Rows() {
			floats.AddScaledTo(point, base, ticks[column], field.Axes[0])
			floats.AddScaled(point, ticks[row], field.Axes[1])
		}
		return points
	}
}

func squaredJacobian(score cloud.Cloud, spacing float64) []float64 {
	squares := make([]float64, score.Len())
	for i := range squares {
		for _, stride := range []int{1, fieldCells} {
			place := i / stride % fieldCells
			back, ahead := min(place, 1), min(fieldCells-1-place, 1)
			slope := floats.Distance(score.At(i+ahead*stride), score.At(i-back*stride), 2) / (float64(back+ahead) * spacing)
			squares[i] += slope * slope
		}
	}
	return squares
}
