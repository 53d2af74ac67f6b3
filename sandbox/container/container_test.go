package container_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/testcontainers/testcontainers-go"

	"github.com/paysandbox/paysandbox/internal/testing/testimage"
	"github.com/paysandbox/paysandbox/internal/testing/testkit"
	"github.com/paysandbox/paysandbox/sandbox"
	"github.com/paysandbox/paysandbox/sandbox/container"
	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/testing/shop"
)

func run(t *testing.T, options ...testcontainers.ContainerCustomizer) (*container.Container, error) {
	t.Helper()
	started, err := container.Run(t.Context(), testimage.Image(t), append(options, testimage.OnLoopback("8402/tcp"))...)
	testcontainers.CleanupContainer(t, started)
	return started, err
}

func start(t *testing.T, options ...testcontainers.ContainerCustomizer) *container.Container {
	t.Helper()
	started, err := run(t, options...)
	testkit.Check(t, err)
	return started
}

func TestOptionsMeanTheSameAsInProcess(t *testing.T) {
	t.Parallel()
	// The two files have one name, and only their owner may read them.
	first := testkit.File(t, "accounts.yaml", "bob: {projects: [{name: first, keys: [{key: sk_test_first}]}]}")
	second := testkit.File(t, "accounts.yaml", "bob: {projects: [{name: second, keys: [{key: sk_test_second}]}]}")
	scenario := testkit.File(t, "my outage.yaml", "faults: [{at: on-arrival, do: gateway-error, status: 503}]")

	ids := func(sb *sandbox.Sandbox) (ids string) {
		in, call := target{Sandbox: sb}, shop.Bob(sb, "key", 1)
		in.do(t, call, http.StatusServiceUnavailable)
		for _, key := range []string{"sk_test_first", "sk_test_second"} {
			ids += in.do(t, call.With("Authorization", "Bearer "+key), http.StatusCreated).Field("data.id")
		}
		return ids
	}
	inside := ids(start(t, container.WithSeed(-7), container.WithFixtures(first), container.WithFixtures(second), container.WithScenario(scenario)).Sandbox)
	outside := ids(sandbox.Start(t, sandbox.WithSeed(-7), sandbox.WithFixtures(first), sandbox.WithFixtures(second), sandbox.WithScenario(scenario)))
	if inside == "" || inside != outside {
		t.Errorf("one seed gave the ids %q in the container, and %q in process", inside, outside)
	}
}

func TestHelpersCarryTheAdminToken(t *testing.T) {
	t.Parallel()
	sb := start(t, container.WithScenario("reset-after-commit"), testcontainers.WithEnv(map[string]string{"PAYSANDBOX_ADMIN_TOKEN": "secret"}))
	if _, err := control.NewClient(sb.URL).Faults(t.Context()); err == nil {
		t.Error("the control API asks for no token")
	}
	faults, err := sb.Control.Faults(t.Context())
	if testkit.Check(t, err); len(faults) != 1 || faults[0].Do != control.TCPReset {
		t.Errorf("the faults are %+v", faults)
	}
}

func TestAFailedStartGivesTheCause(t *testing.T) {
	t.Parallel()
	for want, option := range map[string]testcontainers.ContainerCustomizer{
		"accounts.yaml:2":      container.WithFixtures(testkit.File(t, "accounts.yaml", "bob:\n  projets: []")),
		"--max-hang":           testcontainers.WithCmdArgs("--max-hang", "soon"),
		"absent.yaml":          container.WithFixtures("absent.yaml"),
		"timeout-after-commit": container.WithScenario("timeout-after-comit"),
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			if _, err := run(t, option); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "deadline") {
				t.Errorf("got %v", err)
			} else {
				t.Log(err)
			}
		})
	}
}
