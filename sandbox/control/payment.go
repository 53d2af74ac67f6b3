package control

import "time"

// Payment is a Bob transaction or a C2C order, as the ledger holds it.
type Payment struct {
	ID string `json:"id"`
	// Aliases holds the other IDs that the provider gave the merchant for it, such as a checkout session's.
	Aliases []string `json:"aliases,omitzero"`
	API     string   `json:"api"`
	Account string   `json:"account"`
	// Status and Stage use the provider's own words.
	Status string `json:"status"`
	Stage  string `json:"stage,omitzero"`
	// Next lists the statuses that the provider would let the payment move to.
	Next []string `json:"next"`
	// Amount is an exact decimal in the currency's main unit, such as "19.99".
	Amount   string `json:"amount"`
	Currency string `json:"currency"`
	// Key is the idempotency key that the payment was made with, if any.
	Key string `json:"key"`
	// Reference is C2C's merchantOrderRef, or Bob's product.
	Reference string `json:"reference"`
	// Customer is the payer's name. Beneficiary is the name and account that a payout goes to.
	Customer    string `json:"customer,omitzero"`
	Beneficiary string `json:"beneficiary,omitzero"`
	// Method is Bob's paymentMethod, or C2C's orderType.
	Method string `json:"method"`
	// PixCode is the code that a Bob Pix was issued with, whatever its status is now.
	PixCode string `json:"pixCode,omitzero"`
	Origin  Origin `json:"origin"`
	// CreatedAt is on the sandbox clock.
	CreatedAt time.Time `json:"createdAt"`
	// History holds each status that the payment has had, oldest first.
	History []StatusAt `json:"history,omitzero"`
}

// StatusAt is a status, and when on the sandbox clock a payment reached it.
type StatusAt struct {
	Status string    `json:"status"`
	At     time.Time `json:"at"`
}

// Origin is what made a payment.
type Origin string

// The origins.
const (
	FromAPI      Origin = "api"
	FromFixtures Origin = "fixtures"
	FromCheckout Origin = "checkout"
	FromOthers   Origin = "others" // a rule made it for another buyer
)

// StatusChange moves a payment. Stage is for C2C orders alone, and may be any text.
type StatusChange struct {
	Status string `json:"status"`
	Stage  string `json:"stage,omitzero"`
}
