package serve

import (
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// Access says who may use a Server. The zero value admits only the programs of its own machine.
type Access struct {
	// Token, if set, must come with every request to the API, as a bearer token.
	Token string
	// Public holds each client to its share, and lets the server face other machines with no token.
	Public bool
	// Rate is a limited client's requests a second. Zero means DefaultRate.
	Rate float64
	// Hosts are the names that the server answers to, besides localhost.
	Hosts []string
	// Proxies are the addresses and CIDR ranges whose X-Forwarded-For is believed.
	Proxies []string
	// Origins are the sites whose pages may call the API.
	Origins []string
}

// LimitsClients reports whether every client is held to its share. Naming a host or a proxy says
// that strangers can come, even to a loopback address, so with no token it counts as Public.
func (a Access) LimitsClients() bool {
	return a.Public || a.Token == "" && len(a.Hosts)+len(a.Proxies) > 0
}

// Listen opens the address, unless other machines could reach it and nothing says that they may.
func (a Access) Listen(address string) (net.Listener, error) {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("cannot listen on %s (%w); give HOST:PORT, such as 127.0.0.1:8080", address, err)
	}
	if !resolved.IP.IsLoopback() && a.Token == "" && !a.Public {
		return nil, fmt.Errorf("%s can be reached from other machines; set TUBULAR_TOKEN to a secret that clients must send, or add --public to admit anyone under rate limits", address)
	}
	// With "tcp", 0.0.0.0 would open every IPv6 address too.
	network := "tcp"
	if resolved.IP.To4() != nil {
		network = "tcp4"
	}
	listener, err := net.ListenTCP(network, resolved)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with --addr", err)
	}
	return listener, nil
}

// policy is an Access, checked and in the form in which requests are compared with it.
type policy struct {
	Access
	hosts, origins []string
	proxies        []netip.Prefix
}

func newPolicy(access Access) (policy, error) {
	p := policy{Access: access}
	var err error
	if p.hosts, err = parseAll(access.Hosts, parseHost); err != nil {
		return p, err
	}
	if p.origins, err = parseAll(access.Origins, parseOrigin); err != nil {
		return p, err
	}
	p.proxies, err = parseAll(access.Proxies, parseProxy)
	return p, err
}

func parseAll[T any](texts []string, parse func(string) (T, error)) ([]T, error) {
	values := make([]T, len(texts))
	for i, text := range texts {
		var err error
		if values[i], err = parse(strings.TrimSpace(text)); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// hostName is the name or address in a Host header, without its port.
func hostName(host string) string {
	return strings.TrimSuffix(strings.ToLower((&url.URL{Host: host}).Hostname()), ".")
}

func parseHost(text string) (string, error) {
	if address, err := netip.ParseAddr(text); err == nil {
		return address.String(), nil
	}
	name := hostName(text)
	if plain, _ := regexp.MatchString(`^[a-z0-9_.-]+$`, name); !plain && net.ParseIP(name) == nil {
		return "", fmt.Errorf("--allow-host %q is no host name; give one in ASCII with no scheme or wildcard, such as api.example.org", text)
	}
	return name, nil
}

// parseOrigin writes an origin as browsers send it.
func parseOrigin(text string) (string, error) {
	origin := strings.TrimSuffix(strings.ToLower(text), "/")
	scheme, host, _ := strings.Cut(origin, "://")
	usualPort, known := map[string]string{"http": ":80", "https": ":443"}[scheme]
	if _, err := parseHost(host); err != nil || !known {
		return "", fmt.Errorf("--allow-origin %q is no origin; name each site with no path or wildcard, such as https://example.org", text)
	}
	return strings.TrimSuffix(origin, usualPort), nil
}

func parseProxy(text string) (netip.Prefix, error) {
	if address, err := netip.ParseAddr(text); err == nil {
		return netip.PrefixFrom(address.Unmap(), address.Unmap().BitLen()), nil
	}
	network, err := netip.ParsePrefix(text)
	if err != nil || network.Bits() == 0 {
		return network, fmt.Errorf("--trust-proxy %q names no proxy; give its address or range, such as 127.0.0.1 or 10.0.0.0/8", text)
	}
	return network, nil
}

// answersTo guards against DNS rebinding, by which a page of another site points its own name at
// this server. That cannot be done with a bare address, and gains nothing against a token.
func (p policy) answersTo(host string) bool {
	name := hostName(host)
	switch {
	case namesLoopback(name) || slices.Contains(p.hosts, name):
		return true
	case net.ParseIP(name) != nil:
		return p.Public || p.Token != ""
	}
	return p.Token != "" && len(p.hosts) == 0
}

func namesLoopback(name string) bool {
	return name == "localhost" || net.ParseIP(name).IsLoopback()
}

// relayed reports whether a request says that it came through a proxy. Anyone can say so, so this
// only ever takes rights away.
func relayed(r *http.Request) bool {
	return slices.ContainsFunc([]string{"X-Forwarded-For", "Forwarded", "X-Real-Ip"}, func(name string) bool { return r.Header[name] != nil })
}

// limits reports whether the request is held to its client's share. A tunnel or proxy that nobody
// named makes a private server public too.
func (p policy) limits(r *http.Request) bool {
	return p.LimitsClients() || p.Token == "" && relayed(r)
}

func (p policy) trusts(address netip.Addr) bool {
	return slices.ContainsFunc(p.proxies, func(network netip.Prefix) bool { return network.Contains(address) })
}

// client is the nearest sender of a request that is not a trusted proxy: an IPv4 address, or an
// IPv6 /64, since one subscriber has all of that. Entries further left are the client's own claims.
func (p policy) client(r *http.Request) netip.Prefix {
	address := parseAddress(r.RemoteAddr)
	for _, hop := range slices.Backward(strings.Split(strings.Join(r.Header["X-Forwarded-For"], ","), ",")) {
		sender := parseAddress(strings.TrimSpace(hop))
		if !p.trusts(address) || !sender.IsValid() {
			break
		}
		address = sender
	}
	network, _ := address.Prefix(min(address.BitLen(), 64))
	return network
}

// parseAddress takes an address with or without a port, and gives the zero Addr for anything else.
func parseAddress(text string) netip.Addr {
	address, _ := netip.ParseAddr(text)
	if withPort, err := netip.ParseAddrPort(text); err == nil {
		address = withPort.Addr()
	}
	return address.Unmap().WithZone("")
}
