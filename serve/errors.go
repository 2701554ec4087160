package serve

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"runtime/debug"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/models/onnx"
)

// statusClientLeft is nginx's status for the log; nobody is there to receive it.
const statusClientLeft = 499

// refusal is an Error and the status that it is sent with.
type refusal struct {
	status int
	body   Error
}

func (r *refusal) Error() string { return r.body.Message }

// refuse makes an error for the client. param is the field at fault, or "".
func refuse(status int, code, param, format string, args ...any) error {
	return newRefusal(status, code, param, format, args...)
}

func newRefusal(status int, code, param, format string, args ...any) *refusal {
	r := &refusal{status, Error{Message: fmt.Sprintf(format, args...), Code: code}}
	if param != "" {
		r.body.Param = new(fmt.Sprintf("%.100s", param))
	}
	return r
}

func invalid(param, format string, args ...any) error {
	return refuse(http.StatusBadRequest, "invalid_value", param, format, args...)
}

func (s *Server) sendError(err error, c echo.Context) {
	if c.Response().Committed {
		return
	}
	r, header := s.explain(err), c.Response().Header()
	if r.status == http.StatusServiceUnavailable {
		header.Set("Retry-After", "1")
	}
	// With its length, the answer is whole before linger ends.
	text, _ := json.Marshal(r.body)
	header.Set("Content-Length", strconv.Itoa(len(text)+1))
	if length := c.Request().ContentLength; length < 0 || length > shortBody {
		header.Set("Connection", "close")
	}
	_ = c.JSONBlob(r.status, append(text, '\n'))
}

// explain turns any error into a refusal. One that is not the client's doing goes only to the log.
func (s *Server) explain(err error) *refusal {
	if r, ok := errors.AsType[*refusal](err); ok {
		return r
	}
	if bad, ok := errors.AsType[*models.RequestError](err); ok {
		return newRefusal(http.StatusBadRequest, "invalid_value", bad.Param, "%v", bad)
	}
	switch {
	case errors.Is(err, echo.ErrNotFound):
		return newRefusal(http.StatusNotFound, "not_found", "", "there is no such route; /openapi.json lists them")
	case errors.Is(err, echo.ErrMethodNotAllowed):
		return newRefusal(http.StatusMethodNotAllowed, "method_not_allowed", "", "this route takes another method; see the Allow header")
	case errors.Is(err, os.ErrDeadlineExceeded):
		return newRefusal(http.StatusRequestTimeout, "timeout", "", "the body took too long to arrive; compress it with gzip")
	case errors.Is(err, context.DeadlineExceeded):
		return newRefusal(http.StatusUnprocessableEntity, "timeout", "", "the work took longer than the limit of %v; ask for less, or use the command", s.config.Limits.Work)
	case errors.Is(err, context.Canceled):
		return newRefusal(statusClientLeft, "cancelled", "", "the client left")
	}
	s.config.Log.Error("request failed", "error", err)
	if errors.Is(err, onnx.ErrRuntime) && s.config.Device.Lost() != nil {
		return newRefusal(http.StatusServiceUnavailable, deviceLost, "", "the server has lost its GPU; try again, on another replica or once it has restarted")
	}
	return newRefusal(http.StatusInternalServerError, "internal", "", "the server failed; its log has the cause")
}

// recoverPanic turns a bug into a 500 in the usual form, where net/http would drop the connection.
func recoverPanic(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) (err error) {
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
			}
		}()
		return next(c)
	}
}

// flagsAsFields rewords the cures of the packages that the commands share.
var flagsAsFields = strings.NewReplacer("--columns 1,2", "?columns=1,2", "--edges=false", "?edges=false", "--straight", "?straight=true",
	"--columns", "?columns=", "--tube RADIUS", "tube_radii")

// blameClient puts an error down to the request's content, unless it has another cause.
func blameClient(err error, status int, code, param string) error {
	if _, ok := errors.AsType[*refusal](err); ok {
		return err
	}
	for _, cause := range []error{os.ErrDeadlineExceeded, context.DeadlineExceeded, context.Canceled, onnx.ErrRuntime} {
		if errors.Is(err, cause) {
			return err
		}
	}
	return refuse(status, code, param, "%s", flagsAsFields.Replace(err.Error()))
}
