package webhook

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

func TestTheRelayPostsItselfOnceTheForwarderHasGone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := NewRelay(Poster{})
		over, cancel := context.WithCancel(t.Context())
		cancel()
		// Without a URL, a direct post is refused before anything is dialled.
		direct := func() bool {
			_, err := r.Post(over, Request{})
			return !errors.Is(err, errNotForwarded)
		}
		for how, goAway := range map[string]func(){"hanging up": r.Leave, "silence": func() { time.Sleep(lease + 1) }} {
			if r.Pull(over, "http://shop"); direct() {
				t.Error("a webhook passed the forwarder between two pulls")
			}
			if goAway(); !direct() {
				t.Errorf("after %s, the forwarder still counts", how)
			}
		}
	})
}

func TestAnErrandThatIsNeverReportedFails(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := NewRelay(Poster{})
		pulled := make(chan []RelayedRequest, 1)
		go func() { pulled <- r.Pull(t.Context(), "http://shop") }()
		synctest.Wait()
		ctx, cancel := context.WithTimeout(t.Context(), AnswerTime)
		defer cancel()
		if _, err := r.Post(ctx, Request{}); !errors.Is(err, errNotForwarded) {
			t.Errorf("got %v", err)
		}
		if r.Report((<-pulled)[0].Number, Answer{Status: 200}, "") {
			t.Error("a late report was taken")
		}
	})
}
