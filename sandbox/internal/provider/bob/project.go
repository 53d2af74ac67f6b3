package bob

import (
	"net/http"
	"slices"
	"strings"

	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider/idempotency"
)

const (
	testKeyPrefix = "sk_test_"
	liveKeyPrefix = "sk_live_"
	// defaultProject is the one that Variables and Env.WebhookURL speak of.
	defaultProject = "demo"
)

// project is a merchant's store. Fixtures replace its settings, and leave the rest.
type project struct {
	*settings
	id       string
	loadedAt instant
	// channels are those of the settings, and that of Env.WebhookURL.
	channels   []*channel
	test, live account
	customers  customers

	createQuota, statusQuota quota
}

// account is a project in one environment: all that an API key can see (BOB-AUTH-1).
type account struct {
	*service
	project *project
	isLive  bool
	caller  provider.Caller

	transactions []*transaction // oldest first
	unsaved      int            // how many of them Bob does not show yet

	createKeys, tokenizationKeys idempotency.Table[*storedAnswer]
	purchases                    idempotency.Table[*transaction] // only under pixDeduplication
}

type apiKey struct {
	account  *account
	disabled bool
}

func (s *service) newProject(name string) *project {
	p := &project{id: s.newID("c")}
	p.test = account{service: s, project: p, caller: provider.Caller{Account: name, Scope: name + "/test"}}
	p.live = account{service: s, project: p, caller: provider.Caller{Account: name, Scope: name + "/live"}, isLive: true}
	return p
}

func (p *project) account(live bool) *account {
	if live {
		return &p.live
	}
	return &p.test
}

func (s *service) authenticate(r *provider.Request) (*account, *refusal) {
	key, known := s.keys[r.Credential]
	switch {
	case r.Credential == "":
		return nil, errBadKey.because("send the key as \"Authorization: Bearer KEY\"%s", s.builtInKeys())
	case !known:
		return nil, errBadKey.because("no project has this key%s", s.builtInKeys())
	case key.disabled:
		return nil, errBadKey.because("the fixtures disable this key%s", s.builtInKeys())
	case key.account.isLive && key.account.project.SandboxMode:
		return nil, errForbidden.because("project %s has sandboxMode set, so it takes only %s keys", key.account.project.Name, testKeyPrefix)
	}
	return key.account, nil
}

// builtInKeys ends a hint with those of the published keys that work. Any other key may be a secret.
func (s *service) builtInKeys() string {
	var working []string
	for _, name := range []string{"sk_test_sandbox", "sk_live_sandbox", "sk_test_other"} {
		if key, ok := s.keys[name]; ok && !key.disabled {
			working = append(working, name+s.Suffix)
		}
	}
	if len(working) == 0 {
		return ""
	}
	return "; built-in keys: " + strings.Join(working, ", ")
}

func (s *service) Variables() map[string]string {
	s.mu.Lock()
	defer s.mu.Unlock()
	variables := map[string]string{}
	p := s.projects[defaultProject]
	if p == nil {
		return variables
	}
	variables[secretVariable] = p.WebhookSecret
	for _, key := range slices.Backward(p.Keys) {
		if !key.Disabled && !key.isLive() {
			variables[keyVariable] = key.Key + s.Suffix
		}
	}
	return variables
}

// admit applies the project's own rules to a new payment (BOB-TX-3, BOB-CUST-2).
func (p *project) admit(document string, cents int64, now instant, wanted ...method) *refusal {
	for _, m := range wanted {
		switch {
		case m == boleto:
			return errMethod.because("boleto passes Bob's validation, but no project can use it")
		case !slices.Contains(p.Methods, m.String()):
			return errMethod.because("project %s has not enabled %s; add it to the project's methods in a fixtures file", p.Name, m)
		}
	}
	if most := p.MaxAmountCents; most != nil && cents > *most {
		return errAmountLimit.because("project %s takes at most %d cents (maxAmountCents in the fixtures)", p.Name, *most)
	}
	if p.blockOn(document, now).IsBlocked {
		return errBlocked.because("this document is among the blockedCustomers of project %s in the fixtures", p.Name)
	}
	return nil
}

func (a *account) readStore() provider.Response {
	return succeed(http.StatusOK, struct {
		ID                        string `json:"id"`
		DevMode                   bool   `json:"devMode"`
		MaxTransactionAmountCents *int64 `json:"maxTransactionAmountCents"`
		PixExpirationMinutes      int    `json:"pixExpirationMinutes"`
	}{a.project.id, !a.isLive, a.project.MaxAmountCents, *a.project.PixExpirationMinutes})
}
