package trainer

import (
	"math/rand/v2"

	"github.com/gomlx/gomlx/core/autodiff"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"github.com/gomlx/gomlx/ml/model"
	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/diffusion/riemann"
	"github.com/tubular/tubular/geometry/space"
)

// An Objective is a way to estimate the CT-ELBO. Both have the same mean and the same optimum.
type Objective string

const (
	// Regression fits the score of the kernel that added the noise.
	Regression Objective = "regression"
	// ELBO is the paper's form, with the exact divergence. A step costs a pass for each coordinate.
	ELBO Objective = "elbo"
)

// A Riemannian is the network that corrects a fitted mixture's score, and its training recipe.
// It takes x [batch, width] on the standard space and ρ² = s + Finest [batch, 1], and works with
// ρ·c and ρ²·div c for a correction c, as those are of about unit size at every time.
type Riemannian struct {
	fitted *riemann.Fitted
	width  int
	// sameSphere [width, width] is 1 for two coordinates of one sphere.
	sameSphere []float64
	waves      waveNetwork
	// signs is nil unless the space has rotations.
	signs *signs
	// grids is nil unless the data is detailed.
	grids *grids
	// factorGrids has an entry for each of the fit's DetailedFactors.
	factorGrids []*grids
}

// NewRiemannian returns the network for a mixture fitted on a standard space.
func NewRiemannian(standard space.Space, fitted *riemann.Fitted) *Riemannian {
	width := standard.Width()
	r := &Riemannian{fitted: fitted, width: width, sameSphere: make([]float64, width*width)}
	periodic := make([]bool, width)
	for _, b := range standard.Blocks() {
		periodic[b.From] = b.Periodic
		for i := b.From; i < b.To && b.Radial; i++ {
			floats.AddConst(1, b.Of(r.sameSphere[i*width:]))
		}
	}
	r.signs = newSigns(standard)
	r.waves = newWaveNetwork(r.signs.periodicFeatures(periodic), fitted)
	if fitted.Detailed {
		r.grids = newGrids(periodic, fitted.Finest, fitted.Spread)
	}
	for _, factor := range fitted.DetailedFactors {
		r.factorGrids = append(r.factorGrids, newGrids(periodic[factor.From:factor.To], factor.Finest, fitted.Spread))
	}
	return r
}

func (r *Riemannian) hasGrids() bool { return r.grids != nil || r.factorGrids != nil }

// Name describes the network in a word or two.
func (r *Riemannian) Name() string {
	if r.hasGrids() {
		return "mlp+grids"
	}
	return "mlp"
}

// Network gives ρ·c and ρ²·div c.
func (r *Riemannian) Network(scope *model.Scope, inputs []*Node) []*Node {
	x, variance := inputs[0], inputs[1]
	field := r.field(scope, x, variance)
	return []*Node{field, Mul(r.divergence(x, field), Sqrt(variance))}
}

func (r *Riemannian) field(scope *model.Scope, x, variance *Node) *Node {
	field := r.signs.pulledBack(x, func(features *Node) *Node { return r.waves.field(scope, features, variance) })
	if r.grids != nil {
		field = Add(field, r.signs.onGrids(r.grids, 0, scope, x, variance))
	}
	for k, factor := range r.fitted.DetailedFactors {
		picks := make([]float64, factor.Width()*r.width)
		for i := range factor.Width() {
			picks[i*r.width+factor.From+i] = 1
		}
		rows := constant(x.Graph(), picks, factor.Width())
		own := DotProduct(x, Transpose(rows, 0, 1))
		own = r.signs.onGrids(r.factorGrids[k], factor.From, scope.At("factor%d", k), own, variance)
		field = Add(field, DotProduct(own, rows))
	}
	return r.tangent(x, field)
}

// tangent is P·v: v without its parts along the spheres' radii.
func (r *Riemannian) tangent(x, v *Node) *Node {
	return Sub(v, Mul(x, DotProduct(Mul(x, v), constant(x.Graph(), r.sameSphere, r.width))))
}

// divergence is tr(P·J) for a tangent field, a row of J at a time.
func (r *Riemannian) divergence(x, field *Node) *Node {
	var rows *Node
	for i := range r.width {
		axis := make([]float64, r.width)
		axis[i] = 1
		mask := constant(x.Graph(), axis, 1)
		row := Mul(r.tangent(x, autodiff.Gradient(ReduceAllSum(Mul(field, mask)), x)[0]), mask)
		if rows != nil {
			row = Add(rows, row)
		}
		rows = row
	}
	return rowSum(rows)
}

// Job learns the correction. Its loss is in nats: what the correction takes from the mixture's
// own CT-ELBO, so a useful one has a negative loss.
func (r *Riemannian) Job(objective Objective) Job {
	const validationBatches, validationBatchSize = 16, 2048
	batchSize, rate := 512, 2e-3
	if r.hasGrids() {
		batchSize, rate = 2048, 3e-3
	}
	job := Job{
		Rate: annealed(rate),
		// Strong decay quiets the grids' rarely visited nodes, which Adam would drive as hard as the rest.
		WeightDecay: 0.5,
		Batch: func(_ int, random *rand.Rand) []*tensors.Tensor {
			return r.batch(r.fitted.Training(batchSize, random), objective)
		},
		Loss: func(scope *model.Scope, batch []*Node) *Node { return r.loss(scope, batch, objective) },
	}
	for i := range validationBatches {
		job.Validation = append(job.Validation, r.batch(r.fitted.Validation(validationBatchSize, diffusion.Stream(0, i)), objective))
	}
	return job
}

// batch holds x, ρ², the examples' weights, and the vector that the correction is multiplied with.
func (r *Riemannian) batch(e riemann.Examples, objective Objective) []*tensors.Tensor {
	n := e.Points.Len()
	if objective == Regression {
		floats.Sub(e.Base.Coords, e.Target.Coords)
	}
	floats.AddConst(r.fitted.Finest, e.Times)
	return []*tensors.Tensor{Tensor(e.Points.Coords, n, r.width), Tensor(e.Times, n, 1), Tensor(e.Weights, n, 1), Tensor(e.Base.Coords, n, r.width)}
}

func (r *Riemannian) loss(scope *model.Scope, batch []*Node, objective Objective) *Node {
	x, variance, weights, pull := batch[0], batch[1], batch[2], batch[3]
	quadratic := func(field *Node) *Node {
		return rowSum(Mul(field, Add(MulScalar(field, 0.5), Mul(pull, Sqrt(variance)))))
	}
	weights = Div(weights, variance)
	if objective == Regression {
		return ReduceAllMean(Mul(weights, quadratic(r.field(scope, x, variance))))
	}
	outputs := r.Network(scope, []*Node{x, variance})
	return ReduceAllMean(Mul(weights, Add(quadratic(outputs[0]), outputs[1])))
}
