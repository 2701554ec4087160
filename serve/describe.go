package serve

import (
	"maps"
	"net/http"
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/tubular/tubular/geometry/reach"
	"github.com/tubular/tubular/geometry/space"
	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/plots/view"
)

func (s *Server) listModels(c echo.Context) error {
	list := ModelList{Models: []ModelInfo{}}
	for _, name := range slices.Sorted(maps.Keys(s.config.Models)) {
		list.Models = append(list.Models, s.describe(s.config.Models[name]))
	}
	return c.JSON(http.StatusOK, list)
}

func (s *Server) describeModel(c echo.Context) error {
	m, err := s.findModel(c)
	if err != nil {
		return err
	}
	c.Response().Header().Set(digestHeader, m.Info().Digest)
	return c.JSON(http.StatusOK, s.describe(m))
}

func (s *Server) describe(m models.Model) ModelInfo {
	folder, columns := m.Info(), m.Schema()
	info := ModelInfo{
		Name: folder.Name, Kind: folder.Kind, About: folder.About, Digest: folder.Digest, Geometry: folder.Geometry,
		Dimension: columns.Dimension, Columns: columns.Columns, Image: columns.Image, Center: columns.Center, Scale: columns.Scale,
		Types: columns.Types, Frame: folder.Frame, Samplers: []SamplerInfo{},
	}
	if columns.Classes > 0 {
		info.Classes = new(columns.Column(columns.Dimension))
	}
	if curved := columns.Curved; curved != nil {
		info.Manifold, info.Angles, info.LongitudeFirst = describeSpace(curved.Space), curved.Angles, curved.LongitudeFirst
		info.Rotations = curved.Rotations
	}
	info.Places, info.Turns = describeAngles(view.ColumnsOf(m))
	_, unmapped := view.SurfaceOf(m)
	info.Surface = unmapped == nil
	if coder, ok := m.(models.Coder); ok {
		info.Latent = describeSpace(coder.Design().Space)
		if coder.Prior() != nil {
			info.Prior = coder.Prior().Info().Kind
		}
	}
	for _, name := range m.Samplers() {
		if sampler, err := m.NewSampler(models.Request{Sampler: name}); err == nil {
			_, err := m.NewSampler(models.Request{Sampler: name, Start: 1})
			info.Samplers = append(info.Samplers, SamplerInfo{name, sampler.Evaluations, err == nil, s.config.Limits.most(samplePrice(m, sampler))})
		}
	}
	for _, r := range routes() {
		if r.applies != nil && r.applies(m) == nil {
			info.Routes = append(info.Routes, r.name)
		}
	}
	return info
}

func describeAngles(columns view.Columns) (places []Place, turns []Turn) {
	for _, pair := range columns.Places() {
		places = append(places, Place{pair[0], pair[1]})
	}
	for column := range columns.Dimension {
		if low, high, ok := columns.Turn(column); ok {
			turns = append(turns, Turn{column, low, high})
		}
	}
	return places, turns
}

func describeSpace(s space.Space) *Space {
	described := &Space{Signature: s.String(), Dimension: s.Dim(), Coordinates: s.Width()}
	for _, part := range s.Parts() {
		described.Factors = append(described.Factors, Factor{part.Name(), part.Dim, part.Curvature, reach.Finite(part.Radius())})
	}
	return described
}
