package container_test

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net/http"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/paysandbox/paysandbox/fixtures"
	"github.com/paysandbox/paysandbox/internal/testing/testkit"
	"github.com/paysandbox/paysandbox/sandbox"
	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/serve/certs"
	"github.com/paysandbox/paysandbox/sandbox/internal/serve/server"
	"github.com/paysandbox/paysandbox/sandbox/internal/testing/harness"
	"github.com/paysandbox/paysandbox/sandbox/internal/testing/shop"
)

func TestSuiteInProcess(t *testing.T) {
	t.Parallel()
	suite(t, target{Sandbox: sandbox.Start(t)})
}

func TestSuiteInContainer(t *testing.T) {
	t.Parallel()
	suite(t, target{Sandbox: start(t).Sandbox, proxied: true})
}

func TestSuiteOverTLS(t *testing.T) {
	t.Parallel()
	certificate, authority, err := certs.Issue(nil)
	testkit.Check(t, err)
	running := harness.Start(t, func(config *server.Config) {
		config.TLSListen, config.TLS = "127.0.0.1:0", &tls.Config{Certificates: []tls.Certificate{certificate}}
	})
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(authority)
	client := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, DisableKeepAlives: true, ForceAttemptHTTP2: true}}
	sb, err := sandbox.Connect(t.Context(), running.TLSURL, control.WithHTTPClient(client))
	testkit.Check(t, err)
	if sb.URL != running.TLSURL {
		t.Fatalf("the URL is %s, want %s", sb.URL, running.TLSURL)
	}
	suite(t, target{Sandbox: sb, shop: shop.Shop{HTTP: client}})
}

// target is a namespace of the sandbox under test, with a merchant that can reach it.
type target struct {
	*sandbox.Sandbox
	shop shop.Shop
	// proxied is true behind Docker's proxy, which may turn a reset into a close.
	proxied bool
}

func suite(t *testing.T, root target) {
	run := func(name string, test func(*testing.T, target)) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			in := root
			in.Sandbox = root.Namespace(t)
			test(t, in)
		})
	}
	run("replay and mismatch", testReplayAndMismatch)
	run("conflict in flight", testConflictInFlight)
	run("signature replay", testSignatureReplay)
	run("a new key after a lost answer", testNewKeyAfterALostAnswer)
	run("standard scenarios", func(t *testing.T, in target) { in.RunScenarios(t, in.shop.Checkout) })
	for _, fault := range wireFaults {
		run(string(fault.rule.Do), fault.test)
	}
}

func testReplayAndMismatch(t *testing.T, in target) {
	first := in.do(t, shop.Bob(in.Sandbox, "key", 1), http.StatusCreated)
	if again := in.do(t, shop.Bob(in.Sandbox, "key", 1), http.StatusCreated); !bytes.Equal(first.Body, again.Body) {
		t.Errorf("the replay is %s, want %s", again.Body, first.Body)
	}
	in.AssertPass(t)
	in.do(t, shop.Bob(in.Sandbox, "key", 2), http.StatusUnprocessableEntity)
	in.wantPayments(t, 1)
	in.wantFinding(t, "key-reused")
}

func testConflictInFlight(t *testing.T, in target) {
	hold := in.AddFault(t, control.Rule{At: control.InFlight, Do: control.Hold})
	call, first := shop.Bob(in.Sandbox, "key", 1), make(chan harness.Reply)
	go func() { first <- in.shop.Send(t.Context(), in.Sandbox, call) }()
	_, err := in.Control.Requests(t.Context(), control.RequestQuery{State: "held", Wait: harness.Patience})
	testkit.Check(t, err)
	in.do(t, call, http.StatusConflict)

	_, err = in.Control.ReleaseFault(t.Context(), hold.ID)
	testkit.Check(t, err)
	if reply := <-first; reply.Status != http.StatusCreated {
		t.Errorf("the held request got %d, %v", reply.Status, reply.Err)
	}
	in.wantPayments(t, 1)
}

