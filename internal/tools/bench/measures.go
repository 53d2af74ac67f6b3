package main

import (
	"context"
	"fmt"
	"io"
	"net"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/control"
)

const (
	unlimited = 100_000_000
	mebibyte  = 1 << 20
)

// rates alternates the sandbox and the floor, each a new process in each round.
func (b *bench) rates(ctx context.Context) {
	bobCreate, c2cCreate, bobReplay := workloads()
	for _, w := range []workload{bobCreate, c2cCreate, bobReplay} {
		var rate, floorRate, p99, floorP99 samples
		for range b.rounds {
			ours, theirs := b.sandboxRound(ctx, w), b.floorRound(ctx, w)
			rate.add(ours.rate)
			p99.add(ours.p99)
			floorRate.add(theirs.rate)
			floorP99.add(theirs.p99)
		}
		goal := atLeast(0.65)
		if w.creates {
			goal = atLeast(0.45)
		}
		compare(w.name+" a second, against the floor", "%.0f", rate, floorRate, goal)
		compare(w.name+", 99th percentile, against the floor", "%.1f ms", p99, floorP99, atMost(3))
	}
}

func (b *bench) floorRound(ctx context.Context, w workload) round {
	server := b.floor.start(ctx)
	defer server.stop()
	return b.load(ctx, server, w, b.span, unlimited)
}

// sandboxRound checks the ledger too, so that no refusal or replay passes for a create.
func (b *bench) sandboxRound(ctx context.Context, w workload) round {
	server := b.sandbox.start(ctx)
	defer server.stop()
	if !w.creates {
		first := b.send(server, w)
		must(first.Read(make([]byte, 1)))
		check(first.Close())
	}
	result := b.load(ctx, server, w, b.span, unlimited)
	if made := server.payments(ctx); w.creates && made < result.requests || !w.creates && made != 1 {
		check(fmt.Errorf("%s: %d requests made %d payments", w.name, result.requests, made))
	}
	return result
}

// send writes one request on a connection of its own.
func (b *bench) send(server *process, w workload) net.Conn {
	conn := must(net.Dial("tcp", server.address))
	b.number++
	must(io.WriteString(conn, fill(w.request, b.number)))
	return conn
}

func (b *bench) start(ctx context.Context) {
	var ours, theirs, idle samples
	for range 10 * b.rounds {
		sandbox := b.sandbox.start(ctx)
		idle.add(sandbox.peakMemory() / mebibyte)
		sandbox.stop()
		floor := b.floor.start(ctx)
		floor.stop()
		ours.add(sandbox.startUp.Seconds() * 1000)
		theirs.add(floor.startUp.Seconds() * 1000)
	}
	compare("Process start to first answer, against the floor", "%.1f ms", ours, theirs, atMost(3))
	report("Idle memory", "%.1f MiB", idle.median(), atMost(20))
}

// growth takes the rate from 50,000 payments on, and again from 500,000 on.
func (b *bench) growth(ctx context.Context) {
	const few, many = 50_000, 500_000
	bobCreate, c2cCreate, _ := workloads()
	for _, w := range []workload{bobCreate, c2cCreate} {
		var early, late, size samples
		for range b.rounds {
			server := b.sandbox.start(ctx)
			b.fillTo(ctx, server, w, few)
			early.add(b.load(ctx, server, w, b.span, unlimited).rate)
			b.fillTo(ctx, server, w, many)
			size.add(server.peakMemory() / float64(server.payments(ctx)) / 1024)
			late.add(b.load(ctx, server, w, b.span, unlimited).rate)
			server.stop()
		}
		compare(w.name+" a second from 500,000 stored, against from 50,000", "%.0f", late, early, atLeast(0.8))
		report(w.name+", peak resident memory a payment at 500,000", "%.2f KiB", size.median(), atMost(2))
	}
}

func (b *bench) fillTo(ctx context.Context, server *process, w workload, payments int) {
	for stored := server.payments(ctx); stored < payments; stored = server.payments(ctx) {
		b.load(ctx, server, w, time.Second, payments-stored+2*connections)
	}
}

// held holds C2C creates after their commit, and takes the rate of Bob creates beside them.
func (b *bench) held(ctx context.Context) {
	var alone, beside, memory samples
	for range b.rounds {
		before, during, peak := b.heldRound(ctx)
		alone.add(before)
		beside.add(during)
		memory.add(peak / mebibyte)
	}
	compare("Bob creates a second beside 5,000 held requests, against none", "%.0f", beside, alone, atLeast(0.8))
	report("Peak resident memory with 5,000 held requests", "%.0f MiB", memory.median(), atMost(250))
}

func (b *bench) heldRound(ctx context.Context) (alone, beside, peak float64) {
	const count = 5000
	bobCreate, c2cCreate, _ := workloads()
	alone = b.sandboxRound(ctx, bobCreate).rate

	server := b.sandbox.start(ctx)
	defer server.stop()
	must(server.AddFault(ctx, control.Rule{Match: control.Match{API: "c2c"}, At: control.AfterCommit, Do: control.Hold, Times: control.Always}))
	for range count {
		defer b.send(server, c2cCreate).Close()
	}
	for must(server.Faults(ctx))[0].Held < count {
		time.Sleep(10 * time.Millisecond)
	}
	peak = server.peakMemory()
	return alone, b.load(ctx, server, bobCreate, b.span, unlimited).rate, peak
}
