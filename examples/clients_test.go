package examples

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/paysandbox/paysandbox/internal/testing/need"
	"github.com/paysandbox/paysandbox/sandbox"
	"github.com/paysandbox/paysandbox/sandbox/control"
)

// realPython looks past a version manager's shim, which takes longer to start than Python does.
var realPython = sync.OnceValues(func() (string, error) {
	path, err := exec.Command("python3", "-c", "import sys; print(sys.executable, end='')").Output()
	return string(path), err
})

// eachClient runs a test for the client of each API in each language.
func eachClient(t *testing.T, apis []string, test func(t *testing.T, api string, client []string)) {
	t.Parallel()
	for _, language := range []string{"go", "node", "python"} {
		for _, api := range apis {
			t.Run(language+"/"+api, func(t *testing.T) {
				t.Parallel()
				switch language {
				case "go":
					test(t, api, []string{built(api)})
				case "node":
					test(t, api, []string{need.Tool(t, "node"), "node/" + api + ".js"})
				case "python":
					need.Tool(t, "python3")
					python, err := realPython()
					if err != nil {
						t.Fatal(err)
					}
					test(t, api, []string{python, "-S", "python/" + api + ".py"}) // -S: the standard library alone
				}
			})
		}
	}
}

// Each test that a language's shared module decides alone runs on one API only.
var bothAPIs, bobOnly = []string{"bob", "c2c"}, []string{"bob"}

func TestClientsPassTheStandardSet(t *testing.T) {
	eachClient(t, bothAPIs, func(t *testing.T, api string, client []string) {
		r := run(t, []string{"--max-hang", "100ms", "--parallel", "2"}, client...)
		r.expect(t, 0)
		if len(r.Scenarios) < 13 {
			t.Errorf("only %d scenarios ran", len(r.Scenarios))
		}
		for _, s := range r.Scenarios {
			bobsOwn := s.Name == "rate-limited" || s.Name == "read-fails"
			if s.Result != "pass" && (api == "bob" || !bobsOwn) {
				t.Errorf("%s: %s\n%s", s.Name, s.Result, r.output)
			}
		}
	})
}

func TestClientsSurviveACrashAndA202(t *testing.T) {
	eachClient(t, bothAPIs, func(t *testing.T, api string, client []string) {
		flags := []string{"--scenario", "crash-after-commit"}
		if api == "bob" {
			flags = append(flags, "--scenario", "partial-success")
		}
		run(t, flags, client...).expect(t, 0)
	})
}

// wired returns the variables that point a client at a sandbox, with a key that checks signatures.
func wired(sb *sandbox.Sandbox, dir string) []string {
	return []string{
		"BOB_BASE_URL=" + sb.URL, "BOB_API_KEY=" + sb.BobAPIKey, "PAYMENTS_DIR=" + dir,
		"C2C_BASE_URL=" + sb.URL, "C2C_API_KEY=" + sb.Key("mk_live_signed"), "C2C_SIGNING_SECRET=" + sb.C2CSigningSecret,
	}
}

// call runs a client, and checks its exit code and a part of what it printed.
func call(t *testing.T, env, client []string, exit int, part string, arguments ...string) {
	t.Helper()
	if output, code := execute(t, ".", env, slices.Concat(client, arguments)...); code != exit || !strings.Contains(output, part) {
		t.Errorf("%v: got exit %d, want %d and %q in:\n%s", arguments, code, exit, part, output)
	}
}

func expectAmounts(t *testing.T, sb *sandbox.Sandbox, want ...string) {
	t.Helper()
	payments, err := sb.Control.Payments(t.Context(), control.PaymentQuery{})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, payment := range payments.Items {
		got = append(got, strings.TrimSuffix(payment.Amount, ".00"))
	}
	if !slices.Equal(got, want) {
		t.Errorf("the ledger holds %v, want %v", got, want)
	}
}

func TestClientsSendExactMoneyAndValidSignatures(t *testing.T) {
	eachClient(t, bothAPIs, func(t *testing.T, _ string, client []string) {
		sb := sandbox.Start(t)
		env := wired(sb, t.TempDir())
		call(t, env, client, 0, "INV-7")
		call(t, env, client, 0, "ação", "../<ação> & 8", "1500.0")
		call(t, env, client, 1, "not an amount", "INV-9", "1.005")
		expectAmounts(t, sb, "19.99", "1500")
	})
}

