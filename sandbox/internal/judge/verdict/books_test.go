package verdict_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/paysandbox/paysandbox/fixtures"
	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/testing/harness"
)

// books gives the verdict a table. P1 and P2 stand for the IDs of the first and second payments.
func (s *shop) books(rows ...string) {
	table := "order,status,payment,key,amount,fulfilled,reversed\n"
	for _, row := range rows {
		table += row + strings.Repeat(",", 6-strings.Count(row, ",")) + "\n"
	}
	for i, payment := range s.Payments() {
		table = strings.ReplaceAll(table, fmt.Sprint("P", i+1, ","), payment.ID+",")
	}
	s.query.Books = []byte(table)
}

// move takes the nth payment, from 1, through the statuses.
func (s *shop) move(n int, statuses ...string) {
	for _, status := range statuses {
		s.Move(s.Payments()[n-1].ID, status)
	}
}

func payout(o *fixtures.C2COrder) {
	o.OrderType, o.CustomerAccountName, o.CustomerAccountNumber = "Withdrawal", "Ana Lima", "0001"
}

func TestBooks(t *testing.T) {
	// one is a single payment, with the key a, that reaches those statuses.
	one := func(statuses string, rows ...string) func(*shop) {
		return func(s *shop) { s.Freeze(); s.send(pix("a")); s.move(1, strings.Fields(statuses)...); s.books(rows...) }
	}
	cases{
		"paid":                      {one("paid", "7,paid,P1,,19.99,1"), "pass", ""},
		"paid, by key":              {one("paid", "7,paid,,a"), "pass", ""},
		"pending":                   {one("", "7,pending,P1"), "pass", ""},
		"expired":                   {one("expired", "7,failed,P1,,,0"), "pass", ""},
		"refunded, goods gone":      {one("paid refunded", "7,refunded,P1,,,1"), "pass", ""},
		"handed over twice, undone": {one("paid", "7,paid,P1,,,2,1"), "pass", ""},
		"paid, booked failed":       {one("paid", "1041,failed,P1"), "fail paid-not-booked", "Order 1041 was paid, and your books say failed"},
		"paid, booked pending":      {one("paid", "7,pending,P1"), "fail paid-not-booked", ""},
		"paid, booked refunded":     {one("paid", "7,refunded,P1"), "fail paid-not-booked", ""},
		"paid, not fulfilled":       {one("paid", "7,paid,P1,,,0"), "fail paid-not-booked", "not handed over"},
		"paid, and taken back":      {one("paid", "7,paid,P1,,,1,1"), "fail paid-not-booked", "never when the answer is missing"},
		"paid, no rows":             {one("paid"), "fail paid-not-booked", "no order in your books names it"},
		"pending, booked paid":      {one("", "7,paid,P1"), "fail booked-not-paid", "A 2xx says only"},
		"refunded, booked paid":     {one("paid refunded", "7,paid,P1"), "fail booked-not-paid", "can still be refunded"},
		"failed, not taken back":    {one("failed", "7,failed,P1,,,1"), "fail booked-not-paid", "not taken back"},
		"no payment, booked paid":   {one("paid", "7,paid,P1", "8,paid"), "fail booked-not-paid", "Order 8"},
		"one payment, two orders":   {one("paid", "7,paid,P1", "8,paid,P1"), "fail booked-not-paid", "belongs to another order"},
		"handed over twice":         {one("paid", "7,paid,P1,,,2"), "fail booked-twice", "handed over twice"},
		"taken back twice":          {one("paid refunded", "7,refunded,P1,,,1,2"), "fail booked-twice", "balance is -1"},
		"a cent off":                {one("paid", "7,paid,P1,,20"), "fail wrong-amount", "costs 20.00"},
		"a hundred times off":       {one("", "7,pending,P1,,1999"), "fail wrong-amount", "a hundred times"},
		"expired, booked pending":   {one("expired", "7,pending,P1"), "pass stale-order?", "says expired"},
		"never sent":                {one("", "7,pending,P1", "8,pending,,b"), "pass stale-order?", "no payment for it"},
		"by reference": {
			func(s *shop) { s.send(deposit("a", "INV-7")); s.move(1, "Completed"); s.books("INV-7,Completed,,,25") }, "pass", "",
		},
		"a product is no reference": {one("paid", "Lamp,paid"), "fail paid-not-booked booked-not-paid", ""},
		"a charge and a payout with one number": {
			func(s *shop) {
				s.send(pix("a"), deposit("b", "7", payout))
				s.move(1, "paid")
				s.move(2, "Failed")
				s.books("7,paid,P1,,19.99", "7,failed,P2,,25")
			}, "pass", "",
		},
		"a payout does not pay its order": {
			func(s *shop) {
				s.send(pix("a"), deposit("b", "7", payout))
				s.move(1, "expired")
				s.move(2, "Completed")
				s.books("7,paid,P1")
			}, "fail paid-not-booked booked-not-paid", "a row of its own",
		},
		"payments from before are not judged": {
			func(s *shop) {
				s.send(pix("a"), pix("b"))
				s.move(1, "paid")
				s.query.After = "req_1"
				s.books("7,failed,P1", "8,pending,P2")
			}, "pass", "",
		},
		"another buyer's payment pays nothing": {
			func(s *shop) {
				s.Freeze()
				s.under("{at: payment, do: move, to: [expired], then: {otherBuyers: 1}}", pix("a"))
				s.books("7,paid,P2")
			}, "fail booked-not-paid", "Another buyer's",
		},
		"by a session's token": {
			func(s *shop) { s.session(); s.move(1, "paid"); s.books("7,paid," + s.Payments()[0].Aliases[2]) }, "pass", "",
		},
		"by Bob's externalId": {
			func(s *shop) {
				external := s.Do(pix("a"), http.StatusCreated).Field("data.externalId")
				s.move(1, "paid")
				s.books("7,failed," + external)
			}, "fail paid-not-booked", "Order 7",
		},
		"two sessions for one order": {
			func(s *shop) {
				s.session()
				s.session()
				s.move(1, "paid")
				s.move(2, "paid")
				s.books("7,paid,P1", "7,paid,P2")
			},
			"fail duplicate-payment", "was paid twice",
		},
	}.run(t)
}

