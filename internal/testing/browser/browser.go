// Package browser drives headless Chromium for this module's tests. A browser is slow to start, so a
// test starts one and gives each of its subtests a tab.
package browser

import (
	"context"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/paysandbox/paysandbox/internal/testing/need"
)

const (
	// networkChanged is how Chromium fails its open requests, even on loopback, whenever the machine
	// gains or loses an interface, as it does when another test starts a container.
	networkChanged = "ERR_NETWORK_CHANGED"
	lacksAFile     = `performance.getEntriesByType("resource").some(e => ["script", "link"].includes(e.initiatorType) && e.responseStatus === 0)`
)

// Browser is a running Chromium.
type Browser struct{ ctx context.Context }

// Start starts a browser that is closed with the test, or skips the test if there is no Chromium.
func Start(t testing.TB) *Browser {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(need.Tool(t, "chromium")), chromedp.DisableGPU, chromedp.Flag("hide-scrollbars", true),
		// Text without coloured fringes looks right on any screen, and makes smaller screenshots.
		chromedp.Flag("disable-lcd-text", true),
		// Its sandbox cannot start in most containers, and it only ever opens the test's own pages.
		chromedp.NoSandbox,
		// No name resolves, so neither a page nor Chromium itself can reach past loopback.
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
	)
	allocator, release := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(release)
	ctx, stop := chromedp.NewContext(allocator)
	t.Cleanup(stop)
	if err := chromedp.Do(ctx); err != nil {
		t.Fatal(err)
	}
	return &Browser{ctx}
}

// Open opens a URL in a tab that is closed with the test. An error or a warning in the tab's console
// fails the test, unless its text contains one of the expected strings.
func (b *Browser) Open(t testing.TB, url string, expected ...string) *Tab {
	t.Helper()
	// A window of its own keeps the tab visible while others are open.
	ctx, closeTab := chromedp.NewContext(b.ctx, chromedp.WithNewWindow(true))
	messages := chromedp.Console(ctx)
	var reading sync.WaitGroup
	reading.Go(func() {
		for message, err := range messages {
			if err != nil {
				return
			}
			bad := message.IsException() || message.Type == "error" || message.Type == "warning"
			if strings.Contains(message.Text, networkChanged) {
				continue
			}
			if bad && !slices.ContainsFunc(expected, func(part string) bool { return strings.Contains(message.Text, part) }) {
				t.Errorf("the console shows: %s (%s)", message.Text, message.URL)
			}
		}
	})
	t.Cleanup(func() {
		closeTab()
		reading.Wait()
	})
	tab := &Tab{t: t, ctx: ctx}
	tab.Resize(1280, 800)
	for range maxTries {
		loading, cancel := context.WithTimeout(ctx, patience)
		err := chromedp.Do(loading, chromedp.Navigate(url))
		cancel()
		if err != nil && !strings.Contains(err.Error(), networkChanged) {
			t.Fatal(err)
		}
		if err == nil && tab.Eval(lacksAFile) == "false" {
			return tab
		}
	}
	t.Fatalf("%s never loaded whole", url)
	return nil
}
