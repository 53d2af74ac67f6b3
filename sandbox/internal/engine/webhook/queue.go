package webhook

import (
	"container/list"
	"net/url"
	"strings"
)

// An attempt passes three lines, from the narrowest to the widest, and keeps its place in each
// until it is over.
const (
	// byPayment keeps a payment's events to one receiver in order.
	byPayment = iota
	// byReceiver keeps a slow receiver from taking every place of its host.
	byReceiver
	// byHost bounds the connections when each order has a URL of its own.
	byHost
	levels
)

// room is how many attempts a line of each level lets past at once.
func room(level int) int { return [levels]int{byPayment: 1, byReceiver: 8, byHost: 64}[level] }

// queues decides whose turn it is. It never blocks, and its owner's lock covers it.
type queues struct {
	// lines holds only lines that are in use.
	lines map[lineKey]*line
	start func(*Delivery)
}

type lineKey struct {
	level int
	strand
}

// strand is the webhooks of one payment to one receiver or, without a payment, all to that receiver.
type strand struct {
	receiver, payment string
}

type line struct {
	passed  int
	waiting list.List // of *Delivery
}

// place is where a delivery stands: it has passed that many lines, and may be waiting in the next.
type place struct {
	passed  int
	waiting *list.Element
}

// receiver is the URL less its query, which often names the order.
func (d *Delivery) receiver() string {
	receiver, _, _ := strings.Cut(d.URL, "?")
	return receiver
}

func (d *Delivery) lineKey(level int) lineKey {
	key := lineKey{level, strand{receiver: d.receiver()}}
	switch level {
	case byPayment:
		key.payment = d.Payment
	case byHost:
		if parsed, err := url.Parse(d.URL); err == nil {
			key.receiver = parsed.Host
		}
	}
	return key
}

// join takes a delivery as far as there is room, and starts it if that is all the way.
func (q *queues) join(d *Delivery) {
	for ; d.place.passed < levels; d.place.passed++ {
		key := d.lineKey(d.place.passed)
		l := q.lines[key]
		if l == nil {
			l = &line{}
			q.lines[key] = l
		}
		if l.passed == room(key.level) {
			d.place.waiting = l.waiting.PushBack(d)
			return
		}
		l.passed++
	}
	q.start(d)
}

// leave hands each of a delivery's places to the next in that line.
func (q *queues) leave(d *Delivery) {
	for d.place.passed > 0 {
		d.place.passed--
		key := d.lineKey(d.place.passed)
		l := q.lines[key]
		if first := l.waiting.Front(); first != nil {
			next := l.waiting.Remove(first).(*Delivery)
			next.place = place{passed: key.level + 1}
			q.join(next)
		} else if l.passed--; l.passed == 0 {
			delete(q.lines, key)
		}
	}
}

// cancel takes a delivery out of the line it waits in, if any.
func (q *queues) cancel(d *Delivery) {
	if d.place.waiting != nil {
		q.lines[d.lineKey(d.place.passed)].waiting.Remove(d.place.waiting)
		d.place.waiting = nil
		q.leave(d)
	}
}
