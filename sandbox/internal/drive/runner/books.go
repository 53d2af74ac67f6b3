package runner

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/drive/process"
	"github.com/paysandbox/paysandbox/sandbox/internal/drive/trial"
	"github.com/paysandbox/paysandbox/sandbox/internal/judge/books"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider/apis"
	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

// booksTries spans about two seconds. A database may be locked, or a file half written, while the shop works.
const booksTries, booksPause = 8, 15 * time.Millisecond

const booksAdvice = `The line must print the shop's orders, as JSON or as a table with a header, and exit 0. Name each payment by
the provider's id or by its idempotency key:
  --books 'sqlite3 -json "$PAYSANDBOX_RUN_DIR/shop.db" "select id as \"order\", payment, key, status, amount from orders"'`

// readBooks runs --books until it prints books, or has failed too often.
func (x *execution) readBooks(ctx context.Context) ([]control.BookRow, error) {
	rows, _, err := x.retryBooks(ctx, booksTries)
	return rows, err
}

func (x *execution) retryBooks(ctx context.Context, tries int) (rows []control.BookRow, lasting bool, err error) {
	for try := 1; ; try++ {
		if rows, lasting, err = x.tryBooks(ctx); err == nil || lasting || try == tries {
			return rows, lasting, err
		}
		select {
		case <-ctx.Done():
			return nil, true, ctx.Err()
		case <-time.After(booksPause << (try - 1)):
		}
	}
}

// tryBooks runs --books once. An error is lasting if another try cannot mend it.
func (x *execution) tryBooks(ctx context.Context) (rows []control.BookRow, lasting bool, err error) {
	limited, cancel := context.WithCancel(ctx)
	defer cancel()
	printed, reader := &cappedBuffer{room: books.MaxBytes, full: cancel}, &program{}
	command := x.env.line(x.config.Books, x.config.Dir)
	command.Stdout = printed
	code, _, err := reader.run(limited, command)
	reader.stop()
	failure := &WiringError{Subject: "--books", Advice: booksAdvice}
	switch {
	case printed.room < 0:
		failure.Problem = fmt.Sprintf("printed more than the limit of %d MiB", books.MaxBytes>>20)
		return nil, true, failure
	case errors.Is(err, context.DeadlineExceeded):
		failure.Problem, failure.Output = fmt.Sprintf("was still running at the end of --timeout (%v)", control.Duration(x.config.Timeout)), reader.output.Lines()
		return nil, true, failure
	case err != nil:
		return nil, true, err
	case code != 0:
		failure.Problem = fmt.Sprintf("exited with status %d", code)
	default:
		if rows, err = books.Parse("output", printed.data.Bytes(), apis.All()); err == nil {
			x.booksOutput = printed.data.Bytes()
			return rows, false, nil
		}
		failure.Problem, failure.Advice = "printed no books that can be read:\n  "+err.Error(), ""
	}
	failure.Output = append(firstLines(printed.data.Bytes()), reader.output.Lines()...)
	return nil, code == notFound, failure
}

// firstLines returns the start of a program's output, safe to print.
func firstLines(output []byte) []string {
	const lines, size = 8, 4 << 10
	var tail process.Tail
	for i, line := range bytes.SplitAfter(output[:min(len(output), size)], []byte("\n")) {
		if i < lines {
			_, _ = tail.Write(line)
		}
	}
	return tail.Lines()
}

// cappedBuffer calls full once more is written than it has room for.
type cappedBuffer struct {
	data bytes.Buffer
	room int
	full func()
}

func (b *cappedBuffer) Write(data []byte) (int, error) {
	if b.room -= len(data); b.room < 0 {
		b.full()
		return len(data), nil
	}
	return b.data.Write(data)
}

// earlierRows reads the books before CMD begins. There may be no database yet, so a failure means no
// rows, and is worth a wait only if the happy path found one.
func (x *execution) earlierRows(ctx context.Context) ([]control.BookRow, error) {
	limited, cancel := context.WithTimeout(ctx, x.config.Timeout)
	defer cancel()
	tries := 2
	if x.booksAtStart {
		tries = booksTries
	}
	rows, lasting, err := x.retryBooks(limited, tries)
	switch {
	case lasting:
		return nil, err
	case x.baseline == nil:
		x.booksAtStart = err == nil
	case x.config.Parallel > 1 && sharesDatabase(rows, x.baseline.Payments):
		return nil, &WiringError{
			Subject: "--books", Problem: "still printed the happy path's order, so the scenarios share a database, and would judge each other's orders",
			Advice: "Keep the database in $PAYSANDBOX_RUN_DIR, or leave out --parallel.",
		}
	}
	// The scenario's own order may be made as the app starts.
	return slices.DeleteFunc(rows, func(row control.BookRow) bool { return row.Order == x.order }), nil
}

// sharesDatabase goes by the provider's IDs alone, since a fresh database may have the same keys.
func sharesDatabase(rows []control.BookRow, payments []control.Payment) bool {
	var ids []control.BookRow
	for _, row := range rows {
		ids = append(ids, control.BookRow{Payment: row.Payment})
	}
	return len(trial.NamedOrders(ids, payments)) > 0
}

// checkBooksAreOurs refuses books that name none of the happy path's payments. Every scenario would
// fail on them, for a reason that is not the shop's.
func (x *execution) checkBooksAreOurs() error {
	rows, _ := books.Parse("", x.booksOutput, apis.All())
	payments := x.Baseline.Payments
	if x.config.Books == "" || len(payments) == 0 || len(trial.NamedOrders(rows, payments)) > 0 {
		return nil
	}
	return &WiringError{
		Subject: "--books", Output: firstLines(x.booksOutput), Advice: booksAdvice,
		Problem: fmt.Sprintf("printed %s, and none names a payment that the shop made without faults, such as %s with the key %q",
			text.Count(len(rows), "row"), payments[0].ID, text.Clip(payments[0].Key, 100)),
	}
}
