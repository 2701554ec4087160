package serve

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"runtime/debug"

	"github.com/labstack/echo/v4"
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
	r := &refusal{status, Error{Message: fmt.Sprintf(format, args...), Code: code}}
	if param != "" {
		r.body.Param = &param
	}
	return r
}

func (s *Server) sendError(err error, c echo.Context) {
	if c.Response().Committed {
		return
	}
	r, _ := errors.AsType[*refusal](s.explain(err))
	if r.status == http.StatusServiceUnavailable {
		c.Response().Header().Set("Retry-After", "1")
	}
	_ = c.JSON(r.status, r.body)
}

// explain turns any error into a refusal. One that is not the client's doing goes only to the log.
func (s *Server) explain(err error) error {
	if _, ok := errors.AsType[*refusal](err); ok {
		return err
	}
	switch {
	case errors.Is(err, echo.ErrNotFound):
		return refuse(http.StatusNotFound, "not_found", "", "there is no such route; the API has /v1/models, /v1/models/{name}/sample and /v1/radius")
	case errors.Is(err, echo.ErrMethodNotAllowed):
		return refuse(http.StatusMethodNotAllowed, "method_not_allowed", "", "this route takes another method; see the Allow header")
	case errors.Is(err, os.ErrDeadlineExceeded):
		return refuse(http.StatusRequestTimeout, "timeout", "", "the body took too long to arrive; compress it with gzip")
	case errors.Is(err, context.DeadlineExceeded):
		return refuse(http.StatusUnprocessableEntity, "timeout", "", "the work took longer than the limit of %v; ask for less, or use the command", s.config.Limits.Work)
	case errors.Is(err, context.Canceled):
		return refuse(statusClientLeft, "cancelled", "", "the client left")
	}
	s.config.Log.Error("request failed", "error", err)
	return refuse(http.StatusInternalServerError, "internal", "", "the server failed; its log has the cause")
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

// blameClient puts an error down to the request's content, unless time ran out or the client left.
func blameClient(err error, status int, code, param string) error {
	if errors.Is(err, os.ErrDeadlineExceeded) || errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled) {
		return err
	}
	return refuse(status, code, param, "%v", err)
}
