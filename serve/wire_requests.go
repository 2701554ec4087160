package serve

import "github.com/tubular/tubular/diffusion/phase"

// The tags of the wire types are the one description of each field: requests are checked against them, and
// the OpenAPI document is made from them. A field is required unless it may be omitted. A request's
// first field, if it is an Upload, is the one that a file in the body fills.

// SampleRequest is the body of POST /v1/models/{name}/sample.
type SampleRequest struct {
	N           *int           `json:"n,omitempty" min:"1" doc:"The number of samples: by default 1,000, or 100 images. The first k are those of a request for k."`
	Seed        *uint64        `json:"seed,omitempty" doc:"Drawn at random if left out."`
	Sampler     string         `json:"sampler,omitempty" doc:"One of the model's samplers; by default its first, or with a start, ddpm."`
	Steps       *int           `json:"steps,omitempty" min:"1" max:"1000" doc:"The diffusion's network calls for each sample; by default the sampler's own."`
	Start       *int           `json:"start,omitempty" min:"1" max:"1000" doc:"Start late, from N(0, I) at this DDPM step."`
	Frames      *int           `json:"frames,omitempty" min:"2" max:"1001" doc:"For NDJSON, the most frames, spread evenly over the calls; by default 50."`
	Given       map[string]any `json:"given,omitempty" doc:"Conditions by column: a value, a list of labels, or [low, high] with null for an open end."`
	PlotColumns Names          `json:"plot_columns,omitempty" doc:"For a PNG, the two columns to show, across and up."`
	Region      string         `json:"region,omitempty" doc:"For a PNG of places, the map's frame in degrees, as SOUTH:NORTH,WEST:EAST."`
	Layout
}

// Layout arranges a grid of images.
type Layout struct {
	Across *int `json:"across,omitempty" min:"1" doc:"For a PNG of images, how many go in a row."`
}

// Picking chooses among the columns of uploaded files.
type Picking struct {
	Columns string `json:"columns,omitempty" doc:"The columns to take from a file, with commas between: names, numbers from 1, or ranges such as 3-9."`
}

// LogDensityRequest is the body of POST /v1/models/{name}/log-density.
type LogDensityRequest struct {
	Points Upload  `json:"points" cells:"any" doc:"In the model's columns. Pixels run from 0 to 1 or to 255."`
	Seed   *uint64 `json:"seed,omitempty" doc:"For a lower bound. Drawn at random if left out."`
	Draws  *int    `json:"draws,omitempty" min:"1" max:"10000" doc:"For a lower bound, the importance samples for each row; by default 500."`
	Given  Names   `json:"given,omitempty" doc:"Columns to take as known, so that the log-density is that of the others."`
	Picking
}

// ImputeRequest is the body of POST /v1/models/{name}/impute.
type ImputeRequest struct {
	Points Upload  `json:"points" cells:"any" doc:"Rows with the model's columns, and null in the gaps."`
	Draws  *int    `json:"draws,omitempty" min:"1" max:"10000" doc:"Copies of the rows with their gaps drawn at random; by default one, with the best values."`
	Seed   *uint64 `json:"seed,omitempty" doc:"For draws. Drawn at random if left out."`
	Picking
}

// DensityGridRequest is the body of POST /v1/models/{name}/density-grid.
type DensityGridRequest struct {
	Rows    *int           `json:"rows,omitempty" min:"2" max:"360" doc:"By default 90, or the most that the limits allow. The grid gets as many columns, and a map twice as many."`
	Columns Names          `json:"columns,omitempty" doc:"The two columns to show, across and up: by default a place, or the first two."`
	Region  string         `json:"region,omitempty" doc:"A map's frame in degrees, as SOUTH:NORTH,WEST:EAST; by default round the mass."`
	Given   map[string]any `json:"given,omitempty" doc:"Conditions by column, as for samples."`
	Samples *int           `json:"samples,omitempty" min:"1000" max:"5000000" doc:"For an estimate from samples: by default 5,000 to 200,000, by their cost and within the limits."`
}

// ScoreRequest is the body of POST /v1/models/{name}/score.
type ScoreRequest struct {
	Points Upload   `json:"points,omitzero" doc:"In the model's columns, or for an autoencoder in those of its prior."`
	Sigma  *float64 `json:"sigma" doc:"The noise level: in the data's units for a ddpm, and in the standard space's for an rdm."`
	Grid   *int     `json:"grid,omitempty" min:"2" max:"512" doc:"In place of points, the side of a grid over the first two columns, or over s2 or t2; by default 32."`
	Picking
}

// PhaseRequest is the body of POST /v1/models/{name}/phase.
type PhaseRequest struct {
	Particles *int          `json:"particles,omitempty" min:"50" max:"20000" doc:"Samples in each reverse run: by default 1,000, or the most that the limits allow."`
	Seed      *uint64       `json:"seed,omitempty" doc:"Drawn at random if left out."`
	Starts    []phase.Start `json:"starts,omitempty" doc:"The laws to start late from: standard, scaled, gaussian; by default all."`
	TubeRadii []float64     `json:"tube_radii,omitempty" doc:"Up to 8 more tubes to watch, in the data's units."`
	Brief     bool          `json:"brief,omitempty" doc:"Make a tenth of the network calls, as is done anyway where the limits allow no more."`
	Class     *int          `json:"class,omitempty" min:"0" doc:"For a network with a class input, the class to take; by default 0."`
}

// EncodeRequest is the body of POST /v1/models/{name}/encode.
type EncodeRequest struct {
	Points Upload `json:"points" doc:"Rows in the model's columns, or images. Pixels run from 0 to 1 or to 255."`
	Picking
}

// DecodeRequest is the body of POST /v1/models/{name}/decode.
type DecodeRequest struct {
	Latents Upload `json:"latents" doc:"Points of the latent space."`
	Layout
	Picking
}

// InterpolateRequest is the body of POST /v1/models/{name}/interpolate.
type InterpolateRequest struct {
	N    *int      `json:"n,omitempty" min:"2" max:"10000" doc:"The number of points on the geodesic, with its ends; by default 12."`
	Seed *uint64   `json:"seed,omitempty" doc:"For an end that is left out. Drawn at random if left out too."`
	From []float64 `json:"from,omitempty" doc:"A latent point; by default that of the seed's first sample."`
	To   []float64 `json:"to,omitempty" doc:"A latent point; by default that of the seed's second sample."`
	Layout
}

// RadiusRequest is the body of POST /v1/radius, where a JSON object without points is a file of them.
type RadiusRequest struct {
	Points Upload `json:"points" body:"file" doc:"The cloud to measure."`
	Smoothing
	Picking
}

// TubeRequest is the body of POST /v1/tube.
type TubeRequest struct {
	Queries Upload `json:"queries" doc:"The points to set beside the shape."`
	Data    Upload `json:"data,omitzero" doc:"The cloud to fit a shape to."`
	Shape   string `json:"shape,omitempty" doc:"A known shape in place of data, such as torus:R=3,r=1."`
	Smoothing
	Picking
}

// Smoothing asks for the data's shape at a scale.
type Smoothing struct {
	Scale *float64 `json:"scale,omitempty" doc:"Smooth the data's shape at this length, in its own units, so that finer detail does not count."`
}
