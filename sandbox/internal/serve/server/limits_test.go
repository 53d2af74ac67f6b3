package server_test

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/paysandbox/paysandbox/fixtures"
	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/namespace"
	"github.com/paysandbox/paysandbox/sandbox/internal/serve/server"
	"github.com/paysandbox/paysandbox/sandbox/internal/testing/harness"
)

// padded returns a valid body with one more member.
func padded(body []byte, member string) []byte {
	return fmt.Appendf(nil, `{"extra":%s,%s`, member, body[1:])
}

func nested(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
func quoted(size int) string  { return `"` + strings.Repeat("x", size) + `"` }

func TestFixedLimitsFromBothSides(t *testing.T) {
	t.Parallel()
	bob, c2c := fixtures.New(1).BobTransaction().JSON(), fixtures.New(1).C2CDeposit().JSON()
	post := func(path, body string) harness.Call {
		return harness.Call{Method: http.MethodPost, Path: "/_sandbox" + path, Body: []byte(body)}
	}
	amount := func(digits int) harness.Call {
		return harness.C2C("k", fixtures.New(1).C2CDeposit(func(o *fixtures.C2COrder) {
			o.Amount, o.Signature = strings.Repeat("9", digits), "any"
		}).JSON())
	}
	const rule = "{at: in-flight, do: hold}"
	for name, c := range map[string]struct {
		below, past harness.Call
		status      int
		names       string
	}{
		"headers":         {harness.Bob("k", bob).With("X-Padding", quoted(60<<10)), harness.Bob("k", bob).With("X-Padding", quoted(65<<10)), 431, "64 KiB"},
		"Bob's body":      {harness.Bob("k", padded(bob, quoted(1000<<10))), harness.Bob("k", padded(bob, quoted(1<<20))), 413, "1 MiB"},
		"C2C's body":      {harness.C2C("k", padded(c2c, quoted(60<<10))), harness.C2C("k", padded(c2c, quoted(64<<10))), 413, "64 KiB"},
		"Bob's nesting":   {harness.Bob("k", padded(bob, nested(9000))), harness.Bob("k", padded(bob, nested(400_000))), 400, "depth"},
		"C2C's nesting":   {harness.C2C("k", padded(c2c, nested(9000))), harness.C2C("k", padded(c2c, nested(30_000))), 400, "depth"},
		"C2C's amount":    {amount(30), amount(60_000), 400, "30 digits"},
		"document size":   {post("/faults", rule+strings.Repeat(" ", 1<<20)), post("/faults", rule+strings.Repeat(" ", 16<<20)), 413, "16 MiB"},
		"document values": {post("/faults", rule), post("/faults", "["+strings.Repeat("a,", 4_000_001)), 400, "4000000 values"},
		"document depth":  {post("/faults", rule), post("/faults", `{"match":`+nested(100)+"}"), 400, "64 levels"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			sb := harness.Start(t)
			if refusal := sb.Do(c.past, c.status); !strings.Contains(refusal.Hint()+refusal.Field("detail"), c.names) {
				t.Errorf("the refusal does not name %q: %s %.300s", c.names, refusal.Hint(), refusal.Body)
			}
			sb.WantPayments(0)
			if reply := sb.Send(t.Context(), c.below); reply.Err != nil || reply.Status >= 300 {
				t.Errorf("below the limit: %d %s %v", reply.Status, reply.Hint(), reply.Err)
			}
		})
	}
}

