package history

// partialPurchases finds the purchases with an unknown outcome that a dropped request may have settled.
// The oldest requests go first, so that takes one that overlapped an attempt, or one that made the
// payment which the attempt's key holds.
func (h *History) partialPurchases() map[*purchase]bool {
	if h.Journal.Dropped == 0 {
		return nil
	}
	type key struct{ api, key string }
	partial, inDoubt := map[*purchase]bool{}, map[key][]*purchase{}
	for _, a := range h.Attempts {
		switch {
		case !a.unknown():
		case a.ID <= h.Journal.Loss.Until:
			partial[a.purchase] = true
		case a.Key != "":
			inDoubt[key{a.API.Name, a.Key}] = append(inDoubt[key{a.API.Name, a.Key}], a.purchase)
		}
	}
	for _, entry := range h.Journal.Entries {
		if entry.Committed {
			delete(inDoubt, key{entry.API.Name, entry.Key})
		}
	}
	if len(inDoubt) == 0 {
		return partial
	}
	for _, payment := range h.Ledger.All() {
		brief := payment.Brief()
		for _, p := range inDoubt[key{brief.API, brief.Key}] {
			partial[p] = true
		}
	}
	return partial
}
