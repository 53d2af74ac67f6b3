package bob_test

import (
	"slices"
	"strings"
	"testing"
	"time"
)

var bruno = set{
	"customer.name": "Bruno Conceição", "customer.email": "Bruno@Example.org", "customer.document": "98765432100",
	"customer.phone": "+55 (11) 95555-0101", "originDomain": "outra.example.com",
}

func (c client) customerOf(payment string) string { return c.read(payment).Field("data.customer.id") }

func TestBOB_LIST_1(t *testing.T) {
	c := newClient(t)
	first := c.create("", amount(1000))
	c.Advance(time.Hour)
	ana, other := first.id(), c.charge(bruno, amount(2000))
	for query, want := range map[string]string{
		"dateFrom=" + c.in(-time.Minute): other, "dateTo=" + c.in(-time.Minute): ana,
		"amountMin=1001": other, "amountMax=1999": ana,
		"search=Souza": ana, "search=example.org": other, "search=" + first.Field("data.externalId"): ana,
	} {
		c.wantListed(transactionsPath, query, want)
	}
	c.wantListed(transactionsPath, "search="+strings.ToUpper(first.Field("data.externalId")[4:20]), ana)
	c.wantListed(transactionsPath, "search="+strings.ReplaceAll(first.Field("data.externalId"), "-", ""))
	c.wantListed(transactionsPath, "search=Curso")
	for _, search := range []string{"Bruno C", "example.org", "876543", "955550101"} {
		c.wantListed(customersPath, "search="+search, c.customerOf(other))
	}
}

func TestBOB_LIST_2(t *testing.T) {
	c := newClient(t)
	c.wantListed(transactionsPath, "").holds(`"data":[]`).has("meta.total", "0", "meta.totalPages", "0")
	var newestFirst []string
	for range 11 {
		newestFirst = slices.Insert(newestFirst, 0, c.charge())
	}
	for _, filter := range []string{"sort=asc", "paymentMethod=pix"} {
		c.wantListed(transactionsPath, filter, newestFirst[:10]...).has("meta.total", "11", "meta.page", "1", "meta.limit", "10", "meta.totalPages", "2")
		c.wantListed(transactionsPath, filter+"&limit=4&page=2", newestFirst[4:8]...).has("meta.totalPages", "3")
		c.wantListed(transactionsPath, filter+"&limit=4&page=3", newestFirst[8:]...)
		c.wantListed(transactionsPath, filter+"&limit=100&page=9007199254740991").holds(`"data":[]`).has("meta.total", "11")
	}
}

func TestBOB_LIST_3(t *testing.T) {
	c := newClient(t)
	midnight := c.now().Truncate(24 * time.Hour).Add(24 * time.Hour)
	c.Advance(midnight.Add(24*time.Hour - time.Millisecond).Sub(c.now()))
	paid, created := c.charge(amount(1000)), c.in(0)
	c.Advance(time.Millisecond)
	expired, day, nextDay := c.charge(bruno, byCrypto, amount(2001)), created[:10], c.in(0)[:10]
	c.Advance(time.Minute)
	inBrazil := midnight.Add(24 * time.Hour).In(time.FixedZone("", -3*60*60)).Format("2006-01-02T15:04Z07:00")
	for query, want := range map[string][]string{
		"amountMin=1000&amountMax=2001": {expired, paid},
		"amountMin=1000&status=paid":    {paid},
		"amountMin=1001&status=paid":    nil,
		"amountMax=0":                   nil,

		"dateFrom=" + created + "&dateTo=" + created: {paid},
		"dateFrom=" + day + "&dateTo=" + day:         {paid},
		"dateFrom=" + nextDay:                        {expired},
		"dateFrom=" + inBrazil:                       {expired},
		"paidAtFrom=" + nextDay:                      {paid},
		"paidAtTo=" + nextDay:                        {paid},
		"paidAtTo=" + day:                            nil,
		"expiredAtFrom=1900-01-01":                   {expired},
		"expiredAtTo=" + nextDay:                     {expired},

		"search=CONCEI%C3%87":              {expired},
		"customerEmail=bruno@example.org":  {expired},
		"customerEmail=runo@example.org":   nil,
		"customerId=" + c.customerOf(paid): {paid},
		"customerId=c123456":               nil,
		"paymentMethod=crypto":             {expired},
		"originDomain=loja.example.com":    {paid},
		"domain=loja.example.com":          {paid},
		"environment=sandbox":              {expired, paid},
		"environment=live":                 nil,
	} {
		c.wantListed(transactionsPath, query, want...)
	}
}

func TestBOB_CUST_1(t *testing.T) {
	c := newClient(t)
	id := c.customerOf(c.charge(bruno, set{"customer.document": "987.654.321-00"}))
	c.charge(bruno)
	c.live().charge(bruno)
	c.other().charge(bruno)
	c.wantListed(customersPath, "", id).has("data[0].document", "98765432100", "data[0].phone", "5511955550101", "data[0].zipCode", "01001000")

	ana := c.customerOf(c.charge())
	c.wantListed(customersPath, "", ana, id)
	for _, query := range []string{"document=987.654.321-00", "phone=+55 11 95555-0101", "email=bruno@example.org", "limit=1&page=2"} {
		c.wantListed(customersPath, query, id)
	}
	c.wantListed(customersPath, "phone=none")
	c.wantListed(customersPath, "dateFrom="+c.in(time.Millisecond))
}

