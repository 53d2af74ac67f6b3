package cli

import (
	"context"

	"github.com/alecthomas/kong"

	"github.com/paysandbox/paysandbox/sandbox/internal/config/scenario"
	"github.com/paysandbox/paysandbox/sandbox/internal/drive/report"
	"github.com/paysandbox/paysandbox/sandbox/internal/drive/runner"
)

type runCommand struct {
	Scenario []string `placeholder:"NAME|FILE|DIR/" sep:"none" help:"Run this scenario, a folder of them, or the set standard or shop, in place of the default set. May be repeated."`
	runFlags
}

func (*runCommand) Help() string {
	return `CMD runs once without faults, and then once for each scenario. It finds its sandbox in BOB_BASE_URL,
BOB_API_KEY, C2C_BASE_URL and C2C_API_KEY, and must make at least one payment.

With --app, --books or --reconcile the whole shop is judged, under the shop set: its server, its recovery
job and its own records. Put those flags and CMD in paysandbox.yaml, and type paysandbox run:

	version: 1
	app: gunicorn -b 127.0.0.1:$PORT shop:app
	webhookUrl: http://127.0.0.1:$PORT/hooks/bob
	command: curl -fsS -X POST http://127.0.0.1:$PORT/orders/$PAYSANDBOX_ORDER/pay
	reconcile: python3 reconcile.py
	books: sqlite3 -json "$PAYSANDBOX_RUN_DIR/shop.db" 'select id "order", payment, status from orders'

Examples:

	paysandbox run -- npm test
	paysandbox run --scenario crash-after-commit --junit report.xml -- python3 pay.py
	paysandbox run --env 'API=${BOB_BASE_URL}/api/v1' -- ./checkout
	paysandbox run --config shop/paysandbox.yaml --parallel 4 --fail-fast
	paysandbox run --scenario shop --scenario tests/scenarios/
	paysandbox run --books 'node orders.js' --reconcile 'node recover.js' -- node pay.js`
}

func (c *runCommand) Run(ctx context.Context, parsed *kong.Context, out *output) error {
	if err := c.readConfig(parsed); err != nil {
		return err
	}
	j, err := c.open(ctx, parsed, out, c.Scenario, func(config runner.Config) []string {
		switch {
		case len(c.Scenario) > 0:
			return nil
		case config.IsShop():
			return scenario.Shop()
		default:
			return scenario.Standard()
		}
	})
	if err != nil {
		return err
	}
	for _, s := range j.scenarios {
		j.console.Fit(s.Name)
	}
	j.console.Line("Running %s", j.run.Command)
	j.run.Summary, j.run.Err = runner.Run(ctx, j.config, j.scenarios, j.console.Outcome)
	return j.close(report.Untouched(j.run)...)
}
