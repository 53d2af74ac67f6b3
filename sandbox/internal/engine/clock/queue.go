package clock

import (
	"container/heap"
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

// queue is a min-heap. push and pop go through heap.Fix, because heap.Push and heap.Pop would
// allocate to box each item.
type queue []item

func (q *queue) dueBy(now time.Time) bool { return len(*q) > 0 && (*q)[0].due <= now.UnixNano() }

func (q *queue) push(added item) {
	*q = append(*q, added)
	heap.Fix(q, len(*q)-1)
}

func (q *queue) pop() item {
	first, last := (*q)[0], len(*q)-1
	(*q)[0], (*q)[last] = (*q)[last], item{}
	*q = (*q)[:last]
	heap.Fix(q, 0)
	return first
}

func (q *queue) Len() int           { return len(*q) }
func (q *queue) Less(i, j int) bool { return (*q)[i].before((*q)[j]) }
func (q *queue) Swap(i, j int)      { (*q)[i], (*q)[j] = (*q)[j], (*q)[i] }
func (q *queue) Push(added any)     { q.push(added.(item)) }
func (q *queue) Pop() any           { return q.pop() }
