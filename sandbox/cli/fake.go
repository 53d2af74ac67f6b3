package cli

import (
	"fmt"
	"math/rand/v2"

	"github.com/paysandbox/paysandbox/fixtures"
)

type fakeCommand struct {
	Seed *int64  `placeholder:"N" help:"Print the same body every time. Random by default."`
	Bob  fakeBob `cmd:"" help:"A Pix charge, for POST /api/v1/transactions."`
	C2C  fakeC2C `cmd:"" name:"c2c" help:"A signed deposit, for POST /api/merchant/orders."`
}

func (*fakeCommand) Help() string {
	return `Examples:

	paysandbox fake c2c --withdrawal --seed 7
	paysandbox fake bob | curl -s http://127.0.0.1:8402/api/v1/transactions \
	  -H 'Authorization: Bearer sk_test_sandbox' -H 'Idempotency-Key: order-1' \
	  -H 'Content-Type: application/json' -d @-`
}

func (c *fakeCommand) generator() *fixtures.Generator {
	if c.Seed == nil {
		return fixtures.New(rand.Uint64())
	}
	return fixtures.New(uint64(*c.Seed))
}

type fakeBob struct{}

func (fakeBob) Run(c *fakeCommand, out *output) error {
	_, err := fmt.Fprintf(out, "%s\n", c.generator().BobTransaction().JSON())
	return err
}

type fakeC2C struct {
	Withdrawal bool `help:"Print a withdrawal instead."`
}

func (f *fakeC2C) Run(c *fakeCommand, out *output) error {
	next := c.generator().C2CDeposit
	if f.Withdrawal {
		next = c.generator().C2CWithdrawal
	}
	_, err := fmt.Fprintf(out, "%s\n", next().JSON())
	return err
}
