package bob

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider/bob/pix"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider/bob/schema"
)

// order is the body of a create.
type order struct {
	Customer      schema.Object[payer]     `json:"customer"`
	Payment       schema.Object[charge]    `json:"payment"`
	OriginDomain  schema.String            `json:"originDomain"`
	PaymentMethod schema.String            `json:"paymentMethod"`
	Card          schema.Object[cardOrder] `json:"card"`
	CustomerIP    schema.String            `json:"customerIp"`
	Unknown       jsontext.Value           `json:",embed"`
}

type payer struct {
	Name         schema.String          `json:"name"`
	Email        schema.String          `json:"email"`
	Phone        schema.String          `json:"phone"`
	Document     schema.String          `json:"document"`
	DocumentType schema.String          `json:"documentType"`
	Address      schema.Object[address] `json:"address"`
	Unknown      jsontext.Value         `json:",embed"`
}

var documentTypes = []string{"CPF", "CNPJ"}

type address struct {
	Street       schema.String  `json:"street"`
	StreetNumber schema.String  `json:"streetNumber"`
	Complement   schema.String  `json:"complement"`
	Neighborhood schema.String  `json:"neighborhood"`
	ZipCode      schema.String  `json:"zipCode"`
	City         schema.String  `json:"city"`
	State        schema.String  `json:"state"`
	Country      schema.String  `json:"country"`
	Unknown      jsontext.Value `json:",embed"`
}

type charge struct {
	AmountCents    schema.Number  `json:"amountCents"`
	Product        schema.String  `json:"product"`
	Quantity       schema.Number  `json:"quantity"`
	ExpirationDays schema.Number  `json:"expirationDays"`
	Unknown        jsontext.Value `json:",embed"`
}

type cardOrder struct {
	Token        schema.String  `json:"token"`
	HolderName   schema.String  `json:"holderName"`
	Installments schema.Number  `json:"installments"`
	ReturnURL    schema.String  `json:"returnUrl"`
	Unknown      jsontext.Value `json:",embed"`
}

// cardData lists the names that give raw card data away outside `card`, where any unknown name is
// refused (BOB-CARD-4).
var cardData = []string{
	"cardnumber", "pan", "cvv", "cvv2", "cvc", "cardcvv", "cardcvc", "securitycode", "expiry", "expirydate", "cardexpiry",
	"expmonth", "expyear", "expirymonth", "expiryyear", "expirationmonth", "expirationyear",
}

func (o *order) check(c *schema.Checker) {
	c.Ignore("", o.Unknown)
	if o.Customer.Check(c, "customer", required) {
		o.Customer.Value.check(c, required)
		if home := &o.Customer.Value.Address; home.Check(c, "customer.address", required) {
			home.Value.check(c)
		}
	}
	if o.Payment.Check(c, "payment", required) {
		o.Payment.Value.check(c)
	}
	c.Text("originDomain", o.OriginDomain, required, 1, 253)
	c.Enum("paymentMethod", o.PaymentMethod, optional, methodNames...)
	c.Formatted("customerIp", o.CustomerIP, optional, schema.IP, schema.NoLimit)
	if o.Card.Check(c, "card", schema.Presence(o.method() == creditCard)) {
		o.Card.Value.check(c)
	}
	c.Forbid(cardData, "is card data, which must never reach the API")
}

// check leaves out the address, which a checkout session's customer lacks.
func (p *payer) check(c *schema.Checker, presence schema.Presence) {
	c.Ignore("customer.", p.Unknown)
	c.Text("customer.name", p.Name, presence, 1, 255)
	c.Formatted("customer.email", p.Email, presence, schema.Email, schema.NoLimit)
	c.Text("customer.phone", p.Phone, optional, 8, 25)
	c.Text("customer.document", p.Document, presence, 11, 14)
	c.Enum("customer.documentType", p.DocumentType, presence, documentTypes...)
}

func (a *address) check(c *schema.Checker) {
	c.Ignore("customer.address.", a.Unknown)
	c.Text("customer.address.street", a.Street, required, 1, 255)
	c.Text("customer.address.streetNumber", a.StreetNumber, required, 1, 20)
	c.Text("customer.address.complement", a.Complement, optional, 0, 100)
	c.Text("customer.address.neighborhood", a.Neighborhood, required, 1, 100)
	c.Text("customer.address.zipCode", a.ZipCode, required, 8, 9)
	c.Text("customer.address.city", a.City, required, 1, 100)
	c.Text("customer.address.state", a.State, required, 2, 2)
	c.Text("customer.address.country", a.Country, optional, 2, 2)
}

func (p *charge) check(c *schema.Checker) {
	c.Ignore("payment.", p.Unknown)
	c.Integer("payment.amountCents", p.AmountCents, required, 1, maxCents)
	c.Text("payment.product", p.Product, required, 1, 255)
	c.Integer("payment.quantity", p.Quantity, optional, 1, schema.MaxInteger)
	c.Integer("payment.expirationDays", p.ExpirationDays, optional, 1, 30)
}

func (o *cardOrder) check(c *schema.Checker) {
	c.Text("card.token", o.Token, required, 1, 255)
	c.Text("card.holderName", o.HolderName, optional, 1, 255)
	c.Integer("card.installments", o.Installments, optional, 1, 12)
	c.Formatted("card.returnUrl", o.ReturnURL, optional, schema.URI, 2048)
	c.Refuse("card.", o.Unknown)
}

// orderIn reads what it can of a body, without checks. Records keep the body and come back here for
// the fields that they seldom need.
func orderIn(body []byte) *order {
	var parsed schema.Object[order]
	_ = schema.Read(body, &parsed)
	return &parsed.Value
}

func (o *order) method() method  { return methodNamed(o.PaymentMethod.Value) }
func (o *order) cents() int64    { return int64(o.Payment.Value.AmountCents.Value) }
func (o *order) product() string { return o.Payment.Value.Product.Value }

// purchase is equal for orders of the same customer, amount and product.
func (o *order) purchase() string {
	return fmt.Sprintf("%s|%d|%s", o.Customer.Value.document(), o.cents(), o.product())
}

// document has no punctuation. Only a CNPJ keeps its letters (BOB-TX-9).
func (p *payer) document() string {
	if p.DocumentType.Value == "CPF" {
		return digits(p.Document.Value)
	}
	return alphanumeric(p.Document.Value)
}

func digits(s string) string {
	return strings.Map(func(r rune) rune {
		if '0' <= r && r <= '9' {
			return r
		}
		return -1
	}, s)
}

func alphanumeric(s string) string {
	return strings.Map(func(r rune) rune {
		if r <= unicode.MaxASCII && (unicode.IsDigit(r) || unicode.IsLetter(r)) {
			return unicode.ToUpper(r)
		}
		return -1
	}, s)
}

func describe(body []byte) provider.Order {
	o := orderIn(body)
	described := provider.Order{Label: o.product(), Customer: o.Customer.Value.Name.Value}
	if o.cents() > 0 {
		described.Amount, described.Currency = pix.Amount(o.cents()), "BRL"
	}
	if o.Customer.Value.document() != "" && o.cents() > 0 {
		described.Likeness = []string{o.method().String() + "|" + o.purchase()}
	}
	return described
}
