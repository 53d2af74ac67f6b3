package books

import (
	"bytes"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/paysandbox/paysandbox/sandbox/internal/provider/apis"
	"github.com/paysandbox/paysandbox/sandbox/internal/text"
)

var twoRows = []Row{
	{Order: "1041", Status: Paid, Payment: "tx_1", Amount: "19.90", Fulfilled: new(1)},
	{Order: "nº 2", Status: Pending, Amount: "1500.00", Fulfilled: new(0)},
}

const cleanCSV = "order,status,payment,amount,fulfilled\n1041,paid,tx_1,19.90,1\nnº 2,pending,,1500,0\n"

var forms = map[string]string{
	"csv": cleanCSV,
	"sqlite3 -json": `[{"order":1041,"status":"paid","payment":"tx_1","amount":19.899999999999998578,"fulfilled":1},
{"order":"nº 2","status":"pending","payment":null,"amount":1500.0,"fulfilled":0}]`,
	"json lines": `{"Order":"1041","STATUS":"Completed","payment":"tx_1","amount_cents":1990,"amount":"0.199e2","fulfilled":true,"x":{"order":[1]}}

{"order":"nº 2","status":"pending","amountCents":"150000","fulfilled":false,"x":1,"x":2}`,
	"json under a banner": "[INFO] connected\n\n> shop@1.0.0 books\n[\n" + `{"order":1041,"status":"paid","payment":"tx_1","amount":19.900,"fulfilled":1.0}]
[{"order":"nº 2","status":"pending","payment":"","amount":1.5e3,"fulfilled":0}]`,
	"spreadsheet": "\ufeffOrder status report\r\n\r\n\"Order\"; Status ;Payment;Amount;Fulfilled;Note\r\n1041;PAID;tx_1;R$ 19,90;1.0;\"a;\r\nb\"\r\n;;;;;\r\nnº 2;Pending;NULL;1.500,00;0;\r\n\r\n",
	"mysql -B":    "order\tstatus\tpayment\tamount_cents\tfulfilled\tnote\n1041\tpaid\ttx_1\t1990\t1\t\"open\nnº 2\tpending\t\\N\t150000\t0\tshut\"\n",
	"sqlite3":     "order|status|payment|amount|fulfilled\n1041|paid|tx_1|19.9|1\nnº 2|pending||1500.0|0\n",
	"two queries": "order,status,payment,amount,fulfilled\n1041,paid,tx_1,19.90,1\n(1 row)\nstatus,order,amount,fulfilled\npending,nº 2,1500,0\n",
	"psql": `Timing is on.
 order | status  | payment |  amount   | fulfilled | note
-------+---------+---------+-----------+-----------+------
 1041  | paid    | tx_1    |    $19.90 | t         | a   +
       |         |         |           |           | b
 nº 2  | pending |         | $1,500.00 | f         |
(2 linhas)

Time: 0,412 ms
`,
	"mysql -t": `+-------+---------+---------+---------+-----------+
| order | status  | payment | amount  | fulfilled |
+-------+---------+---------+---------+-----------+
| 1041  | paid    | tx_1    |   19.90 |         1 |
| nº 2  | pending | NULL    | 1500.00 |         0 |
+-------+---------+---------+---------+-----------+
2 rows in set (0.00 sec)
`,
	"sqlite3 -box": `┌───────┬─────────┬─────────┬────────┬───────────┐
│ order │ status  │ payment │ amount │ fulfilled │
├───────┼─────────┼─────────┼────────┼───────────┤
│ 1041  │ paid    │ tx_1    │ 19.9   │ 1         │
│ nº 2  │ pending │         │ 1500.0 │ 0         │
└───────┴─────────┴─────────┴────────┴───────────┘
`,
	"sqlite3 -markdown": `| order | status  | payment | amount | fulfilled |
|-------|---------|---------|--------|-----------|
| 1041  | paid    | tx_1    | 19.9   | 1         |
| nº 2  | pending |         | 1500.0 | 0         |
`,
	"sqlite3 -column": `order  status   payment  amount  fulfilled
-----  -------  -------  ------  ---------
1041   paid     tx_1     19.9    1
nº 2   pending           1500.0  0
`,
}

func parse(books string) ([]Row, error) { return Parse("books.txt", []byte(books), apis.All()) }

func TestEveryFormReadsTheSame(t *testing.T) {
	for name, books := range forms {
		if rows, err := parse(books); err != nil || !reflect.DeepEqual(rows, twoRows) {
			t.Errorf("%s: got %+v, %v", name, rows, err)
		}
	}
}

func TestNoRows(t *testing.T) {
	for _, books := range []string{"", "\ufeff \r\n", "[]", "null\n", "order,status\n", " order | status\n-------+--------\n(0 rows)\n", "Empty set (0.00 sec)\n"} {
		if rows, err := parse(books); err != nil || rows == nil || len(rows) > 0 {
			t.Errorf("%q: got %#v, %v", books, rows, err)
		}
	}
}

func TestValues(t *testing.T) {
	for row, want := range map[string]Row{
		`"order":12345678901234567890,"status":"canceled"`:            {Order: "12345678901234567890", Status: Failed},
		`"order":"007","status":"EXPIRED","key":"k","reversed":"2"`:   {Order: "007", Status: Failed, Key: "k", Reversed: new(2)},
		`"order":"<b>\u001b=1","status":"processing"`:                 {Order: "<b>\x1b=1", Status: Pending},
		`"order":1,"status":"refunded","amount":1.505`:                {Order: "1", Status: Refunded, Amount: "1.505"},
		`"order":1,"status":"paid","amount":"1234567890123456789.01"`: {Order: "1", Status: Paid, Amount: "1234567890123456789.01"},
		`"order":1,"status":"paid","amount":"R$\u00a01\u00a0500,5"`:   {Order: "1", Status: Paid, Amount: "1500.50"},
		`"order":1,"status":"paid","amount":"0,500"`:                  {Order: "1", Status: Paid, Amount: "0.50"},
		`"order":1,"status":"paid","amount":"1,234,567"`:              {Order: "1", Status: Paid, Amount: "1234567.00"},
		`"order":1,"status":"paid","amountCents":1989.9999999999998`:  {Order: "1", Status: Paid, Amount: "19.90"},
	} {
		if rows, err := parse("{" + row + "}"); err != nil || !reflect.DeepEqual(rows, []Row{want}) {
			t.Errorf("%s: got %+v, %v", row, rows, err)
		}
	}
}

