package bob

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/paysandbox/paysandbox/fixtures"
	"github.com/paysandbox/paysandbox/sandbox/internal/config/document"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/clock"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/ledger"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
)

// The fuzz targets and benchmarks call the service with no server around it.

func newService(tb testing.TB) *service {
	tb.Helper()
	env := provider.Env{
		Clock: clock.New(), Ledger: ledger.New(1 << 30), Rand: rand.New(rand.NewPCG(1, 2)), Notify: func(provider.Webhook) {},
		Steer: func(provider.NewPayment) bool { return false }, NoteChange: func() {},
	}
	env.Clock.SetFrozen(true)
	s := open(env).(*service)
	if err := s.loadFile(string(fixtures.Default())); err != nil {
		tb.Fatal(err)
	}
	return s
}

func (s *service) loadFile(content string) error {
	file, err := document.Parse("f.yaml", []byte(content))
	if err != nil {
		return err
	}
	parsed, err := parseFixtures(file.At("bob"))
	if err != nil {
		return err
	}
	apply, payments, err := s.Load(parsed)
	if err == nil && payments <= 100 { // a million are valid, and too slow to fuzz
		apply()
	}
	return err
}

var jsonRequest = http.Header{"Content-Type": {"application/json"}}

// call sends a request to a route, as the demo project unless it has a credential.
func (s *service) call(route string, r provider.Request) provider.Response {
	r.Route, r.Header, r.HasKey, r.Scheme, r.Host = &provider.Route{Name: route}, jsonRequest, r.Key != "", "http", "127.0.0.1"
	if r.Credential == "" {
		r.Credential = "sk_test_sandbox"
	}
	step := s.Handle(&r)
	if step.Work != nil {
		return step.Work.Commit("")
	}
	return step.Response
}

// wantSound fails unless an answer is JSON, and either a success or a refusal with a hint.
func wantSound(t *testing.T, got provider.Response) {
	t.Helper()
	if !jsontext.Value(got.Body).IsValid() || got.Status >= 500 || got.Status >= 400 && got.Hint == "" {
		t.Fatalf("got %d %q with the hint %q", got.Status, got.Body, got.Hint)
	}
}

// wantShown fails unless each payment can be read, listed, and drawn if it has a page.
func wantShown(t *testing.T, s *service) {
	t.Helper()
	for _, payment := range s.Ledger.All() {
		made := payment.(*transaction)
		for _, got := range []provider.Response{
			made.account.readTransaction(&provider.Request{Param: made.id}), made.account.listTransactions(&provider.Request{}),
			made.account.readCustomer(&provider.Request{Param: made.customer.id}), made.account.listCustomers(&provider.Request{}),
		} {
			if wantSound(t, got); got.Status != http.StatusOK {
				t.Fatalf("got %s", got.Body)
			}
		}
		if made.hosted != nil && strings.Count(string(made.page().Render().Body), "<script") != 1 {
			t.Fatalf("the page of %s has lost its script, or gained one", made.body)
		}
	}
}

// FuzzBody holds any body, on each route that takes one, to this: it makes what a respelled retry
// gets back, or it is refused and leaves its key free.
func FuzzBody(f *testing.F) {
	valid := string(fixtures.New(1).BobTransaction().JSON())
	bodies := map[string]string{
		routeCreate: valid, routeCheckout: `{"amountCents":1}`, routeTokenization: `{"amount_cents":1,"currency":"BRL","origin":"o"}`,
	}
	for _, seed := range []string{
		valid, bodies[routeTokenization], strings.Replace(valid, `"pix"`, `"crypto","x":{"y":[1e999]},"originDomain":"\ud800"`, 1),
		`{"amountCents":15e2,"items":[{"name":"<script>","quantity":1,"unitAmountCents":0}],"customer":{"document":"abcdefghijk"},` +
			`"expiresAt":"9999-12-31","cancelUrl":"javascript:1","webhookUrl":"http://127.0.0.1/"}`,
		`{"customer":[],"payment":{"amountCents":"1"},"card":{"cvv":1},"items":[null]}`, `{"a":1,"a":2}`, `{} x`, `null`, ``, "{\"\xff\":1}",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		describe(body)
		for route, good := range bodies {
			s := newService(t)
			got := s.call(route, provider.Request{Key: "k", Body: body})
			if wantSound(t, got); !got.Outcome.Succeeded() {
				if made := len(s.Ledger.All()); made > 0 || s.call(route, provider.Request{Key: "k", Body: []byte(good)}).Status != http.StatusCreated {
					t.Fatalf("%s: a refusal made %d payments, or kept the key", route, made)
				}
				continue
			}
			wantShown(t, s)
			respelled := jsontext.Value(slices.Clone(body))
			_ = respelled.Format(jsontext.SpaceAfterComma(true), jsontext.EscapeForHTML(true), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
			if again := s.call(route, provider.Request{Key: "k", Body: respelled}); route != routeCheckout && !slices.Equal(again.Body, got.Body) {
				t.Fatalf("%s: the retry got %s", route, again.Body)
			}
		}
	})
}