func TestBOB_CUST_2(t *testing.T) {
	c := newClient(t, `blockedCustomers: [{document: 123.456.789-00, reason: chargeback}, {document: "98765432100", for: 1h}]`)
	c.create("").is(403)
	c.create("", bruno).is(403)
	c.checkout(set{"customer.document": "12345678900"}).is(403)
	c.get(customersPath+"?document=12345678900").holds(`"blockExpiresAt":null`).has("data[0].isBlocked", "true", "data[0].blockedReason", "chargeback")
	c.get(customersPath+"?document=98765432100").has("data[0].blockExpiresAt", c.in(time.Hour))
	c.Advance(time.Hour)
	c.create("").is(403)
	c.get(customersPath+"/"+c.customerOf(c.charge(bruno))).has("data.isBlocked", "false", "data.name", "Bruno Conceição")
}

func TestBOB_CUST_3(t *testing.T) {
	c := newClient(t)
	first := c.charge()
	path := customersPath + "/" + c.customerOf(first)
	c.get(path).holds(`"phone":""`, `"complement":null`).has("data.name", "Ana Souza", "data.country", "BR")
	c.Advance(time.Minute)
	var newestFirst []string
	for range 10 {
		newestFirst = slices.Insert(newestFirst, 0, c.charge(set{"customer.name": "Ana Lima", "customer.address.city": "Santos"}))
	}
	updated := c.get(path).has("data.name", "Ana Lima", "data.city", "Santos", "data.totalTransactions", "11",
		"data.createdAt", c.in(-time.Minute), "data.updatedAt", c.in(0))
	if got := updated.ids("data.recentTransactions"); !slices.Equal(got, newestFirst) {
		t.Errorf("the recent transactions are %v, want %v", got, newestFirst)
	}
	c.read(first).has("data.customerName", "Ana Souza", "data.customer.name", "Ana Lima", "data.shippingAddress.city", "São Paulo")

	c.checkout(set{"customer.document": "12345678900"}).is(201)
	c.get(path).has("data.name", "Ana Lima", "data.totalTransactions", "12")
}

func TestBOB_STORE_1(t *testing.T) {
	c := newClient(t)
	c.get(storePath).has("data.devMode", "true").holds(`"maxTransactionAmountCents":null`)
	c.charge(amount(50_000_000))
	c.configure("maxAmountCents: 500")
	c.live().get(storePath).has("data.devMode", "false", "data.maxTransactionAmountCents", "500")
}

func TestBOB_STORE_2(t *testing.T) {
	c := newClient(t)
	c.get(storePath).has("data.pixExpirationMinutes", "30")
	for minutes, lifetime := range map[string]time.Duration{"5": 5 * time.Minute, "1440": 24 * time.Hour} {
		c.configure("pixExpirationMinutes: " + minutes)
		c.get(storePath).has("data.pixExpirationMinutes", minutes)
		c.create("").has("data.expirationDate", c.in(lifetime))
	}
}

func TestBOB_CHECKOUT_1(t *testing.T) {
	c := newClient(t)
	c.checkout(set{"items": []set{{"name": "Caneca", "quantity": 3, "unitAmountCents": 5000}}}).
		is(201).has("data.status", "PENDING", "data.expiresAt", c.in(24*time.Hour))
	c.read(c.lastPayment().ID).has("data.paymentMethod", "pix", "data.amountCents", "1902", "data.expirationDate", c.in(30*time.Minute))
}

func TestBOB_CHECKOUT_3(t *testing.T) {
	c := newClient(t)
	methods := set{"paymentMethods": []string{"pix", "crypto"}}
	c.other().checkout(methods).refused(422, "ERR_INTEGRATION_006")
	c.WantPayments(0)
	c.checkout(methods).is(201)
}

func TestBOB_CHECKOUT_5_FollowsTheTransaction(t *testing.T) {
	c := newClient(t)
	for moves, status := range map[string]string{
		"processing": "PENDING", "paid": "PAID", "expired": "EXPIRED", "cancelled": "CANCELLED", "failed": "FAILED", "paid refunded": "REFUNDED",
	} {
		session, paidAt := c.checkout(), ""
		for move := range strings.FieldsSeq(moves) {
			if c.move(c.lastPayment().ID, move); move == "paid" {
				paidAt = c.in(0)
			}
		}
		c.sessionStatus(session).has("data.status", status, "data.paidAt", paidAt)
	}
}

func TestBOB_CHECKOUT_5_Expires(t *testing.T) {
	c := newClient(t)
	for _, bad := range []any{c.in(0), "tomorrow", 4102444800000} {
		c.checkout(set{"expiresAt": bad}).invalid("body", "expiresAt")
	}
	for method, lifetime := range map[string]time.Duration{"pix": 2 * time.Second, "crypto": 48 * time.Hour} {
		session := c.checkout(set{"expiresAt": c.in(lifetime), "paymentMethods": []string{method}}).has("data.expiresAt", c.in(lifetime))
		c.Advance(lifetime - time.Millisecond)
		c.sessionStatus(session).has("data.status", "PENDING")
		c.Advance(time.Millisecond)
		c.sessionStatus(session).has("data.status", "EXPIRED")
	}
}
