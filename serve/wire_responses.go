package serve

import (
	"github.com/tubular/tubular/diffusion/phase"
	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/geometry/reach"
	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/geometry/space"
	"github.com/tubular/tubular/geometry/tubemetrics"
	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/plots/view"
)

// Sampling says how samples were drawn.
type Sampling struct {
	Seed        uint64   `json:"seed"`
	Sampler     string   `json:"sampler"`
	Evaluations int      `json:"evaluations" doc:"Network calls for each sample, with the decoder's."`
	Digest      string   `json:"digest"`
	Columns     []string `json:"columns,omitempty"`
	StartSigma  float64  `json:"start_sigma,omitempty" doc:"The noise level of a late start, in the units of the data or its latents."`
}

// SampleResponse answers a SampleRequest. Here and below, a list that is streamed is the last field.
type SampleResponse struct {
	Sampling
	Samples [][]float64 `json:"samples" cells:"any" doc:"In the data's units, with a table's labels and dates as text. An image is its pixels in [0, 1], row after row."`
}

// StartRecord opens a stream.
type StartRecord struct {
	Type string `json:"type" enum:"start"`
	Sampling
	N      int `json:"n"`
	Frames int `json:"frames" doc:"The number of frames that follow."`
}

// FrameRecord is the particles at one moment.
type FrameRecord struct {
	Type      string      `json:"type" enum:"frame"`
	Call      int         `json:"call" doc:"Network calls made so far."`
	Sigma     float64     `json:"sigma" doc:"The noise level that is left, in the units that score takes. It is 0 in the last frame, which holds the samples."`
	Particles [][]float64 `json:"particles" cells:"any" doc:"In the samples' columns."`
}

// DoneRecord ends a whole stream.
type DoneRecord struct {
	Type        string  `json:"type" enum:"done"`
	Seed        uint64  `json:"seed"`
	Digest      string  `json:"digest"`
	Evaluations int     `json:"evaluations"`
	Seconds     float64 `json:"seconds" doc:"The time spent computing, without that of queueing, writing and sending."`
}

// ErrorRecord ends a stream that failed.
type ErrorRecord struct {
	Type string `json:"type" enum:"error"`
	Error
}

// LogDensityResponse answers a LogDensityRequest.
type LogDensityResponse struct {
	Digest     string               `json:"digest"`
	Method     models.DensityMethod `json:"method" enum:"exact,lower-bound,latent,conditional"`
	Seed       *uint64              `json:"seed,omitempty"`
	Draws      int                  `json:"draws,omitempty"`
	Mean       float64              `json:"mean" doc:"Of log_density. It is the log_likelihood of tubular evaluate."`
	LogDensity []float64            `json:"log_density" doc:"In nats, against the manifold's volume. A lower bound is that under the plain prior."`
	ELBO       []float64            `json:"elbo,omitempty"`
	KL         []float64            `json:"kl,omitempty"`
	Diffusion  []float64            `json:"diffusion_log_density,omitempty" doc:"Random numbers whose means are lower bounds with the diffusion as the prior."`
}

// ImputeResponse answers an ImputeRequest.
type ImputeResponse struct {
	Digest  string   `json:"digest"`
	Seed    *uint64  `json:"seed,omitempty"`
	Draws   int      `json:"draws,omitempty"`
	Filled  int      `json:"filled" doc:"The number of gaps in the request."`
	Columns []string `json:"columns,omitempty"`
	Rows    [][]any  `json:"rows" cells:"any" doc:"In the model's columns. With draws, all the rows of one copy come before the next."`
}

// DensityGridResponse answers a DensityGridRequest.
type DensityGridResponse struct {
	Digest     string      `json:"digest"`
	X          Axis        `json:"x"`
	Y          Axis        `json:"y"`
	LogDensity [][]float64 `json:"log_density" doc:"A row for each value of y, in nats: against steradians on a map, and else radians of an angle and units of another column."`
	Low        float64     `json:"low" doc:"With high, the range that is worth colouring."`
	High       float64     `json:"high"`
	Mass       float64     `json:"mass" doc:"The sum of the cells' densities times their areas."`
	Blur       float64     `json:"blur" doc:"The deviation in degrees by which the density was blurred, if its detail falls between the cells, or 0."`
	Method     view.Method `json:"method" enum:"likelihood,closed-form,samples" doc:"The model's own density to a few hundredths of a nat, its mixture's marginal, or an estimate from samples."`
	Samples    int         `json:"samples,omitempty" doc:"The number that an estimate was made from."`
}

// Axis is one side of a grid.
type Axis struct {
	Name   string    `json:"name" doc:"longitude or latitude on a map, angle_1 or angle_2 on t2 unless columns are named, and else the column's own."`
	Values []float64 `json:"values" doc:"The cells' middles, rising evenly. Angles are in degrees, and run on past their seam. Times are seconds from 1970."`
	Labels []string  `json:"labels,omitempty" doc:"For a column of labels, those that the values count."`
}

// ScoreResponse answers a ScoreRequest.
type ScoreResponse struct {
	Digest   string      `json:"digest"`
	Sigma    float64     `json:"sigma"`
	Columns  []string    `json:"columns,omitempty"`
	Points   [][]float64 `json:"points"`
	Score    [][]float64 `json:"score" doc:"The gradient of the noised data's log-density: in the data's units for a ddpm, and tangent to the standard space for an rdm."`
	Denoised [][]float64 `json:"denoised" doc:"Each point moved by sigma² times its score, in the points' columns."`
}

// PhaseResponse answers a PhaseRequest with the JSON of `tubular phase`.
type PhaseResponse struct {
	Digest string `json:"digest"`
	phase.Report
}

