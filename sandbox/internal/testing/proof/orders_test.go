package proof

import (
	"cmp"
	"flag"
	"fmt"
	"testing"

	"go.uber.org/goleak"

	"github.com/paysandbox/paysandbox/fixtures"
	"github.com/paysandbox/paysandbox/internal/testing/testkit"
	"github.com/paysandbox/paysandbox/sandbox/internal/testing/harness"
)

func TestMain(m *testing.M) {
	testkit.SeedProperties()
	_ = flag.Set("rapid.checks", "60")
	goleak.VerifyTestMain(m)
}

var (
	bobTemplate = fixtures.New(1).BobTransaction()
	c2cTemplate = fixtures.New(1).C2CDeposit()
)

// create is a valid create. Bodies differ, in what both providers compare, unless both numbers are equal.
func create(api, key string, reference, amount int) harness.Call {
	if api == "bob" {
		order := bobTemplate
		order.Payment.Product, order.Payment.AmountCents = fmt.Sprint("INV-", reference), 100*(amount+1)
		return harness.Bob(key, order.JSON())
	}
	order := c2cTemplate
	order.MerchantOrderRef, order.Amount = fmt.Sprint("INV-", reference), fmt.Sprint(amount+1)
	return harness.C2C(key, order.JSON())
}

func paymentIn(reply harness.Reply) string {
	return cmp.Or(reply.Field("data.id"), reply.Field("data.orderId"))
}
