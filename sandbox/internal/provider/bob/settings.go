package bob

import (
	"cmp"
	"net/url"
	"strings"
	"time"
	"unicode"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/config/document"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

// settings is one project in a fixtures file. Once checked it never changes, and namespaces share it.
type settings struct {
	Name                 string       `json:"name"`
	Keys                 []keySetting `json:"keys"`
	Methods              []string     `json:"methods"`
	SandboxMode          bool         `json:"sandboxMode"`
	MaxAmountCents       *int64       `json:"maxAmountCents"`
	FeeCents             int64        `json:"feeCents"`
	PixExpirationMinutes *int         `json:"pixExpirationMinutes"`
	PixDeduplication     bool         `json:"pixDeduplication"`
	RateLimits           rateLimits   `json:"rateLimits"`
	WebhookSecret        string       `json:"webhookSecret"`
	Webhooks             []*channel   `json:"webhooks"`
	BlockedCustomers     []block      `json:"blockedCustomers"`
	Payments             []preload    `json:"payments"`

	node   document.Node
	blocks map[string]block // by document
}

type keySetting struct {
	Key      string `json:"key"`
	Disabled bool   `json:"disabled"`
}

func (k keySetting) isLive() bool { return strings.HasPrefix(k.Key, liveKeyPrefix) }

type rateLimits struct {
	Create         *rateLimit `json:"create"`
	CheckoutStatus *rateLimit `json:"checkoutStatus"`
}

type rateLimit struct {
	Limit  int              `json:"limit"`
	Window control.Duration `json:"window"`
}

type block struct {
	Document string `json:"document"`
	Name     string `json:"name"`
	Email    string `json:"email"`
	Reason   string `json:"reason"`
	// For counts from the loading of the fixtures. Zero means for ever.
	For control.Duration `json:"for"`
}

func parseFixtures(section document.Node) (provider.Fixtures, error) {
	var file struct {
		Projects []document.Node `json:"projects"`
	}
	if err := section.Decode(&file); err != nil {
		return nil, err
	}
	var projects []*settings
	named := map[string]bool{}
	for _, node := range file.Projects {
		p := &settings{node: node}
		if err := node.Decode(p); err != nil {
			return nil, err
		}
		for _, check := range []func() error{p.checkBasics, p.checkKeys, p.checkLimits, p.checkWebhooks, p.checkBlocks, p.checkPayments} {
			if err := check(); err != nil {
				return nil, err
			}
		}
		if named[p.Name] {
			return nil, p.errorf("name", "project %q is given twice", p.Name)
		}
		named[p.Name], projects = true, append(projects, p)
	}
	return projects, nil
}

func (p *settings) errorf(path, format string, arguments ...any) error {
	return p.node.At(path).Errorf(format, arguments...)
}

// The checks also tidy what was typed, and fill in defaults.

func (p *settings) checkBasics() (err error) {
	if p.Name = strings.TrimSpace(p.Name); p.Name == "" {
		return p.errorf("name", "is required")
	}
	if p.Methods == nil {
		p.Methods = []string{pixMethod.String()}
	}
	for i, name := range p.Methods {
		if p.Methods[i], err = text.Choose(name, methodNames[:boleto]); err != nil {
			return p.errorf(indexed("methods", i), "%w", err)
		}
	}
	return nil
}

func (p *settings) checkKeys() error {
	if len(p.Keys) == 0 {
		return p.errorf("keys", "is required, as in [{key: %sshop}]; an entry replaces all the settings of its project", testKeyPrefix)
	}
	for i := range p.Keys {
		key := &p.Keys[i]
		key.Key = strings.TrimSpace(key.Key)
		switch path := indexed("keys", i) + ".key"; {
		case !key.isLive() && !strings.HasPrefix(key.Key, testKeyPrefix):
			return p.errorf(path, "must start with %s or %s, which selects the environment", testKeyPrefix, liveKeyPrefix)
		case strings.ContainsFunc(key.Key, func(r rune) bool { return r <= ' ' || r >= unicode.MaxASCII }):
			return p.errorf(path, "must be ASCII without spaces, since it travels in a header")
		}
	}
	return nil
}

func (p *settings) checkLimits() error {
	p.PixExpirationMinutes = cmp.Or(p.PixExpirationMinutes, new(30))
	if status := p.RateLimits.CheckoutStatus; status != nil && p.node.At("rateLimits.checkoutStatus.limit").Absent() {
		status.Limit = 120 // BOB-LIMIT-3
	}
	switch minutes := *p.PixExpirationMinutes; {
	case minutes < 5 || minutes > 1440:
		return p.errorf("pixExpirationMinutes", "must be from 5 to 1440")
	case p.MaxAmountCents != nil && *p.MaxAmountCents < 1:
		return p.errorf("maxAmountCents", "must be at least 1; leave it out for no cap")
	case p.FeeCents < 0:
		return p.errorf("feeCents", "cannot be negative")
	}
	return cmp.Or(p.checkRateLimit("create", p.RateLimits.Create), p.checkRateLimit("checkoutStatus", p.RateLimits.CheckoutStatus))
}

func (p *settings) checkRateLimit(name string, limit *rateLimit) error {
	if limit == nil {
		return nil
	}
	if limit.Limit < 1 {
		return p.errorf("rateLimits."+name+".limit", "must be at least 1")
	}
	if limit.Window = cmp.Or(limit.Window, control.Duration(time.Minute)); time.Duration(limit.Window) < time.Second {
		return p.errorf("rateLimits."+name+".window", "must be at least 1s")
	}
	return nil
}

func (p *settings) checkWebhooks() (err error) {
	p.WebhookSecret = cmp.Or(p.WebhookSecret, "whsec_sandbox")
	for i, c := range p.Webhooks {
		c.URL, c.Secret = strings.TrimSpace(c.URL), cmp.Or(c.Secret, p.WebhookSecret)
		if !isWebURL(c.URL) {
			return p.errorf(indexed("webhooks", i)+".url", "must be an http or https URL, such as http://127.0.0.1:3000/webhooks")
		}
		if c.Version, err = text.Choose(cmp.Or(c.Version, v2), webhookVersions); err != nil {
			return p.errorf(indexed("webhooks", i)+".version", "%w", err)
		}
	}
	return nil
}

func isWebURL(s string) bool {
	parsed, err := url.Parse(s)
	return err == nil && parsed.Host != "" && (parsed.Scheme == "http" || parsed.Scheme == "https")
}

func (p *settings) checkBlocks() error {
	p.blocks = map[string]block{}
	for i, b := range p.BlockedCustomers {
		document, path := alphanumeric(b.Document), indexed("blockedCustomers", i)+".document"
		if len(document) != 11 && len(document) != 14 {
			return p.errorf(path, "must be a CPF (11 digits) or a CNPJ (14 characters)")
		}
		if _, twice := p.blocks[document]; twice {
			return p.errorf(path, "is given twice")
		}
		p.blocks[document] = b
	}
	return nil
}
