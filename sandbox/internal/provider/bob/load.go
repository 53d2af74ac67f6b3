package bob

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/paysandbox/paysandbox/fixtures"
	"github.com/paysandbox/paysandbox/sandbox/internal/config/document"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider/bob/schema"
	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

const maxPreloadCount = 100_000_000

// preload is one or many payments that a fixtures file brings.
type preload struct {
	ID     string `json:"id"`
	Count  *int   `json:"count"`
	Status string `json:"status"`
	Live   bool   `json:"live"`
	// Request is any part of a create's body. The rest is generated.
	Request document.Node `json:"request"`
}

func indexed(list string, i int) string { return fmt.Sprintf("%s[%d]", list, i) }

func (e *preload) body(generator *fixtures.Generator) ([]byte, error) {
	request := generator.BobTransaction()
	customer := &request.Customer
	customer.DocumentType = "" // the generated one may not suit a given document
	err := e.Request.Decode(&request)
	implied := "CPF"
	if len(alphanumeric(customer.Document)) > 11 {
		implied = "CNPJ"
	}
	customer.DocumentType = canonicalOption(cmp.Or(customer.DocumentType, implied), documentTypes)
	request.PaymentMethod = canonicalOption(request.PaymentMethod, methodNames)
	return request.JSON(), err
}

// canonicalOption returns the option that a word spells, or else the word, for a later check to refuse.
func canonicalOption(word string, options []string) string {
	if option, err := text.Choose(word, options); err == nil {
		return option
	}
	return word
}

func (p *settings) checkPayments() (err error) {
	for i := range p.Payments {
		e, path := &p.Payments[i], indexed("payments", i)
		e.ID, e.Count = strings.TrimSpace(e.ID), cmp.Or(e.Count, new(1))
		switch {
		case *e.Count < 0 || *e.Count > maxPreloadCount:
			return p.errorf(path+".count", "must be from 0 to %d", maxPreloadCount)
		case e.ID != "" && *e.Count != 1:
			return p.errorf(path+".id", "names one payment, so it cannot go with a count")
		case e.ID != "" && !schema.CUID.Valid(e.ID):
			return p.errorf(path+".id", "must be %s", schema.CUID.Name)
		}
		if e.Status, err = text.Choose(cmp.Or(e.Status, paid.String()), statusNames); err != nil {
			return p.errorf(path+".status", "%w", err)
		}
		if err := e.checkRequest(); err != nil {
			return err
		}
	}
	return nil
}

// checkRequest tries one generated body. The others differ only in parts that are always valid.
func (e *preload) checkRequest() error {
	body, err := e.body(fixtures.New(0))
	if err != nil {
		return err
	}
	var c schema.Checker
	o := parseBody(body, &c, (*order).check)
	if o.method() == boleto {
		c.Failf("paymentMethod", "cannot be boleto, which no project can use")
	}
	for _, issue := range c.Issues {
		if issue.Path != "card" { // a past card payment needs no token
			return e.Request.At(issue.Path).Errorf("%s", issue.Message)
		}
	}
	return nil
}

func (s *service) Load(parsed provider.Fixtures) (apply func(), payments int, err error) {
	projects := parsed.([]*settings)
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.checkOwners(projects); err != nil {
		return nil, 0, err
	}
	ids := map[string]bool{}
	for _, p := range projects {
		for i, e := range p.Payments {
			if e.ID != "" && (ids[e.ID] || s.Ledger.Find(e.ID) != nil) {
				return nil, 0, p.errorf(indexed("payments", i)+".id", "another payment has the id %s", e.ID)
			}
			ids[e.ID] = true
			payments += *e.Count
		}
	}
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		for _, p := range projects {
			s.apply(p)
		}
	}, payments, nil
}

// checkOwners sees that no key would end up with two projects.
func (s *service) checkOwners(loaded []*settings) error {
	replaced := map[string]bool{}
	for _, p := range loaded {
		replaced[p.Name] = true
	}
	owners := map[string]string{}
	for name, key := range s.keys {
		if owner := key.account.project.Name; !replaced[owner] {
			owners[name] = owner
		}
	}
	for _, p := range loaded {
		for i, key := range p.Keys {
			if owner, taken := owners[key.Key]; taken {
				return p.errorf(indexed("keys", i)+".key", "is already a key of project %q", owner)
			}
			owners[key.Key] = p.Name
		}
	}
	return nil
}

func (s *service) apply(loaded *settings) {
	p := s.projects[loaded.Name]
	if p == nil {
		p = s.newProject(loaded.Name)
		s.projects[loaded.Name] = p
	} else {
		for _, old := range p.Keys {
			if s.keys[old.Key].account.project == p { // it may have just moved to another project
				delete(s.keys, old.Key)
			}
		}
	}
	now := s.now()
	p.settings, p.loadedAt, p.channels = loaded, now, loaded.Webhooks
	p.createQuota, p.statusQuota = quota{}, quota{}
	if p.Name == defaultProject && s.WebhookURL != "" {
		p.channels = append(slices.Clip(p.channels), &channel{URL: s.WebhookURL, Version: v2, Secret: p.WebhookSecret})
	}
	for _, key := range p.Keys {
		s.keys[key.Key] = apiKey{p.account(key.isLive()), key.Disabled}
	}
	for _, b := range p.BlockedCustomers {
		body := fixtures.BobTransaction{Customer: fixtures.BobCustomer{Document: b.Document, Name: b.Name, Email: b.Email}}.JSON()
		p.test.upsertCustomer(&orderIn(body).Customer.Value, body, now)
	}
	for _, e := range p.Payments {
		p.account(e.Live).preload(e, now)
	}
}

// preload adds payments that fire no webhook. A pending one waits for its expiry, whatever its amount.
func (a *account) preload(e preload, now instant) {
	generator := fixtures.New(a.Rand.Uint64())
	for range *e.Count {
		body, _ := e.body(generator) // checkRequest has decoded it before
		o := orderIn(body)
		t := a.draft(o, body, now)
		t.id = cmp.Or(e.ID, t.id)
		t.startAs(statusNamed(e.Status), preloaded)
		t.record(o)
	}
}
