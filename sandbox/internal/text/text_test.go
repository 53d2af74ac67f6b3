package text

import (
	"strings"
	"testing"
)

func TestShaping(t *testing.T) {
	for _, c := range [][2]string{
		{Printable("João\x1b[2J\r\n\u202e'\\"), `João\x1b[2J\r\n\u202e'\`},
		{ASCII("João\n"), `Jo\u00e3o\n`},
		{Clip("ação", 4), "ação"},
		{Clip("ações", 4), "açõ…"},
		{strings.Join(Wrap("ação ação a unbreakable b", 9), "|"), "ação ação|a|unbreakable|b"},
		{strings.Join(Wrap("a b", 0), "|"), "a b"},
		{Closest("amount_cent", []string{"product", "amountCents"}), "amountCents"},
		{Closest("colour", []string{"product", "amountCents"}), ""},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestMoney(t *testing.T) {
	for amount, want := range map[string]string{"80.5": "80.50 BRL", "80": "80 BRL", "0.125": "0.125 BRL"} {
		if got := Money(amount, "BRL"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
