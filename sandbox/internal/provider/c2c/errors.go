package c2c

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
)

// refusal is one of C2C's errors. C2C documents the code SIGNATURE_REPLAYED and the message of
// keyReused; every other code and message is assumed (BODY-1).
type refusal struct {
	status        int
	code, message string
	outcome       provider.Outcome
}

// The catalogue, in the order of the checks.
var (
	bodyTooLarge      = refusal{413, "PAYLOAD_TOO_LARGE", "The request body is too large.", provider.Refused}
	apiKeyInvalid     = refusal{401, "API_KEY_INVALID", "The API key is missing or not valid.", provider.Refused}
	apiKeyDisabled    = refusal{403, "API_KEY_DISABLED", "The API key is disabled.", provider.Refused}
	keyMissing        = refusal{400, "IDEMPOTENCY_KEY_REQUIRED", "The Idempotency-Key header is required.", provider.Refused}
	keyTooLong        = refusal{400, "IDEMPOTENCY_KEY_INVALID", "The Idempotency-Key header is too long.", provider.Refused}
	jsonInvalid       = refusal{400, "INVALID_JSON", "The request body is not valid JSON.", provider.Refused}
	signatureInvalid  = refusal{401, "SIGNATURE_INVALID", "The signature is missing or not valid.", provider.Refused}
	signatureReplayed = refusal{401, "SIGNATURE_REPLAYED", "This signed request was already sent with another Idempotency-Key.", provider.SignatureReplayed}
	fieldsInvalid     = refusal{400, "VALIDATION_FAILED", "One or more fields are not valid.", provider.Refused}
	keyReused         = refusal{422, "IDEMPOTENCY_KEY_REUSED", "This Idempotency-Key was already used for a different order request.", provider.KeyMismatch}
	referenceTaken    = refusal{409, "DUPLICATE_MERCHANT_ORDER_REF", "An order in progress or completed already has this merchantOrderRef.", provider.Refused}
	amountOutOfRange  = refusal{422, "AMOUNT_OUT_OF_RANGE", "The amount is outside the merchant's limits.", provider.Refused}
	ledgerFull        = refusal{507, "INSUFFICIENT_STORAGE", "No more orders can be stored.", provider.OverLimit}
)

// generic is the error for a status that the core raises, such as 502 BAD_GATEWAY.
func generic(status int) refusal {
	phrase := cmp.Or(http.StatusText(status), "Error")
	code := strings.NewReplacer(" ", "_", "-", "_", "'", "").Replace(strings.ToUpper(phrase))
	return refusal{status: status, code: code, message: phrase + "."}
}

var jsonHeader = []provider.Field{{Name: "Content-Type", Value: "application/json; charset=utf-8"}}

func (r refusal) answer(hint string, problems ...problem) provider.Response {
	envelope := struct {
		Success bool                `json:"success"`
		Code    string              `json:"code"`
		Message string              `json:"message"`
		Errors  map[string][]string `json:"errors,omitempty"`
	}{Code: r.code, Message: r.message, Errors: map[string][]string{}}
	for _, problem := range problems {
		envelope.Errors[problem.field] = []string{fmt.Sprintf("%s %s.", problem.field, problem.text)}
	}
	encoded, _ := json.Marshal(envelope, json.Deterministic(true))
	return provider.Response{Status: r.status, Header: jsonHeader, Body: encoded, Hint: hint, Outcome: r.outcome}
}

func (r refusal) step(hint string, problems ...problem) provider.Step {
	return provider.Step{Response: r.answer(hint, problems...)}
}
