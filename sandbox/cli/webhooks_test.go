package cli

import (
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
)

func TestTheWebhookFlagsReachTheSandbox(t *testing.T) {
	t.Parallel()
	var flags sandboxFlags
	_, err := kong.Must(&flags, defaultValues()).Parse(strings.Fields("--allow-webhook-host a.test,b.test --allow-webhook-host c.test --max-webhooks 7"))
	if err != nil {
		t.Fatal(err)
	}
	if got, err := flags.config(); !slices.Equal(got.AllowWebhookHosts, []string{"a.test", "b.test", "c.test"}) || got.Limits.Webhooks != 7 {
		t.Errorf("got %+v, %v", got, err)
	}
}
