package c2c

import (
	"bytes"
	"crypto/hmac"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/paysandbox/paysandbox/internal/c2csign"
	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider/idempotency"
)

// attempt is a create whose caller and signature are good. Once it has claimed its key, it is the
// request's provider.Work.
type attempt struct {
	scope   *scope
	request *provider.Request
	key     string
	raw     []byte
	parsed  *body
	claimed bool
}

// Handle runs the checks of ORDER-1 that need no lock. decide runs the rest.
func (s *service) Handle(request *provider.Request) provider.Step {
	scope, apiKey := s.find(request.Credential)
	switch length := utf8.RuneCountInString(request.Key); {
	case request.TooLarge:
		return bodyTooLarge.step(fmt.Sprintf("The body is over C2C's limit of %d KiB.", maxBody>>10))
	case scope == nil:
		return apiKeyInvalid.step(apiKeyHint(request))
	case apiKey.Disabled:
		return apiKeyDisabled.step("The fixtures mark this API key as disabled.")
	case strings.TrimSpace(request.Key) == "":
		return keyMissing.step(missingKeyHint(request), problem{"Idempotency-Key", "is required"})
	case length > maxKeyLength:
		return keyTooLong.step(fmt.Sprintf("The Idempotency-Key has %d characters; the limit is %d.", length, maxKeyLength),
			problem{"Idempotency-Key", keyLengthProblem})
	}
	parsed, err := parseBody(request.Body)
	switch {
	case err != nil:
		return jsonInvalid.step(jsonHint(request.Body, err), problem{"body", "must be a JSON object"})
	case !parsed.Signature.hasText():
		return signatureInvalid.step(missingSignatureHint(request.Body))
	case !apiKey.accepts(parsed.Signature.text, request.Body):
		return signatureInvalid.step(wrongSignatureHint(request.Body))
	}
	return (&attempt{scope: scope, request: request, key: request.Key, raw: request.Body, parsed: parsed}).begin()
}

// accepts is SIG-5 and SIG-6.
func (k *keySettings) accepts(signature string, raw []byte) bool {
	if k.SigningSecret == "" {
		return true
	}
	expected, err := c2csign.Sign(raw, k.SigningSecret)
	return err == nil && hmac.Equal([]byte(signature), []byte(expected))
}

func (a *attempt) begin() provider.Step {
	defer a.scope.lock().Unlock()
	step := a.decide()
	if step.Work == nil && step.Wait == nil && !a.keyHoldsThisBody() {
		a.scope.bindings.shrink(a.parsed)
	}
	return step
}

// decide is the table on C2C's idempotency page. Only a commit binds a key, so no refusal uses one up
// (IDEM-7); the signature is bound first, so no refusal frees it (SIG-3).
func (a *attempt) decide() provider.Step {
	merchant := a.scope.merchant
	state, first := a.scope.keys.Lookup(a.key)
	original := a.parsed
	if state == idempotency.Bound && !bytes.Equal(first.raw, a.raw) {
		original = first.body()
	}
	isRetry := state == idempotency.Bound && original.terms == a.parsed.terms

	if limit := max(merchant.service.env.Ledger.Limit(), leastRoom); state == idempotency.Free && len(a.scope.bindings.digested) >= limit {
		return ledgerFull.step(fmt.Sprintf("The sandbox holds its limit of %d signatures of refused orders. Reset it, or raise --max-payments.", limit))
	}
	holder := a.scope.bindings.bind(a.raw, a.parsed, a.key, merchant.service.env.Clock.Now())
	problems := a.parsed.problems(merchant.settings.WalletTypes, merchant.settings.Currencies)
	switch {
	case holder.key != a.key && !isRetry: // SIG-2, SIG-9
		return signatureReplayed.step(replayHint(holder))
	case len(problems) > 0:
		return fieldsInvalid.step(fieldsHint(a.raw, problems), problems...)
	case state == idempotency.Claimed: // IDEM-10, IDEM-13
		return provider.Step{Wait: a.scope.keys.Settled(a.key)}
	case isRetry || state == idempotency.Bound && first.legacy: // IDEM-4, IDEM-11
		return provider.Step{Response: first.answer(original, provider.Replayed)}
	case state == idempotency.Bound: // IDEM-5
		return keyReused.step(termsHint(&original.terms, &a.parsed.terms))
	}
	if response, refused := a.checkState(); refused {
		return provider.Step{Response: response}
	}
	a.scope.keys.Claim(a.key)
	a.claimed = true
	return provider.Step{Work: a}
}

func (a *attempt) keyHoldsThisBody() bool {
	state, first := a.scope.keys.Lookup(a.key)
	return state == idempotency.Bound && bytes.Equal(first.raw, a.raw)
}

// checkState holds the checks whose answer can change while a request is in flight.
func (a *attempt) checkState() (response provider.Response, refused bool) {
	merchant, reference := a.scope.merchant, a.parsed.MerchantOrderRef
	if holder := merchant.references[reference.text]; holder != nil {
		return referenceTaken.answer(referenceHint(reference, holder)), true
	}
	if breach := merchant.settings.limitProblem(a.parsed.Amount); breach != "" {
		return amountOutOfRange.answer(fmt.Sprintf("The amount %s %s in the merchant's fixtures.", a.parsed.Amount, breach)), true
	}
	if ledger := merchant.service.env.Ledger; ledger.Room() <= 0 {
		return ledgerFull.answer(fmt.Sprintf("The sandbox holds its limit of %d payments. Reset it, or raise --max-payments.", ledger.Limit())), true
	}
	return provider.Response{}, false
}

func (a *attempt) Commit(string) provider.Response {
	made, response := a.commit()
	if made == nil {
		return response
	}
	response = made.answer(a.parsed, provider.Created)
	response.Announced = a.parsed.CallbackURL.hasText()
	return response
}

// commit returns a copy of the new order, to be rendered without the lock, or else a refusal.
func (a *attempt) commit() (*order, provider.Response) {
	defer a.scope.lock().Unlock()
	if response, refused := a.checkState(); refused {
		a.release()
		return nil, response
	}
	made := a.scope.add(order{
		key:       a.key,
		raw:       a.raw,
		reference: a.parsed.MerchantOrderRef.text,
		payout:    a.parsed.OrderType == stringValue(withdrawal),
		status:    pending,
		origin:    control.FromAPI,
	})
	a.claimed = false
	a.scope.merchant.service.env.Steer(provider.NewPayment{
		Request: a.request, Payment: made, Start: instant(made.createdAt),
		Signed: a.parsed.CallbackURL.hasText() && a.scope.settings.SigningSecret != "",
	})
	return new(*made), provider.Response{}
}

func (a *attempt) Abort() {
	defer a.scope.lock().Unlock()
	a.release()
}

func (a *attempt) release() {
	if a.claimed {
		a.claimed = false
		a.scope.keys.Release(a.key)
		a.scope.bindings.shrink(a.parsed)
	}
}

// Fail leaves the key bound, so that a retry gets the order.
func (a *attempt) Fail() {}

func (a *attempt) Allows(string) bool { return false }
