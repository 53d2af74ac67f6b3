package clock

import (
	"slices"
	"time"
)

type item struct {
	due      int64 // Unix nanoseconds
	sequence uint64
	task     Task
}

func (i item) before(other item) bool {
	return i.due < other.due || i.due == other.due && i.sequence < other.sequence
}

// queue is a min-heap, for container/heap.
type queue []item

func (q *queue) dueBy(now time.Time) bool { return len(*q) > 0 && (*q)[0].due <= now.UnixNano() }

func (q *queue) Len() int           { return len(*q) }
func (q *queue) Less(i, j int) bool { return (*q)[i].before((*q)[j]) }
func (q *queue) Swap(i, j int)      { (*q)[i], (*q)[j] = (*q)[j], (*q)[i] }
func (q *queue) Push(added any)     { *q = append(*q, added.(item)) }

func (q *queue) Pop() any {
	last := len(*q) - 1
	removed := (*q)[last]
	*q = slices.Delete(*q, last, last+1)
	return removed
}
