package serve

import (
	"crypto/sha256"
	"crypto/subtle"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/labstack/echo/v4"
)

// contentPolicy lets the site load its own files and run its own WASM, and nothing else.
const contentPolicy = "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; worker-src 'self'; style-src 'self'; " +
	"img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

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

var crossOrigin = http.NewCrossOriginProtection()

// checkOrigin keeps out the other sites that are open in a user's browser. They can post to
// loopback, and read the answer too if they point their own name at it, which shows in Host.
func (s *Server) checkOrigin(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		if s.config.Token == "" && !namesLoopback(c.Request().Host) {
			return refuse(http.StatusForbidden, "forbidden_host", "", "this server answers only as localhost; to serve another name, start it with TUBULAR_TOKEN set")
		}
		if crossOrigin.Check(c.Request()) != nil {
			return refuse(http.StatusForbidden, "cross_origin", "", "pages of other sites may not post here; use this server's own page, or a client outside the browser")
		}
		return next(c)
	}
}

func namesLoopback(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	return strings.EqualFold(name, "localhost") || net.ParseIP(name).IsLoopback()
}

func (s *Server) checkToken(next echo.HandlerFunc) echo.HandlerFunc {
	if s.config.Token == "" {
		return next
	}
	// Comparing digests hides the token's length too.
	want := sha256.Sum256([]byte(s.config.Token))
	return func(c echo.Context) error {
		scheme, token, _ := strings.Cut(c.Request().Header.Get("Authorization"), " ")
		if got := sha256.Sum256([]byte(token)); !strings.EqualFold(scheme, "Bearer") || subtle.ConstantTimeCompare(got[:], want[:]) != 1 {
			c.Response().Header().Set("WWW-Authenticate", "Bearer")
			return refuse(http.StatusUnauthorized, "unauthorized", "", "this server needs its token; send it as Authorization: Bearer TOKEN")
		}
		return next(c)
	}
}
