package bob_test

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/testing/harness"
)

// inbox is a receiver of Bob's events.
type inbox struct {
	*harness.Receiver
	t *testing.T
}

// subscribed is newClient for a project with one channel, whose secret is whsec_mine.
func subscribed(t *testing.T, version string, status int, settings ...string) (client, inbox) {
	t.Helper()
	in := inbox{harness.Receive(t, func(harness.Hook) int { return status }), t}
	return newClient(t, append(settings, fmt.Sprintf("webhooks: [{url: %q, version: %s, secret: whsec_mine}]", in.URL, version))...), in
}

// event waits for the next webhook, which must be of that event.
func (in inbox) event(name string) answer {
	in.t.Helper()
	hook := in.Next()
	if hook.Method != http.MethodPost {
		in.t.Errorf("a webhook came by %s", hook.Method)
	}
	return answer{harness.Reply{Header: hook.Header, Body: hook.Body}, in.t}.has("event", "transaction."+name)
}

// members requires exactly those members, separated by spaces, in the object at a path or else the body.
func (a answer) members(path, want string) answer {
	a.t.Helper()
	encoded, object := a.Body, map[string]any{}
	if path != "" {
		encoded = []byte(a.Field(path))
	}
	_ = json.Unmarshal(encoded, &object)
	if got := slices.Sorted(maps.Keys(object)); !slices.Equal(got, slices.Sorted(strings.FieldsSeq(want))) {
		a.t.Errorf("%q has the members %v, want %s", path, got, want)
	}
	return a
}

func hexMAC(secret, signed string) string {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(signed))
	return fmt.Sprintf("%x", mac.Sum(nil))
}

// signedV2 requires a v2 signature that was made just now, in real time.
func (a answer) signedV2(secret string) answer {
	a.t.Helper()
	stamp, _, _ := strings.Cut(strings.TrimPrefix(a.Header.Get("X-Webhook-Signature"), "t="), ",")
	if seconds, _ := strconv.ParseInt(stamp, 10, 64); time.Since(time.Unix(seconds, 0)).Abs() > time.Minute {
		a.t.Errorf("t=%s is not the real time", stamp)
	}
	return a.header("X-Webhook-Signature", "t="+stamp+",v1="+hexMAC(secret, stamp+"."+string(a.Body)))
}

const dataOfEveryEvent = "transactionId externalId product customerName originDomain createdAt isSandbox customer "

func TestBOB_HOOK_1(t *testing.T) {
	c, in := subscribed(t, "v1", 200)
	reach := func(id, status, name, title, message string) {
		c.Advance(time.Second)
		c.move(id, status)
		in.event(name).members("", "event type title message timestamp data").header("Content-Type", "application/json").
			has("type", "transaction", "title", title, "message", message, "timestamp", c.in(0))
	}
	open := func() string {
		id := c.charge(amount(150002))
		in.event("created").has("title", "Transação Criada", "message", "Nova transação de R$ 1.500,02 aguardando pagamento")
		return id
	}
	first := open()
	reach(first, "paid", "paid", "Transação Paga", "Transação de R$ 1.500,02 confirmada")
	reach(first, "refunded", "refunded", "Transação Reembolsada", "Transação de R$ 1.500,02 reembolsada")
	reach(open(), "expired", "expired", "Transação Expirada", "Transação de R$ 1.500,02 expirou")
	reach(open(), "cancelled", "cancelled", "Transação Cancelada", "Transação de R$ 1.500,02 cancelada")
	reach(open(), "failed", "failed", "transaction_failed", "transaction_failed")
}

func TestBOB_HOOK_2(t *testing.T) {
	c, in := subscribed(t, "v1", 200)
	made, createdAt := c.create("", amount(1999)).is(201), c.in(0)
	in.event("created")
	c.Advance(time.Minute)
	in.event("paid").members("data", dataOfEveryEvent+"amount").holds(`"amount":19.99,`, `"isSandbox":true`).has(
		"data.transactionId", made.id(), "data.externalId", made.Field("data.externalId"), "data.product", "Curso",
		"data.customerName", "Ana Souza", "data.originDomain", "loja.example.com", "data.createdAt", createdAt)
	c.live().charge()
	in.event("created").holds(`"isSandbox":false`)
}

