package cli_test

import (
	"os"

	"github.com/paysandbox/paysandbox/sandbox/cli"
)

// This is the whole of the paysandbox binary's main function.
func ExampleMain() {
	os.Exit(cli.Main())
}
