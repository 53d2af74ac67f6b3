package c2c

import (
	"net/http"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/paysandbox/paysandbox/internal/c2csign"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
)

// callbacks reports the order's status to its callbackUrl, if it has one (HOOK-1). The caller holds the lock.
func (o *order) callbacks() []provider.Webhook {
	original := o.body()
	if !original.CallbackURL.hasText() {
		return nil
	}
	channel := callbackChannel{secret: o.scope.settings.SigningSecret}
	body := o.data(original).signed(channel.secret)
	return []provider.Webhook{{
		Event:   o.status.event(),
		Payment: o.id,
		URL:     original.CallbackURL.text,
		Body:    func() []byte { return body },
		Channel: channel,
	}}
}

// signed encodes the data with a signature, or with none if there is no secret.
func (d *data) signed(secret string) []byte {
	if secret != "" {
		d.Signature, _ = c2csign.Sign(d.encode(), secret)
	}
	return d.encode()
}

type callbackChannel struct {
	secret string
}

// Seal has nothing to add to an honest body: the signature is in it already, and covers its JSON
// value, however that is spaced.
func (c callbackChannel) Seal(body []byte, _ time.Time, forged bool) ([]byte, http.Header) {
	var shown data
	if forged && c.Signed() && json.Unmarshal(body, &shown) == nil {
		body = shown.signed("not " + c.secret)
	}
	return body, http.Header{"Content-Type": {"application/json"}}
}

func (c callbackChannel) Signed() bool      { return c.secret != "" }
func (c callbackChannel) Timestamped() bool { return false }

// Accepts and Backoff are HOOK-2.
func (c callbackChannel) Accepts(status int) bool { return status/100 == 2 }

func (c callbackChannel) Backoff() []time.Duration {
	return []time.Duration{time.Minute, 5 * time.Minute, 30 * time.Minute, 2 * time.Hour}
}
