package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// headroom is how much garbage may pile up beside a large ledger.
const headroom = 240 << 20

// gcPercent is Go's usual 100 for a small heap. A large one is nearly all payments, which never die,
// so letting it double between collections would only waste memory.
func gcPercent(live uint64) int { return int(min(100, max(20, 100*headroom/max(live, 1)))) }

// paceCollector applies gcPercent after each collection, unless the user has set GOGC.
// It saves 22% of peak memory at 500,000 Bob payments: 879 MiB against 1,122 MiB.
func paceCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	// A cleanup runs once a collection has found its object dead.
	runtime.AddCleanup(new(*byte), func(struct{}) {
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(live)
		debug.SetGCPercent(gcPercent(live[0].Value.Uint64()))
		paceCollector()
	}, struct{}{})
}
