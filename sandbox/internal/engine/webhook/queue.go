package webhook

import (
	"container/list"
	"net/url"
	"strings"
)

// An attempt needs a slot in each of three queues, taken from the narrowest to the widest, and keeps
// them until it is over.
const (
	// byPayment keeps a payment's events to one receiver in order.
	byPayment = iota
	// byReceiver keeps a slow receiver from taking every slot of its host.
	byReceiver
	// byHost bounds the connections when each order has a URL of its own.
	byHost
	levels
)

// slots is how many attempts a queue of each level admits at once.
func slots(level int) int { return [levels]int{byPayment: 1, byReceiver: 8, byHost: 64}[level] }

// queues decides which attempts may start. It never blocks, and its owner's lock covers it.
type queues struct {
	// active holds only the queues that are in use.
	active map[queueKey]*queue
	start  func(*Delivery)
}

type queueKey struct {
	level int
	stream
}

// stream is the webhooks of one payment to one receiver or, without a payment, all to that receiver.
type stream struct {
	receiver, payment string
}

type queue struct {
	admitted int
	waiting  list.List // of *Delivery
}

// position says how many queues have admitted a delivery, and where it waits in the next, if it does.
type position struct {
	passed  int
	waiting *list.Element
}

// receiver is the URL less its query, which often names the order.
func (d *Delivery) receiver() string {
	receiver, _, _ := strings.Cut(d.URL, "?")
	return receiver
}

func (d *Delivery) queueKey(level int) queueKey {
	key := queueKey{level, stream{receiver: d.receiver()}}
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

// join takes a slot in each queue until one is full, and starts the delivery once it has them all.
func (q *queues) join(d *Delivery) {
	for ; d.position.passed < levels; d.position.passed++ {
		key := d.queueKey(d.position.passed)
		l := q.active[key]
		if l == nil {
			l = &queue{}
			q.active[key] = l
		}
		if l.admitted == slots(key.level) {
			d.position.waiting = l.waiting.PushBack(d)
			return
		}
		l.admitted++
	}
	q.start(d)
}

// leave hands each of a delivery's slots to the next delivery in that queue.
func (q *queues) leave(d *Delivery) {
	for d.position.passed > 0 {
		d.position.passed--
		key := d.queueKey(d.position.passed)
		l := q.active[key]
		if first := l.waiting.Front(); first != nil {
			next := l.waiting.Remove(first).(*Delivery)
			next.position = position{passed: key.level + 1}
			q.join(next)
		} else if l.admitted--; l.admitted == 0 {
			delete(q.active, key)
		}
	}
}

// cancel takes a delivery out of the queue it waits in, if any.
func (q *queues) cancel(d *Delivery) {
	if d.position.waiting != nil {
		q.active[d.queueKey(d.position.passed)].waiting.Remove(d.position.waiting)
		d.position.waiting = nil
		q.leave(d)
	}
}
