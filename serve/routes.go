package serve

import (
	"net/http"

	"github.com/labstack/echo/v4"
)

// addAPI registers the routes under /v1, each behind the guards.
func (s *Server) addAPI(router *echo.Echo, guards ...echo.MiddlewareFunc) {
	router.Match(reads, "/v1/models", s.listModels, guards...)
	router.Match(reads, "/v1/models/:name", s.describeModel, guards...)
	router.Add(http.MethodPost, "/v1/models/:name/sample", s.sample, guards...)
	router.Add(http.MethodPost, "/v1/radius", s.radius, guards...)
}
