package bob

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider/bob/pix"
)

const v1, v2 = "v1", "v2"

var webhookVersions = []string{v1, v2}

// channel is one receiver of a project or a session. It is never changed once in use.
type channel struct {
	URL     string `json:"url"`
	Version string `json:"version"`
	Secret  string `json:"secret"`
}

// Seal applies BOB-HOOK-7 and BOB-HOOK-8.
func (c *channel) Seal(body []byte, at time.Time, forged bool) ([]byte, http.Header) {
	secret, label := c.Secret, ""
	if forged {
		secret = "not " + secret
	}
	mac := hmac.New(sha256.New, []byte(secret))
	if c.Timestamped() {
		seconds := strconv.FormatInt(at.Unix(), 10)
		mac.Write([]byte(seconds + "."))
		label = "t=" + seconds + ",v1="
	}
	mac.Write(body)
	return body, http.Header{
		"Content-Type":        {"application/json"},
		"X-Webhook-Signature": {label + hex.EncodeToString(mac.Sum(nil))},
		"X-Webhook-Timestamp": {instantOf(at).String()},
	}
}

func (*channel) Signed() bool            { return true }
func (c *channel) Timestamped() bool     { return c.Version == v2 }
func (*channel) Accepts(status int) bool { return status == http.StatusOK }

func (*channel) Backoff() []time.Duration {
	return []time.Duration{time.Second, 2 * time.Second, 4 * time.Second, 8 * time.Second}
}

// channels returns the receivers of the transaction's events (BOB-CHECKOUT-4).
func (t *transaction) channels() []*channel {
	p := t.account.project
	channels := p.channels
	if s := t.session(); s != nil && s.channel != nil {
		channels = append(slices.Clip(channels), s.channel)
	}
	if len(channels) == 0 && p.Name == defaultProject && t.account.ForwardURL != nil {
		if url := t.account.ForwardURL(); url != "" {
			return []*channel{{URL: url, Version: v2, Secret: p.WebhookSecret}}
		}
	}
	return channels
}

// notify sends the event of the transaction's present status to each of its channels.
func (t *transaction) notify(now instant) {
	for _, hook := range t.webhooks(now) {
		t.account.Notify(hook)
	}
}

func (t *transaction) webhooks(now instant) (hooks []provider.Webhook) {
	channels, name := t.channels(), statuses[t.status].event
	if name == "" || len(channels) == 0 {
		return nil
	}
	then, feeCents := *t, t.account.project.FeeCents
	for _, c := range channels {
		body := func() []byte { return encode(then.event(c.Version, feeCents, now)) }
		hooks = append(hooks, provider.Webhook{Event: name, Payment: t.id, URL: c.URL, Body: body, Channel: c})
	}
	return hooks
}

type event struct {
	APIVersion string    `json:"apiVersion,omitzero"`
	Event      string    `json:"event"`
	Type       string    `json:"type"`
	Title      string    `json:"title"`
	Message    string    `json:"message"`
	Timestamp  instant   `json:"timestamp"`
	Data       eventData `json:"data"`
}

type eventData struct {
	TransactionID  string        `json:"transactionId"`
	ExternalID     string        `json:"externalId"`
	Amount         float64       `json:"amount,omitzero"`
	AmountCents    int64         `json:"amountCents,omitzero"`
	PaymentMethod  string        `json:"paymentMethod,omitzero"`
	CheckoutURL    string        `json:"checkoutUrl,omitzero"`
	Product        string        `json:"product"`
	CustomerName   string        `json:"customerName"`
	OriginDomain   string        `json:"originDomain"`
	IsSandbox      bool          `json:"isSandbox"`
	CreatedAt      instant       `json:"createdAt"`
	PixCode        string        `json:"pixCode,omitzero"`
	ExpirationDate instant       `json:"expirationDate,omitzero"`
	Fee            eventFee      `json:"fee,omitzero"`
	Customer       eventCustomer `json:"customer"`
}

type eventFee struct {
	Amount float64 `json:"amount"`
}

type eventCustomer struct {
	Name         string       `json:"name"`
	Email        string       `json:"email"`
	Phone        string       `json:"phone"`
	Document     string       `json:"document"`
	DocumentType string       `json:"documentType"`
	Address      eventAddress `json:"address"`
}

type eventAddress struct {
	place
	Complement string `json:"complement"`
}

// event applies BOB-HOOK-1 to 5. It runs without the lock, on a copy of the transaction.
func (t *transaction) event(version string, feeCents int64, now instant) *event {
	o := orderIn(t.body)
	p, words := &o.Customer.Value, &statuses[t.status]
	home := p.Address.Value.view()
	e := &event{
		Event: words.event, Type: "transaction", Title: words.title, Timestamp: now,
		Message: strings.Replace(words.message, "{amount}", reais(t.cents), 1),
		Data: eventData{
			TransactionID: t.id, ExternalID: t.externalID.String(), Product: o.product(), CustomerName: p.Name.Value,
			OriginDomain: t.domain, IsSandbox: !t.account.isLive, CreatedAt: t.created,
			Customer: eventCustomer{
				p.Name.Value, p.Email.Value, digits(p.Phone.Value), p.document(), cmp.Or(p.DocumentType.Value, "CPF"),
				eventAddress{home.place, string(home.Complement)},
			},
		},
	}
	if version == v2 {
		e.APIVersion, e.Data.AmountCents, e.Data.PaymentMethod = v2, t.cents, t.method.String()
		_, e.Data.CheckoutURL = t.checkout()
	} else {
		e.Data.Amount = float64(t.cents) / 100
	}
	switch {
	case t.status == pending:
		e.Data.PixCode, e.Data.ExpirationDate = t.pixCode(), t.expires
	case t.status == paid && t.account.isLive:
		e.Data.Fee.Amount = float64(feeCents) / 100
	}
	return e
}

// reais writes an amount as Brazilians do, such as "R$ 1.500,00".
func reais(cents int64) string {
	whole, fraction, _ := strings.Cut(pix.Amount(cents), ".")
	for i := len(whole) - 3; i > 0; i -= 3 {
		whole = whole[:i] + "." + whole[i:]
	}
	return "R$ " + whole + "," + fraction
}
