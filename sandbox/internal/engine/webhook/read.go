package webhook

import (
	"context"
	"slices"
	"time"
)

// readPause is the longest that a read waits for the webhook that it has set off. The receiver may
// be unable to answer until the read has returned.
const readPause = 100 * time.Millisecond

// awaitRead notes that a held delivery waits for a read of its payment.
func (s *Sender) awaitRead(d *Delivery) {
	s.unread[d.Payment] = append(s.unread[d.Payment], d)
	s.newestUnread.Store(int64(d.ID))
}

// forgetRead undoes awaitRead, if it was called.
func (s *Sender) forgetRead(d *Delivery) {
	if left := slices.DeleteFunc(s.unread[d.Payment], func(other *Delivery) bool { return other == d }); len(left) > 0 {
		s.unread[d.Payment] = left
		return
	}
	delete(s.unread, d.Payment)
	if len(s.unread) == 0 {
		s.newestUnread.Store(0)
	}
}

// Unread returns zero if no delivery waits for a read, and otherwise a bound on the IDs of those that
// do. An answer that is rendered afterwards has their news. It takes no lock.
func (s *Sender) Unread() ID { return ID(s.newestUnread.Load()) }

// OvertakeRead sends the deliveries, up to what Unread returned, that wait for a read of one of the
// payments. It returns when they are acknowledged, or after readPause.
func (s *Sender) OvertakeRead(payments []string, unread ID) {
	var sent []*Delivery
	s.mu.Lock()
	for _, payment := range payments {
		for _, d := range s.unread[payment] {
			if d.ID <= unread {
				sent = append(sent, d)
			}
		}
	}
	for _, d := range sent {
		s.resume(d)
	}
	s.unlockAndSignal()

	ctx, cancel := context.WithTimeout(s.life, readPause)
	defer cancel()
	s.Await(ctx, func() bool {
		return !slices.ContainsFunc(sent, func(d *Delivery) bool { return d.State() == pending })
	})
}
