package serve

import (
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"
)

// contentPolicy lets the site load its own files, run its own WASM and show the pictures that it
// makes, and nothing else.
const contentPolicy = "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; worker-src 'self'; style-src 'self'; " +
	"img-src 'self' blob:; manifest-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

func secureHeaders(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		header := c.Response().Header()
		header.Set("Content-Security-Policy", contentPolicy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		return next(c)
	}
}

// shareWithOrigins is CORS. It comes before the other guards, so that a page can read their
// refusals, and because a preflight request carries no token.
func (s *Server) shareWithOrigins(next echo.HandlerFunc) echo.HandlerFunc {
	if len(s.policy.origins) == 0 {
		return next
	}
	exposed := strings.Join(exposedHeaders, ", ")
	return func(c echo.Context) error {
		request, header := c.Request(), c.Response().Header()
		header.Add("Vary", "Origin")
		if !s.policy.sharesWith(request) {
			return next(c)
		}
		header.Set("Access-Control-Allow-Origin", request.Header.Get("Origin"))
		if request.Method != http.MethodOptions {
			header.Set("Access-Control-Expose-Headers", exposed)
			return next(c)
		}
		header.Set("Access-Control-Allow-Methods", "GET, HEAD, POST")
		header.Set("Access-Control-Allow-Headers", "Accept, Authorization, Content-Encoding, Content-Type")
		header.Set("Access-Control-Max-Age", "600")
		return c.NoContent(http.StatusNoContent)
	}
}

func (p policy) sharesWith(r *http.Request) bool {
	return slices.Contains(p.origins, r.Header.Get("Origin"))
}

var crossOrigin = http.NewCrossOriginProtection()

// checkOrigin keeps out the other sites that are open in a user's browser. They can post to
// loopback, and read the answer too if they point their own name at it, which shows in Host.
func (s *Server) checkOrigin(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		if !s.policy.answersTo(c.Request().Host) {
			return refuse(http.StatusForbidden, "forbidden_host", "", "this server does not answer to that host name; start it with --allow-host NAME")
		}
		if crossOrigin.Check(c.Request()) != nil && !s.policy.sharesWith(c.Request()) {
			return refuse(http.StatusForbidden, "cross_origin", "", "pages of other sites may not post here; start the server with --allow-origin for that site")
		}
		return next(c)
	}
}

func (s *Server) checkToken(next echo.HandlerFunc) echo.HandlerFunc {
	if s.policy.Token == "" {
		return next
	}
	// Comparing digests hides the token's length too.
	want := sha256.Sum256([]byte(s.policy.Token))
	return func(c echo.Context) error {
		scheme, token, _ := strings.Cut(c.Request().Header.Get("Authorization"), " ")
		if got := sha256.Sum256([]byte(token)); !strings.EqualFold(scheme, "Bearer") || subtle.ConstantTimeCompare(got[:], want[:]) != 1 {
			c.Response().Header().Set("WWW-Authenticate", "Bearer")
			return refuse(http.StatusUnauthorized, "unauthorized", "", "this server needs its token; send it as Authorization: Bearer TOKEN")
		}
		return next(c)
	}
}

// checkOperator admits those who hold the token or, where there is none, the server's own machine.
func (s *Server) checkOperator(next echo.HandlerFunc) echo.HandlerFunc {
	if s.policy.Token != "" {
		return s.checkToken(next)
	}
	return func(c echo.Context) error {
		r := c.Request()
		if relayed(r) || !parseAddress(r.RemoteAddr).IsLoopback() || !namesLoopback(hostName(r.Host)) {
			return refuse(http.StatusForbidden, "forbidden", "", "only the server's own machine may read this; to read it from elsewhere, start the server with TUBULAR_TOKEN set")
		}
		return next(c)
	}
}