func FuzzQuery(f *testing.F) {
	for _, seed := range []string{
		"", "page=2&limit=2", "page=9007199254740991&limit=100", "page=-1&limit=NaN", "limit=1&limit=2", "search=%zz;", "search=%ff&phone=x&email=a@example.com",
		"status=paid&amountMin=1e3&dateFrom=0000-01-01&paidAtTo=9999-12-31T23:59-23:59&customerId=c123456",
	} {
		f.Add(seed)
	}
	s := serviceWith(f, 5)
	f.Fuzz(func(t *testing.T, query string) {
		for _, route := range []string{routeList, routeCustomers, routeRead, routeCustomer, routeCheckoutStatus} {
			wantSound(t, s.call(route, provider.Request{Query: query, Param: query, Path: query}))
		}
	})
}

// FuzzFixtures checks that a file is refused whole, or loads payments that can be shown.
func FuzzFixtures(f *testing.F) {
	f.Add(string(fixtures.Default()))
	f.Add(`bob: {projects: [{name: p, keys: [{key: sk_live_p}], webhooks: [{url: "http://127.0.0.1", version: V1}], rateLimits: {checkoutStatus: {}},
		blockedCustomers: [{document: 12345678900, for: 1h}], payments: [{count: 2, live: true}, {id: c123456, request: {paymentMethod: crypto}}]}]}`)
	f.Add(`bob: {projects: [{name: p, keys: [{key: sk_test_p}], payments: [{}]}, {name: q, keys: [{key: sk_test_other}]}]}`)
	f.Add(`bob: {projects: [null, {name: p, keys: [null], webhooks: [null], payments: [{request: []}]}]}`)
	f.Fuzz(func(t *testing.T, file string) {
		s := newService(t)
		if err := s.loadFile(file); err != nil && (len(s.Ledger.All()) > 0 || len(s.keys) != 3) {
			t.Fatalf("half applied: %v", err)
		}
		wantShown(t, s)
	})
}

// serviceWith holds that many pending payments, from a thousand customers at most.
func serviceWith(tb testing.TB, payments int) *service {
	tb.Helper()
	s, generator := newService(tb), fixtures.New(1)
	bodies := make([][]byte, min(payments, 1000))
	for i := range bodies {
		bodies[i] = generator.BobTransaction().JSON()
	}
	for i := range payments {
		if got := s.call(routeCreate, provider.Request{Body: bodies[i%len(bodies)]}); got.Status != http.StatusCreated {
			tb.Fatal(got.Hint)
		}
	}
	return s
}

func BenchmarkCreate(b *testing.B) {
	s, body := newService(b), fixtures.New(1).BobTransaction().JSON()
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		if got := s.call(routeCreate, provider.Request{Key: strconv.Itoa(i), Body: body}); got.Outcome != provider.Created {
			b.Fatal(got.Hint)
		}
	}
}

func BenchmarkReplay(b *testing.B) {
	s, request := newService(b), provider.Request{Key: "k", Body: fixtures.New(1).BobTransaction().JSON()}
	s.call(routeCreate, request)
	b.ReportAllocs()
	for b.Loop() {
		if got := s.call(routeCreate, request); got.Outcome != provider.Replayed {
			b.Fatal(got.Hint)
		}
	}
}

func BenchmarkRead(b *testing.B) {
	for _, payments := range []int{100, 100_000} {
		b.Run(fmt.Sprint(payments, " payments"), func(b *testing.B) {
			s := serviceWith(b, payments)
			all := s.projects[defaultProject].test.transactions
			for i := 0; b.Loop(); i++ {
				const stride = 7919 // a prime, so the reads scatter over all the payments
				if got := s.call(routeRead, provider.Request{Param: all[i*stride%payments].id}); got.Status != http.StatusOK {
					b.Fatal(got.Hint)
				}
			}
		})
	}
}

func BenchmarkFirstPageOf100000(b *testing.B) {
	s := serviceWith(b, 100_000)
	for _, query := range []string{"limit=10", "limit=100", "status=waiting_payment", "dateFrom=2020-01-01", "search=silva", "search=4a3e"} {
		b.Run(query, func(b *testing.B) {
			for b.Loop() {
				if got := s.call(routeList, provider.Request{Query: query}); got.Status != http.StatusOK {
					b.Fatal(got.Hint)
				}
			}
		})
	}
}

func BenchmarkSettle100000(b *testing.B) {
	for b.Loop() {
		b.StopTimer()
		s := serviceWith(b, 100_000)
		b.StartTimer()
		if err := s.Clock.Advance(settleAfter); err != nil || s.Ledger.All()[99_999].Brief().Status != "paid" {
			b.Fatalf("the last payment is not paid; the clock gave %v", err)
		}
	}
}
