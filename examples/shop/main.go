// Shop sells by Pix through Bob, and credits each paid order exactly once, whether the news comes
// late, twice, too early or never.
//
//	POST /orders        {"id":"INV-7","amountCents":1999,"customer":{...}} returns the order and its Pix code
//	GET  /orders        the books
//	POST /webhooks/bob  Bob's v2 events
//	POST /reconcile     what the shop also does by itself every minute
//
// Only the webhook checks who is calling. Put the other routes behind your own login.
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"log"
	"net/http"
	"os"
	"time"
)

const maxBody = 1 << 20

type shop struct {
	bob           bob
	webhookSecret string
	books         *books
}

func main() {
	s := &shop{bob{os.Getenv("BOB_BASE_URL"), os.Getenv("BOB_API_KEY")}, os.Getenv("BOB_WEBHOOK_SECRET"), newBooks()}
	if s.bob.baseURL == "" || s.bob.apiKey == "" || s.webhookSecret == "" {
		log.Fatal("set BOB_BASE_URL, BOB_API_KEY and BOB_WEBHOOK_SECRET")
	}
	go func() {
		for range time.Tick(time.Minute) {
			if err := s.reconcile(context.Background()); err != nil {
				log.Printf("reconciling: %v", err)
			}
		}
	}()

	routes := http.NewServeMux()
	routes.HandleFunc("POST /orders", s.placeOrder)
	routes.HandleFunc("GET /orders", func(w http.ResponseWriter, _ *http.Request) { reply(w, s.books.all()) })
	routes.HandleFunc("POST /webhooks/bob", s.receiveWebhook)
	routes.HandleFunc("POST /reconcile", func(w http.ResponseWriter, r *http.Request) {
		if err := s.reconcile(r.Context()); err != nil {
			http.Error(w, err.Error(), http.StatusBadGateway)
		}
	})
	server := http.Server{
		Addr:    cmp.Or(os.Getenv("SHOP_ADDRESS"), "127.0.0.1:3000"),
		Handler: http.MaxBytesHandler(routes, maxBody), ReadTimeout: 10 * time.Second,
	}
	log.Fatal(server.ListenAndServe())
}

// placeOrder may be called again with the same order, for example after an error. It charges once.
func (s *shop) placeOrder(w http.ResponseWriter, r *http.Request) {
	var wanted purchase
	if err := json.NewDecoder(r.Body).Decode(&wanted); err != nil || wanted.ID == "" {
		http.Error(w, "send JSON with an id, amountCents and a customer", http.StatusBadRequest)
		return
	}
	placed := s.books.open(wanted)
	if placed.AmountCents != wanted.AmountCents {
		http.Error(w, "this order was placed with another amount", http.StatusConflict)
		return
	}
	if placed.ExternalID == "" {
		// A buyer who leaves must not stop the shop from learning what became of the charge.
		made, err := s.bob.charge(context.WithoutCancel(r.Context()), placed)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadGateway)
			return
		}
		placed = s.books.attach(placed.ID, made)
	}
	reply(w, placed)
}

// reconcile finds the payments whose webhook never came.
func (s *shop) reconcile(ctx context.Context) error {
	since, waiting := s.books.oldestUnpaid()
	if !waiting {
		return nil
	}
	// The margin is for the difference between the shop's clock and Bob's.
	return s.bob.eachPaid(ctx, since.Add(-time.Hour), s.books.notePaid)
}

func reply(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", "application/json")
	if err := json.NewEncoder(w).Encode(value); err != nil {
		log.Printf("answering: %v", err)
	}
}
