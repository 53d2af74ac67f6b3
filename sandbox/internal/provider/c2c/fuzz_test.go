package c2c

import (
	"math/big"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/paysandbox/paysandbox/fixtures"
	"github.com/paysandbox/paysandbox/internal/c2csign"
	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
)

const validFields = `"orderType":"Deposit","amount":1,"walletType":"Pix","currency":"BRL","merchantOrderRef":"R"`

// FuzzBody holds any body to this: it makes one order that a respelled retry gets back, or it gets a
// well-formed refusal and leaves its key free.
func FuzzBody(f *testing.F) {
	for _, seed := range []string{
		string(fixtures.New(1).C2CWithdrawal().JSON()),
		`{` + validFields + `,"signature":"s","callbackUrl":"http://127.0.0.1/","metadata":{"n":1e999999999}}`,
		`{` + validFields + `,"signature":"s","customerAccountName":"\u0000\n\ud83d\ude00"}`,
		`{"orderType":[],"amount":{"a":1},"currency":true,"Signature":"s","signature":"s"}`,
		`{"amount":1,"amount":2}`, `{"signature":"\ud800"}`, `{} x`, `null`, ``, "\xef\xbb\xbf{}",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, raw []byte) {
		s := newService(t, 9)
		got := s.create(anyKey, "k", raw)
		if !jsontext.Value(got.Body).IsValid() {
			t.Fatalf("answered %q", got.Body)
		}
		if got.Status != http.StatusOK {
			next := s.create(anyKey, "k", []byte(`{`+validFields+`,"signature":"s"}`))
			if got.Status != 400 && got.Status != 401 || got.Hint == "" || next.Outcome != provider.Created {
				t.Fatalf("got %d with the hint %q, and then %s", got.Status, got.Hint, next.Body)
			}
			return
		}
		respelled := jsontext.Value(slices.Clone(raw))
		_ = respelled.Format(jsontext.SpaceAfterComma(true), jsontext.EscapeForHTML(true), jsontext.ReorderRawObjects(true))
		if again := s.create(anyKey, "k", respelled); again.Payment != got.Payment || again.Outcome != provider.Replayed {
			t.Errorf("the retry got %s", again.Body)
		}
		if other := s.create(anyKey, "other", respelled); other.Outcome != provider.SignatureReplayed {
			t.Errorf("another key got %s", other.Body)
		}
		made := s.env.Ledger.Find(got.Payment)
		if err := made.Move(control.StatusChange{Status: "Completed"}); err != nil || made.View().Reference != describe(raw).Label {
			t.Errorf("the order is %+v, and its move gave %v", made.View(), err)
		}
	})
}

// FuzzAmount checks amounts against math/big, wherever the exponent is small enough to write out.
func FuzzAmount(f *testing.F) {
	for _, seed := range []string{
		"1500", "1500.00", "1.5e3", "0.0", "-0", "-1", "100", "1e29", "1e30", "1e-30", "1E-31", "0.10000000000000001",
		"1e999999999", "1e9223372036854775807", "1e-9223372036854775808", "1e" + strings.Repeat("9", 200),
	} {
		f.Add(seed)
	}
	bound := new(big.Rat).SetInt(new(big.Int).Exp(big.NewInt(10), big.NewInt(maxDigits), nil))
	f.Fuzz(func(t *testing.T, literal string) {
		if number := jsontext.Value(literal); !number.IsValid() || number.Kind() != jsontext.KindNumber || strings.TrimSpace(literal) != literal {
			return
		}
		amount := numberValue(literal)
		accepted := amount.amountProblem() == ""
		if len(amount.text) > len(literal)+2*maxDigits {
			t.Fatalf("%s was written out", literal)
		}
		if _, power, _ := strings.Cut(strings.ToLower(literal), "e"); len(power) > 4 {
			return
		}
		exact, _ := new(big.Rat).SetString(literal)
		if want := exact.Sign() > 0 && exact.Cmp(bound) < 0 && new(big.Rat).Mul(exact, bound).IsInt(); accepted != want {
			t.Fatalf("%s: accepted is %v, want %v", literal, accepted, want)
		}
		if accepted && (amount.decimal().Rat().Cmp(exact) != 0 || amount != numberValue(exact.FloatString(2*maxDigits))) {
			t.Errorf("%s became %s", literal, amount)
		}
	})
}

// FuzzSignature checks that a verifying key takes the one right signature of a body, and no other.
func FuzzSignature(f *testing.F) {
	f.Add("Zoë <&>", "placeholder")
	f.Add("\u2028\x00", strings.Repeat("0", 64))
	f.Fuzz(func(t *testing.T, note, guess string) {
		order := fixtures.New(1).C2CDeposit(func(o *fixtures.C2COrder) { o.Metadata = map[string]string{"note": note} })
		s := newService(t, 9)
		if got := s.create(signedKey, "k", order.JSON()); got.Status != http.StatusOK {
			t.Fatalf("the right signature got %s", got.Hint)
		}
		right, _ := c2csign.Sign(order.JSON(), order.SigningSecret)
		order.Signature, order.SigningSecret = guess, ""
		if got := s.create(signedKey, "k", order.JSON()); (got.Status == http.StatusOK) != (guess == right) {
			t.Errorf("the signature %q got %d", guess, got.Status)
		}
	})
}

// FuzzFixtures checks that a file is refused whole, or loads orders that can be shown.
func FuzzFixtures(f *testing.F) {
	f.Add(string(fixtures.Default()))
	f.Add(`c2c: {merchants: [{name: m, keys: [{key: k}], minAmount: 1e3, currencies: [X], orders: [{` + validFields + `, metadata: {a: [1]}}]}]}`)
	f.Fuzz(func(t *testing.T, file string) {
		if strings.Contains(strings.ToLower(file), "generate") {
			return // a million orders are valid, and slow
		}
		s := newService(t, 1<<20)
		if err := s.loadFile(file); err != nil && (len(s.env.Ledger.All()) > 0 || len(s.apiKeys) != 2) {
			t.Fatalf("half applied: %v", err)
		}
		for _, payment := range s.env.Ledger.All() {
			if view := payment.View(); view.Amount == "" || view.Reference == "" {
				t.Errorf("loaded %+v", view)
			}
		}
	})
}