func TestBOB_HOOK_3(t *testing.T) {
	c, in := subscribed(t, "v1", 200)
	c.charge(set{"customer.phone": "11999990000"})
	in.event("created").members("data.customer", "name email phone document documentType address").
		members("data.customer.address", "street streetNumber neighborhood complement zipCode city state country").
		holds(`"complement":""`, `"streetNumber":"1"`, `"phone":"11999990000"`).
		has("data.customer.email", "ana@example.com", "data.customer.documentType", "CPF", "data.customer.address.city", "São Paulo")
}

func TestBOB_HOOK_4(t *testing.T) {
	c, in := subscribed(t, "v1", 200, "feeCents: 99")
	made := c.live().create("").is(201)
	in.event("created").members("data", dataOfEveryEvent+"amount pixCode expirationDate").
		has("data.pixCode", made.Field("data.pixCode"), "data.expirationDate", made.Field("data.expirationDate"))
	c.move(made.id(), "paid")
	in.event("paid").members("data", dataOfEveryEvent+"amount fee").holds(`"fee":{"amount":0.99}`)
}

func TestBOB_HOOK_5(t *testing.T) {
	c, in := subscribed(t, "v2", 200)
	c.move(c.charge(), "paid")
	in.event("created")
	in.event("paid").has("apiVersion", "v2", "data.paymentMethod", "pix").holds(`"amountCents":1990,`).
		members("data", dataOfEveryEvent+"amountCents paymentMethod")
	made := c.create("", set{"paymentMethod": "crypto"}).is(201)
	in.event("created").has("data.paymentMethod", "crypto", "data.checkoutUrl", made.Field("data.checkoutUrl"))
}

func TestBOB_HOOK_6(t *testing.T) {
	old, fresh := inbox{harness.Receive(t, nil), t}, inbox{harness.Receive(t, nil), t}
	c := newClient(t, fmt.Sprintf("webhooks: [{url: %q, version: v1}, {url: %q}]", old.URL, fresh.URL))
	c.charge()
	old.event("created").has("apiVersion", "")
	fresh.event("created").has("apiVersion", "v2")
}

func TestBOB_HOOK_7_v1(t *testing.T) {
	c, in := subscribed(t, "v1", 200)
	c.charge()
	got := in.event("created")
	got.header("X-Webhook-Signature", hexMAC("whsec_mine", string(got.Body)))
}

func TestBOB_HOOK_7_v2(t *testing.T) {
	c, in := subscribed(t, "v2", 200)
	c.Advance(48 * time.Hour) // the merchant's clock has not moved
	c.charge()
	in.event("created").signedV2("whsec_mine")
}

func TestBOB_HOOK_8(t *testing.T) {
	c, in := subscribed(t, "v1", 200)
	c.Advance(48 * time.Hour)
	c.charge()
	first, delivery := in.event("created"), c.Webhooks()[0]
	first.header("X-Webhook-Timestamp", delivery.Attempts[0].SentAt.Format("2006-01-02T15:04:05.000Z"))
	_, err := c.Control.ResendWebhook(t.Context(), delivery.ID)
	c.Check(err)
	in.event("created").holds(string(first.Body))
}

// The ten seconds are tested in the webhook package, on a fake clock.
func TestBOB_HOOK_9(t *testing.T) {
	c, _ := subscribed(t, "v2", http.StatusNoContent)
	c.charge(amount(1902))
	c.Advance(time.Minute)
	if d := c.Webhooks()[0]; d.State != "failed" || len(d.Attempts) != 5 {
		t.Errorf("a 204 left the delivery %s after %d attempts", d.State, len(d.Attempts))
	}
}

