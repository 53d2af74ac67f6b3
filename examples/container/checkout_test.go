//go:build docker

// A merchant's test against the container. Run it with: go test -tags docker
package checkout_test

import (
	"cmp"
	"net/http"
	"os"
	"testing"
	"time"

	"github.com/testcontainers/testcontainers-go"

	"github.com/paysandbox/paysandbox/examples/go/once"
	"github.com/paysandbox/paysandbox/fixtures"
	"github.com/paysandbox/paysandbox/sandbox/container"
)

func TestATimeoutAfterTheCommitChargesOnce(t *testing.T) {
	// BUILDER is only for where Docker Hub is out of reach.
	builder := cmp.Or(os.Getenv("BUILDER"), "golang:1.26-alpine")
	image, err := container.Build(t.Context(), container.WithBuildArg("BUILDER", builder))
	if err != nil {
		t.Fatal(err)
	}
	sb, err := container.Run(t.Context(), image, container.WithScenario("timeout-after-commit"))
	testcontainers.CleanupContainer(t, sb)
	if err != nil {
		t.Fatal(err)
	}

	// Your own payment code goes here.
	bob := &once.Client{
		BaseURL: sb.URL, Header: http.Header{"Authorization": {"Bearer " + sb.BobAPIKey}},
		Dir: t.TempDir(), Timeout: 2 * time.Second, Backoff: 100 * time.Millisecond, RetryConflict: true,
	}
	order := fixtures.New(1).BobTransaction()
	if _, err := bob.Create(t.Context(), "INV-7", int64(order.Payment.AmountCents), "/api/v1/transactions", order.JSON()); err != nil {
		t.Error(err)
	}

	sb.AssertPass(t)
}
