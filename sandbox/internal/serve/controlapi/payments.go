package controlapi

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/ledger"
	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

func (c call) listPayments() (any, error) {
	api, err := c.choice("api", c.Namespaces.APIs().Names()...)
	if err != nil {
		return nil, err
	}
	var statuses []string
	for _, known := range c.Namespaces.APIs() {
		statuses = append(statuses, known.Statuses...)
	}
	status, err := c.choice("status", statuses...)
	if err != nil {
		return nil, err
	}
	payments := listing[ledger.Payment, control.Payment]{
		records: c.in.Ledger.All(), view: ledger.Payment.View,
		position: func(id string) (int, error) {
			if position, found := c.in.Ledger.Position(id); found {
				return position, nil
			}
			return 0, unknownID(id)
		},
	}
	if key := c.query.Get("key"); api+status+key != "" {
		payments.keep = func(payment ledger.Payment) bool {
			brief := payment.Brief()
			return (api == "" || brief.API == api) && (key == "" || brief.Key == key) &&
				(status == "" || strings.EqualFold(brief.Status, status))
		}
	}
	return payments.page(c)
}

func (c call) readPayment() (any, error) {
	payment := c.in.Ledger.Find(c.param)
	if payment == nil {
		return nil, c.notFound("payment")
	}
	return payment.View(), nil
}

func (c call) movePayment() (any, error) {
	payment := c.in.Ledger.Find(c.param)
	if payment == nil {
		return nil, c.notFound("payment")
	}
	var change control.StatusChange
	if err := c.decode(&change); err != nil {
		return nil, err
	}
	api, err := c.Namespaces.APIs().Find(payment.Brief().API)
	if err != nil {
		return nil, err
	}
	if _, err := text.Choose(change.Status, api.Statuses); err != nil {
		return nil, fmt.Errorf("status: %w", err)
	}
	if err := payment.Move(change); err != nil {
		return nil, refusal(http.StatusConflict, "%w", err)
	}
	return payment.View(), nil
}