// EncodeResponse answers an EncodeRequest.
type EncodeResponse struct {
	Digest  string      `json:"digest"`
	Latents [][]float64 `json:"latents" doc:"The centres of the posteriors."`
	Spreads [][]float64 `json:"spreads,omitempty" doc:"Their deviations, which a plain autoencoder lacks."`
}

// DecodeResponse answers a DecodeRequest.
type DecodeResponse struct {
	Digest  string      `json:"digest"`
	Columns []string    `json:"columns,omitempty"`
	Samples [][]float64 `json:"samples"`
}

// InterpolateResponse answers an InterpolateRequest.
type InterpolateResponse struct {
	Digest   string      `json:"digest"`
	Seed     *uint64     `json:"seed,omitempty"`
	Distance float64     `json:"distance" doc:"The geodesic's length."`
	Latents  [][]float64 `json:"latents"`
	Columns  []string    `json:"columns,omitempty"`
	Samples  [][]float64 `json:"samples"`
}

// RadiusResponse answers a RadiusRequest with the JSON of `tubular radius`.
type RadiusResponse struct {
	*reach.Result
	pointfile.Account
}

// TubeResponse answers a TubeRequest with the JSON of `tubular tube`, and every query's answer.
type TubeResponse struct {
	tubemetrics.Summary
	Distances []float64   `json:"distances"`
	Nearest   [][]float64 `json:"nearest"`
}

// ModelList answers GET /v1/models, in order of name.
type ModelList struct {
	Models []ModelInfo `json:"models"`
}

// ModelInfo answers GET /v1/models/{name}.
type ModelInfo struct {
	Name           string               `json:"name"`
	Kind           string               `json:"kind" enum:"ddpm,rdm,table,vae,svae,mvae,ae"`
	About          string               `json:"about,omitempty"`
	Digest         string               `json:"digest" doc:"The SHA-256 of model.json, which holds those of the other files."`
	Dimension      int                  `json:"dimension" doc:"The numbers in a sample."`
	Columns        []string             `json:"columns,omitempty"`
	Types          []schema.Column      `json:"types,omitempty" doc:"What each column of a table holds. Bounds and steps of times are seconds."`
	Frame          []models.FrameColumn `json:"frame,omitempty" doc:"For pytubular: the names and dtypes of the DataFrame that was learned."`
	Geometry       *models.Geometry     `json:"geometry,omitempty"`
	Image          *schema.Image        `json:"image,omitempty"`
	Classes        *schema.Column       `json:"classes,omitempty" doc:"The values that given takes for label, with their names if they have any."`
	Center         []float64            `json:"center,omitempty" doc:"With scale, the model's units: data = center + scale·x."`
	Scale          float64              `json:"scale,omitempty"`
	Manifold       *Space               `json:"manifold,omitempty"`
	Angles         space.Angles         `json:"angles,omitempty" enum:"latlon,degrees,radians"`
	LongitudeFirst []int                `json:"longitude_first,omitempty" doc:"The columns, from 0, that hold a longitude ahead of its latitude."`
	Rotations      []space.RotationForm `json:"rotations,omitempty" doc:"How each so3 factor is written: a quaternion's order such as wxyz, a matrix by rows or columns, or quaternion (xyzw) and matrix (by rows) where no names told the order."`
	Places         []Place              `json:"places,omitempty" doc:"The columns, from 0, of each place on the Earth, in degrees."`
	Turns          []Turn               `json:"turns,omitempty" doc:"The columns that are angles and go round."`
	Latent         *Space               `json:"latent,omitempty"`
	Prior          string               `json:"prior,omitempty" enum:"ddpm,rdm" doc:"The kind of the diffusion on an autoencoder's latents."`
	Samplers       []SamplerInfo        `json:"samplers" doc:"The first is the default."`
	Surface        bool                 `json:"surface,omitempty" doc:"The model, or the coordinates in its table, lie on s2 or t2."`
	Routes         []string             `json:"routes" doc:"The routes below this address that the model answers."`
}

// Place names the two columns of a map.
type Place struct {
	Longitude int `json:"longitude"`
	Latitude  int `json:"latitude"`
}

// Turn is the way in which a column writes its angles.
type Turn struct {
	Column int     `json:"column" doc:"From 0."`
	Low    float64 `json:"low" doc:"With high, one turn: from 0 or from half a turn below it, in degrees or in radians."`
	High   float64 `json:"high"`
}

// SamplerInfo describes a sampler at its usual number of steps.
type SamplerInfo struct {
	Name        string `json:"name"`
	Evaluations int    `json:"evaluations"`
	TakesStart  bool   `json:"takes_start"`
	MaxN        int    `json:"max_n" doc:"The most samples in one answer as JSON, CSV or .npy."`
}

// Space is a product of spaces of constant curvature.
type Space struct {
	Signature   string   `json:"signature" doc:"As --manifold takes it."`
	Dimension   int      `json:"dimension"`
	Coordinates int      `json:"coordinates" doc:"The numbers in a point."`
	Factors     []Factor `json:"factors"`
}

// Factor is one space of a product.
type Factor struct {
	Kind      string   `json:"kind" enum:"euclidean,torus,sphere,hyperboloid,poincare-ball,projected-sphere,sign-free,rotations"`
	Dimension int      `json:"dimension"`
	Curvature float64  `json:"curvature"`
	Radius    *float64 `json:"radius" doc:"1/√|curvature|, or null where that is 0."`
}

// Error is the body of every answer with a status of 400 or more.
type Error struct {
	Message string  `json:"error" doc:"The cause and the cure."`
	Code    string  `json:"code" doc:"Stable, for programs to match on."`
	Param   *string `json:"param" doc:"The field at fault, where there is one."`
}
