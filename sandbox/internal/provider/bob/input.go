package bob

import (
	"errors"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider/bob/schema"
	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

const (
	required = schema.Required
	optional = schema.Optional

	maxCents = 50_000_000
)

// invalid returns the refusal for a checker's issues, or nil if it has none. The context names the
// part of the request that was checked (BOB-ERR-3).
func invalid(context string, c *schema.Checker) *refusal {
	if len(c.Issues) == 0 {
		return nil
	}
	return &refusal{errValidation, c.Hint(), struct {
		Context string         `json:"context"`
		Issues  []schema.Issue `json:"issues"`
	}{context, c.Issues}}
}

// checkMedia applies BOB-LIMIT-5.
func checkMedia(r *provider.Request) *refusal {
	if r.TooLarge {
		return errTooLarge.because("the body is over the limit of %d MiB", maxBody>>20)
	}
	media, _, _ := strings.Cut(r.Header.Get("Content-Type"), ";")
	if !strings.EqualFold(strings.TrimSpace(media), "application/json") {
		return errMediaType.because("send \"Content-Type: application/json\", not %q", text.Clip(media, 100))
	}
	return nil
}

// readBody parses a request's body and checks it.
func readBody[T any](r *provider.Request, check func(*T, *schema.Checker)) (*T, *refusal) {
	if refused := checkMedia(r); refused != nil {
		return nil, refused
	}
	var c schema.Checker
	body := parseBody(r.Body, &c, check)
	return body, invalid("body", &c)
}

func parseBody[T any](data []byte, c *schema.Checker, check func(*T, *schema.Checker)) *T {
	var body schema.Object[T]
	err := schema.Read(data, &body)
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		err = syntax.Err
	}
	switch {
	case len(data) == 0:
		c.Failf("", "is empty")
	case err != nil:
		c.Failf("", "is not valid JSON: %s", text.Clip(err.Error(), 200))
	case body.Check(c, "", required):
		check(&body.Value, c)
	}
	return &body.Value
}

// checkID checks the id in a path, which the spec calls by that name.
func checkID(name, id string) *refusal {
	var c schema.Checker
	c.Formatted(name, schema.StringOf(id), required, schema.CUID, schema.NoLimit)
	return invalid("params", &c)
}
