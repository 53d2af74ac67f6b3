package bob_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider/bob"
	"github.com/paysandbox/paysandbox/sandbox/internal/testing/harness"
)

var byCrypto = set{"paymentMethod": "crypto"}

func TestBOB_AUTH_1(t *testing.T) {
	c := newClient(t)
	test, live := c.charge(), c.live().charge()
	c.wantListed(transactionsPath, "", test)
	c.live().wantListed(transactionsPath, "", live)
	c.other().wantListed(transactionsPath, "")
	c.read(live).is(404).hints("other environment")
	c.live().read(test).is(404)
}

func TestBOB_AUTH_2(t *testing.T) {
	c := newClient(t, "sandboxMode: false")
	for _, route := range bob.API().Routes {
		if !strings.HasPrefix(route.Path, "/api/") || strings.HasSuffix(route.Path, "/status") {
			continue
		}
		call := harness.Call{Method: route.Method, Path: strings.Replace(route.Path, "{id}", "c123456", 1)}
		c.send(call).refused(401, "ERR_AUTH_009")
		for _, header := range []string{"sk_test_sandbox", "Basic sk_test_sandbox", "Bearer sk_test_nobody", "Bearer sk_test_revoked"} {
			if hint := c.send(call.With("Authorization", header)).refused(401, "ERR_AUTH_009").hints("sk_test_sandbox").Hint(); strings.Contains(hint, "revoked") {
				t.Errorf("the hint shows a key that is not built in: %s", hint)
			}
		}
	}
	c.sessionStatus(c.checkout()).is(200)
	c.send(c.getCall(storePath).With("Authorization", "bearer  sk_test_sandbox")).is(200)
}

func TestBOB_AUTH_3(t *testing.T) {
	c := newClient(t, "sandboxMode: true")
	c.live().create("").is(403)
	c.live().get(storePath).is(403)
	c.create("").is(201)
}

func TestBOB_AUTH_4(t *testing.T) {
	c := newClient(t)
	id := c.charge()
	c.other().read(id).is(404)
	c.other().pay(id).is(404)
	c.other().get(customersPath + "/" + c.read(id).Field("data.customer.id")).is(404)
	c.wantStatus(id, "waiting_payment")
}

func TestBOB_TX_1(t *testing.T) {
	c := newClient(t)
	created := c.create("", amount(1902)).matches("data.pixCode", `^000201.*540519\.02.*6304[0-9A-F]{4}$`)
	c.Advance(30*time.Minute - time.Millisecond)
	c.read(created.id()).has("data.status", "waiting_payment", "data.pixCode", created.Field("data.pixCode"))
	c.Advance(time.Millisecond)
	created.has("data.expirationDate", c.in(0))
	c.read(created.id()).has("data.status", "expired").holds(`"pixCode":null`)

	paid := c.charge()
	c.pay(paid).is(200)
	c.read(paid).holds(`"pixCode":null`)
}

func TestBOB_TX_2(t *testing.T) {
	c := newClient(t)
	for members, change := range map[string]set{
		"expirationDate externalId id pixCode status":              nil,
		"checkoutUrl expirationDate externalId id status":          byCrypto,
		"cardBrand cardLastFour externalId id installments status": c.card(1990, control.CardApprove),
	} {
		c.create("", change).is(201).has("success", "true", "data.status", "waiting_payment").members("data", members)
	}
	c.read(c.charge(set{"payment.expirationDays": 3, "payment.quantity": 4})).
		has("data.expirationDate", c.in(72*time.Hour), "data.quantity", "4", "data.amountCents", "1990")
}

func TestBOB_TX_3(t *testing.T) {
	c := newClient(t, "maxAmountCents: 2000")
	c.other().create("", byCrypto).is(422).hints("crypto")
	c.create("", amount(2001)).is(422).hints("2000")
	c.checkout(set{"amountCents": 2001}).is(422)
	c.WantPayments(0)
	c.create("", amount(2000)).is(201)
}

func TestBOB_TX_4(t *testing.T) {
	c, _ := subscribed(t, "v2", 200)
	c.Arm("{at: in-flight, do: bob.unpersisted}")
	crypto := c.charge(byCrypto) // only a Pix uses the rule up
	accepted := c.create("k").is(202).holds(`"id":null`).matches("data.pixCode", "^000201")
	id, search := c.lastPayment().ID, "search="+accepted.Field("data.externalId")
	customer := customersPath + "/" + c.read(crypto).Field("data.customer.id")

	c.Advance(time.Minute - time.Millisecond)
	c.wantListed(transactionsPath, "", crypto).has("meta.total", "1")
	c.read(id).is(404).hints("202")
	c.wantEvents(id)
	c.get(customer).has("data.totalTransactions", "1")

	c.Advance(time.Millisecond)
	c.wantListed(transactionsPath, search, id)
	c.read(id).has("data.pixCode", accepted.Field("data.pixCode"))
	c.get(customer).has("data.totalTransactions", "2")
	c.Advance(5 * time.Second)
	c.wantStatus(id, "paid")
	c.wantEvents(id, "created", "paid")
}

