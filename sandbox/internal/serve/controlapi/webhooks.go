package controlapi

import (
	"maps"
	"slices"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/webhook"
)

func (c call) listWebhooks() (any, error) {
	keep, err := c.webhookFilter()
	if err != nil {
		return nil, err
	}
	wait, err := c.patience("wait")
	if err != nil {
		return nil, err
	}
	drain, err := c.patience("drain")
	if err != nil {
		return nil, err
	}

	if wait > 0 {
		c.awaitWebhooks(wait, sparingly(func() bool {
			page, err := c.webhookPage(keep)
			return err != nil || len(page.Items) > 0
		}))
	}
	c.awaitWebhooks(drain, c.in.Webhooks.Idle)
	return c.webhookPage(keep)
}

func (c call) webhookPage(keep func(*webhook.Delivery) bool) (control.List[control.Delivery], error) {
	deliveries, dropped := c.in.Webhooks.All()
	page, err := listing[*webhook.Delivery, control.Delivery]{
		records: deliveries, keep: keep, view: (*webhook.Delivery).View,
		position: func(id string) (int, error) {
			parsed, err := webhook.ParseID(id)
			return int(parsed) - dropped - 1, err
		},
	}.page(c)
	page.Dropped = dropped
	return page, err
}

func (c call) webhookFilter() (func(*webhook.Delivery) bool, error) {
	api, err := c.choice("api", c.Namespaces.APIs().Names()...)
	if err != nil {
		return nil, err
	}
	var events []string
	for _, api := range c.Namespaces.APIs() {
		events = append(events, slices.Sorted(maps.Keys(api.Events))...)
	}
	event, err := c.choice("event", events...)
	if err != nil {
		return nil, err
	}
	state, err := c.choice("state", webhook.States()...)
	if err != nil {
		return nil, err
	}
	payments := c.list("payment")
	if api+event+state == "" && len(payments) == 0 {
		return nil, nil
	}
	return func(d *webhook.Delivery) bool {
		return (api == "" || d.API.Name == api) && (event == "" || d.Event == event) &&
			(len(payments) == 0 || slices.Contains(payments, d.Payment)) && (state == "" || d.State() == state)
	}, nil
}

func (c call) resendWebhook() (any, error) {
	if id, err := webhook.ParseID(c.param); err == nil {
		if again := c.in.Webhooks.Resend(id); again != nil {
			return again.View(), nil
		}
	}
	return nil, c.notFound("webhook")
}