func TestClientsTimeOutByThemselves(t *testing.T) {
	eachClient(t, bobOnly, func(t *testing.T, _ string, client []string) {
		sb := sandbox.Start(t, sandbox.WithMaxHang(time.Hour))
		sb.AddFault(t, control.Rule{At: control.AfterCommit, Do: control.Hang})
		// On a slow machine more attempts time out, which is as safe.
		call(t, append(wired(sb, t.TempDir()), "PAYMENTS_TIMEOUT_MS=700"), client, 0, "attempt 1")
		expectAmounts(t, sb, "19.99")
	})
}

func TestWorkersThatRaceForAnOrderPayOnce(t *testing.T) {
	eachClient(t, bobOnly, func(t *testing.T, _ string, client []string) {
		sb := sandbox.Start(t)
		env := append(wired(sb, t.TempDir()), "PAYMENTS_BACKOFF_MS=200") // time for the winner to finish
		var workers sync.WaitGroup
		for range 3 {
			workers.Go(func() { call(t, env, client, 0, "INV-7") })
		}
		workers.Wait()
		call(t, env, client, 1, "another amount", "INV-7", "20.00")
		expectAmounts(t, sb, "19.99")
	})
}

func TestClientsNeverSendAKeyThatBobHasForgotten(t *testing.T) {
	eachClient(t, bobOnly, func(t *testing.T, _ string, client []string) {
		sb, dir := sandbox.Start(t), t.TempDir()
		sb.AddFault(t, control.Rule{At: control.AfterCommit, Do: control.Close, Times: 6})
		call(t, wired(sb, dir), client, 1, "outcome unknown")

		if _, err := sb.Control.Advance(t.Context(), 61*time.Minute); err != nil {
			t.Fatal(err)
		}
		backdate(t, filepath.Join(dir, "bob-INV-7.request"), 61*time.Minute)
		call(t, wired(sb, dir), client, 1, "too old")
		expectAmounts(t, sb, "19.99")
	})
}

// backdate makes a stored request older. Each language writes the time in its own way.
func backdate(t *testing.T, file string, by time.Duration) {
	t.Helper()
	stored, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	then := time.Now().Add(-by)
	for pattern, made := range map[string]any{`"[^"]+"`: `"` + then.Format(time.RFC3339) + `"`, `\d{13}`: then.UnixMilli(), ` [\d.]+`: then.Unix()} {
		if field := regexp.MustCompile(`"made":` + pattern); field.Match(stored) {
			if err := os.WriteFile(file, field.ReplaceAll(stored, fmt.Append(nil, `"made":`, made)), 0o600); err != nil {
				t.Fatal(err)
			}
			return
		}
	}
	t.Fatalf("no time in %s", stored)
}

func TestClientsTellAnswersApart(t *testing.T) {
	tests := []struct {
		name          string
		status        int
		header, value string
		attempts      int32
		part          string
	}{
		{"a 409 from C2C is final", 409, "Retry-After", "0", 1, "refused"},
		{"a redirect is not followed", 302, "Location", "/elsewhere", 1, "refused"},
		{"a 200 with no data is no answer", 200, "Content-Type", "text/html", 6, "outcome unknown"},
		{"a long pause is left to the caller", 503, "Retry-After", time.Now().Add(time.Hour).UTC().Format(http.TimeFormat), 1, "outcome unknown"},
	}
	eachClient(t, []string{"c2c"}, func(t *testing.T, _ string, client []string) {
		for _, tt := range tests {
			var attempts atomic.Int32
			provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				attempts.Add(1)
				w.Header().Set(tt.header, tt.value)
				w.WriteHeader(tt.status)
				fmt.Fprint(w, "<p>Hello</p>")
			}))
			t.Cleanup(provider.Close)
			call(t, []string{"C2C_BASE_URL=" + provider.URL, "C2C_API_KEY=k", "C2C_SIGNING_SECRET=s", "PAYMENTS_DIR=" + t.TempDir()}, client, 1, tt.part)
			if got := attempts.Load(); got != tt.attempts {
				t.Errorf("%s: %d attempts, want %d", tt.name, got, tt.attempts)
			}
		}
	})
}

func TestClientsHaveNoDefaultURL(t *testing.T) {
	eachClient(t, bothAPIs, func(t *testing.T, api string, client []string) {
		name := strings.ToUpper(api) + "_BASE_URL"
		// With no folder to store a key in, a client that had a default would still send nothing.
		call(t, []string{name + "=", "PAYMENTS_DIR=", "PAYSANDBOX_RUN_DIR=", "BOB_API_KEY=k", "C2C_API_KEY=k", "C2C_SIGNING_SECRET=s"}, client, 1, name)
	})
}
