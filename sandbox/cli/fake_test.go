package cli

import (
	"bytes"
	"os/exec"
	"testing"

	"github.com/paysandbox/paysandbox/fixtures"
	"github.com/paysandbox/paysandbox/internal/testing/testkit"
	"github.com/paysandbox/paysandbox/sandbox/internal/testing/harness"
)

func fake(t *testing.T, arguments ...string) []byte {
	t.Helper()
	command := exec.Command("paysandbox", append([]string{"fake"}, arguments...)...)
	command.Env = testkit.Environ()
	body, err := command.Output()
	if err != nil {
		t.Fatal(err)
	}
	return body
}

func TestFakeBodiesAreAcceptedAndNewEachTime(t *testing.T) {
	t.Parallel()
	s := harness.Start(t)
	s.Do(harness.Bob("a", fake(t, "bob")), 201)
	s.Do(harness.C2C("a", fake(t, "c2c")), 200)
	s.Do(harness.C2C("b", fake(t, "c2c")).With("C2C-API-Key", "mk_live_signed"), 200)
	s.Do(harness.C2C("c", fake(t, "c2c", "--withdrawal")).With("C2C-API-Key", "mk_live_signed"), 200)
	s.WantPayments(4)
}

func TestFakeWithASeedPrintsWhatTheGeneratorMakes(t *testing.T) {
	t.Parallel()
	for _, c := range [][2][]byte{
		{fake(t, "bob", "--seed", "0"), fixtures.New(0).BobTransaction().JSON()},
		{fake(t, "--seed", "7", "c2c"), fixtures.New(7).C2CDeposit().JSON()},
		{fake(t, "c2c", "--withdrawal", "--seed", "7"), fixtures.New(7).C2CWithdrawal().JSON()},
	} {
		if got, want := c[0], append(c[1], '\n'); !bytes.Equal(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
