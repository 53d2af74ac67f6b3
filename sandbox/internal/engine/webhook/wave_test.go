package webhook

import (
	"context"
	"io"
	"net/http"
	"net/netip"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
)

func (s *Sender) sendBurst(url string, copies int) (burst []*Delivery) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for range copies {
		d := &Delivery{API: &provider.API{}, Webhook: provider.Webhook{URL: url, Channel: plain{}, Body: func() []byte { return []byte("{}") }}}
		s.add(d)
		burst = append(burst, d)
	}
	burst[0].burst = burst
	s.enqueue(burst[0])
	return burst
}

func TestAGateKeepsBackTheLastByteAlone(t *testing.T) {
	t.Parallel()
	open := make(chan struct{})
	url, requests := counting(t, func(writer http.ResponseWriter, request *http.Request) {
		start := make([]byte, 100)
		n, _ := io.ReadAtLeast(request.Body, start, len("even"))
		close(open)
		rest, _ := io.ReadAll(request.Body)
		_, _ = io.WriteString(writer, string(start[:n])+"|"+string(rest))
	})
	answer, err := Poster{}.Post(t.Context(), Request{URL: url, Body: []byte("event"), gate: &gate{func() {}, open}})
	if answer.Body != "even|t" || err != nil || requests.Load() != 1 {
		t.Errorf("got %+v and %v in %d requests", answer, err, requests.Load())
	}
}

// The burst is larger than a receiver's slots in the queues.
func TestNoCopyOfABurstEndsBeforeAllHaveBegun(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		var begun, together atomic.Int32
		s := newSender(t, 100, func(_ context.Context, request Request) (Answer, error) {
			time.Sleep(time.Second) // a distant receiver
			begun.Add(1)
			if request.gate.pass(); begun.Load() == 20 {
				together.Add(1)
			}
			return Answer{Status: http.StatusOK}, nil
		})
		s.sendBurst("http://shop", 20)
		if s.Await(t.Context(), s.Idle); together.Load() != 20 {
			t.Errorf("%d copies went together, want 20", together.Load())
		}
	})
}

// The receiver has room for three connections, and takes far longer over them all than one may wait.
func TestABurstGoesInWavesToASlowReceiverWithASmallBacklog(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		backlog, serving := make(chan struct{}, 3), make(chan struct{}, 1)
		s := newSender(t, 100, func(ctx context.Context, request Request) (Answer, error) {
			backlog <- struct{}{}
			request.gate.pass()
			serving <- struct{}{}
			time.Sleep(AnswerTime / 2)
			<-serving
			<-backlog
			if ctx.Err() != nil {
				return Answer{}, ctx.Err()
			}
			return Answer{Status: http.StatusOK}, nil
		})
		burst := s.sendBurst("http://shop", 10)
		s.Await(t.Context(), s.Idle)
		for _, d := range burst {
			if d.State() != delivered || len(d.attempts) != 1 {
				t.Errorf("got %+v", d.View())
			}
		}
	})
}

// Loopback plays the public address here.
func TestTheGuardStopsEachCopyOfABurst(t *testing.T) {
	t.Parallel()
	url, requests := counting(t, func(http.ResponseWriter, *http.Request) {})
	s := newSender(t, 3, Poster{local: func(netip.Addr) bool { return false }}.Post)
	burst := s.sendBurst(url, 3)
	s.Await(t.Context(), s.Idle)
	for _, d := range burst {
		if d.State() != refused || requests.Load() != 0 {
			t.Errorf("got %+v after %d requests", d.View(), requests.Load())
		}
	}
}
