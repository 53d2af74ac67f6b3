package controlapi

import (
	"crypto/subtle"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

// guard keeps web pages of other origins out, and checks the admin token.
func (a *API) guard(request *http.Request, public bool) error {
	if host := (&url.URL{Host: request.Host}).Hostname(); !a.answersTo(strings.ToLower(host)) {
		return refusal(http.StatusForbidden,
			"the control API does not answer under the name %q; if it is yours, pass it to --allow-host", text.Clip(host, 253))
	}
	if fromAnotherOrigin(request) {
		return refusal(http.StatusForbidden, "a web page from another origin cannot use the control API")
	}
	if a.AdminToken == "" || public {
		return nil
	}
	scheme, token, _ := strings.Cut(request.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") || subtle.ConstantTimeCompare([]byte(token), []byte(a.AdminToken)) != 1 {
		return refusal(http.StatusUnauthorized, "this sandbox needs its admin token: pass --admin-token, or send Authorization: Bearer TOKEN")
	}
	return nil
}

// answersTo reports whether a host name is one that no stranger's DNS can point here. A name without
// a dot, such as a Compose service's, cannot be registered.
func (a *API) answersTo(host string) bool {
	if _, err := netip.ParseAddr(host); err == nil {
		return true
	}
	return !strings.Contains(host, ".") || strings.HasSuffix(host, ".localhost") || host == "host.docker.internal" ||
		slices.ContainsFunc(a.AllowHosts, func(allowed string) bool {
			return strings.EqualFold((&url.URL{Host: allowed}).Hostname(), host)
		})
}

func fromAnotherOrigin(request *http.Request) bool {
	if origin := request.Header.Get("Origin"); origin != "" {
		parsed, err := url.Parse(origin)
		return err != nil || !strings.EqualFold(parsed.Host, request.Host)
	}
	// Browsers send no Origin with a plain GET. Following a link is harmless: the page cannot read the answer.
	site := request.Header.Get("Sec-Fetch-Site")
	followsLink := request.Method == http.MethodGet && request.Header.Get("Sec-Fetch-Mode") == "navigate"
	return (site == "cross-site" || site == "same-site") && !followsLink
}