func TestBooksSayWhatTheShopKnows(t *testing.T) {
	paid := func(s *shop) { s.Advance(time.Minute) }
	cases{
		"booked, so no orphan": {func(s *shop) { s.under(lostAnswer, pix("a")); paid(s); s.books("7,paid,P1") }, "pass", ""},
		"given up as failed, while it can be paid": {
			func(s *shop) { s.Freeze(); s.under(lostAnswer, pix("a")); s.books("7,failed,,a") }, "fail orphaned-payment gave-up?", "",
		},
		"two orders are two purchases": {
			func(s *shop) { s.under(lostAnswer, pix("a"), pix("b")); paid(s); s.books("7,paid,P1", "8,paid,P2") }, "pass", "",
		},
		"but not more than without faults": {
			func(s *shop) {
				s.baseline("bob", 1, 1)
				s.send(pix("a"), pix("b"))
				paid(s)
				s.books("7,paid,P1", "8,paid,P2")
			},
			"fail duplicate-payment", "",
		},
		"a retry that the books forgot": {
			func(s *shop) { s.under(lostAnswer, pix("a"), pix("b")); paid(s); s.books("7,paid,P2") },
			"fail duplicate-payment paid-not-booked key-changed orphaned-payment", "Order 7 was charged twice",
		},
		"one order, two paid": {
			func(s *shop) {
				s.baseline("bob", 1, 1)
				s.send(pix("a"), pix("b"))
				paid(s)
				s.books("7,paid,P1", "7,paid,P2")
			},
			"fail duplicate-payment", "both are paid",
		},
		"one order, one of two paid": {
			func(s *shop) {
				s.Freeze()
				s.send(pix("a"), pix("b"))
				s.move(2, "paid")
				s.books("7,pending,P1", "7,paid,P2")
			}, "pass", "",
		},
		"a new payment after an expiry": {
			func(s *shop) {
				s.baseline("bob", 1, 1)
				s.send(pix("a"))
				s.move(1, "expired")
				s.send(pix("b"))
				paid(s)
				s.books("7,failed,P1", "7,paid,P2")
			}, "pass", "",
		},
		"the same, where only a list told of the first": {
			func(s *shop) {
				s.under(lostAnswer, pix("a"))
				s.move(1, "expired")
				s.list()
				s.send(pix("b"))
				paid(s)
				s.books("7,failed,P1", "7,paid,P2")
			}, "pass", "",
		},
		"an expiry excuses one more payment, and not two": {
			func(s *shop) {
				s.baseline("bob", 1, 1)
				s.send(pix("a"))
				s.move(1, "expired")
				s.send(pix("b"), pix("c"))
			},
			"fail duplicate-payment", "",
		},
		"no payment, and the books say so": {
			func(s *shop) { s.baseline("bob", 1, 1); s.under(lostRequest, pix("a")); s.books("7,failed,,a") }, "pass missing-payment? gave-up?", "",
		},
	}.run(t)
}

func TestBooksLinkAttempts(t *testing.T) {
	t.Parallel()
	s := open(t)
	s.send(pix("a"), pix("b", dearer))
	s.books("7,failed,P1", "7,pending,,b")
	if got := s.operations(); len(got) != 1 || got[0].Name != "7" || got[0].Attempts[1].Link != "books" {
		t.Errorf("got %+v", got)
	}
}

func TestBooksThatCannotBeReadAreRefused(t *testing.T) {
	t.Parallel()
	s := open(t)
	_, err := s.Control.Verdict(t.Context(), control.VerdictQuery{Books: []byte("order,status\n7,shipped\n")})
	if err == nil || !strings.Contains(err.Error(), "shipped") {
		t.Errorf("got %v", err)
	}
}

// BenchmarkBooks reads books, and holds them against as many real payments.
func BenchmarkBooks(b *testing.B) {
	for _, rows := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			s := harness.Start(b)
			s.Freeze()
			client, order := &http.Client{}, pix("")
			table := []byte("order,status,payment,key,amount,fulfilled\n")
			for n := range rows {
				made := order.With("Idempotency-Key", fmt.Sprint("order-", n)).Send(b.Context(), client, s.URL)
				table = fmt.Appendf(table, "%d,paid,%s,order-%[1]d,19.99,1\n", n, made.Field("data.id"))
			}
			s.Advance(time.Minute)
			b.ReportAllocs()
			for b.Loop() {
				if found, err := s.Control.Verdict(b.Context(), control.VerdictQuery{Books: table}); err != nil || summary(found) != "pass" {
					b.Fatal(summary(found), err)
				}
			}
		})
	}
}