func testSignatureReplay(t *testing.T, in target) {
	body := fixtures.New(1).C2CDeposit(func(order *fixtures.C2COrder) { order.SigningSecret = in.C2CSigningSecret }).JSON()
	signed := func(key string) harness.Call {
		return harness.C2C(key, body).With("C2C-API-Key", in.Key("mk_live_signed"))
	}
	in.do(t, signed("first"), http.StatusOK)
	if refused := in.do(t, signed("second"), http.StatusUnauthorized); !bytes.Contains(refused.Body, []byte("SIGNATURE_REPLAYED")) {
		t.Errorf("got %s", refused.Body)
	}
	in.wantPayments(t, 1)
	in.wantFinding(t, "key-changed")
}

func testNewKeyAfterALostAnswer(t *testing.T, in target) {
	in.AddFault(t, control.Rule{At: control.AfterCommit, Do: control.Hang})
	in.shop.NewKeys = true
	testkit.Check(t, in.shop.Checkout(t, in.Sandbox))
	in.wantPayments(t, 2)
	in.wantFinding(t, "duplicate-payment")
}

type wireFault struct {
	rule control.Rule
	// status and err are what the client sees. Zero is no answer, and nil a whole one.
	status int
	err    error
	ending control.Ending
}

const brief = control.Duration(20 * time.Millisecond)

var wireFaults = []wireFault{
	{control.Rule{At: control.AfterCommit, Do: control.Hang}, 0, context.Canceled, control.EndAbandoned},
	{control.Rule{At: control.AfterCommit, Do: control.TCPReset}, 0, syscall.ECONNRESET, control.EndReset},
	{control.Rule{At: control.AfterCommit, Do: control.Close}, 0, io.EOF, control.EndClosed},
	{control.Rule{At: control.AfterCommit, Do: control.Truncate}, 201, io.ErrUnexpectedEOF, control.EndTruncated},
	{control.Rule{At: control.AfterCommit, Do: control.Drip, For: brief}, 201, nil, control.EndAnswered},
	{control.Rule{At: control.AfterCommit, Do: control.Delay, For: brief}, 201, nil, control.EndAnswered},
	{control.Rule{At: control.AfterCommit, Do: control.GatewayError}, 502, nil, control.EndAnswered},
	{control.Rule{At: control.InFlight, Do: control.ProviderError}, 500, nil, control.EndAnswered},
	{control.Rule{At: control.OnArrival, Do: control.Duplicate}, 201, nil, control.EndAnswered},
}

func (f wireFault) test(t *testing.T, in target) {
	in.AddFault(t, f.rule)
	call := shop.Bob(in.Sandbox, "key", 1)
	reply := in.shop.Send(t.Context(), in.Sandbox, call)
	t.Logf("the client saw status %d and error %v", reply.Status, reply.Err)
	softened := in.proxied && f.rule.Do == control.TCPReset && errors.Is(reply.Err, io.EOF)
	if reply.Status != f.status || !errors.Is(reply.Err, f.err) && !softened {
		t.Errorf("want status %d and error %v", f.status, f.err)
	}
	done, err := in.Control.Requests(t.Context(), control.RequestQuery{State: "done", Wait: harness.Patience})
	if testkit.Check(t, err); len(done.Items) == 0 || done.Items[0].Ending != f.ending {
		t.Errorf("the journal holds %+v, want the ending %s", done.Items, f.ending)
	}

	in.do(t, call, http.StatusCreated)
	in.wantPayments(t, 1)
	in.AssertPass(t)
}

func (in target) do(t *testing.T, call harness.Call, status int) harness.Reply {
	t.Helper()
	reply := in.shop.Send(t.Context(), in.Sandbox, call)
	if reply.Err != nil || reply.Status != status {
		t.Fatalf("got %d %s (%v), want %d", reply.Status, reply.Body, reply.Err, status)
	}
	return reply
}

func (in target) wantPayments(t *testing.T, want int) {
	t.Helper()
	payments, err := in.Control.Payments(t.Context(), control.PaymentQuery{})
	if testkit.Check(t, err); payments.Total != want {
		t.Errorf("the ledger holds %d payments, want %d", payments.Total, want)
	}
}

func (in target) wantFinding(t *testing.T, id string) {
	t.Helper()
	judged, err := in.Control.Verdict(t.Context(), control.VerdictQuery{})
	testkit.Check(t, err)
	if judged.Result != control.Fail || !slices.ContainsFunc(judged.Findings, func(f control.Finding) bool { return f.ID == id }) {
		t.Errorf("the verdict is %+v, want a failure with %s", judged, id)
	}
}
