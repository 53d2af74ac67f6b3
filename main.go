// Command paysandbox emulates the Bob Payments and C2C APIs, injects faults around the commit, and
// tells whether a merchant's code lost or doubled a payment.
package main

import (
	"os"

	"github.com/paysandbox/paysandbox/sandbox/cli"
)

func main() { os.Exit(cli.Main()) }
