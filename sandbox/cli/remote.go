package cli

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/control"
)

// controlTimeout is far above the slowest control call, a clock jump over a full ledger.
const controlTimeout = 2 * time.Minute

// remoteFlags find a running sandbox, for each command that controls one.
type remoteFlags struct {
	URL        string `default:"http://${address}" env:"PAYSANDBOX_URL" help:"The running sandbox."`
	Namespace  string `placeholder:"NAME" env:"PAYSANDBOX_NAMESPACE" help:"The namespace, if not the default one."`
	AdminToken string `placeholder:"TOKEN" env:"PAYSANDBOX_ADMIN_TOKEN" help:"The sandbox's admin token, if it has one."`
}

// Validate is called by kong.
func (f *remoteFlags) Validate() error { return checkURL("url", f.URL) }

func (f *remoteFlags) client() *control.Client {
	return control.NewClient(f.URL, control.WithAdminToken(f.AdminToken)).In(f.Namespace)
}

// with makes control calls, and words their error for someone at a shell.
func (f *remoteFlags) with(ctx context.Context, calls func(context.Context, *control.Client) error) error {
	ctx, cancel := context.WithTimeout(ctx, controlTimeout)
	defer cancel()
	err := calls(ctx, f.client())
	if problem, ok := errors.AsType[*control.Problem](err); ok {
		// The body came from flags, so its line means nothing here.
		return errors.New(strings.TrimPrefix(problem.Detail, "line 1: "))
	}
	if unreachable, ok := errors.AsType[*url.Error](err); ok {
		return fmt.Errorf("no sandbox answers at %s (%w); start one with `paysandbox serve`, or pass --url", f.URL, unreachable.Err)
	}
	return err
}
