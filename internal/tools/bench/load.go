package main

import (
	"context"
	_ "embed"
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"github.com/paysandbox/paysandbox/fixtures"
)

//go:embed load.lua
var script []byte

const (
	connections = 32
	// slot is what the script replaces with a fresh number. Every number has as many digits as firstNumber.
	slot        = "@N@"
	firstNumber = 1_000_000_000
	freshKey    = "8f14e45f-ceea-467f-a0e6-00" + slot
)

// workload is a raw request with slots.
type workload struct {
	name, request string
	// creates is true if each request must make a payment.
	creates bool
}

func workloads() (bobCreate, c2cCreate, bobReplay workload) {
	bob := func(key, product string) string {
		body := fixtures.New(1).BobTransaction(func(t *fixtures.BobTransaction) { t.Payment.Product = product }).JSON()
		return post("/api/v1/transactions", "Authorization: Bearer sk_test_sandbox", key, string(body))
	}
	deposit := fixtures.New(1).C2CDeposit(func(o *fixtures.C2COrder) { o.MerchantOrderRef = "INV-" + slot }).JSON()
	return workload{"Bob creates", bob(freshKey, "Order "+slot), true},
		workload{"C2C creates", post("/api/merchant/orders", "C2C-API-Key: mk_live_sandbox", freshKey, string(deposit)), true},
		workload{"Bob replays", bob("8f14e45f-ceea-467f-a0e6-000000000001", "Order 1"), false}
}

func post(path, credential, key, body string) string {
	return fmt.Sprintf("POST %s HTTP/1.1\r\nHost: 127.0.0.1\r\n%s\r\nIdempotency-Key: %s\r\n"+
		"Content-Type: application/json\r\nContent-Length: %d\r\n\r\n%s", path, credential, key, len(fill(body, firstNumber)), body)
}

func fill(template string, number int) string {
	return strings.ReplaceAll(template, slot, strconv.Itoa(number))
}

// round is the result of one run of wrk.
type round struct {
	requests  int
	rate, p99 float64 // a second, and milliseconds
}

// load runs wrk for a span of time, or until it has sent about that many requests.
func (b *bench) load(ctx context.Context, server *process, w workload, span time.Duration, most int) round {
	output := must(exec.CommandContext(ctx, "wrk", "-t1", "-c"+strconv.Itoa(connections), "-d"+strconv.Itoa(int(span.Seconds())),
		"-s", b.script, "http://"+server.address, "--", w.request, strconv.Itoa(b.number), strconv.Itoa(most)).Output())
	var requests, microseconds, p99, failures int
	_, figures, _ := strings.Cut(string(output), "result ")
	must(fmt.Sscan(figures, &requests, &microseconds, &p99, &failures))
	if failures > 0 {
		check(fmt.Errorf("%s: %d requests failed:\n%s", w.name, failures, output))
	}
	b.number += requests + 2*connections // some were in flight at the end
	return round{requests, float64(requests) / float64(microseconds) * 1e6, float64(p99) / 1000}
}
