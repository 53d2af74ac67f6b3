package cli

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/webhook"
	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

// shopFlags name the parts of a whole shop.
type shopFlags struct {
	App       []string         `group:"A whole shop" placeholder:"LINE" sep:"none" help:"Keep this shell line running in each scenario, with a free PORT. CMD is then the buyer. May be repeated."`
	Ready     string           `group:"A whole shop" placeholder:"URL" help:"Wait until this answers below 500, after each start. By default, until PORT accepts."`
	Books     string           `group:"A whole shop" placeholder:"LINE" help:"Run this shell line to print the shop's orders, as JSON or a table, and hold them against the ledger."`
	Reconcile string           `group:"A whole shop" placeholder:"LINE" help:"Run this shell line as the shop's recovery job."`
	Patience  control.Duration `group:"A whole shop" default:"5s" help:"How long nothing may change while something is unresolved."`
}

func (f *runFlags) checkShop() error {
	switch {
	case f.Patience == 0:
		return refuse("patience", "must be above zero")
	case slices.Contains(f.App, ""):
		return refuse("app", "is empty; give it the line that starts the server or a worker")
	case len(f.App) > 0 && f.URL != "":
		return refuse("app", "cannot go with --url: the app is started for each scenario, against a sandbox of its own")
	case len(f.App) == 0 && f.Ready != "":
		return refuse("ready", "needs --app, the line that starts the server")
	}
	if err := f.checkTemplate(f.Ready); err != nil {
		return blame("ready", err)
	}
	return blame("webhook-url", f.checkTemplate(f.WebhookURL))
}

// checkTemplate checks a URL, if there is one, that may name variables. Those that only a scenario
// knows get a stand-in.
func (f *runFlags) checkTemplate(template string) (err error) {
	if template == "" {
		return nil
	}
	own := map[string]string{}
	lookUp := func(name string) string {
		if value, ok := own[name]; ok {
			return value
		}
		switch value := os.Getenv(name); {
		case strings.HasSuffix(name, "_URL") && value == "":
			return "http://" + defaultAddress
		case value == "" || name == "PORT" && len(f.App) > 0:
			return "1"
		default:
			return value
		}
	}
	for _, variable := range f.Env {
		own[variable.Name] = os.Expand(variable.Value, lookUp)
	}
	standIn := os.Expand(template, func(name string) string {
		if name == "PORT" && len(f.App) == 0 && own[name]+os.Getenv(name) == "" {
			err = fmt.Errorf("%q names $PORT, which only --app sets; add --app, or write the port", text.Clip(template, 200))
		}
		return lookUp(name)
	})
	if err == nil && webhook.CheckURL(standIn) != nil {
		err = fmt.Errorf("%q is not a URL that starts with http:// or https://", text.Clip(template, 200))
	}
	// "http://127.0.0.1:/hooks" is a valid URL, and what a shell leaves of an unquoted $PORT.
	if _, rest, _ := strings.Cut(standIn, "://"); err == nil && len(f.App) > 0 && strings.HasSuffix(strings.Split(rest, "/")[0], ":") {
		err = fmt.Errorf("%q has an empty port; put single quotes around $PORT, so that your shell leaves it alone", text.Clip(template, 200))
	}
	return err
}
