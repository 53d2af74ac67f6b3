package server_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/paysandbox/paysandbox/sandbox/internal/testing/harness"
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
		{"GET", "/health", 404, "errorCode", "The control API has GET /_sandbox/health."},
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

// sendRaw writes a whole request before it reads the answer, as simple clients do.
func sendRaw(sb *harness.Sandbox, request string) (status int, body string) {
	conn, err := net.Dial("tcp", strings.TrimPrefix(sb.URL, "http://"))
	sb.Check(err)
	defer conn.Close()
	_, err = io.WriteString(conn, request)
	sb.Check(err)
	answer, err := http.ReadResponse(bufio.NewReader(conn), nil)
	sb.Check(err)
	defer answer.Body.Close()
	read, err := io.ReadAll(answer.Body)
	sb.Check(err)
	return answer.StatusCode, string(read)
}

func TestTheSandboxsOwnPagesTakeHEAD(t *testing.T) {
	t.Parallel()
	sb := harness.Start(t)
	for path, status := range map[string]int{"/_sandbox/health": 200, "/_sandbox/": 200, "/_sandbox/reset": 405, "/api/v1/store": 405} {
		sb.Do(harness.Call{Method: http.MethodHead, Path: path}, status)
	}
}

func TestAClientThatNamesNoHostGetsURLsThatWork(t *testing.T) {
	t.Parallel()
	sb := harness.Start(t)
	const session = `{"amountCents":100}`
	for _, request := range []string{
		"GET /_sandbox/namespaces HTTP/1.0\r\n\r\n",
		fmt.Sprintf("POST /api/v1/checkout-sessions HTTP/1.0\r\nAuthorization: Bearer sk_test_sandbox\r\n"+
			"Content-Type: application/json\r\nContent-Length: %d\r\n\r\n%s", len(session), session),
	} {
		if _, body := sendRaw(sb, request); !strings.Contains(body, sb.URL) {
			t.Errorf("%.30s: got %s", request, body)
		}
	}
}

func TestAClientThatSendsAHugeBodyWholeGetsItsRefusal(t *testing.T) {
	t.Parallel()
	sb := harness.Start(t)
	body := strings.Repeat(" ", 32<<20) // more than the sockets buffer
	for _, path := range []string{"/api/merchant/orders", "/_sandbox/fixtures"} {
		request := fmt.Sprintf("POST %s HTTP/1.1\r\nHost: x\r\nContent-Length: %d\r\n\r\n", path, len(body))
		if status, _ := sendRaw(sb, request+body); status != http.StatusRequestEntityTooLarge {
			t.Errorf("%s: got %d", path, status)
		}
	}
}
