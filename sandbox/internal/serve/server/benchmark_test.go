package server_test

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/paysandbox/paysandbox/fixtures"
	"github.com/paysandbox/paysandbox/sandbox/internal/testing/harness"
)

// slot stands where each request gets a number of its own.
const slot = "##########"

func BenchmarkBobCreate(b *testing.B) {
	order := fixtures.New(1).BobTransaction(func(t *fixtures.BobTransaction) { t.Payment.Product = "Order " + slot })
	repeat(b, harness.Bob("order-"+slot, order.JSON()))
}

func BenchmarkBobReplay(b *testing.B) {
	repeat(b, harness.Bob("order-1", fixtures.New(1).BobTransaction().JSON()))
}

func BenchmarkC2CCreate(b *testing.B) {
	order := fixtures.New(1).C2CDeposit(func(o *fixtures.C2COrder) { o.MerchantOrderRef = "INV-" + slot })
	repeat(b, harness.C2C("order-"+slot, order.JSON()))
}

func BenchmarkC2CReplay(b *testing.B) {
	repeat(b, harness.C2C("order-1", fixtures.New(1).C2CDeposit().JSON()))
}

// repeat sends a call again and again on one connection, through a client that allocates almost nothing.
func repeat(b *testing.B, call harness.Call) {
	sb := harness.Start(b)
	conn, err := net.Dial("tcp", strings.TrimPrefix(sb.URL, "http://"))
	sb.Check(err)
	defer conn.Close()
	request, err := http.NewRequest(call.Method, sb.URL+call.Path, bytes.NewReader(call.Body))
	sb.Check(err)
	request.Header = call.Header
	var template bytes.Buffer
	sb.Check(request.Write(&template))
	parts, answers := bytes.Split(template.Bytes(), []byte(slot)), bufio.NewReader(conn)

	b.ReportAllocs()
	var raw []byte
	for number := 0; b.Loop(); number++ {
		raw = append(raw[:0], parts[0]...)
		for _, part := range parts[1:] {
			raw = fmt.Appendf(raw, "%010d%s", number, part)
		}
		_, err := conn.Write(raw)
		sb.Check(err)
		sb.Check(skipSuccess(answers))
	}
}

func skipSuccess(answers *bufio.Reader) error {
	line, err := answers.ReadSlice('\n')
	if !bytes.HasPrefix(line, []byte("HTTP/1.1 2")) {
		return fmt.Errorf("the answer began %q", line)
	}
	var length int64
	for ; err == nil && len(line) > len("\r\n"); line, err = answers.ReadSlice('\n') {
		if digits, found := bytes.CutPrefix(line, []byte("Content-Length: ")); found {
			_, _ = fmt.Sscan(string(digits), &length)
		}
	}
	_, err = io.CopyN(io.Discard, answers, length)
	return err
}
