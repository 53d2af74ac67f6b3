package server_test

import (
	"strings"
	"testing"

	"github.com/paysandbox/paysandbox/sandbox/internal/harness"
)

func TestAWrongRouteGetsTheProvidersErrorAndTheLikelyRoute(t *testing.T) {
	sb := harness.Start(t)
	for _, c := range []struct {
		method, path string
		status       int
		field, hint  string
	}{
		{"POST", "/api/v1/transaction", 404, "errorCode", "did you mean POST /api/v1/transactions?"},
		{"POST", "/transactions", 404, "errorCode", "did you mean POST /api/v1/transactions?"},
		{"POST", "/api/v1/api/v1/transactions", 404, "errorCode", "did you mean POST /api/v1/transactions?"},
		{"POST", "//api/v1/transactions", 404, "errorCode", "did you mean POST /api/v1/transactions?"},
		{"GET", "/api/v1/transactions/c123456/refund", 404, "errorCode", "did you mean GET /api/v1/transactions"},
		{"DELETE", "/api/v1/transactions/c123456", 405, "errorCode", "takes GET, not DELETE"},
		{"POST", "/merchant/orders", 404, "code", "did you mean POST /api/merchant/orders?"},
		{"GET", "/api/merchant/orders/", 405, "code", "takes POST, not GET"},
		{"OPTIONS", "/api/merchant/orders", 405, "code", "takes POST, not OPTIONS"},
		{"GET", "/api/merchant/orders/%0d%0aX:%1b", 404, "code", `orders/\r\nX:\x1b`},
	} {
		reply := sb.Do(harness.Call{Method: c.method, Path: c.path}, c.status)
		if reply.Field(c.field) == "" || !strings.Contains(reply.Hint(), c.hint) || (reply.Header.Get("Allow") != "") != (c.status == 405) {
			t.Errorf("%s %s: got %s, %v", c.method, c.path, reply.Body, reply.Header)
		}
		if journal := sb.Requests(); journal[len(journal)-1].Request.Path != c.path {
			t.Errorf("%s %s was not journalled", c.method, c.path)
		}
	}
}
