package browser

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

const (
	// patience bounds a wait for what ought to come at once.
	patience = 30 * time.Second
	pollGap  = 20 * time.Millisecond
	maxTries = 10
)

// Tab is one page. Its methods take CSS selectors, wait for their element, and fail the test on an error.
type Tab struct {
	t   testing.TB
	ctx context.Context
}

// Run runs any action, and returns its result.
func Run[T any](tab *Tab, action chromedp.Action[T]) T {
	tab.t.Helper()
	ctx, cancel := context.WithTimeout(tab.ctx, patience)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	if err != nil {
		tab.t.Fatal(err)
	}
	return result
}

// Do runs actions in order.
func (tab *Tab) Do(actions ...chromedp.Action[chromedp.Void]) {
	tab.t.Helper()
	Run(tab, chromedp.Steps(actions...))
}

// Eval returns the value of a JavaScript expression as text. It awaits a promise.
func (tab *Tab) Eval(expression string) string {
	tab.t.Helper()
	return Run(tab, chromedp.Evaluate[string]("(async () => String(await ("+expression+")))()", chromedp.EvalAwaitPromise))
}

// Await waits until a JavaScript expression is truthy. It outlasts a navigation.
func (tab *Tab) Await(expression string) {
	tab.t.Helper()
	ctx, cancel := context.WithTimeout(tab.ctx, patience)
	defer cancel()
	for tick := time.Tick(pollGap); ctx.Err() == nil; <-tick {
		if met, _ := chromedp.Run(ctx, chromedp.Evaluate[bool]("Boolean("+expression+")")); met {
			return
		}
	}
	tab.t.Fatalf("gave up waiting for %s; the page reads:\n%s", expression, tab.Eval("document.body.innerText"))
}

// AwaitText waits until a visible element that matches the selector contains the text.
func (tab *Tab) AwaitText(selector, text string) {
	tab.t.Helper()
	tab.Await(find(selector, text))
}

func find(selector, text string) string {
	return fmt.Sprintf("[...document.querySelectorAll(%q)].find(e => e.checkVisibility() && e.textContent.includes(%q))", selector, text)
}

// Click clicks, with the mouse, the first visible element that matches the selector and contains the text.
func (tab *Tab) Click(selector, text string) {
	tab.t.Helper()
	// A live page may move between aim and click. A click that would land elsewhere is swallowed, and made again.
	aim := `(e => {
		if (!e || e.disabled) return null;
		e.scrollIntoView({block: "center"});
		const box = e.getClientRects()[0], x = box.x + box.width / 2, y = box.y + box.height / 2;
		if (!e.contains(document.elementFromPoint(x, y))) return null;
		window.pendingClick?.abort();
		const {signal} = window.pendingClick = new AbortController();
		for (const type of ["mousedown", "click"]) addEventListener(type, event => {
			if (!e.contains(event.target)) {
				event.preventDefault();
				event.stopImmediatePropagation();
			} else if (type === "click") {
				pendingClick.abort();
			}
		}, {capture: true, signal});
		return window.clickPoint = [x, y];
	})(` + find(selector, text) + ")"
	for range maxTries {
		tab.Await(aim)
		point := Run(tab, chromedp.Evaluate[[2]float64]("clickPoint"))
		tab.Do(chromedp.MouseClickXY(point[0], point[1]))
		// An error means that the click has led to another page.
		if missed, _ := chromedp.Run(tab.ctx, chromedp.Evaluate[bool]("!pendingClick.signal.aborted")); !missed {
			return
		}
	}
	tab.t.Fatalf("%s with the text %q kept moving away from the mouse", selector, text)
}

// Fill sets the value of a field or a select, and tells the page as typing would.
func (tab *Tab) Fill(selector, value string) {
	tab.t.Helper()
	tab.Await(fmt.Sprintf(`(e => {
		e.value = %q;
		return e.value === %[1]q && ["input", "change"].map(type => e.dispatchEvent(new Event(type, {bubbles: true})));
	})(%s)`, value, find(selector, "")))
}

// Resize sets the size of the viewport, in CSS pixels.
func (tab *Tab) Resize(width, height int64) {
	tab.t.Helper()
	tab.Do(chromedp.EmulateViewport(width, height))
}
