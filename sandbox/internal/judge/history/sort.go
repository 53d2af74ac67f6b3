package history

import "github.com/paysandbox/paysandbox/sandbox/internal/provider"

// sortRequests finds the client's requests, and among them its attempts and its sessions.
func (h *History) sortRequests() {
	h.ignored = map[string]bool{}
	entries := h.Journal.After(h.After)
	byPosition := make([]Attempt, len(entries))
	for i, entry := range entries {
		if entry.Answer.Outcome == provider.OverLimit && h.OverLimit == 0 {
			h.OverLimit = entry.ID
		}
		if entry.Ignored {
			if entry.Committed {
				h.ignored[entry.Payment] = true
			}
			continue
		}
		h.Requests = append(h.Requests, entry)
		if entry.Running() {
			h.Running++
		}
		if h.Usage[entry.API.Name] == nil {
			h.Usage[entry.API.Name] = &Usage{API: entry.API}
		}
		switch {
		case entry.Kind == provider.Session:
			if entry.Committed || entry.Answer.Outcome.Succeeded() {
				h.Sessions = append(h.Sessions, entry)
				h.Usage[entry.API.Name].Sessions++
			}
		case entry.Kind != provider.Create:
		case entry.Caller == nil:
			h.Unidentified++
		case entry.CopyOf == 0:
			byPosition[i].Entry = entry
			h.Attempts = append(h.Attempts, &byPosition[i])
		case entry.CopyOf >= entries[0].ID:
			original := &byPosition[entry.CopyOf-entries[0].ID]
			original.Copies = append(original.Copies, entry)
		}
	}
}

func (h *History) sortWebhooks() {
	for i := range h.Webhooks.Records {
		if d := &h.Webhooks.Records[i]; h.After == 0 || d.Queued > h.After {
			h.Deliveries = append(h.Deliveries, d)
		}
	}
}
