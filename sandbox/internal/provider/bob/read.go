package bob

import (
	"math"
	"net/http"

	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
)

// usdPerBRL is the made-up rate at which crypto is charged (BOB-CRYPTO-1).
const usdPerBRL = 0.2

func (t *transaction) dollarCents() int64 {
	return max(1, int64(math.Round(float64(t.cents)*usdPerBRL)))
}

// summary is what a list and a read both show of a transaction.
type summary struct {
	ID              string   `json:"id"`
	ExternalID      string   `json:"externalId"`
	TransactionCode nullable `json:"transactionCode"`
	Status          string   `json:"status"`
	PaymentMethod   string   `json:"paymentMethod"`
	AmountCents     int64    `json:"amountCents"`
	Product         string   `json:"product"`
	Quantity        int64    `json:"quantity"`
	OriginDomain    nullable `json:"originDomain"`
	CustomerName    nullable `json:"customerName"`
	CustomerEmail   nullable `json:"customerEmail"`
	CreatedAt       instant  `json:"createdAt"`
	UpdatedAt       instant  `json:"updatedAt"`
	PaidAt          instant  `json:"paidAt"`
}

func (t *transaction) summary(o *order) summary {
	return summary{
		ID: t.id, ExternalID: t.externalID.String(), Status: t.status.shown(), PaymentMethod: t.method.String(),
		AmountCents: t.cents, Product: o.product(), Quantity: int64(o.Payment.Value.Quantity.Or(1)),
		OriginDomain: nullable(t.domain),
		CustomerName: nullable(o.Customer.Value.Name.Value), CustomerEmail: nullable(o.Customer.Value.Email.Value),
		CreatedAt: t.created, UpdatedAt: t.updated, PaidAt: t.paidAt,
	}
}

type transactionView struct {
	summary
	PixCode            nullable     `json:"pixCode"`
	ExpirationDate     instant      `json:"expirationDate"`
	RefundedAt         instant      `json:"refundedAt"`
	CheckoutToken      nullable     `json:"checkoutToken"`
	CheckoutURL        nullable     `json:"checkoutUrl"`
	GatewayCurrency    nullable     `json:"gatewayCurrency"`
	GatewayAmountCents *int64       `json:"gatewayAmountCents"`
	FxRate             *float64     `json:"fxRate"`
	Customer           identity     `json:"customer"`
	ShippingAddress    *addressView `json:"shippingAddress"`
}

func (a *account) readTransaction(r *provider.Request) provider.Response {
	t, refused := a.find("id", r.Param)
	if refused == nil && t.account != a {
		refused = errNoPayment.because("this transaction is in the project's other environment; test and live keys see different transactions")
	}
	if refused != nil {
		return refused.answer(r)
	}

	o := orderIn(t.body)
	token, url := t.checkout()
	view := transactionView{
		summary: t.summary(o), PixCode: nullable(t.pixCode()), ExpirationDate: t.expires,
		CheckoutToken: nullable(token), CheckoutURL: nullable(url), Customer: t.customer.identity(t.customer.payer()),
	}
	if t.status == refunded {
		view.RefundedAt = t.updated
	}
	if t.method == crypto {
		view.GatewayCurrency, view.FxRate = "USD", new(usdPerBRL)
		view.GatewayAmountCents = new(t.dollarCents())
	}
	if t.session() == nil {
		view.ShippingAddress = new(o.Customer.Value.Address.Value.view())
	}
	answer := succeed(http.StatusOK, view)
	answer.Payment = t.id
	return answer
}

// find returns a transaction of the project, in either environment.
func (a *account) find(parameter, id string) (*transaction, *refusal) {
	if refused := checkID(parameter, id); refused != nil {
		return nil, refused
	}
	switch t, ok := a.Ledger.Find(id).(*transaction); {
	case !ok:
		return nil, errNoPayment.because("no transaction has this id; use the data.id of a create's answer")
	case t.account.project != a.project:
		return nil, errNoPayment.because("this transaction belongs to another project")
	case t.unsaved:
		return nil, errNoPayment.because("this transaction was answered 202, and shows one minute later on the sandbox clock")
	default:
		return t, nil
	}
}

// payTransaction is Bob's own way to pay a test transaction (BOB-SANDBOX-4 to 6).
func (a *account) payTransaction(r *provider.Request) provider.Response {
	t, refused := a.find("transactionId", r.Param)
	switch {
	case a.isLive:
		refused = errForbidden.because("only a %s key can pay by hand; for a live transaction use POST /_sandbox/payments/{id}/status", testKeyPrefix)
	case refused != nil:
	case t.account.isLive:
		refused = errNotSandbox.because("a live key made this transaction; move it with POST /_sandbox/payments/{id}/status")
	case t.status != pending:
		refused = errNotPending.because("the transaction is %s already; one whose amount ends in 02 stays pending", t.status.shown())
	}
	if refused != nil {
		return refused.answer(r)
	}
	t.become(paid, a.now())
	answer := succeed(http.StatusOK, struct {
		TransactionID string  `json:"transactionId"`
		Status        string  `json:"status"`
		PaidAt        instant `json:"paidAt"`
	}{t.id, t.status.shown(), t.paidAt})
	answer.Payment = t.id
	return answer
}