func TestBOB_TX_4_PayingBringsItIntoSight(t *testing.T) {
	c, _ := subscribed(t, "v2", 200)
	c.Arm("{at: in-flight, do: bob.unpersisted}")
	c.create("k").is(202)
	id := c.lastPayment().ID
	c.move(id, "paid")
	c.wantListed(transactionsPath, "status=paid", id)
	c.Advance(time.Hour)
	c.wantListed(transactionsPath, "status=paid", id)
	c.wantEvents(id, "created", "paid")
}

func TestBOB_TX_5(t *testing.T) {
	c := newClient(t)
	rule := c.Arm("{at: in-flight, do: delay, for: 30s}")
	slow := c.Go(t.Context(), c.createCall("k"))
	c.AwaitHeld(1)
	c.WantPayments(0)
	c.Release(rule)
	answer{<-slow, t}.fresh()
}

func TestBOB_TX_6(t *testing.T) {
	c := newClient(t)
	moves := map[string][]string{
		"waiting_payment": {"processing", "paid", "expired", "cancelled", "failed"},
		"processing":      {"paid", "cancelled", "failed"},
		"paid":            {"refunded"},
	}
	for _, from := range bob.API().Statuses {
		for _, to := range bob.API().Statuses {
			c.configure(fmt.Sprintf("payments: [{status: %s}]", from))
			moved, err := c.Control.SetStatus(t.Context(), c.lastPayment().ID, control.StatusChange{Status: to})
			if allowed := slices.Contains(moves[from], to); allowed != (err == nil) || allowed && moved.Status != to {
				t.Errorf("%s to %s gave %q and the error %v", from, to, moved.Status, err)
			}
		}
	}
}

func TestBOB_TX_6_AsTheAPIShowsThem(t *testing.T) {
	c := newClient(t)
	failed, refunded, processing := c.charge(), c.charge(), c.charge()
	c.move(failed, "failed")
	c.move(processing, "processing")
	c.move(refunded, "paid")
	c.Advance(time.Hour)
	c.move(refunded, "refunded")
	c.wantListed(transactionsPath, "status=cancelled", failed)
	c.wantStatus(processing, "processing")
	c.read(refunded).has("data.paidAt", c.in(-time.Hour), "data.refundedAt", c.in(0), "data.updatedAt", c.in(0))
}

func TestBOB_TX_7(t *testing.T) {
	c := newClient(t)
	id := c.charge()
	for _, action := range []string{"/cancel", "/refund"} {
		c.send(c.postCall(transactionsPath+"/"+id+action, "", nil)).refused(404, "ERR_NOT_FOUND")
	}
	remove := c.getCall(transactionsPath + "/" + id)
	remove.Method = http.MethodDelete
	c.send(remove).refused(405, "ERR_NOT_FOUND")
	c.wantStatus(id, "waiting_payment")
}

func TestBOB_TX_8(t *testing.T) {
	newClient(t).create("", set{"paymentMethod": "boleto"}).refused(422, "ERR_INTEGRATION_006")
}

func TestBOB_TX_9(t *testing.T) {
	c := newClient(t)
	c.read(c.charge(set{"customer.document": "11111111112"})).has("data.customer.document", "11111111112")
	c.read(c.charge(set{"customer.document": "12abc34501DE35", "customer.documentType": "CNPJ"})).has("data.customer.document", "12ABC34501DE35")
	c.create("", set{"payment.amountCents": nil, "payment.amountcents": 1990}).invalid("body", "payment.amountCents").hints("payment.amountcents was sent")
	c.read(c.charge(set{"externalId": "mine", "payment.tax": []int{1}, "PaymentMethod": "crypto"})).
		has("data.paymentMethod", "pix").matches("data.externalId", "^[0-9a-f-]{36}$")
}

func TestBOB_CRYPTO_1(t *testing.T) {
	c := newClient(t)
	created := c.create("", byCrypto).matches("data.checkoutUrl", "^"+c.URL+"/")
	c.read(created.id()).has("data.checkoutUrl", created.Field("data.checkoutUrl"),
		"data.amountCents", "1990", "data.gatewayCurrency", "USD", "data.fxRate", "0.2", "data.gatewayAmountCents", "398")
	c.read(c.charge()).holds(`"gatewayCurrency":null`, `"gatewayAmountCents":null`, `"fxRate":null`)
}

func TestBOB_DEDUP_1(t *testing.T) {
	c := newClient(t, "pixDeduplication: true")
	first := c.create("k").fresh()
	repeat := c.create("other").fresh().has("data.id", first.id())
	c.pay(first.id()).is(200)
	c.create("k").replays(first)
	c.create("other").replays(repeat)
	c.WantPayments(1)
}

func TestBOB_DEDUP_2(t *testing.T) {
	c := newClient(t, "pixDeduplication: true")
	first := c.charge()
	c.create("", set{"customer.document": "12345678900", "customer.name": "Ana S."}).has("data.id", first)
	c.WantPayments(1)
	for _, other := range []set{amount(1991), {"payment.product": "Livro"}, {"customer.document": "98765432100"}, byCrypto, byCrypto} {
		c.charge(other)
	}
	c.live().charge()
	c.other().charge()
	c.WantPayments(8)
}

