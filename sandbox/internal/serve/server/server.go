// Package server listens, routes each request to a namespace's pipeline or to the control API, and
// shuts down. It is the only package that knows Echo.
package server

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/internal/config/accounts"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/namespace"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/wire"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider/apis"
	"github.com/paysandbox/paysandbox/sandbox/internal/serve/controlapi"
	"github.com/paysandbox/paysandbox/sandbox/internal/version"
)

const (
	idleTimeout = 2 * time.Minute
	// shutdownTime is how long requests get to finish once their waits have been ended.
	shutdownTime = 500 * time.Millisecond
)

// Config sets up a server. The zero value serves both APIs and the default accounts on a free
// loopback port.
type Config struct {
	// Its Fixtures follow the default accounts. Its APIs, if nil, are all of them.
	namespace.Config

	Listen string
	// TLSListen, if set, also serves HTTPS there, with TLS.
	TLSListen string
	TLS       *tls.Config
	// BeforeServing, if set, runs once the addresses are taken and before any request is answered.
	BeforeServing func() error

	AdminToken string
	AllowHosts []string
	// NoKeepAlive gives each request a connection of its own, so that an HTTP library cannot resend in silence.
	NoKeepAlive bool
	// ReadTimeout is how long a client may take to send a request. Zero means wire.Patience.
	ReadTimeout time.Duration
}

// ListenError is a failure to take an address.
type ListenError struct {
	// TLS is true if the address was TLSListen.
	TLS bool
	Err error
}

func (e *ListenError) Error() string { return e.Err.Error() }
func (e *ListenError) Unwrap() error { return e.Err }

// Server is a running sandbox.
type Server struct {
	// URL and TLSURL are origins that work on this machine. TLSURL is empty without TLSListen.
	URL, TLSURL string
	Namespaces  *namespace.Registry

	http       *http.Server
	handling   sync.RWMutex   // read-locked by each request, so that Close can wait for them all
	goroutines sync.WaitGroup // accept loops and connections
	closing    sync.Once
}

// Start returns once the server accepts connections.
func Start(config Config) (*Server, error) {
	defaults, err := apis.DefaultAccounts()
	if err != nil {
		return nil, err
	}
	config.Fixtures = slices.Concat([]accounts.File{defaults}, config.Fixtures)
	if config.APIs == nil {
		config.APIs = apis.All()
	}
	s := &Server{}
	if s.Namespaces, err = namespace.NewRegistry(config.Config); err != nil {
		return nil, err
	}
	router := newRouter(&controlapi.API{
		Namespaces: s.Namespaces, AdminToken: config.AdminToken, AllowHosts: config.AllowHosts, Version: version.String(),
	})
	s.http = &http.Server{
		Handler: http.HandlerFunc(func(writer http.ResponseWriter, request *http.Request) {
			s.handling.RLock()
			defer s.handling.RUnlock()
			router.ServeHTTP(writer, request)
		}),
		// net/http lifts the read deadline once the body is read, so it does not cut a held request short.
		ReadTimeout: cmp.Or(config.ReadTimeout, wire.Patience), IdleTimeout: idleTimeout,
		ConnState: s.track,
		// It would only report failed TLS handshakes, on the stderr of a user's test.
		ErrorLog: log.New(io.Discard, "", 0),
	}
	s.http.SetKeepAlivesEnabled(!config.NoKeepAlive)

	listeners, err := s.listen(config)
	if err != nil {
		for _, listener := range listeners {
			_ = listener.Close()
		}
		s.Close()
		return nil, err
	}
	for _, listener := range listeners {
		s.goroutines.Go(func() { _ = s.http.Serve(listener) })
	}
	return s, nil
}

// listen takes the addresses. Even with an error it returns those that it took.
func (s *Server) listen(config Config) (listeners []net.Listener, err error) {
	plain, err := net.Listen("tcp", cmp.Or(config.Listen, "127.0.0.1:0"))
	if err != nil {
		return nil, &ListenError{Err: err}
	}
	s.URL, listeners = origin("http", plain), append(listeners, plain)
	if config.TLSListen != "" {
		// HTTP/2 is not offered: a fault needs a connection of its own to break.
		secure, err := tls.Listen("tcp", config.TLSListen, config.TLS)
		if err != nil {
			return listeners, &ListenError{TLS: true, Err: err}
		}
		s.TLSURL, listeners = origin("https", secure), append(listeners, secure)
	}
	if config.BeforeServing != nil {
		err = config.BeforeServing()
	}
	return listeners, err
}

func origin(scheme string, listener net.Listener) string {
	bound := *listener.Addr().(*net.TCPAddr)
	if bound.IP.IsUnspecified() {
		// Not "localhost", which some clients resolve to ::1 alone.
		bound.IP = net.IPv4(127, 0, 0, 1)
	}
	return fmt.Sprintf("%s://%s", scheme, &bound)
}

func (s *Server) track(_ net.Conn, state http.ConnState) {
	switch state {
	case http.StateNew:
		s.goroutines.Add(1)
	case http.StateClosed, http.StateHijacked:
		s.goroutines.Done()
	}
}

// Close lets held requests go, gives them a moment to be answered, and returns when nothing of the
// server runs. http.Server.Shutdown is not used, because it polls and waits for connections that
// were opened but never used.
func (s *Server) Close() {
	s.closing.Do(func() {
		ctx, cancel := context.WithTimeout(context.Background(), shutdownTime)
		defer cancel()
		defer context.AfterFunc(ctx, func() { _ = s.http.Close() })()
		s.Namespaces.Close(ctx)

		s.handling.Lock()
		_ = s.http.Close()
		s.handling.Unlock()
		s.goroutines.Wait()
	})
}
