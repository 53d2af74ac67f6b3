// Package wire is the only code that touches a provider request's socket: it reads the body, writes
// an answer whole or in parts, and drops the connection.
package wire

import (
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

// Patience is how long a client may take to send a request, or to take one write of an answer.
const Patience = 30 * time.Second

const (
	// maxTrustedLength is the largest Content-Length that gets its buffer before the bytes arrive.
	maxTrustedLength  = 64 << 10
	maxHintCharacters = 1000
	// discardTime is how long the rest of a body past its limit may delay the refusal.
	discardTime = 2 * time.Second
)

// Conn is one request's use of its connection.
type Conn struct {
	writer  http.ResponseWriter
	request *http.Request
}

// New wraps the arguments of an HTTP/1 handler.
func New(writer http.ResponseWriter, request *http.Request) Conn { return Conn{writer, request} }

// ReadBody reads up to limit bytes, and reports whether there were more. It must come before any
// wait: net/http notices that a client has left only once the body is read.
func (c Conn) ReadBody(limit int) (body []byte, tooLarge bool, err error) {
	if length := c.request.ContentLength; length >= 0 && length <= int64(min(limit, maxTrustedLength)) {
		body = make([]byte, length)
		read, err := io.ReadFull(c.request.Body, body)
		return body[:read], false, err
	}
	body, err = io.ReadAll(io.LimitReader(c.request.Body, int64(limit)+1))
	if len(body) > limit {
		// Many clients send all before they read, and would get a broken pipe in place of the refusal.
		_ = http.NewResponseController(c.writer).SetReadDeadline(time.Now().Add(discardTime))
		_, _ = io.Copy(io.Discard, c.request.Body)
		return body[:limit], true, nil
	}
	return body, false, err
}

// Gone returns a channel that closes when the client leaves.
func (c Conn) Gone() <-chan struct{} { return c.request.Context().Done() }

// Connected reports whether the client is still there.
func (c Conn) Connected() bool { return c.request.Context().Err() == nil }

// Begin sets the status and headers of an answer. They go out with the first Write.
func (c Conn) Begin(answer *provider.Response) {
	header := c.writer.Header()
	values := make([]string, len(answer.Header)+1) // one allocation for all the headers
	for i, field := range answer.Header {
		values[i] = field.Value
		header[field.Name] = values[i : i+1 : i+1]
	}
	values[len(answer.Header)] = strconv.Itoa(len(answer.Body))
	header["Content-Length"] = values[len(answer.Header):]
	if answer.Hint != "" {
		header.Set(control.HeaderHint, text.ASCII(text.Clip(answer.Hint, maxHintCharacters)))
	}
	c.writer.WriteHeader(answer.Status)
}

// Write puts part of the body on the socket.
func (c Conn) Write(part []byte) error {
	controller := http.NewResponseController(c.writer)
	if err := controller.SetWriteDeadline(time.Now().Add(Patience)); err != nil {
		return err
	}
	if _, err := c.writer.Write(part); err != nil {
		return err
	}
	return controller.Flush()
}

// Drop ends the connection with a close or, if reset is true, with a TCP reset.
func (c Conn) Drop(reset bool) {
	conn, _, err := http.NewResponseController(c.writer).Hijack()
	if err != nil {
		return
	}
	if reset {
		// Closing the TLS layer would send a clean close_notify first.
		if secure, ok := conn.(*tls.Conn); ok {
			conn = secure.NetConn()
		}
		if tcp, ok := conn.(*net.TCPConn); ok {
			_ = tcp.SetLinger(0)
		}
	}
	_ = conn.Close()
}

// Scheme returns "http" or "https", as the client used.
func Scheme(request *http.Request) string {
	if request.TLS != nil {
		return "https"
	}
	return "http"
}

// Host returns the host and port that the client used. An HTTP/1.0 client need not name them.
func Host(request *http.Request) string {
	if request.Host != "" {
		return request.Host
	}
	return request.Context().Value(http.LocalAddrContextKey).(net.Addr).String()
}
