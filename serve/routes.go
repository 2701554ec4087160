package serve

import (
	"net/http"
	"reflect"
	"sync"

	"github.com/labstack/echo/v4"

	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/plots/view"
)

// A route is a POST under /v1. The router, the models' descriptions and the OpenAPI document all read this table.
type route struct {
	name, summary string
	// applies is nil for a route that needs no model, and else says why a model cannot answer it.
	applies func(models.Model) error
	// formats begins with the default.
	formats []format
	handler
	response any
}

// A handler turns a call's body into a job, or refuses it.
type handler struct {
	requestType reflect.Type
	request     fieldList
	prepare     func(*call) (job, error)
}

func handle[Request any](prepare func(*call, *Request) (job, error)) handler {
	fields := fieldsOf(reflect.TypeFor[Request]())
	return handler{reflect.TypeFor[Request](), fields, func(c *call) (job, error) {
		var request Request
		if err := fields.fill(&request, c); err != nil {
			return job{}, err
		}
		return prepare(c, &request)
	}}
}

// needs has a route apply to the models that have a capability.
func needs[Capability any](find func(models.Model) (Capability, error)) func(models.Model) error {
	return func(m models.Model) error {
		_, err := find(m)
		return err
	}
}

func routes() []route {
	tables, pictures := []format{asJSON, asCSV, asNPY}, []format{asJSON, asCSV, asNPY, asPNG}
	always, autoencoder := func(models.Model) error { return nil }, needs(models.AsCoder)
	return []route{
		{"sample", "Draw samples, or stream the particles that become them", always, append(pictures, asNDJSON, asGeoJSON), handle(sample), SampleResponse{}},
		{"impute", "Fill the gaps in rows", needs(models.AsConditional), tables, handle(impute), ImputeResponse{}},
		{"log-density", "The log-density of points, or a bound on it", needDensity, tables, handle(logDensity), LogDensityResponse{}},
		{"density-grid", "The log-density of two columns, on a grid that frames their mass", view.CheckModel, pictures, handle(densityGrid), DensityGridResponse{}},
		{"score", "The score of the noised data, at points or on a grid", needs(models.DiffusionOf), tables, handle(score), ScoreResponse{}},
		{"phase", "The phase curves of `tubular phase`", needs(models.PhaseSubject), []format{asJSON}, handle(phaseCurves), PhaseResponse{}},
		{"local-dimension", "The dimension that the denoiser shows, at each scale and point", needs(models.FlatOf), tables, handle(localDimension), LocalDimensionResponse{}},
		{"encode", "The latent points of images or rows", autoencoder, tables, handle(encode), EncodeResponse{}},
		{"decode", "The images or rows of latent points", autoencoder, pictures, handle(decodeLatents), DecodeResponse{}},
		{"interpolate", "Decode the geodesic between two latent points", autoencoder, pictures, handle(interpolate), InterpolateResponse{}},
		{"radius", "The injectivity radius of a cloud, as `tubular radius` gives it", nil, []format{asJSON}, handle(radius), RadiusResponse{}},
		{"dimension", "The intrinsic dimension of a cloud, as `tubular dimension` gives it", nil, tables, handle(intrinsicDimension), DimensionResponse{}},
		{"distance", "The Wasserstein distance between two clouds, as `tubular distance` gives it", nil, []format{asJSON}, handle(distance), DistanceResponse{}},
		{"embed", "A graph, a distance matrix or a cloud as points of a curved space", nil, []format{asJSON, asCSV}, handle(embed), EmbedResponse{}},
		{"tube", "Each query's nearest point on a shape, and the share inside its tube", nil, tables, handle(tube), TubeResponse{}},
	}
}

func (r route) path() string {
	if r.applies == nil {
		return "/v1/" + r.name
	}
	return "/v1/models/:name/" + r.name
}

// api is a server and what its routes remember, which is only what they would compute again.
type api struct {
	*Server
	// grids holds each model's *sharedGrid of the default size.
	grids sync.Map
}

// addAPI registers the routes under /v1, each behind the guards.
func (s *Server) addAPI(router *echo.Echo, guards ...echo.MiddlewareFunc) {
	a := &api{Server: s}
	router.Match(reads, "/v1/models", s.listModels, guards...)
	router.Match(reads, "/v1/models/:name", s.describeModel, guards...)
	for _, r := range routes() {
		router.Add(http.MethodPost, r.path(), func(c echo.Context) error { return a.answer(c, r) }, guards...)
	}
}
