package bob_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/paysandbox/paysandbox/sandbox/internal/testing/harness"
)

// TestBoundsAreTheSpecs sends values on both sides of each bound in the spec. The sandbox must refuse
// as invalid exactly those that kin-openapi refuses.
func TestBoundsAreTheSpecs(t *testing.T) {
	c, operations := conforming(t)
	verdicts := map[bool]int{}
	try := func(o *operation, what string, call harness.Call, schema *openapi3.Schema, value any) {
		err := schema.VisitJSON(value, specOptions()...)
		got := c.send(call)
		if refused := got.Field("errorCode") == "ERR_VALIDATION_001"; refused != (err != nil) || got.Status >= 500 {
			t.Errorf("%s, %.100s: got %d (%s), but the spec says %.200v", o, what, got.Status, got.Hint(), err)
		}
		verdicts[err == nil]++
	}
	for _, o := range operations {
		for _, ref := range o.Operation.Parameters {
			parameter := ref.Value
			for _, value := range probes(parameter.Schema.Value) {
				if value != "" || parameter.In != "path" {
					try(o, fmt.Sprint(parameter.Name, "=", value), o.call(c, set{parameter.Name: value}), parameter.Schema.Value, value)
				}
			}
		}
		if schema := o.body(); schema != nil {
			call := o.call(c, nil)
			whole := string(call.Body)
			for _, change := range changes(schema, "") {
				var body any
				call.Body = edited(whole, change)
				c.Check(json.Unmarshal(call.Body, &body))
				try(o, fmt.Sprint(change), call.With("Idempotency-Key", fmt.Sprint(verdicts)), schema, body)
			}
		}
	}
	t.Logf("%d valid and %d invalid requests", verdicts[true], verdicts[false])
	if min(verdicts[true], verdicts[false]) < 200 {
		t.Error("the walk missed much of the spec")
	}
}

func (o *operation) body() *openapi3.Schema {
	if o.Operation.RequestBody == nil {
		return nil
	}
	return o.Operation.RequestBody.Value.Content.Get("application/json").Schema.Value
}

// call makes a valid request with every member of the body, and with the given parameters.
func (o *operation) call(c client, given set) harness.Call {
	call := c.postCall(o.Path, "", nil)
	if call.Method = o.Method; o.body() != nil {
		call.Body, _ = json.Marshal(sample(o.body()))
	}
	for _, ref := range o.Operation.Parameters {
		parameter := ref.Value
		value, isGiven := given[parameter.Name]
		if !isGiven {
			value = sample(parameter.Schema.Value)
		}
		switch written := fmt.Sprint(value); {
		case parameter.In == "path":
			call.Path = strings.Replace(call.Path, "{"+parameter.Name+"}", url.PathEscape(written), 1)
		case parameter.In == "header":
			call = call.With(parameter.Name, written)
		case isGiven:
			call.Path += "?" + parameter.Name + "=" + url.QueryEscape(written)
		}
	}
	return call
}

// formats holds strings that may or may not be valid. The first is, and can grow at its first "a".
var formats = map[string][]string{
	"email": {"a@example.com", "o'neil+x_y@a-b.example.br", "A.B@EXAMPLE.COM", ".a@example.com", "a.@example.com", "a..b@example.com",
		"a'@example.com", "a@example", "a@example.c", "a@example.c0m", "a@-example.com", "a@example..com", "a@b@example.com", "é@example.com", "@example.com"},
	"uri":  {"http://127.0.0.1/a", "shopapp://done", "/thanks", "shop.example"},
	"cuid": {"ca23456", "C123456", "c12345", "d123456", "c12345A", "c-123456"},
	"date": {"2026-08-31", "2028-02-29", "2027-02-29", "2100-02-29", "2026-04-31", "2026-13-01", "2026-8-31", "0000-01-01"},
	"date-time": {"2026-08-31T12:00:00Z", "2026-08-31T12:00Z", "2026-08-31T23:59:59.123456789012-23:59", "2026-08-31T24:00:00Z",
		"2026-08-31T12:00:60Z", "2026-08-31T12:00:00", "2026-08-31T1:00:00Z", "2026-08-31T12:00:00,5Z", "2026-08-31T12:00:00+24:00", "2026-08-31t12:00:00z"},
	"ipv4":            {"192.0.2.1", "255.255.255.255", "192.0.2.256", "192.0.2", "192.0.02.1"},
	"ipv6":            {"2001:db8::1", "::", "1:2:3:4:5:6:7::", "1:2:3:4:5:6:7:8:9", "::ffff:192.0.2.1", "2001:db8::1%eth0", "1::2::3", "12345::"},
	"^pay_[a-z0-9]+$": {"pay_a", "pay_", "pay_A", "pax_a"},
}

