package inspector_test

import (
	"bufio"
	"bytes"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/paysandbox/paysandbox/internal/testing/browser"
	"github.com/paysandbox/paysandbox/sandbox/internal/testing/harness"
)

func TestAStalledViewerHoldsNothingUp(t *testing.T) {
	t.Parallel()
	sb := harness.Start(t)
	// Together they are more than the sockets' buffers take.
	const requests, size = 20, 500_000
	for range requests {
		sb.Do(harness.Bob("big", bytes.Repeat([]byte("x"), size)), http.StatusBadRequest)
	}
	viewer, err := net.Dial("tcp", strings.TrimPrefix(sb.URL, "http://"))
	sb.Check(err)
	defer viewer.Close()
	_, err = io.WriteString(viewer, "GET /_sandbox/requests?order=newest HTTP/1.1\r\nHost: localhost\r\n\r\n")
	sb.Check(err)
	stalled, err := http.ReadResponse(bufio.NewReader(viewer), nil)
	sb.Check(err)
	defer stalled.Body.Close()

	sb.Do(harness.Bob("k", order("Lamp", 19_99)), http.StatusCreated)
	sb.Do(harness.C2C("k", deposit("INV-1")), http.StatusOK)
	sb.Check(sb.Control.Reset(t.Context()))

	// A whole answer shows that those calls did not wait for the viewer to be cut off.
	if read, err := io.Copy(io.Discard, stalled.Body); err != nil || read < requests*size {
		t.Errorf("the viewer then read %d bytes: %v", read, err)
	}
}

func TestThePageSparesTheSandbox(t *testing.T) {
	inChromium(t, map[string]func(*testing.T, *browser.Browser){
		"no verdict while nothing happens": noVerdictWhileIdle,
		"a long rest after a slow verdict": restAfterASlowVerdict,
	})
}

func noVerdictWhileIdle(t *testing.T, chromium *browser.Browser) {
	sb := harness.Start(t)
	sb.Do(harness.C2C("k", deposit("INV-1")), http.StatusOK)
	tab := open(t, chromium, sb)
	tab.AwaitText("#verdict h2", "pass")
	awaitPolls(tab, 3)
	if got := tab.Eval(calls("/verdict")); got != "0" {
		t.Errorf("the page asked for %s more verdicts", got)
	}
}

func restAfterASlowVerdict(t *testing.T, chromium *browser.Browser) {
	sb := harness.Start(t)
	tab := open(t, chromium, sb)
	awaitPolls(tab, 1)
	// Each verdict takes 250 ms, and is out of date when it comes.
	tab.Eval(`(realFetch => {
		window.asked = [];
		window.fetch = async (url, options) => {
			if (url.includes("/verdict")) {
				asked.push(performance.now());
				await realFetch("/_sandbox/faults", {method: "POST", body: "{at: in-flight, do: hold}"});
				await new Promise(resolve => setTimeout(resolve, 250));
			}
			return realFetch(url, options);
		};
	})(fetch)`)
	sb.Arm("{at: in-flight, do: hold}")
	tab.Await("asked.length >= 2")
	if gap, _ := strconv.ParseFloat(tab.Eval("asked[1] - asked[0]"), 64); gap < 2000 {
		t.Errorf("the next verdict was asked for after %.0f ms", gap)
	}
}

// BenchmarkOpenWith100000Requests measures the time from navigation until the timelines are drawn,
// and until the verdict is.
func BenchmarkOpenWith100000Requests(b *testing.B) {
	chromium, sb := browser.Start(b), harness.Start(b)
	fill(b, sb, 100_000)
	tab := chromium.Open(b, "about:blank")
	var traffic, verdict float64
	for b.Loop() {
		tab.Do(chromedp.Navigate(sb.URL + "/_sandbox/"))
		awaitCount(tab, ".operation", 50)
		traffic += browser.Run(tab, chromedp.Evaluate[float64]("new Promise(requestAnimationFrame)", chromedp.EvalAwaitPromise))
		tab.AwaitText("#verdict", "100,000 payments")
		verdict += browser.Run(tab, chromedp.Evaluate[float64]("performance.now()"))
	}
	b.ReportMetric(traffic/float64(b.N), "ms-to-timelines")
	b.ReportMetric(verdict/float64(b.N), "ms-to-verdict")
}

// fill makes that many payments, over connections that are kept alive.
func fill(b *testing.B, sb *harness.Sandbox, payments int) {
	const senders = 2
	var sending sync.WaitGroup
	for sender := range senders {
		sending.Go(func() {
			for i := sender; i < payments && !b.Failed(); i += senders {
				call := harness.C2C(strconv.Itoa(i), deposit("INV-"+strconv.Itoa(i)))
				request, _ := http.NewRequestWithContext(b.Context(), call.Method, sb.URL+call.Path, bytes.NewReader(call.Body))
				request.Header = call.Header
				response, err := http.DefaultClient.Do(request)
				if err != nil {
					b.Error(err)
					return
				}
				body, _ := io.ReadAll(response.Body)
				if response.Body.Close(); response.StatusCode != http.StatusOK {
					b.Errorf("got %d %s", response.StatusCode, body)
				}
			}
		})
	}
	sending.Wait()
}
