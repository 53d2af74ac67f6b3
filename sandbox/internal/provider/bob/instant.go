package bob

import (
	"time"

	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

// instant is a time in Unix milliseconds, which is all that Bob shows. Zero means never, and is
// written as null.
type instant int64

func instantOf(t time.Time) instant { return instant(t.UnixMilli()) }

func (i instant) time() time.Time { return time.UnixMilli(int64(i)).UTC() }

func (i instant) add(d time.Duration) instant { return i + instant(d.Milliseconds()) }

func (i instant) appendTo(out []byte) []byte { return text.AppendTime(out, i.time()) }

func (i instant) String() string { return string(i.appendTo(nil)) }

func (i instant) MarshalJSON() ([]byte, error) {
	if i == 0 {
		return []byte("null"), nil
	}
	return append(i.appendTo(append(make([]byte, 0, 32), '"')), '"'), nil
}
