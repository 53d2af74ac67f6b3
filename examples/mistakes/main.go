// Mistakes is a merchant with one planted bug at a time. Without -bug it is correct. The tests use
// it to prove that paysandbox catches each bug, and only the bug.
//
// Usage: mistakes [-api bob|c2c] [-bug NAME] [PRICE...]
//
// Each price is one order by the same buyer for the same product. With -audit it places no order, and
// compares its books with the ledger on its standard input, as `paysandbox run --verify` asks.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"slices"
)

// The bugs.
const (
	newKey      = "new-key"       // each attempt makes a key
	noKey       = "no-key"        // no attempt has one
	broadKey    = "broad-key"     // the key names the buyer, not the order
	objectKey   = "object-key"    // an options object was passed where the key belongs
	timeInBody  = "time-in-body"  // each attempt builds the body again, with the time in it
	spentReader = "spent-reader"  // a retry sends what is left of the first body: nothing
	conflict    = "409-is-final"  // "still working on it" is shown as a failure
	readFailure = "read-recharge" // a failed read is taken for a failed charge
	keyInMemory = "key-in-memory" // nothing is stored until the answer has come
	floatCents  = "float-cents"   // the price is multiplied by 100, and truncated
	requeue     = "requeue-429"   // a 429 is taken to prove that no attempt was charged, so the key is dropped
)

func main() {
	log.SetFlags(0)
	bugs := []string{newKey, noKey, broadKey, objectKey, timeInBody, spentReader, conflict, readFailure, keyInMemory, floatCents, requeue}
	var m merchant
	flag.StringVar(&m.api, "api", "bob", "bob or c2c")
	flag.StringVar(&m.bug, "bug", "", fmt.Sprint("one of ", bugs))
	auditing := flag.Bool("audit", false, "compare the books with the ledger")
	flag.Parse()
	if m.api != "bob" && m.api != "c2c" || m.bug != "" && !slices.Contains(bugs, m.bug) {
		flag.Usage()
		log.Fatal("no such API or bug")
	}
	if m.dir = os.Getenv("PAYSANDBOX_RUN_DIR"); m.dir == "" {
		log.Fatal("start this program with paysandbox run")
	}
	if *auditing {
		if err := m.audit(os.Stdin); err != nil {
			log.Fatal(err)
		}
		return
	}

	prices := flag.Args()
	if len(prices) == 0 {
		prices = []string{"19.99"}
	}
	// Like a shop, it shows a failed order to the buyer and goes on with the next.
	for i, price := range prices {
		order := fmt.Sprintf("INV-%d", 7+i)
		if err := m.checkout(order, price); err != nil {
			fmt.Printf("%s failed: %v\n", order, err)
			continue
		}
		if err := m.book(order, price); err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s charged %s\n", order, price)
	}
}