func TestBOB_DEDUP_3(t *testing.T) {
	c := newClient(t, "pixDeduplication: true")
	for i, final := range []string{"paid", "expired", "cancelled", "failed"} {
		first := c.create("").fresh()
		c.create("").is(201).has("data", first.Field("data"))
		c.WantPayments(i + 1)
		c.move(first.id(), final)
	}
}

func TestBOB_DEDUP_4(t *testing.T) {
	c := newClient(t, "pixDeduplication: true")
	c.Arm("{at: in-flight, do: provider-error}")
	c.create("aborted").is(500) // which must let go of the purchase
	finish := c.hold(c.createCall("k"))
	c.create("other").refused(409, "ERR_TRANSACTION_010")
	c.move(finish().fresh().id(), "processing")
	c.create("other").refused(409, "ERR_TRANSACTION_010")
	c.WantPayments(1)
}

func TestBOB_DEDUP_5_OffByDefault(t *testing.T) {
	c := newClient(t)
	c.create("a").fresh()
	c.create("b").fresh()
	c.WantPayments(2)
}

func TestBOB_DEDUP_5_TurnedOn(t *testing.T) {
	c, _ := subscribed(t, "v2", 200, "pixDeduplication: true")
	first := c.create("c", amount(500)).fresh()
	c.create("d", amount(500)).fresh().has("data.id", first.id())
	c.WantPayments(1)
	c.wantEvents(first.id(), "created")
}

func TestBOB_SANDBOX_1(t *testing.T) {
	c, _ := subscribed(t, "v2", 200)
	expires, waits, pays, alsoPays := c.charge(amount(1001)), c.charge(amount(1002)), c.charge(amount(1003)), c.charge(amount(1021))
	c.Advance(5*time.Second - time.Millisecond)
	c.wantListed(transactionsPath, "status=waiting_payment", alsoPays, pays, waits, expires)
	c.Advance(time.Millisecond)
	c.wantListed(transactionsPath, "status=paid", alsoPays, pays).has("data[0].paidAt", c.in(0))
	c.wantStatus(expires, "expired")
	c.wantStatus(waits, "waiting_payment")
	c.Advance(30 * time.Minute)
	c.wantStatus(waits, "expired")
	c.wantEvents(expires, "created", "expired")
	c.wantEvents(waits, "created", "expired")
	c.wantEvents(pays, "created", "paid")
}

func TestBOB_SANDBOX_2(t *testing.T) {
	c := newClient(t)
	for cents, status := range map[int]string{1001: "EXPIRED", 1002: "PENDING", 1003: "PAID"} {
		session := c.checkout(set{"amountCents": cents})
		c.Advance(5 * time.Second)
		c.sessionStatus(session).has("data.status", status)
	}
}

func TestBOB_SANDBOX_3(t *testing.T) {
	c := newClient(t)
	for cents, status := range map[int]string{1001: "expired", 1002: "waiting_payment", 1003: "paid"} {
		crypto, card, live := c.charge(amount(cents), byCrypto), c.charge(c.card(cents, control.CardApprove)), c.live().charge(amount(cents))
		declined := c.charge(c.card(cents, control.CardDecline))
		c.checkout(set{"amountCents": cents})
		c.Advance(5 * time.Second)
		for _, id := range []string{crypto, card, c.lastPayment().ID} {
			c.wantStatus(id, status)
		}
		c.wantStatus(declined, "cancelled")
		c.live().wantStatus(live, "waiting_payment")
	}
}

func TestBOB_SANDBOX_4(t *testing.T) {
	c, _ := subscribed(t, "v2", 200)
	id := c.charge(amount(1902))
	c.Advance(time.Minute)
	c.pay(id).is(200).has("data.transactionId", id, "data.status", "paid", "data.paidAt", c.in(0))
	c.read(id).has("data.status", "paid", "data.paidAt", c.in(0))
	c.wantEvents(id, "created", "paid")
}

func TestBOB_SANDBOX_5(t *testing.T) {
	live := newClient(t).live()
	id := live.charge()
	live.pay(id).refused(403, "ERR_AUTHZ_001")
	live.wantStatus(id, "waiting_payment")
}

func TestBOB_SANDBOX_6(t *testing.T) {
	c := newClient(t)
	for _, method := range []set{nil, byCrypto, c.card(1001, control.CardDecline)} {
		id := c.charge(amount(1001), method)
		paidAt := c.pay(id).is(200).Field("data.paidAt")
		c.Advance(time.Minute)
		c.read(id).has("data.status", "paid", "data.updatedAt", paidAt)
	}
}

func TestBOB_SANDBOX_7(t *testing.T) {
	c := newClient(t)
	for ending := range 100 {
		c.charge(amount(500 + ending))
	}
	c.Advance(24 * time.Hour)
	c.get(transactionsPath+"?status=paid").has("meta.total", "98")
	c.get(transactionsPath+"?status=expired").has("meta.total", "2")
}