func TestErrorsNameTheLineAndTheCause(t *testing.T) {
	for books, want := range map[string]string{
		"order,status\n\n1,it's sent":      `line 3: the status "it's sent" is unknown; map it to the one of pending, paid, failed and refunded that it means, as in: case status when 'it''s sent' then 'paid' else status end as status`,
		"order,status\n1,2":                "case status when 2 then 'paid' when",
		"order,status\n1,\x1b[2J":          `when '\x1b[2J' then`,
		"order,status\n1,NULL":             `line 2: "status" is empty`,
		"order,status\n,paid":              `line 2: "order" is empty`,
		"hello\nid,status,total\n1,paid,3": `line 2: there is no column "order" among [id, status, total]; name the columns as in: select id as "order", status`,
		"id | state\n1 | paid":             `line 1: there is no column "order" or "status" among [id, state]`,
		"[\n{\"order\":1,\n\"state\":2}]":  `line 2: there is no column "status" among [order, state]`,
		"1041|paid|tx_1\n":                 `line 1: there is no header above "1041|paid|tx_1"`,
		"a,paid\n":                         "there is no header",
		"order,status,note\r1,paid,x\r":    "line 1: the lines end in a bare carriage return",
		"│ (index) │ order │ status │\n│ 0 │ 1 │ 'paid' │": "line 2: the status 'paid' is in single quotes",
		"-[ RECORD 1 ]-\norder  | 1\nstatus | paid":        "line 1: this is psql's expanded display",
		"Done.":                                            `line 1: "Done." is neither JSON nor a table's header`,
		"order,status,Status\n":                            `line 1: there are two columns named "status"`,
		`{"order":1,"order":2}`:                            `two columns named "order"`,
		"order,status,amount\n1,paid,1.500":                `line 2: amount "1.500" can be read in two ways; print 1500 if it is in thousands and 1.5000 if not`,
		"order;status;amount\n1;paid;1,500":                `amount "1,500" can be read in two ways`,
		"order,status,amount\n1,paid,19,90":                "line 2: the row has 4 cells and the header has 3",
		"order,status,amount\n1,paid,-5":                   "is negative",
		"order,status,amount\n1,paid,1e999999999":          "is not a number",
		"order,status,amount_cents\n1,paid,19.90":          "is not a whole number of cents",
		"order,status,amount,amount_cents\n1,paid,199,199": "amount is 199 but amountCents is 199, which is 1.99",
		"order,status,fulfilled\n1,paid,2026-01-02":        `fulfilled "2026-01-02" is not a count`,
		"order,status,reversed\n1,paid,-1":                 `reversed "-1" is not a count`,
		"x\norder,status\n1,\"paid\n2,paid\n":              "line 3: not valid CSV",
		"order  status\n12345678 paid":                     "line 2: the values are not lined up",
		"x\n[\n  { order: 1 }\n]":                          "line 3: not valid JSON",
		`[{"order":1,"status":"paid"}`:                     "not valid JSON: unexpected EOF",
		`[[1,"paid"]]`:                                     "a row must be an object",
		`{"order":1,"status":"paid","payment":["a"]}`:      `"payment" must be a single value`,
		cleanCSV + strings.Repeat(" ", MaxBytes):           "books.txt: larger than the limit of 64 MiB",
	} {
		if rows, err := parse(books); err == nil || rows != nil || !strings.Contains(err.Error(), want) || !strings.HasPrefix(err.Error(), "books.txt") {
			t.Errorf("%.80q: got %v, want %s", books, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, books := range forms {
		f.Add(books)
	}
	f.Fuzz(func(t *testing.T, books string) {
		rows, err := parse(books)
		if (err == nil) == (rows == nil) || err != nil && text.Printable(err.Error()) != err.Error() {
			t.Fatalf("got %v, %q", rows, err)
		}
		for _, row := range rows {
			if row.Order == "" || !strings.Contains(" pending paid failed refunded ", " "+row.Status+" ") || strings.Trim(row.Amount, "0123456789.") != "" {
				t.Fatalf("got %+v", row)
			}
		}
	})
}

func BenchmarkParse(b *testing.B) {
	for _, form := range []struct{ name, header, row string }{
		{"csv", "order,status,payment,amount,fulfilled\n", "%d,paid,tx_%020[1]d,19.90,1\n"},
		{"psql", " order | status | payment | amount | fulfilled\n", " %9d | paid   | tx_%020[1]d |  19.90 | t\n"},
		{"json", "", `{"order":%d,"status":"paid","payment":"tx_%020[1]d","amount":19.899999999999998578,"fulfilled":1}` + "\n"},
	} {
		for _, size := range []int{10_000, 100_000} {
			books := bytes.NewBufferString(form.header)
			for i := range size {
				fmt.Fprintf(books, form.row, i)
			}
			b.Run(fmt.Sprint(form.name, "/", size), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					if rows, err := Parse("", books.Bytes(), apis.All()); len(rows) != size {
						b.Fatal(len(rows), err)
					}
				}
			})
		}
	}
}
