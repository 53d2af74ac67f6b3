package c2c

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"

	"github.com/paysandbox/paysandbox/sandbox/internal/config/document"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

// maxGenerated bounds the generated orders of one merchant. The ledger's own limit applies too.
const maxGenerated = 1_000_000

// merchantSettings is one merchant in a fixtures file. Once checked, it is never changed.
type merchantSettings struct {
	Name        string         `json:"name"`
	Keys        []keySettings  `json:"keys"`
	MinAmount   amountSetting  `json:"minAmount"`
	MaxAmount   amountSetting  `json:"maxAmount"`
	WalletTypes []string       `json:"walletTypes"`
	Currencies  []string       `json:"currencies"`
	Orders      []orderFixture `json:"orders"`
	Generate    int            `json:"generate"`

	node document.Node
}

type keySettings struct {
	Key           string `json:"key"`
	SigningSecret string `json:"signingSecret"`
	Disabled      bool   `json:"disabled"`
}

type orderFixture struct {
	OrderType             string        `json:"orderType"`
	Amount                amountSetting `json:"amount"`
	WalletType            string        `json:"walletType"`
	Currency              string        `json:"currency"`
	MerchantOrderRef      string        `json:"merchantOrderRef"`
	CustomerAccountNumber string        `json:"customerAccountNumber"`
	CustomerAccountName   string        `json:"customerAccountName"`
	CallbackURL           string        `json:"callbackUrl"`
	Metadata              document.Node `json:"metadata"`

	Status         status `json:"status"`
	Stage          string `json:"stage"`
	APIKey         string `json:"apiKey"`
	IdempotencyKey string `json:"idempotencyKey"`
	Legacy         bool   `json:"legacy"`

	raw []byte // the body that would have made the order
}

// amountSetting is a valid amount, or absent.
type amountSetting struct{ value }

func (a *amountSetting) UnmarshalText(typed []byte) error {
	var amount document.Amount
	if err := amount.UnmarshalText(typed); err != nil {
		return err
	}
	a.value = numberValue(string(amount))
	if problem := a.amountProblem(); problem != "" {
		return fmt.Errorf("%s %s", text.Clip(string(typed), 100), problem)
	}
	return nil
}

// limitProblem says how an amount breaks the limits, which are inclusive, or returns "" (ORDER-4).
func (m *merchantSettings) limitProblem(amount value) string {
	switch {
	case !m.MinAmount.absent() && amount.decimal().LessThan(m.MinAmount.decimal()):
		return "is below the minAmount of " + m.MinAmount.text
	case !m.MaxAmount.absent() && amount.decimal().GreaterThan(m.MaxAmount.decimal()):
		return "is above the maxAmount of " + m.MaxAmount.text
	}
	return ""
}

// parseFixtures checks each merchant by itself. Load checks them against each other and the state.
func parseFixtures(section document.Node) (provider.Fixtures, error) {
	var file struct {
		Merchants []document.Node `json:"merchants"`
	}
	if err := section.Decode(&file); err != nil {
		return nil, err
	}
	merchants := make([]*merchantSettings, len(file.Merchants))
	for i, node := range file.Merchants {
		merchants[i] = &merchantSettings{node: node}
		if err := node.Decode(merchants[i]); err != nil {
			return nil, err
		}
		if err := merchants[i].check(); err != nil {
			return nil, err
		}
	}
	return merchants, nil
}

func (m *merchantSettings) check() error {
	trim(&m.Name)
	switch {
	case m.Name == "":
		return m.node.At("name").Errorf("is required")
	case len(m.Keys) == 0:
		return m.node.At("keys").Errorf("is required; list every API key that the merchant is to have, as in [{key: mk_live_sandbox}]")
	case m.Generate < 0 || m.Generate > maxGenerated:
		return m.node.At("generate").Errorf("must be a count from 0 to %d", maxGenerated)
	case !m.MaxAmount.absent() && m.limitProblem(m.MaxAmount.value) != "":
		return m.node.At("maxAmount").Errorf("%s", m.limitProblem(m.MaxAmount.value))
	}
	if err := cmp.Or(checkWords(m.WalletTypes, m.node.At("walletTypes")), checkWords(m.Currencies, m.node.At("currencies"))); err != nil {
		return err
	}
	own := map[string]bool{}
	for i := range m.Keys {
		key := &m.Keys[i].Key
		trim(key)
		if *key == "" || strings.ContainsFunc(*key, func(r rune) bool { return r <= ' ' || r > '~' }) {
			return m.errorAt("keys", i, "key", errors.New("is required, in ASCII and with no spaces, since it travels in a header"))
		}
		own[*key] = true
	}
	for i := range m.Orders {
		order := &m.Orders[i]
		order.APIKey = cmp.Or(strings.TrimSpace(order.APIKey), m.Keys[0].Key)
		if !own[order.APIKey] {
			return m.errorAt("orders", i, "apiKey", errors.New("is not one of this merchant's keys"))
		}
		if field, err := order.check(); err != nil {
			return m.errorAt("orders", i, field, err)
		}
		if err := order.encode(); err != nil {
			return err
		}
	}
	return nil
}

func (m *merchantSettings) errorAt(list string, index int, field string, cause error) error {
	return m.node.At(fmt.Sprintf("%s[%d].%s", list, index, field)).Errorf("%w", cause)
}

func checkWords(words []string, node document.Node) error {
	for i := range words {
		trim(&words[i])
	}
	if words != nil && len(words) == 0 || slices.Contains(words, "") {
		return node.Errorf("must list names that are not empty; leave it out to allow any")
	}
	return nil
}

func trim(fields ...*string) {
	for _, field := range fields {
		*field = strings.TrimSpace(*field)
	}
}

// check holds an order to the API's rules for fields, but not to the merchant's limits and lists,
// which may be newer than the order.
func (o *orderFixture) check() (field string, err error) {
	trim(&o.WalletType, &o.Currency, &o.CallbackURL, &o.IdempotencyKey)
	if o.OrderType, err = text.Choose(o.OrderType, []string{deposit, withdrawal}); err != nil {
		return "orderType", err
	}
	if o.Status, err = text.Choose(cmp.Or(o.Status, pending), statuses); err != nil {
		return "status", err
	}
	switch problems := o.body().problems(nil, nil); {
	case len(problems) > 0:
		return problems[0].field, errors.New(problems[0].text)
	case utf8.RuneCountInString(o.IdempotencyKey) > maxKeyLength:
		return "idempotencyKey", errors.New(keyLengthProblem)
	case o.Legacy && o.IdempotencyKey == "":
		return "idempotencyKey", errors.New("is required beside legacy")
	}
	return "", nil
}

func (o *orderFixture) body() *body {
	return &body{
		terms: terms{
			OrderType:             stringValue(o.OrderType),
			Amount:                o.Amount.value,
			WalletType:            stringValue(o.WalletType),
			Currency:              stringValue(o.Currency),
			MerchantOrderRef:      stringValue(o.MerchantOrderRef),
			CustomerAccountNumber: stringValue(o.CustomerAccountNumber),
			CustomerAccountName:   stringValue(o.CustomerAccountName),
		},
		CallbackURL: stringValue(o.CallbackURL),
	}
}

func (o *orderFixture) encode() (err error) {
	fields := o.body()
	if fields.Metadata, err = o.Metadata.JSON(); err != nil {
		return err
	}
	o.raw, err = json.Marshal(fields)
	return err
}
