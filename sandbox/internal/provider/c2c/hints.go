package c2c

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/paysandbox/paysandbox/internal/c2csign"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

// apiKeyHint names the keys that anyone can read in the docs, and never one from a user's fixtures.
func apiKeyHint(request *provider.Request) string {
	const builtIn = "The built-in keys, unless fixtures replaced them, are mk_live_sandbox (takes any signature) and mk_live_signed."
	if request.Credential != "" {
		return "No merchant has this API key. " + builtIn
	}
	for _, header := range []string{"Authorization", "X-API-Key", "API-Key"} {
		if request.Header.Get(header) != "" {
			return "C2C reads the API key from the C2C-API-Key header, not from " + header + ". " + builtIn
		}
	}
	return "Send an API key in the C2C-API-Key header. " + builtIn
}

func missingKeyHint(request *provider.Request) string {
	const advice = "Make one key for each order, and send it with every attempt."
	switch {
	case request.HasKey:
		return "The Idempotency-Key header is blank. " + advice
	case request.Header.Get("X-Idempotency-Key") != "":
		return "The header is named Idempotency-Key, with no X- before it."
	}
	return "C2C requires an Idempotency-Key header. " + advice
}

func jsonHint(raw []byte, err error) string {
	if len(raw) == 0 {
		return "The body is empty. If this is a retry, the first attempt may have used up the body's reader."
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Sprintf("The body is not valid JSON at byte %d: %v.", syntax.ByteOffset, syntax.Err)
	}
	return fmt.Sprintf("The body cannot be read: %v.", err)
}

func missingSignatureHint(raw []byte) string {
	return "The body needs a signature, as a string that is not empty." + spellingHint(raw, "signature")
}

// wrongSignatureHint shows what was signed. It never shows the secret or the right signature.
func wrongSignatureHint(raw []byte) string {
	canonical, _ := c2csign.Canonical(raw)
	return "This API key verifies signatures by the sandbox's assumed algorithm; a key with no signingSecret takes any. " +
		"Expected the lower-case hex HMAC-SHA256 of: " + text.Clip(string(canonical), 400)
}

func replayHint(holder binding) string {
	return fmt.Sprintf("This signed body belongs to Idempotency-Key %q until %s, even if that attempt was rejected. Keep one key for all attempts at an order.",
		holder.key, timestamp(holder.until))
}

func fieldsHint(raw []byte, problems []problem) string {
	var sentences, fields []string
	for _, problem := range problems {
		sentences = append(sentences, problem.field+" "+problem.text+".")
		fields = append(fields, problem.field)
	}
	return strings.Join(sentences, " ") + spellingHint(raw, fields...)
}

// spellingHint names the members of a body that were probably meant as fields that it lacks.
func spellingHint(raw []byte, fields ...string) string {
	var members map[string]jsontext.Value
	_ = json.Unmarshal(raw, &members) // parseBody took it
	fields = slices.DeleteFunc(fields, func(field string) bool { return members[field] != nil })
	for _, known := range new(terms).list() {
		delete(members, known.name)
	}
	unknown := slices.Sorted(maps.Keys(members))
	var hint string
	for _, field := range fields {
		if sent := text.Closest(field, unknown[:min(len(unknown), 50)]); sent != "" {
			hint += fmt.Sprintf(" %q is ignored; did you mean %q?", sent, field)
		}
	}
	return hint
}

func termsHint(first, retry *terms) string {
	var changes []string
	now := retry.list()
	for i, was := range first.list() {
		if was != now[i] {
			changes = append(changes, fmt.Sprintf("%s was %s and is now %s", was.name, was.shown(), now[i].shown()))
		}
	}
	return "This key holds an order with other terms: " + strings.Join(changes, "; ") +
		". A retry keeps every term, and a new order needs a new key."
}

func referenceHint(reference value, holder *order) string {
	return fmt.Sprintf("merchantOrderRef %s is held by a %s order with Idempotency-Key %q. Retry with that key to get it; Failed, Cancelled or Expired frees the reference.",
		reference.shown(), holder.status, holder.key)
}
