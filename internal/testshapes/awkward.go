package testshapes

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
)

// Trait is one way in which a cloud is awkward.
type Trait string

// The traits of an Awkward cloud.
const (
	UnevenNoise      Trait = "uneven noise"
	HeavyTails       Trait = "heavy tails"
	DirectionalNoise Trait = "directional noise"
	LoudNoise        Trait = "noise of 5–25%"
	Repeats          Trait = "repeats"
	ScanLines        Trait = "scan lines"
	NearParallel     Trait = "near-parallel pieces"
	UnevenDensity    Trait = "uneven density"
	ManyCoordinates  Trait = "noise in 5–40 coordinates"
)

// Traits lists them all.
func Traits() []Trait {
	return []Trait{
		UnevenNoise, HeavyTails, DirectionalNoise, LoudNoise, Repeats, ScanLines, NearParallel, UnevenDensity, ManyCoordinates,
	}
}

// Awkward is an untidy sample of a smooth shape.
type Awkward struct {
	Name   string
	Dim    int
	Points cloud.Cloud
	Radius float64
	// Noise is the scale of the noise where it is loudest, as a share of the radius.
	Noise  float64
	Traits []Trait
}

// draws makes the choices that make a random cloud.
type draws struct{ *rand.Rand }

func (d draws) uniform(low, high float64) float64 { return low + (high-low)*d.Float64() }

func (d draws) logUniform(low, high float64) float64 { return low * math.Pow(high/low, d.Float64()) }

func (d draws) normal(dim int) []float64 {
	v := make([]float64, dim)
	for j := range v {
		v[j] = d.NormFloat64()
	}
	return v
}

func (d draws) direction(dim int) []float64 {
	v := d.normal(dim)
	floats.Scale(1/floats.Norm(v, 2), v)
	return v
}

// NewAwkward draws a random shape, and samples it with a random mix of traits, at a random scale.
func NewAwkward(seed uint64) Awkward {
	d := draws{rand.New(rand.NewPCG(seed, 3))}
	var a Awkward
	has := func(trait Trait, chance float64) bool {
		if d.Float64() >= chance {
			return false
		}
		a.Traits = append(a.Traits, trait)
		return true
	}
	var shape Shape
	if has(NearParallel, 0.25) {
		shape, a.Radius = d.nearParallelShape()
	} else {
		shape = d.smoothShape()
		a.Radius = shape.Radius()
	}
	a.Name, a.Dim = shape.Name, shape.Dim

	spots, next := make([]spot, shape.Points), shape.evenSpots(d.Rand)
	for i := range spots {
		spots[i] = next()
	}
	if shape.Dim == 2 && len(a.Traits) == 0 && has(ScanLines, 0.3) {
		d.snapToLines(spots)
	}
	for _, p := range spots {
		x := p.piece(p.t)
		a.Points.Dim, a.Points.Coords = len(x), append(a.Points.Coords, x...)
	}
	if has(UnevenDensity, 0.2) {
		a.Points = d.thinUnevenly(a.Points)
	}
	if has(ManyCoordinates, 0.15) {
		a.Points = Turn(a.Points, a.Points.Dim+3+d.IntN(33), d.Uint64())
	}

	a.Noise = d.logUniform(0.002, 0.03)
	if has(LoudNoise, 0.08) {
		a.Noise = d.uniform(0.05, 0.25)
	}
	noise := evenNoise(d, a.Points.Dim)
	if has(DirectionalNoise, 0.25) {
		noise = directionalNoise(d, a.Points)
	}
	if has(HeavyTails, 0.3) {
		noise = withHeavyTails(d, noise)
	}
	if has(UnevenNoise, 0.35) {
		noise = madeUneven(d, noise, a.Points)
	}
	if len(a.Traits) > 0 && a.Noise < 0.003 {
		a.Noise = 0
	}
	noise.add(a.Points, a.Noise*a.Radius)
	if has(Repeats, 0.2) {
		a.Points = d.repeat(a.Points, a.Radius*d.logUniform(1e-5, 0.01))
	}

	scale := d.logUniform(1e-3, 1e3)
	a.Points, a.Radius = Turn(a.Points, a.Points.Dim+d.IntN(2), d.Uint64()), scale*a.Radius
	floats.Scale(scale, a.Points.Coords)
	return a
}

// snapToLines moves the spots of a surface to 24–60 lines, and half the time to even steps along them.
func (d draws) snapToLines(spots []spot) {
	across, lines, even := d.IntN(2), 24+d.IntN(37), d.IntN(2) == 0
	for i, p := range spots {
		if even {
			p.t[across] = float64(i%lines) / float64(lines)
			p.t[1-across] = (float64(i/lines) + 0.5) / math.Ceil(float64(len(spots))/float64(lines))
		}
		p.t[across] = (math.Floor(p.t[across]*float64(lines)+1e-9) + 0.5) / float64(lines)
	}
}

// ranks orders the points along a random direction, from 0 to 1.
func (d draws) ranks(points cloud.Cloud) func(x []float64) float64 {
	direction := d.direction(points.Dim)
	var heights []float64
	for _, x := range points.Rows() {
		heights = append(heights, floats.Dot(x, direction))
	}
	slices.Sort(heights)
	return func(x []float64) float64 {
		rank, _ := slices.BinarySearch(heights, floats.Dot(x, direction))
		return float64(rank) / float64(len(heights))
	}
}

// thinUnevenly makes the points up to four times sparser from one side to the other.
func (d draws) thinUnevenly(points cloud.Cloud) cloud.Cloud {
	rank, least := d.ranks(points), d.uniform(0.25, 0.6)
	var kept []int
	for i, x := range points.Rows() {
		if d.Float64() < math.Pow(least, rank(x)) {
			kept = append(kept, i)
		}
	}
	return points.Pick(kept)
}

// repeat records all or some of the points up to four times, with jitter.
func (d draws) repeat(points cloud.Cloud, jitter float64) cloud.Cloud {
	share, copies := min(d.uniform(0.3, 1.7), 1), 2+d.IntN(3)
	var rows []int
	for i := range points.Len() {
		rows = append(rows, i)
		if d.Float64() < share {
			rows = append(rows, slices.Repeat([]int{i}, copies-1)...)
		}
	}
	repeated := points.Pick(rows)
	evenNoise(d, points.Dim).add(repeated, jitter)
	return repeated
}