func TestBOB_HOOK_10(t *testing.T) {
	c, in := subscribed(t, "v2", http.StatusInternalServerError)
	c.charge(amount(1902))
	first := in.event("created")
	for made, pause := range []time.Duration{time.Second, 2 * time.Second, 4 * time.Second, 8 * time.Second} {
		c.Advance(pause - time.Millisecond)
		if got := len(c.Webhooks()[0].Attempts); got != made+1 {
			t.Fatalf("%d attempts just before the pause of %v was over, want %d", got, pause, made+1)
		}
		c.Advance(time.Millisecond)
		if again := in.event("created").signedV2("whsec_mine"); !bytes.Equal(again.Body, first.Body) {
			t.Errorf("the body became %s", again.Body)
		}
	}
	c.Advance(time.Minute)
	if d := c.Webhooks()[0]; d.State != "failed" || len(d.Attempts) != 5 {
		t.Errorf("the delivery is %s after %d attempts", d.State, len(d.Attempts))
	}
}

func TestBOB_HOOK_11(t *testing.T) {
	c, in := subscribed(t, "v2", 200, "feeCents: 99")
	for _, method := range []set{{"paymentMethod": "crypto"}, c.card(1990, ""), {"paymentMethod": "pix"}} {
		c.charge(method)
	}
	c.move(c.lastPayment().ID, "processing")
	c.move(c.lastPayment().ID, "paid")
	events := map[string][]string{}
	for _, d := range c.Webhooks() {
		answer{harness.Reply{Body: in.Next().Body}, t}.has("type", "transaction", "data.fee", "")
		events[d.Payment] = append(events[d.Payment], d.Event)
	}
	for _, payment := range c.Payments() {
		got := events[payment.ID]
		if len(got) == 0 || got[0] != "transaction.created" || payment.Method == "pix" && !slices.Equal(got[1:], []string{"transaction.paid"}) {
			t.Errorf("%s fired %v", payment.Method, got)
		}
	}
}

func TestBOB_CHECKOUT_2(t *testing.T) {
	c, in := newClient(t), inbox{harness.Receive(t, nil), t}
	c.checkout().is(201).holds(`"webhookSecret":null`)
	session := c.checkout(set{"webhookUrl": in.URL, "webhookVersion": "v2"}).is(201).matches("data.webhookSecret", `^whsec_\w{24}$`)
	id, secret := c.lastPayment().ID, session.Field("data.webhookSecret")
	c.pay(id).is(200)
	in.event("created")
	in.event("paid").has("data.transactionId", id).signedV2(secret)
	for _, later := range []answer{c.sessionStatus(session), c.read(id), c.get(transactionsPath)} {
		if bytes.Contains(later.is(200).Body, []byte(secret)) {
			t.Errorf("the secret is shown again in %s", later.Body)
		}
	}
}

func TestBOB_CHECKOUT_4(t *testing.T) {
	c, project := subscribed(t, "v2", 200)
	own := inbox{harness.Receive(t, nil), t}
	secret := c.checkout(set{"webhookUrl": own.URL}).is(201).has("data.webhookApiVersion", "v1").Field("data.webhookSecret")
	c.move(c.lastPayment().ID, "paid")
	c.move(c.lastPayment().ID, "refunded")
	for _, name := range []string{"created", "paid", "refunded"} {
		project.event(name).signedV2("whsec_mine")
		got := own.event(name).has("apiVersion", "")
		got.header("X-Webhook-Signature", hexMAC(secret, string(got.Body)))
	}
}

func TestAnEventShowsThePaymentAsItWas(t *testing.T) {
	c, in := subscribed(t, "v2", 200, "feeCents: 99")
	rule := c.Arm("{at: webhook, do: delay, for: 1h, times: always}")
	c.move(c.live().charge(), "paid")
	c.configure("feeCents: 1")
	bodies := c.Webhooks()
	c.Release(rule)
	for range bodies {
		if got := string(in.Next().Body); !slices.ContainsFunc(bodies, func(d control.Delivery) bool { return d.Body == got }) {
			t.Errorf("the list did not show %s", got)
		}
	}
	if !strings.Contains(bodies[0].Body, `"pixCode":"0002`) || !strings.Contains(bodies[1].Body, `"fee":{"amount":0.99}`) {
		t.Errorf("got %+v", bodies)
	}
}
