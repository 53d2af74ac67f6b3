package webhook

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// The guard is asked directly, so that nothing is dialled.
func TestGuard(t *testing.T) {
	t.Parallel()
	for want, addresses := range map[bool]string{
		true: "127.0.0.1 127.9.9.9 ::1 0.0.0.0 :: 10.1.2.3 172.17.0.1 192.168.65.254 fd12::1 ::ffff:10.0.0.1",
		false: "203.0.113.7 2001:db8::1 ::ffff:203.0.113.7 172.32.0.1 100.64.0.1 169.254.0.9 ::ffff:169.254.0.9 fe80::1%eth0 " +
			"fd00:ec2::1 224.0.0.1 255.255.255.255 64:ff9b::a00:1",
	} {
		for address := range strings.FieldsSeq(addresses) {
			guard := Poster{AllowHosts: []string{"other.example", "example"}}.guard("shop.example")
			if err := guard("tcp", net.JoinHostPort(address, "80"), nil); (err == nil) != want {
				t.Errorf("%s: got %v", address, err)
			}
		}
	}
}

func counting(t *testing.T, handle http.HandlerFunc) (url string, requests *atomic.Int32) {
	requests = new(atomic.Int32)
	receiver := httptest.NewServer(http.HandlerFunc(func(writer http.ResponseWriter, request *http.Request) {
		requests.Add(1)
		handle(writer, request)
	}))
	t.Cleanup(receiver.Close)
	return receiver.URL, requests
}

// Loopback plays the public address here.
func TestARefusedTargetShowsTheFlagThatAllowsIt(t *testing.T) {
	t.Parallel()
	url, requests := counting(t, func(http.ResponseWriter, *http.Request) {})
	url = strings.Replace(url, "127.0.0.1", "localhost", 1)
	for _, test := range []struct {
		url, allow, state, reason string
		requests                  int32
	}{
		{url, "shop.example", refused, "--allow-webhook-host localhost", 0},
		{"ftp://localhost/", "localhost", refused, "http:// or https://", 0},
		{url, " LocalHost. ", delivered, "", 1},
	} {
		s := newSender(t, 1, Poster{AllowHosts: []string{test.allow}, local: func(netip.Addr) bool { return false }}.Post)
		s.send(test.url, "a")
		s.Await(t.Context(), s.Idle)
		all, _ := s.All()
		got := all[0].View()
		if got.State != test.state || !strings.Contains(got.Reason, test.reason) || requests.Load() != test.requests || len(got.Attempts) != int(test.requests) {
			t.Errorf("%+v: got %+v after %d requests", test, got, requests.Load())
		}
	}
}

func TestARedirectIsAnAnswer(t *testing.T) {
	t.Parallel()
	url, requests := counting(t, func(writer http.ResponseWriter, request *http.Request) {
		http.Redirect(writer, request, "/elsewhere", http.StatusTemporaryRedirect)
	})
	if got, err := (Poster{}).Post(t.Context(), Request{URL: url}); got.Status != http.StatusTemporaryRedirect || requests.Load() != 1 {
		t.Errorf("got %v, %v after %d requests", got, err, requests.Load())
	}
}

func TestABrokenConnectionIsOneAttempt(t *testing.T) {
	t.Parallel()
	url, requests := counting(t, func(_ http.ResponseWriter, request *http.Request) {
		if request.URL.Path == "/break" {
			panic(http.ErrAbortHandler)
		}
	})
	// With this header, net/http would resend on a connection that it had used before.
	header := http.Header{"Idempotency-Key": {"k"}}
	_, first := Poster{}.Post(t.Context(), Request{URL: url, Header: header})
	_, second := Poster{}.Post(t.Context(), Request{URL: url + "/break", Header: header})
	if first != nil || !errors.Is(second, io.EOF) || requests.Load() != 2 {
		t.Errorf("got %v and %v after %d requests", first, second, requests.Load())
	}
}

func TestAnEndlessAnswerIsCutShort(t *testing.T) {
	t.Parallel()
	url, _ := counting(t, func(writer http.ResponseWriter, _ *http.Request) {
		for err := error(nil); err == nil; {
			_, err = io.WriteString(writer, "more ")
		}
	})
	if got, err := (Poster{}).Post(t.Context(), Request{URL: url}); got.Status != http.StatusOK || len(got.Body) != maxAnswer {
		t.Errorf("got %d with %d bytes, %v", got.Status, len(got.Body), err)
	}
}

func TestASilentReceiverIsGivenUp(t *testing.T) {
	t.Parallel()
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = silent.Close() })
	for _, scheme := range []string{"http://", "https://"} {
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		if _, err := (Poster{}).Post(ctx, Request{URL: scheme + silent.Addr().String()}); !errors.Is(err, errNoAnswer) {
			t.Errorf("%s: got %v", scheme, err)
		}
		cancel()
	}
}
