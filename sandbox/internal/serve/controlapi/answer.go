package controlapi

import (
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/namespace"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/wire"
	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

func refusal(status int, format string, arguments ...any) error {
	return &statusError{status, fmt.Errorf(format, arguments...)}
}

// statusError is an error that is not a plain 400.
type statusError struct {
	status int
	error
}

func statusOf(err error) int {
	if known, ok := errors.AsType[*statusError](err); ok {
		return known.status
	}
	switch {
	case errors.Is(err, namespace.ErrUnknown):
		return http.StatusNotFound
	case errors.Is(err, namespace.ErrTaken):
		return http.StatusConflict
	default:
		return http.StatusBadRequest
	}
}

// Refuse writes a problem+json answer.
func Refuse(writer http.ResponseWriter, status int, detail string) {
	if status == http.StatusUnauthorized {
		writer.Header().Set("WWW-Authenticate", "Bearer")
	}
	problem := control.Problem{Type: "about:blank", Title: http.StatusText(status), Status: status, Detail: detail}
	write(writer, status, "application/problem+json", problem)
}

func write(writer http.ResponseWriter, status int, mediaType string, value any) {
	header := writer.Header()
	header.Set("Cache-Control", "no-store")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	_ = http.NewResponseController(writer).SetWriteDeadline(time.Now().Add(wire.Patience))
	if value == nil {
		writer.WriteHeader(status)
		return
	}
	header.Set("Content-Type", mediaType)
	writer.WriteHeader(status)
	// The only error left is a client that has gone.
	_ = json.MarshalEncode(jsontext.NewEncoder(writer, jsontext.AllowInvalidUTF8(true)), value, json.Deterministic(true))
}

func (c call) notFound(what string) error {
	return refusal(http.StatusNotFound, "namespace %s has no %s with the id %q", c.in.Name, what, text.Clip(c.param, 100))
}