func TestCountedLimitsNameTheirFlag(t *testing.T) {
	t.Parallel()
	generator := fixtures.New(1)
	for flag, c := range map[string]struct {
		limits namespace.Limits
		taken  int
		call   func(i int) harness.Call
	}{
		"--max-rules": {namespace.Limits{Rules: 3}, 3, func(int) harness.Call {
			return harness.Call{Method: http.MethodPost, Path: "/_sandbox/faults", Body: []byte("{at: in-flight, do: hold}")}
		}},
		"--max-namespaces": {namespace.Limits{Namespaces: 4}, 3, func(int) harness.Call {
			return harness.Call{Method: http.MethodPost, Path: "/_sandbox/namespaces"}
		}},
		"raise --max-payments": {namespace.Limits{Payments: 3}, 3, func(int) harness.Call {
			return harness.Bob("", generator.BobTransaction().JSON())
		}},
		"refused orders. Reset it, or raise --max-payments": {namespace.Limits{Payments: 3}, 1000, func(i int) harness.Call {
			return harness.C2C("k", fmt.Appendf(nil, `{"signature":"%d"}`, i))
		}},
	} {
		sb := harness.Start(t, func(config *server.Config) { config.Limits = c.limits })
		for i := range c.taken + 1 {
			reply := sb.Send(t.Context(), c.call(i))
			if told := reply.Hint() + reply.Field("detail"); strings.Contains(told, flag) != (i == c.taken) {
				t.Errorf("%s, call %d: %d %s", flag, i+1, reply.Status, told)
			}
		}
	}
}

func TestAFullJournalKeepsPaymentsAndKeysButCannotPass(t *testing.T) {
	t.Parallel()
	for name, limits := range map[string]namespace.Limits{"--max-journal-entries": {JournalEntries: 2}, "--max-journal-mib": {JournalMiB: 1}} {
		sb := harness.Start(t, func(config *server.Config) { config.Limits = limits })
		body := padded(fixtures.New(1).BobTransaction().JSON(), quoted(400<<10))
		first := sb.Do(harness.Bob("a", body), http.StatusCreated)
		sb.Do(harness.Bob("b", body), http.StatusCreated)
		sb.Do(harness.Bob("c", body), http.StatusCreated)
		if replay := sb.Do(harness.Bob("a", body), http.StatusCreated); string(replay.Body) != string(first.Body) {
			t.Errorf("%s: the key was forgotten", name)
		}
		sb.WantPayments(3)
		verdict, err := sb.Control.Verdict(t.Context(), control.VerdictQuery{})
		if sb.Check(err); len(sb.Requests()) != 2 || verdict.Result != control.Inconclusive || !strings.Contains(fmt.Sprint(verdict.Reasons), name) {
			t.Errorf("%s: %d requests are kept, and the verdict is %+v", name, len(sb.Requests()), verdict)
		}
	}
}

func TestAStalledClientIsCutOffButAHeldOneIsNot(t *testing.T) {
	t.Parallel()
	sb := harness.Start(t, func(config *server.Config) { config.ReadTimeout = time.Second })
	rule := sb.Arm("{at: in-flight, do: hold}")
	held := sb.Go(t.Context(), harness.Bob("k", fixtures.New(1).BobTransaction().JSON()))
	sb.AwaitHeld(1)

	var stalled []net.Conn
	for _, start := range []string{
		"", "POST /api/v1/trans",
		"POST /api/v1/transactions HTTP/1.1\r\nHost: x\r\nContent-Length: 10\r\n\r\n{",
		"POST /_sandbox/faults HTTP/1.1\r\nHost: x\r\nContent-Length: 10\r\n\r\n{",
	} {
		conn, err := net.Dial("tcp", strings.TrimPrefix(sb.URL, "http://"))
		sb.Check(err)
		defer conn.Close()
		_, err = io.WriteString(conn, start)
		sb.Check(err)
		sb.Check(conn.SetReadDeadline(time.Now().Add(harness.Patience)))
		stalled = append(stalled, conn)
	}
	for i, conn := range stalled {
		if _, err := io.ReadAll(conn); err != nil {
			t.Errorf("connection %d was not closed: %v", i, err)
		}
	}
	sb.Release(rule)
	if reply := <-held; reply.Status != http.StatusCreated || !sb.Requests()[0].Delivered {
		t.Errorf("the held request got %d, %v", reply.Status, reply.Err)
	}
}
