package trial

import (
	"cmp"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/judge/books"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider/apis"
)

// ownRows leaves out the orders that were there before the client began, unless they name one of the
// trial's payments, or have since been marked paid or fulfilled.
func (s Shop) ownRows(rows []control.BookRow, payments []control.Payment) []control.BookRow {
	if len(s.Earlier) == 0 {
		return rows
	}
	before, now, named := claims(s.Earlier), claims(rows), NamedOrders(rows, payments)
	return slices.DeleteFunc(rows, func(row control.BookRow) bool {
		was, earlier := before[row.Order]
		is := now[row.Order]
		return earlier && !named[row.Order] && is.paid <= was.paid && is.fulfilled <= was.fulfilled
	})
}

// claim counts an order's paid rows, and how often its value was handed over.
type claim struct{ paid, fulfilled int }

func claims(rows []control.BookRow) map[string]claim {
	all := make(map[string]claim, len(rows))
	for _, row := range rows {
		c := all[row.Order]
		if row.Status == books.Paid {
			c.paid++
		}
		if row.Fulfilled != nil {
			c.fulfilled += *row.Fulfilled
		}
		all[row.Order] = c
	}
	return all
}

// encode writes rows that were read already. An amount goes as a number, which cannot be read in two ways.
func encode(rows []control.BookRow) ([]byte, error) {
	type exact struct {
		control.BookRow
		Amount jsontext.Value `json:"amount,omitempty"`
	}
	written := make([]exact, len(rows))
	for i, row := range rows {
		written[i] = exact{row, jsontext.Value(cmp.Or(row.Amount, "null"))}
	}
	return json.Marshal(written, jsontext.AllowInvalidUTF8(true))
}

// NamedOrders returns the orders that name one of the payments, by its ID, key or reference.
func NamedOrders(rows []control.BookRow, payments []control.Payment) map[string]bool {
	ids, keys, references, named := map[string]bool{}, map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, p := range payments {
		if p.Origin == control.FromOthers {
			continue
		}
		api, _ := apis.All().Find(p.API)
		ids[p.ID], keys[p.Key] = true, p.Key != ""
		for _, alias := range p.Aliases {
			ids[alias] = true
		}
		references[p.Reference] = references[p.Reference] || api != nil && api.UniqueReferences
	}
	for _, row := range rows {
		if ids[row.Payment] || keys[row.Key] || references[row.Order] {
			named[row.Order] = true
		}
	}
	return named
}
