package serve

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/geometry/reach"
)

func (s *Server) radius(c echo.Context) error {
	request, limits := c.Request(), s.config.Limits
	query, err := parseQuery(request, "columns")
	switch {
	case err != nil:
		return err
	case request.ContentLength > limits.FileBytes:
		return refuse(http.StatusRequestEntityTooLarge, "too_large", "", "the file is larger than the limit of %d bytes; send a random subset, or use the command", limits.FileBytes)
	case strings.HasPrefix(request.Header.Get("Content-Type"), "multipart/"):
		return refuse(http.StatusUnsupportedMediaType, "invalid_file", "", "send the file itself as the body, not a form: curl --data-binary @FILE")
	}
	columns := strings.FieldsFunc(strings.Join(query["columns"], ","), func(r rune) bool { return r == ',' })
	return s.measuring.run(request.Context(), limits, cost{bytes: 24 * int64(limits.Values)}, func(ctx context.Context) error {
		table, err := s.readCloud(request.Body, columns)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		result, err := reach.Measure(ctx, table.Points, reach.Options{})
		if err != nil {
			return blameClient(err, http.StatusUnprocessableEntity, "unmeasurable", "")
		}
		return c.JSON(http.StatusOK, RadiusResponse{result, table.Account})
	})
}

func (s *Server) readCloud(body io.Reader, columns []string) (*pointfile.Table, error) {
	limits := s.config.Limits
	table, err := pointfile.Read(body, pointfile.Options{Columns: columns, MaxBytes: limits.FileBytes, MaxPoints: limits.Points, MaxValues: limits.Values})
	if err == nil {
		// net/http notices that a client has left only once the body has been read to its end.
		_, err = io.Copy(io.Discard, io.LimitReader(body, limits.FileBytes))
	}
	switch {
	case errors.Is(err, pointfile.ErrTooLarge):
		return nil, blameClient(err, http.StatusRequestEntityTooLarge, "too_large", "")
	case errors.Is(err, pointfile.ErrNoSuchColumn):
		return nil, blameClient(err, http.StatusBadRequest, "invalid_value", "columns")
	case err != nil:
		return nil, blameClient(err, http.StatusBadRequest, "invalid_file", "")
	case table.Points.Dim > limits.Columns:
		return nil, refuse(http.StatusRequestEntityTooLarge, "too_large", "", "the file has %d columns, and the limit is %d; use the command", table.Points.Dim, limits.Columns)
	}
	return table, nil
}

// parseQuery refuses every parameter but the known ones, so that a misspelt one is not ignored.
func parseQuery(request *http.Request, known ...string) (url.Values, error) {
	query, err := url.ParseQuery(request.URL.RawQuery)
	if err != nil {
		return nil, blameClient(err, http.StatusBadRequest, "invalid_value", "")
	}
	for name := range query {
		if !slices.Contains(known, name) {
			return nil, refuse(http.StatusBadRequest, "unknown_field", name, "this route takes no parameter %q in its address", name)
		}
	}
	return query, nil
}
