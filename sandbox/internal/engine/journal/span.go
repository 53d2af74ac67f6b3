package journal

// Span is the journal's latest ID at the start and at the end of something.
type Span struct{ From, To ID }

// Holds reports whether a request arrived during the span.
func (s Span) Holds(id ID) bool { return s.From < id && id <= s.To }
