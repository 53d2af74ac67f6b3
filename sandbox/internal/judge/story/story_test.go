package story_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/paysandbox/paysandbox/fixtures"
	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/judge/story"
	"github.com/paysandbox/paysandbox/sandbox/internal/serve/server"
	"github.com/paysandbox/paysandbox/sandbox/internal/testing/harness"
)

func sample() story.Story {
	start := time.Unix(0, 0)
	create := func(n int, key string, ending control.Ending, faults ...control.Hit) control.Request {
		sent := start.Add(time.Duration(n) * 1500 * time.Millisecond)
		return control.Request{
			ID: fmt.Sprint("req_", n), API: "bob", Kind: "create", Key: key, State: "done", Faults: faults,
			Ending: ending, Delivered: ending == control.EndAnswered, Answer: &control.Message{Status: 201},
			ArrivedAt: sent, EndedAt: sent.Add(time.Second),
		}
	}
	timeline := []control.Request{
		create(1, "8f14e45f-ceea-467f-a8f5-0123456789ab", control.EndAbandoned, control.Hit{At: control.AfterCommit, Do: control.Hang}),
		create(2, "", control.EndAnswered),
		create(3, "", ""),
		create(4, "b", control.EndTruncated),
		create(5, "b", ""),
	}
	timeline[0].Committed, timeline[1].Committed, timeline[2].CopyOf = true, true, "req_2"
	timeline[3].Replayed, timeline[4].State = true, "held"
	return story.Story{
		Chapters: []story.Chapter{
			{Finding: control.Finding{ID: "duplicate-payment", Severity: control.SeverityError, Message: "Twice.", Fix: "Once."}, Timeline: timeline, Untold: 2},
			{Finding: control.Finding{ID: "client-failed", Severity: control.SeverityWarning, Message: "Exit 1."}},
		},
		Reasons: []string{"Still at work."},
	}
}

