package controlapi

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/webhook"
)

func (c call) pullWebhooks() (any, error) {
	wait, err := c.patience("wait")
	if err != nil {
		return nil, err
	}
	target := c.query.Get("to")
	if err := webhook.CheckURL(target); err != nil {
		return nil, fmt.Errorf("to: %w", err)
	}
	ctx, cancel := c.within(wait)
	defer cancel()
	var list control.List[control.Errand]
	for _, e := range c.in.Relay.Pull(ctx, target) {
		list.Items = append(list.Items, control.Errand{
			ID: strconv.Itoa(e.Number), Delivery: e.Delivery.String(), Event: e.Event, URL: e.URL, Headers: e.Header, Body: string(e.Body),
		})
	}
	if c.request.Context().Err() != nil {
		c.in.Relay.Leave()
	}
	list.Total = len(list.Items)
	return list, nil
}

func (c call) reportWebhook() (any, error) {
	var report control.ErrandReport
	if err := c.decode(&report); err != nil {
		return nil, err
	}
	if report.Status == 0 == (report.Error == "") || report.Status != 0 && (report.Status < 100 || report.Status > 999) {
		return nil, errors.New("send either the receiver's HTTP status, or an error if it gave none")
	}
	number, _ := strconv.Atoi(c.param) // no attempt has the number zero
	if !c.in.Relay.Report(number, webhook.Answer{Status: report.Status, Body: report.Answer}, report.Error) {
		return nil, c.notFound("unfinished errand")
	}
	return nil, nil
}
