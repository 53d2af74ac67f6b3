package runner

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/paysandbox/paysandbox/fixtures"
	"github.com/paysandbox/paysandbox/sandbox/internal/testing/harness"
)

// testApp is a small shop with one order. Its habits come from the variable HABITS.
type testApp struct {
	mu  sync.Mutex
	row struct {
		Order     string `json:"order"`
		Payment   string `json:"payment"`
		Status    string `json:"status"`
		Fulfilled int    `json:"fulfilled"`
	}
}

func has(habit string) bool { return slices.Contains(strings.Fields(os.Getenv("HABITS")), habit) }

func booksPath() string {
	return filepath.Join(cmp.Or(os.Getenv("DATA"), os.Getenv(runDirVariable)), "books.json")
}

func serveApp() {
	a := &testApp{}
	if stored, err := os.ReadFile(booksPath()); err == nil {
		_ = json.Unmarshal(stored, &a.row)
	}
	if has("seeds") {
		a.change(func() { a.row.Order, a.row.Status = "1", "pending" })
	}
	fmt.Println("listening on", os.Getenv("PORT"))
	http.HandleFunc("/pay", func(http.ResponseWriter, *http.Request) {
		a.change(func() {
			a.row.Order, a.row.Status = cmp.Or(a.row.Order, os.Getenv(orderVariable)), cmp.Or(a.row.Status, "pending")
		})
		if has("leaves-it-to-the-job") {
			a.create(1)
		} else {
			a.create(3)
		}
		if has("ships-anyway") {
			a.apply("paid")
		}
		if has("reads-once") {
			bob(harness.BobGet("/api/v1/transactions/" + a.payment()))
		}
	})
	reconcile := func() {
		if a.create(1) {
			status := bob(harness.BobGet("/api/v1/transactions/" + a.payment())).Field("data.status")
			a.apply(status)
			log, _ := os.OpenFile(os.Getenv("SEEN"), os.O_APPEND|os.O_WRONLY|os.O_CREATE, 0o600)
			fmt.Fprintln(log, status)
			_ = log.Close()
		}
	}
	http.HandleFunc("/reconcile", func(http.ResponseWriter, *http.Request) { reconcile() })
	go func() {
		for range time.Tick(300 * time.Millisecond) {
			if has("polls") && a.payment() != "" {
				reconcile()
			}
		}
	}()
	http.HandleFunc("/hook", func(_ http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		hook := harness.Hook{Body: body}
		if has("dies-on-refund") && hook.Field("event") == "transaction.refunded" {
			fmt.Println("no refunds here")
			os.Exit(9)
		}
		if hook.Field("data.transactionId") == a.payment() {
			a.apply(strings.TrimPrefix(hook.Field("event"), "transaction."))
		}
	})
	fmt.Println(http.ListenAndServe("127.0.0.1:"+os.Getenv("PORT"), nil))
}

func bob(call harness.Call) harness.Reply {
	return call.With("Authorization", "Bearer "+os.Getenv("BOB_API_KEY")).Send(context.Background(), http.DefaultClient, os.Getenv("BOB_BASE_URL"))
}

func (a *testApp) payment() string {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.row.Payment
}

// create reports whether the order has its payment.
func (a *testApp) create(attempts int) bool {
	for ; attempts > 0 && a.payment() == ""; attempts-- {
		key := os.Getenv(orderVariable)
		if has("new-key") {
			key = rand.Text()
		}
		if id := bob(harness.Bob(key, fixtures.New(1).BobTransaction().JSON())).Field("data.id"); id != "" {
			a.change(func() { a.row.Payment = id })
		}
	}
	return a.payment() != ""
}

func (a *testApp) apply(status string) {
	a.change(func() {
		switch {
		case status == "paid" && (a.row.Status == "pending" || has("credits-repeats")):
			a.row.Status = "paid"
			a.row.Fulfilled++
		case status == "processing" && has("fails-on-processing"):
			a.row.Status = "failed"
		case status == "refunded", status == "expired":
			a.row.Status = status
		}
	})
}

func (a *testApp) change(edit func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	edit()
	encoded, _ := json.Marshal(a.row)
	_ = os.WriteFile(booksPath()+".new", encoded, 0o600)
	_ = os.Rename(booksPath()+".new", booksPath())
}

// callApp exits 0 if the app answers.
func callApp(path string) {
	response, err := http.Post("http://127.0.0.1:"+os.Getenv("PORT")+path, "", nil)
	if err != nil {
		os.Exit(1)
	}
	_ = response.Body.Close()
}
