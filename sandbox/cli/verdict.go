package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/fatih/color"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/judge/books"
	"github.com/paysandbox/paysandbox/sandbox/internal/judge/story"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider/apis"
	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

type verdictCommand struct {
	remoteFlags
	jsonFlag
	Strict bool     `help:"Fail on warnings too."`
	Ignore []string `placeholder:"ID" help:"Mute a finding, such as missing-key. May be repeated."`
	After  string   `placeholder:"ID" help:"Judge only what followed this request."`
	Books  string   `placeholder:"FILE" help:"Hold the shop's orders, as JSON or a table, against the ledger. - is standard input."`
}

func (*verdictCommand) Help() string {
	return `Exits 0 on a pass, 1 on a failure, and 3 if the evidence is not enough for a pass.

Examples:

	paysandbox verdict
	paysandbox verdict --strict --ignore missing-key
	paysandbox verdict --after req_12 --json
	sqlite3 -json shop.db 'select id "order", payment, status from orders' | paysandbox verdict --books -`
}

func (c *verdictCommand) Run(ctx context.Context, out *output) error {
	records, err := c.readBooks(ctx)
	if err != nil {
		return err
	}
	return c.with(ctx, func(ctx context.Context, client *control.Client) error {
		verdict, err := client.Verdict(ctx, control.VerdictQuery{After: c.After, Strict: c.Strict, Ignore: c.Ignore, Books: records})
		if err != nil {
			return err
		}
		if c.JSON {
			err = c.print(out, verdict, nil)
		} else {
			err = tellVerdict(ctx, client, verdict, out)
		}
		switch {
		case err != nil:
			return err
		case verdict.Result == control.Fail:
			return &exitError{code: exitFail}
		case verdict.Result == control.Inconclusive:
			return &exitError{code: exitInconclusive}
		default:
			return nil
		}
	})
}

// readBooks returns nil without --books. It parses them here too, so that an error names the file.
func (c *verdictCommand) readBooks(ctx context.Context) (_ []byte, err error) {
	if c.Books == "" {
		return nil, nil
	}
	name, file := "standard input", os.Stdin
	if c.Books != "-" {
		if file, err = os.Open(c.Books); err != nil {
			return nil, blame("books", err)
		}
		defer file.Close()
		name = c.Books
	}
	// Nothing interrupts a read of a terminal or a pipe, and Ctrl-C must still end the command.
	read := make(chan error, 1)
	var content []byte
	go func() {
		var err error
		content, err = books.Read(file)
		read <- err
	}()
	select {
	case <-ctx.Done():
		return nil, blame("books", context.Cause(ctx))
	case err = <-read:
	}
	if err != nil {
		return nil, blame("books", err)
	}
	_, err = books.Parse(name, content, apis.All())
	return content, err
}

func tellVerdict(ctx context.Context, client *control.Client, verdict control.Verdict, out *output) error {
	told, err := story.Gather(ctx, client, verdict)
	if err != nil {
		return err
	}
	if err := told.Write(out, story.Style{Colour: !color.NoColor, Width: terminalWidth()}); err != nil {
		return err
	}
	if len(verdict.Findings)+len(verdict.Reasons) > 0 {
		fmt.Fprintln(out)
	}
	var operations, payments int
	for _, usage := range verdict.Usage {
		operations, payments = operations+usage.Operations, payments+usage.Payments
	}
	out.line("Verdict: %s (%s, %s)", verdict.Result, text.Count(operations, "operation"), text.Count(payments, "payment"))
	return nil
}
