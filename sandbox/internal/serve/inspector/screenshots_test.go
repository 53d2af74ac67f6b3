package inspector_test

import (
	"bytes"
	"context"
	"flag"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/paysandbox/paysandbox/internal/testing/browser"
	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/serve/inspector"
	"github.com/paysandbox/paysandbox/sandbox/internal/testing/harness"
)

var (
	update      = flag.Bool("update", false, "write docs/inspector.png")
	screenshots = flag.String("screenshots", "", "write a picture of each view into this `folder`")
)

func TestReadmePicture(t *testing.T) {
	t.Parallel()
	sb := harness.Start(t)
	lose(t, sb, harness.C2C("inv-1041", deposit("INV-1041")))
	sb.Do(harness.C2C("inv-1041", deposit("INV-1041")), http.StatusOK)
	lose(t, sb, harness.Bob("7f3a9c", order("Concert ticket", 149_90)))
	sb.Do(harness.Bob("e21b40", order("Concert ticket", 149_90)), http.StatusCreated)

	tab := open(t, browser.Start(t), sb)
	tab.Resize(1280, 840)
	tab.AwaitText(".operation", "2 payments")
	tab.AwaitText(".lost", "req_2")
	if *update {
		picture, err := png.Decode(bytes.NewReader(browser.Run(tab, chromedp.CaptureScreenshot())))
		sb.Check(err)
		var small bytes.Buffer
		sb.Check(png.Encode(&small, inCommonestColours(picture)))
		sb.Check(os.WriteFile("../../../../docs/inspector.png", small.Bytes(), 0o644))
	}
}

// TestEveryViewFits fails if a view is wider than its screen.
func TestEveryViewFits(t *testing.T) {
	t.Parallel()
	chromium, sb := browser.Start(t), harness.Start(t, withReceiver(t, http.StatusOK, "thanks"))
	look := func(tab *browser.Tab, view string) {
		t.Helper()
		for _, screen := range []struct {
			name, scheme string
			width        int64
		}{{"phone", "light", 360}, {"dark", "dark", 1280}, {"light", "light", 1280}} {
			tab.Resize(screen.width, 900)
			tab.Await("document.querySelector('#controls')?.open !== innerWidth < 960")
			if wide := tab.Eval(`[...document.querySelectorAll("html, .card, .content")].filter(e => e.scrollWidth > e.clientWidth + 1).map(e => e.className || e.tagName)`); wide != "" {
				t.Errorf("%s, %s: too wide: %s", view, screen.name, wide)
			}
			if *screenshots != "" {
				prefer(tab, screen.scheme)
				file := filepath.Join(*screenshots, view+"-"+screen.name+".png")
				sb.Check(os.WriteFile(file, browser.Run(tab, chromedp.CaptureScreenshot()), 0o644))
			}
		}
	}
	tab := open(t, chromium, sb)
	tab.AwaitText(".welcome", "sk_test_sandbox")
	look(tab, "empty")

	playABusyDay(t, sb)
	tab.AwaitText(".operation", "Client is waiting")
	tab.AwaitText("#verdict", "body-changed")
	look(tab, "traffic")
	for _, panel := range []struct{ name, tab, opener, text string }{
		{"finding", "Traffic", ".finding", "body-changed"},
		{"request", "Traffic", ".track", neverHeard},
		{"payment", "Payments", ".payment", "Concert ticket"},
		{"webhook", "Webhooks", ".track", "transaction.paid"},
	} {
		tab.Click("nav a", panel.tab)
		tab.AwaitText(panel.opener, panel.text)
		if panel.tab != "Traffic" {
			look(tab, panel.name+"s")
		}
		tab.Click(panel.opener, panel.text)
		awaitCount(tab, ".panel", 1)
		look(tab, panel.name)
		tab.Do(chromedp.KeyEvent(kb.Escape))
		awaitCount(tab, ".panel", 0)
	}

	look(openReport(t, chromium, inspector.Report{Result: control.Fail, Scenarios: []inspector.ScenarioReport{
		{Name: "happy-path", Description: "Nothing goes wrong.", Result: control.Pass},
		{Name: "read-fails", Description: "The read after a payment fails.", Result: "skipped"},
		reportOn(t, sb, "busy-day", "A little of everything."),
	}}), "report")
}

// playABusyDay leaves a timeline of each kind.
func playABusyDay(t *testing.T, sb *harness.Sandbox) {
	sb.Freeze()
	paid := sb.Do(harness.Bob("order-17", order("Vinyl record", 89_00)), http.StatusCreated).Field("data.id")
	sb.Advance(time.Minute)
	webhooks(t, sb)
	sb.Do(harness.BobGet("/api/v1/transactions/"+paid), http.StatusOK)
	sb.Do(harness.Bob("order-18", []byte(`{"payment":{"amountCents":"ten"}}`)), http.StatusBadRequest)

	sb.Arm("{at: after-commit, do: gateway-error, match: {api: c2c}}")
	sb.Do(harness.C2C("inv-7", deposit("INV-7")), http.StatusBadGateway)
	sb.Send(t.Context(), harness.C2C("inv-7", deposit("INV-7-retry")))

	lose(t, sb, harness.Bob("0b9d6f1e-52c7-4c0a-9f57-3d1c7a7f3a9c", order("Concert ticket", 149_90)))
	sb.Do(harness.Bob("6c41a8d2-e0b3-47f9-8a16-b5e9c2e21b40", order("Concert ticket", 149_90)), http.StatusCreated)

	sb.Arm("{at: in-flight, do: hold}")
	sb.Go(t.Context(), harness.Bob("order-19", order("Poster", 25_00)))
	sb.AwaitHeld(1)
}

func prefer(tab *browser.Tab, scheme string) {
	tab.Do(chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, err := chromedp.Call(ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
		})
		return err
	}))
}

// inCommonestColours shrinks a picture's file, since the README's goes into the repository.
func inCommonestColours(picture image.Image) image.Image {
	bounds, uses := picture.Bounds(), map[color.Color]int{}
	for y := range bounds.Dy() {
		for x := range bounds.Dx() {
			uses[picture.At(x, y)]++
		}
	}
	colours := slices.SortedFunc(maps.Keys(uses), func(a, b color.Color) int { return uses[b] - uses[a] })
	reduced := image.NewPaletted(bounds, colours[:min(len(colours), 256)])
	draw.Draw(reduced, bounds, picture, image.Point{}, draw.Src)
	return reduced
}
