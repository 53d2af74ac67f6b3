package control_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"time"

	"github.com/paysandbox/paysandbox/fixtures"
	"github.com/paysandbox/paysandbox/sandbox"
	"github.com/paysandbox/paysandbox/sandbox/control"
)

func ExampleNewClient() {
	server := must(sandbox.New()) // or one that was started from a shell, or in a container
	defer server.Close()

	client := control.NewClient(server.URL)
	fmt.Println(must(client.Health(context.Background())).Status)
	// Output: ok
}

// The answer is lost, and the client does not try again.
func ExampleClient_Verdict() {
	server, ctx := must(sandbox.New()), context.Background()
	defer server.Close()
	client := server.Control

	must(client.AddFault(ctx, control.Rule{At: control.AfterCommit, Do: control.Close}))
	pay(server.URL, server.BobAPIKey)

	verdict := must(client.Verdict(ctx, control.VerdictQuery{}))
	fmt.Println(verdict.Result, verdict.Findings[0].ID)
	// Output: fail orphaned-payment
}

// A hold lets a test act while a request is in flight, with no timing to get right.
func ExampleClient_ReleaseFault() {
	server, ctx := must(sandbox.New()), context.Background()
	defer server.Close()
	client := server.Control

	hold := must(client.AddFault(ctx, control.Rule{At: control.InFlight, Do: control.Hold}))
	first := make(chan string)
	go func() { first <- pay(server.URL, server.BobAPIKey) }()
	must(client.Requests(ctx, control.RequestQuery{State: "held", Wait: time.Minute}))
	fmt.Println("second:", pay(server.URL, server.BobAPIKey))

	must(client.ReleaseFault(ctx, hold.ID))
	fmt.Println("first:", <-first)
	// Output:
	// second: 409 Conflict
	// first: 201 Created
}

// After an hour Bob has forgotten the key, so the same request pays again.
func ExampleClient_Advance() {
	server, ctx := must(sandbox.New()), context.Background()
	defer server.Close()
	client := server.Control

	pay(server.URL, server.BobAPIKey)
	must(client.Advance(ctx, time.Hour))
	pay(server.URL, server.BobAPIKey)

	fmt.Println(must(client.Payments(ctx, control.PaymentQuery{})).Total)
	// Output: 2
}

func ExampleClient_SetStatus() {
	server, ctx := must(sandbox.New()), context.Background()
	defer server.Close()
	client := server.Control

	pay(server.URL, server.BobAPIKey)
	id := must(client.Payments(ctx, control.PaymentQuery{})).Items[0].ID
	must(client.Advance(ctx, time.Minute)) // a test payment settles by itself

	fmt.Println(must(client.SetStatus(ctx, id, control.StatusChange{Status: "refunded"})).Status)
	// Output: refunded
}

func ExampleClient_In() {
	server, ctx := must(sandbox.New()), context.Background()
	defer server.Close()
	client := server.Control

	pay(server.URL, must(client.CreateNamespace(ctx, "worker-1")).Env["BOB_API_KEY"])

	for _, each := range must(client.Namespaces(ctx)) {
		fmt.Println(each.Name, must(client.In(each.Name).Payments(ctx, control.PaymentQuery{})).Total)
	}
	// Output:
	// default 0
	// worker-1 1
}

func ExampleProblem() {
	server := must(sandbox.New())
	defer server.Close()

	_, err := server.Control.Request(context.Background(), "req_7")
	if problem, ok := errors.AsType[*control.Problem](err); ok {
		fmt.Println(problem.Status)
	}
	// Output: 404
}

// pay stands for your code. It sends one order under one key, and returns the status or the error.
func pay(baseURL, apiKey string) string {
	order := fixtures.New(1).BobTransaction().JSON()
	request := must(http.NewRequest(http.MethodPost, baseURL+"/api/v1/transactions", bytes.NewReader(order)))
	request.Header = http.Header{"Authorization": {"Bearer " + apiKey}, "Content-Type": {"application/json"}, "Idempotency-Key": {"INV-7"}}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	return response.Status
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