func written(t *testing.T, s story.Story, style story.Style) string {
	t.Helper()
	var out strings.Builder
	if err := s.Write(&out, style); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestWrite(t *testing.T) {
	t.Parallel()
	const want = `> error: duplicate-payment
>   Twice.
>     REQUEST  SENT     CALL           KEY                PROVIDER       FAULT              CLIENT SAW
>     req_1    +0.000s  bob create     8f14e45f…456789ab  committed      hang after-commit  nothing, left after 1.0s
>     req_2    +1.500s  bob create     -                  committed      -                  201
>     req_3    +3.000s  copy of req_2  -                  no commit      -                  -
>     req_4    +4.500s  bob create     b                  replayed       -                  half an answer
>     req_5    +6.000s  bob create     b                  no commit yet  -                  nothing yet
>   Fix: Once.
>   The verdict lists 2 more findings of this kind.

> warning: client-failed
>   Exit 1.

> The evidence is incomplete
>   Still at work.
`
	if got := written(t, sample(), story.Style{Indent: "> "}); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	coloured := written(t, sample(), story.Style{Indent: "> ", Colour: true})
	if bare := regexp.MustCompile("\x1b\\[[\\d;]+m").ReplaceAllString(coloured, ""); bare == coloured || bare != want {
		t.Errorf("in colour, got %q", coloured)
	}
	if got := (story.Story{}).String(); got != "" {
		t.Errorf("with nothing to tell, got %q", got)
	}
}

func TestTextStaysText(t *testing.T) {
	t.Parallel()
	hostile := "\x1b[2J\r\n\t\u202e\xff\x9b" + strings.Repeat("x", 100_000)
	s := sample()
	clean := s.String()
	chapter := &s.Chapters[0]
	chapter.ID, chapter.Message, chapter.Fix, s.Reasons[0] = hostile, hostile, hostile, hostile
	chapter.Timeline[0].Key, chapter.Timeline[0].Kind, chapter.Timeline[0].Request.Path = hostile, "other", hostile
	got := s.String()
	harmful := strings.ContainsFunc(got, func(r rune) bool { return r != '\n' && !unicode.IsGraphic(r) })
	if harmful || strings.Count(got, "\n") != strings.Count(clean, "\n") || len(got) > 12_000 {
		t.Errorf("got %d bytes: %.3000q", len(got), got)
	}
}

func TestGather(t *testing.T) {
	t.Parallel()
	sandbox := harness.Start(t)
	sandbox.Do(harness.Bob("a", fixtures.New(1).BobTransaction().JSON()), 201)
	var verdict control.Verdict
	for range 5000 {
		verdict.Findings = append(verdict.Findings, control.Finding{ID: "gave-up", Requests: []string{"req_1", "req_404"}})
	}
	verdict.Findings = append(verdict.Findings, control.Finding{ID: "missing-key"})

	got, err := story.Gather(t.Context(), sandbox.Control, verdict)
	sandbox.Check(err)
	if len(got.Chapters) != 4 || got.Chapters[2].Untold != 4997 || got.Chapters[3].ID != "missing-key" {
		t.Fatalf("got\n%s", got)
	}
	if timeline := got.Chapters[0].Timeline; len(timeline) != 1 || timeline[0].Key != "a" {
		t.Errorf("got the timeline %+v, want req_1 alone", timeline)
	}

	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if got, err := story.Gather(ended, sandbox.Control, verdict); err == nil || len(got.Chapters) != 4 {
		t.Errorf("without a sandbox: got %d chapters and the error %v, want 4 and an error", len(got.Chapters), err)
	}
}

func TestAWebhookFindingShowsItsDelivery(t *testing.T) {
	t.Parallel()
	trusting := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok\x1b[2J\n") }))
	defer trusting.Close()
	sandbox := harness.Start(t, func(c *server.Config) { c.WebhookURL = trusting.URL })
	sandbox.Arm("{at: webhook, do: forge}")
	sandbox.Do(harness.Bob("a", fixtures.New(1).BobTransaction().JSON()), 201)
	_, err := sandbox.Control.Webhooks(t.Context(), control.WebhookQuery{Drain: harness.Patience})
	sandbox.Check(err)
	verdict, err := sandbox.Control.Verdict(t.Context(), control.VerdictQuery{})
	sandbox.Check(err)

	got, err := story.Gather(t.Context(), sandbox.Control, verdict)
	sandbox.Check(err)
	want := regexp.MustCompile(`^warning: accepted-bad-webhook\n.*\n +WEBHOOK .*\n +\S+ +\+[\d.]+s +transaction\.\w+ +forge webhook +200 ok\\x1b\[2J\n  Fix: `)
	if !want.MatchString(got.String()) {
		t.Errorf("got\n%s", got)
	}
}

func TestFindingsAboutTheSameRequestsShareATimeline(t *testing.T) {
	t.Parallel()
	chapter := sample().Chapters[0]
	chapter.Requests = []string{"req_1"}
	other := chapter
	other.Requests = []string{"req_2"}
	if got := (story.Story{Chapters: []story.Chapter{chapter, chapter, other}}).String(); strings.Count(got, "CLIENT SAW") != 2 {
		t.Errorf("want two timelines in:\n%s", got)
	}
}

func TestATimelineSaysWhenTheClientLeftOnlyIfItKnows(t *testing.T) {
	t.Parallel()
	for hit, want := range map[control.Hit]string{
		{At: control.OnArrival, Do: control.Hang}:    "  nothing, left after 1.0s\n",
		{At: control.AfterCommit, Do: control.Delay}: "  nothing, left after 1.0s\n",
		{At: control.AfterCommit, Do: control.Drip}:  "  part of an answer, left after 1.0s\n",
		{At: control.InFlight, Do: control.Hold}:     "  nothing, left\n",
	} {
		s := sample()
		s.Chapters[0].Timeline[0].Faults = []control.Hit{hit}
		if got := s.String(); !strings.Contains(got, want) {
			t.Errorf("%v: want %q in\n%s", hit, want, got)
		}
	}
}

func TestSentencesWrapAtTheWidth(t *testing.T) {
	t.Parallel()
	const words = "one two three four five six seven eight nine ten"
	s := story.Story{
		Chapters: []story.Chapter{{Finding: control.Finding{ID: "gave-up", Severity: control.SeverityWarning, Message: words, Fix: words}}},
	}
	const want = `> warning: gave-up
>   one two three four five six seven
>   eight nine ten
>   Fix: one two three four five six
>        seven eight nine ten
`
	if got := written(t, s, story.Style{Indent: "> ", Width: 40}); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestATimelineFoldsToFitTheWidth(t *testing.T) {
	t.Parallel()
	s := sample()
	s.Chapters[0].Timeline = s.Chapters[0].Timeline[:1]
	const want = `
    REQUEST  SENT       CALL               KEY
             PROVIDER   FAULT              CLIENT SAW
    req_1    +0.000s    bob create         8f14e45f…456789ab
             committed  hang after-commit  nothing, left after 1.0s
`
	if got := written(t, s, story.Style{Width: 80}); !strings.Contains(got, want) {
		t.Errorf("got\n%s\nwant%s", got, want)
	}
	if got := written(t, s, story.Style{Width: 120}); got != s.String() {
		t.Errorf("with room enough, got\n%s", got)
	}
}