func examples(s *openapi3.Schema) []string {
	if s.Format != "" {
		return formats[s.Format]
	}
	return formats[s.Pattern]
}

// sample returns a valid value, or nil for a schema that allows anything.
func sample(s *openapi3.Schema) any {
	switch {
	case len(s.AnyOf) > 0:
		return sample(s.AnyOf[0].Value)
	case len(s.Enum) > 0:
		return s.Enum[0]
	case s.Type.Is("object"):
		object := map[string]any{}
		for name, member := range s.Properties {
			if value := sample(member.Value); value != nil {
				object[name] = value
			}
		}
		return object
	case s.Type.Is("array"):
		return []any{sample(s.Items.Value)}
	case s.Type.Is("integer"):
		return int64(*s.Min) + 1
	case examples(s) != nil:
		return examples(s)[0]
	case s.Type.Is("string"):
		return strings.Repeat("1", max(1, int(s.MinLength)))
	}
	return nil
}

// probes returns values at and around each bound of a schema.
func probes(s *openapi3.Schema) (values []any) {
	for _, option := range s.AnyOf {
		values = append(values, probes(option.Value)...)
	}
	for _, option := range s.Enum {
		values = append(values, option, strings.ToUpper(option.(string)), strings.ToLower(option.(string)), option.(string)+"x")
	}
	for _, example := range examples(s) {
		values = append(values, example)
	}
	for _, bound := range []*float64{s.Min, s.Max} {
		if bound != nil {
			values = append(values, int64(*bound)-1, int64(*bound), int64(*bound)+1, 1.5)
		}
	}
	if s.Type.Is("array") {
		values = append(values, []any{})
	}
	if !s.Type.Is("string") {
		return values
	}
	lengths := []int{int(s.MinLength) - 1, int(s.MinLength), 3000}
	if s.MaxLength != nil {
		lengths = append(lengths, int(*s.MaxLength), int(*s.MaxLength)+1)
	}
	for _, length := range lengths {
		if valid := examples(s); valid != nil && length >= len(valid[0]) {
			values = append(values, strings.Replace(valid[0], "a", strings.Repeat("a", length-len(valid[0])+1), 1))
		} else if length >= 0 {
			values = append(values, strings.Repeat("ç", length))
		}
	}
	return values
}

// changes returns one edit for each probe of each member under a path, and edits that leave a member
// out, add an unknown one, or give it another type.
func changes(s *openapi3.Schema, prefix string) (edits []set) {
	members := s.Properties
	if s.Type.Is("array") {
		members = openapi3.Schemas{"0": s.Items}
	} else if s.Type.Is("object") {
		edits = append(edits, set{prefix + "unknown": 1})
	}
	for name, member := range members {
		if sample(member.Value) == nil {
			continue
		}
		for _, value := range append(probes(member.Value), nil, json.RawMessage("null"), true, "7", 7, set{}) {
			edits = append(edits, set{prefix + name: value})
		}
		edits = append(edits, changes(member.Value, prefix+name+".")...)
	}
	return edits
}

func specOptions() []openapi3.SchemaValidationOption {
	return []openapi3.SchemaValidationOption{
		openapi3.SetSchemaRegexCompiler(compileWithLookahead),
		// The spec's own pattern says what a time is, and unlike kin-openapi lets the seconds be left out.
		openapi3.WithStringFormatValidator("date-time", openapi3.NewRegexpFormatValidator("")),
		openapi3.WithStringFormatValidator("uri", openapi3.NewCallbackValidator(func(value string) error {
			if parsed, err := url.Parse(value); err != nil || !parsed.IsAbs() {
				return errors.New("not an absolute URI")
			}
			return nil
		})),
	}
}

// lookahead is a pattern that starts with negative lookaheads, which RE2 lacks.
type lookahead struct {
	rest      *regexp.Regexp
	forbidden []*regexp.Regexp
}

func compileWithLookahead(pattern string) (_ openapi3.RegexMatcher, err error) {
	var compiled lookahead
	for strings.HasPrefix(pattern, "^(?!") {
		forbidden, rest, _ := strings.Cut(pattern[len("^(?!"):], ")")
		compiled.forbidden, pattern = append(compiled.forbidden, regexp.MustCompile("^"+forbidden)), "^"+rest
	}
	compiled.rest, err = regexp.Compile(pattern)
	return compiled, err
}

func (l lookahead) MatchString(s string) bool {
	for _, forbidden := range l.forbidden {
		if forbidden.MatchString(s) {
			return false
		}
	}
	return l.rest.MatchString(s)
}
