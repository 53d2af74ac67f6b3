package c2c

import (
	"errors"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
)

const (
	deposit    = "Deposit"
	withdrawal = "Withdrawal"
)

// terms is all that a retry is compared by (IDEM-6).
type terms struct {
	OrderType             value `json:"orderType"`
	Amount                value `json:"amount"`
	WalletType            value `json:"walletType"`
	Currency              value `json:"currency"`
	MerchantOrderRef      value `json:"merchantOrderRef"`
	CustomerAccountNumber value `json:"customerAccountNumber"`
	CustomerAccountName   value `json:"customerAccountName"`
}

type term struct {
	name string
	value
}

func (t *terms) list() []term {
	return []term{
		{"orderType", t.OrderType},
		{"amount", t.Amount},
		{"walletType", t.WalletType},
		{"currency", t.Currency},
		{"merchantOrderRef", t.MerchantOrderRef},
		{"customerAccountNumber", t.CustomerAccountNumber},
		{"customerAccountName", t.CustomerAccountName},
	}
}

// body is a create's body, read but not yet checked. Names match exactly, and others are ignored.
type body struct {
	terms
	CallbackURL value          `json:"callbackUrl,omitzero"`
	Metadata    jsontext.Value `json:"metadata,omitzero"`
	Signature   value          `json:"signature,omitzero"`
}

var errNoObject = errors.New("it must be one JSON object, from { to }")

// parseBody refuses a repeated name and bad Unicode too: RFC 8785 cannot sign them.
func parseBody(raw []byte) (*body, error) {
	if jsontext.Value(raw).Kind() != jsontext.KindBeginObject {
		return nil, errNoObject
	}
	var parsed body
	return &parsed, json.Unmarshal(raw, &parsed)
}

// problem is what is wrong with one field, in words that follow its name.
type problem struct {
	field, text string
}

// problems checks the fields (ORDER-2). An empty list of wallet types or currencies allows any.
func (b *body) problems(walletTypes, currencies []string) []problem {
	var found []problem
	note := func(field, text string) {
		if text != "" {
			found = append(found, problem{field, text})
		}
	}
	isWithdrawal := b.OrderType == stringValue(withdrawal)
	note("orderType", b.OrderType.stringProblem(true, deposit, withdrawal))
	note("amount", b.Amount.amountProblem())
	note("walletType", b.WalletType.stringProblem(true, walletTypes...))
	note("currency", b.Currency.stringProblem(true, currencies...))
	note("merchantOrderRef", b.MerchantOrderRef.stringProblem(true))
	note("customerAccountNumber", b.CustomerAccountNumber.stringProblem(isWithdrawal))
	note("customerAccountName", b.CustomerAccountName.stringProblem(isWithdrawal))
	note("callbackUrl", b.CallbackURL.stringProblem(false))
	return found
}

func (v value) stringProblem(required bool, allowed ...string) string {
	switch {
	case !v.absent() && !v.isString():
		return "must be a string"
	case required && v.text == "":
		return "is required"
	case len(allowed) > 0 && !slices.Contains(allowed, v.text):
		return "must be one of " + strings.Join(allowed, ", ")
	}
	return ""
}

func describe(raw []byte) provider.Order {
	parsed, err := parseBody(raw)
	if err != nil {
		return provider.Order{}
	}
	order := provider.Order{Customer: parsed.CustomerAccountName.text, Amount: parsed.Amount.text, Currency: parsed.Currency.text}
	if reference := parsed.MerchantOrderRef; reference.hasText() {
		order.Label, order.Likeness = reference.text, []string{"reference " + reference.text}
	}
	parsed.MerchantOrderRef = value{}
	others := []string{"terms"}
	for _, term := range parsed.list() {
		others = append(others, term.String())
	}
	order.Likeness = append(order.Likeness, strings.Join(others, " "))
	return order
}

func termsIn(raw []byte) map[string]string {
	parsed, err := parseBody(raw)
	if err != nil {
		return nil
	}
	named := map[string]string{}
	for _, term := range parsed.list() {
		named[term.name] = term.String()
	}
	return named
}

func sameTerms(a, b []byte) bool {
	first, errFirst := parseBody(a)
	second, errSecond := parseBody(b)
	return errFirst == nil && errSecond == nil && first.terms == second.terms
}
