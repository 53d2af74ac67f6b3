package webhook

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

const (
	// AnswerTime is how long a receiver has to answer an attempt.
	AnswerTime = 10 * time.Second
	// maxAnswer is how much of a receiver's body is kept.
	maxAnswer       = 1 << 10
	maxAnswerHeader = 64 << 10
)

var errNoAnswer = fmt.Errorf("no answer within %v", AnswerTime)

// Request is what one attempt sends.
type Request struct {
	Delivery ID
	Event    string
	URL      string
	Header   http.Header
	Body     []byte

	// gate is set in a burst.
	gate *gate
	// onStatus, if set, is called as soon as the receiver's status is known.
	onStatus func(status int)
}

func (r Request) tellStatus(status int) {
	if r.onStatus != nil {
		r.onStatus(status)
	}
}

// Answer is a receiver's status, and the start of its body.
type Answer struct {
	Status int
	Body   string
}

// Poster posts webhooks to addresses on this machine or a private network, so that a production URL
// left in a test never gets a webhook for a fake payment.
type Poster struct {
	// AllowHosts names the hosts that may have any address.
	AllowHosts []string
	// local, in tests, stands in for isLocal.
	local func(netip.Addr) bool
}

// refusedError is the guard's refusal. No attempt was made, and none will be.
type refusedError struct{ reason string }

func (e *refusedError) Error() string { return e.reason }

// CheckURL returns an error unless a URL is one that HTTP can reach.
func CheckURL(given string) error {
	if parsed, err := url.Parse(given); err != nil || parsed.Hostname() == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return fmt.Errorf("%q is not a URL that starts with http:// or https://", text.Clip(given, 200))
	}
	return nil
}

// Post makes one POST on a connection of its own, where net/http never resends in silence. It uses no
// proxy and follows no redirect.
func (p Poster) Post(ctx context.Context, request Request) (Answer, error) {
	if err := CheckURL(request.URL); err != nil {
		return Answer{}, &refusedError{err.Error()}
	}
	post, err := http.NewRequestWithContext(ctx, http.MethodPost, request.URL, bytes.NewReader(request.Body))
	if err != nil {
		return Answer{}, err
	}
	var gated *gatedBody
	if request.gate != nil && len(request.Body) > 0 {
		gated = &gatedBody{rest: request.Body, gate: request.gate}
		post.Body, post.GetBody = io.NopCloser(gated), nil
	}
	maps.Copy(post.Header, request.Header)
	post.Header.Set("User-Agent", "paysandbox")
	dialer := net.Dialer{Control: p.guard(post.URL.Hostname())}
	client := http.Client{
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			DisableKeepAlives: true, DisableCompression: true, MaxResponseHeaderBytes: maxAnswerHeader,
			// The transport's own context would let a dial outlive the attempt.
			DialContext: func(_ context.Context, network, address string) (net.Conn, error) {
				return dialer.DialContext(ctx, network, address)
			},
		},
	}
	defer client.CloseIdleConnections() // ends a TLS handshake that is still under way
	response, err := client.Do(post)
	if err != nil {
		if errors.Is(context.Cause(ctx), context.DeadlineExceeded) {
			return Answer{}, errNoAnswer
		}
		if wrapped, ok := errors.AsType[*url.Error](err); ok {
			err = wrapped.Err // the delivery already shows its URL
		}
		return Answer{}, err
	}
	if gated != nil && !gated.whole.Load() {
		// A receiver that answers first and reads later has lost the event through no fault of its own.
		_ = response.Body.Close()
		request.gate.pass()
		request.gate = nil
		return p.Post(ctx, request)
	}
	defer response.Body.Close()
	request.tellStatus(response.StatusCode)
	// The status is the answer, whatever becomes of the body.
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxAnswer))
	return Answer{response.StatusCode, string(body)}, nil
}

// guard judges each address just before it is dialled, so it does not matter what a name resolves
// to at any other moment.
func (p Poster) guard(host string) func(network, address string, _ syscall.RawConn) error {
	if slices.ContainsFunc(p.AllowHosts, func(allowed string) bool { return plainHost(allowed) == plainHost(host) }) {
		return nil
	}
	local := p.local
	if local == nil {
		local = isLocal
	}
	return func(_, address string, _ syscall.RawConn) error {
		target, err := netip.ParseAddrPort(address)
		if err != nil || local(target.Addr()) {
			return err
		}
		return &refusedError{fmt.Sprintf("%s is neither a loopback nor a private address; to send there, start the sandbox with --allow-webhook-host %s",
			target.Addr(), text.Printable(host))}
	}
}

func plainHost(host string) string { return strings.ToLower(strings.Trim(host, " [].")) }

func isLocal(address netip.Addr) bool {
	address = address.Unmap().WithZone("")
	// Amazon keeps its metadata service in the private IPv6 range, not the link-local one.
	metadata := netip.MustParsePrefix("fd00:ec2::/32").Contains(address)
	// The unspecified address, which servers print as theirs, leads to this machine.
	return address.IsLoopback() || address.IsUnspecified() || address.IsPrivate() && !metadata
}
