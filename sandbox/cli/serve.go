package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/paysandbox/paysandbox/sandbox/internal/config/scenario"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/namespace"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider/apis"
	"github.com/paysandbox/paysandbox/sandbox/internal/serve/controlapi"
	"github.com/paysandbox/paysandbox/sandbox/internal/serve/server"
)

type serveCommand struct {
	Listen      string   `default:"${address}" help:"The address to listen on. Port 0 picks a free one."`
	Scenario    string   `placeholder:"NAME|FILE" help:"Start with a scenario's faults."`
	AdminToken  string   `placeholder:"TOKEN" help:"Require this bearer token on the control API."`
	AllowHost   []string `placeholder:"NAME" help:"Answer control calls under this host name too."`
	Quiet       bool     `help:"Do not log requests."`
	NoKeepAlive bool     `help:"Close each connection after one request, so that an HTTP library cannot resend in silence."`
	sandboxFlags
	tlsFlags
}

func (*serveCommand) Help() string {
	return `Examples:

	paysandbox serve --listen 127.0.0.1:0 --seed 7
	paysandbox serve --fixtures accounts.yaml --scenario timeout-after-commit`
}

func (c *serveCommand) Run(ctx context.Context, out *output) error {
	config, err := c.serverConfig()
	if err != nil {
		return err
	}
	log := newRequestLog(out)
	if !c.Quiet {
		config.Observe = log.add
	}
	running, err := server.Start(config)
	if listen, ok := errors.AsType[*server.ListenError](err); ok {
		flag := "--listen"
		if listen.TLS {
			flag = "--tls-listen"
		}
		return fmt.Errorf("%w\nChoose another address with %s, such as %[2]s 127.0.0.1:0 for any free port", err, flag)
	}
	if err != nil {
		return err
	}
	printBanner(out, running, config)
	paceCollector()

	stopLog := log.start()
	<-ctx.Done()
	running.Close()
	stopLog()
	return nil
}

func (c *serveCommand) serverConfig() (config server.Config, err error) {
	config = server.Config{Listen: c.Listen, AdminToken: c.AdminToken, AllowHosts: c.AllowHost, NoKeepAlive: c.NoKeepAlive}
	if err := c.addTLS(&config); err != nil {
		return config, err
	}
	if config.Config, err = c.config(); err == nil && c.Scenario != "" {
		config.Scenario, err = scenario.Load(c.Scenario, apis.All())
	}
	return config, err
}

func printBanner(out *output, running *server.Server, config server.Config) {
	first, _ := running.Namespaces.Get(namespace.Default)
	out.line("paysandbox is listening on %s", running.URL)
	if running.TLSURL != "" {
		out.line("and on %s", running.TLSURL)
	}
	out.line("")
	env := first.View(running.URL).Env
	for _, name := range slices.Sorted(maps.Keys(env)) {
		out.line("  %s=%s", name, env[name])
	}
	out.line("")
	out.line("Inspector: %s%s/", running.URL, controlapi.Prefix)
	if config.Scenario != nil {
		out.line("Scenario:  %s", config.Scenario.Name)
	}
	out.line("Seed:      %d", first.Seed)
	out.line("")
}
