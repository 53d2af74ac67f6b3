package accounts_test

import (
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/paysandbox/paysandbox/fixtures"
	"github.com/paysandbox/paysandbox/sandbox/internal/testing/harness"
)

func TestTheDefaultAccountsAcceptEveryGeneratedRequest(t *testing.T) {
	t.Parallel()
	const seeds, rounds = 40, 5
	s, stream := harness.Start(t), rand.New(rand.NewPCG(1, 1))
	for range seeds {
		seed := stream.Uint64()
		generator := fixtures.New(seed)
		for round := range rounds {
			key := strconv.FormatUint(seed, 10) + "-" + strconv.Itoa(round)
			for _, call := range []harness.Call{
				harness.Bob(key, generator.BobTransaction().JSON()),
				harness.C2C("in-"+key, generator.C2CDeposit().JSON()).With("C2C-API-Key", "mk_live_signed"),
				harness.C2C("out-"+key, generator.C2CWithdrawal().JSON()).With("C2C-API-Key", "mk_live_signed"),
			} {
				if reply := s.Send(t.Context(), call); reply.Status/100 != 2 {
					t.Fatalf("seed %d: %s got %d %s (error %v)", seed, call.Body, reply.Status, reply.Body, reply.Err)
				}
			}
		}
	}
	s.WantPayments(3 * seeds * rounds)
}
