package cli

import (
	"fmt"
	"strconv"
	"time"

	"github.com/alecthomas/kong"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/config/accounts"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/namespace"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/webhook"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider/apis"
)

const defaultAddress = "127.0.0.1:8402"

// defaultValues lets tags show the defaults and choices that the internal packages define.
func defaultValues() kong.Vars {
	limits := namespace.Limits{}.OrDefaults()
	points, actions := faultHelp()
	return kong.Vars{
		"faultPoints":    points,
		"faultActions":   actions,
		"address":        defaultAddress,
		"maxHang":        control.Duration(namespace.DefaultMaxHang).String(),
		"namespaces":     strconv.Itoa(limits.Namespaces),
		"rules":          strconv.Itoa(limits.Rules),
		"payments":       strconv.Itoa(limits.Payments),
		"journalEntries": strconv.Itoa(limits.JournalEntries),
		"journalMiB":     strconv.Itoa(limits.JournalMiB),
		"held":           strconv.Itoa(limits.Held),
		"webhooks":       strconv.Itoa(limits.Webhooks),
	}
}

// sandboxFlags set up a sandbox, for each command that starts one.
type sandboxFlags struct {
	Seed       *int64           `placeholder:"N" help:"Make ids and faults repeatable. Random by default."`
	Fixtures   []string         `placeholder:"FILE" sep:"none" path:"" help:"Load accounts and payments from a file. May be repeated."`
	WebhookURL string           `name:"webhook-url" placeholder:"URL" help:"Send the webhooks of Bob's demo project here."`
	MaxHang    control.Duration `default:"${maxHang}" help:"Close a hung request after this long."`

	AllowWebhookHost []string `placeholder:"HOST" help:"Send webhooks to this host even if its address is public. May be repeated."`

	MaxNamespaces     limit `default:"${namespaces}" group:"Limits" help:"Namespaces."`
	MaxRules          limit `default:"${rules}" group:"Limits" help:"Fault rules in a namespace."`
	MaxPayments       limit `default:"${payments}" group:"Limits" help:"Payments in a namespace."`
	MaxJournalEntries limit `default:"${journalEntries}" group:"Limits" help:"Requests in a journal. The oldest are dropped."`
	MaxJournalMiB     limit `name:"max-journal-mib" default:"${journalMiB}" group:"Limits" help:"Size of a journal. The oldest requests are dropped."`
	MaxHeld           limit `default:"${held}" group:"Limits" help:"Requests that wait at once in a namespace."`
	MaxWebhooks       limit `default:"${webhooks}" group:"Limits" help:"Webhook deliveries in a namespace. The oldest are dropped."`
}

// limit is a count of at least one.
type limit int

func (l *limit) UnmarshalText(text []byte) error {
	count, err := strconv.ParseInt(string(text), 10, 32)
	if err != nil || count < 1 {
		return fmt.Errorf("%q is not a whole number from 1 to 2147483647", text)
	}
	*l = limit(count)
	return nil
}

func (f *sandboxFlags) config() (namespace.Config, error) {
	config := namespace.Config{
		Seed: f.Seed, WebhookURL: f.WebhookURL, AllowWebhookHosts: f.AllowWebhookHost, MaxHang: time.Duration(f.MaxHang),
		Limits: namespace.Limits{
			Namespaces: int(f.MaxNamespaces), Rules: int(f.MaxRules), Payments: int(f.MaxPayments),
			JournalEntries: int(f.MaxJournalEntries), JournalMiB: int(f.MaxJournalMiB), Held: int(f.MaxHeld),
			Webhooks: int(f.MaxWebhooks),
		},
	}
	if f.MaxHang == 0 {
		return config, refuse("max-hang", "must be above zero")
	}
	if f.WebhookURL != "" {
		if err := checkURL("webhook-url", f.WebhookURL); err != nil {
			return config, err
		}
	}
	for _, path := range f.Fixtures {
		file, err := accounts.Load(path, apis.All())
		if err != nil {
			return config, &flagError{flag: "fixtures", cause: err}
		}
		config.Fixtures = append(config.Fixtures, file)
	}
	return config, nil
}

func checkURL(flag, given string) error { return blame(flag, webhook.CheckURL(given)) }
