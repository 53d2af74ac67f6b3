// Bench measures the real binary against a floor, with wrk on loopback, and prints a table. It needs
// Linux and wrk, and runs from the repository's root:
//
//	go run ./internal/tools/bench [-rounds N] [-span D] [-only NAME]
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"time"
)

type bench struct {
	rounds         int
	span           time.Duration
	sandbox, floor program
	script         string
	number         int // the last that a request has carried
}

func main() {
	b := &bench{number: firstNumber}
	flag.IntVar(&b.rounds, "rounds", 3, "rounds of each measure; the median is shown")
	flag.DurationVar(&b.span, "span", 5*time.Second, "length of a round, in whole seconds")
	only := flag.String("only", "", "take one measure: rates, start, growth or held")
	flag.Parse()
	if err := b.run(*only); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func (b *bench) run(only string) (failure any) {
	defer func() { failure = recover() }()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	must(exec.LookPath("wrk"))
	folder := must(os.MkdirTemp("", "paysandbox-bench"))
	defer os.RemoveAll(folder)

	build := exec.CommandContext(ctx, "go", "build", "-o", folder, ".", "./internal/tools/bench/floor")
	build.Stderr = os.Stderr
	check(build.Run())
	b.sandbox = program{filepath.Join(folder, "paysandbox"), "serve", "--quiet", "--listen"}
	b.floor, b.script = program{filepath.Join(folder, "floor")}, filepath.Join(folder, "load.lua")
	check(os.WriteFile(b.script, script, 0o600))

	fmt.Println("| Measure | paysandbox | Compared with | Ratio | Target | Met |\n|---|---|---|---|---|---|")
	for _, measure := range []struct {
		name string
		take func(context.Context)
	}{{"rates", b.rates}, {"start", b.start}, {"growth", b.growth}, {"held", b.held}} {
		if only == "" || only == measure.name {
			measure.take(ctx)
		}
	}
	return nil
}

// check ends the run on an error. It panics, so that deferred calls stop the servers.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// samples holds one figure from each round.
type samples []float64

func (s *samples) add(figure float64) { *s = append(*s, figure) }
func (s samples) median() float64     { return slices.Sorted(slices.Values(s))[len(s)/2] }

// target is a bound on a figure or a ratio.
type target struct {
	bound float64
	upper bool
}

func atLeast(bound float64) target { return target{bound, false} }
func atMost(bound float64) target  { return target{bound, true} }

func (t target) judge(figure float64) string {
	met := map[bool]string{true: "yes", false: "**no**"}
	if t.upper {
		return fmt.Sprintf("≤ %g | %s", t.bound, met[figure <= t.bound])
	}
	return fmt.Sprintf("≥ %g | %s", t.bound, met[figure >= t.bound])
}

// compare prints two medians, and the median and range of their ratio within a round.
func compare(measure, format string, ours, theirs samples, goal target) {
	var ratios samples
	for i := range ours {
		ratios.add(ours[i] / theirs[i])
	}
	fmt.Printf("| %s | "+format+" | "+format+" | %.2f (%.2f to %.2f) | %s |\n",
		measure, ours.median(), theirs.median(), ratios.median(), slices.Min(ratios), slices.Max(ratios), goal.judge(ratios.median()))
}

func report(measure, format string, figure float64, goal target) {
	fmt.Printf("| %s | "+format+" | | | %s |\n", measure, figure, goal.judge(figure))
}
