// Package apis lists the emulated APIs. It is the only package that names them all.
package apis

import (
	"sync"

	"github.com/paysandbox/paysandbox/fixtures"
	"github.com/paysandbox/paysandbox/sandbox/internal/config/accounts"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider/bob"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider/c2c"
)

// All returns the APIs. They hold no state, so every sandbox in a process shares them.
var All = sync.OnceValue(func() provider.APIs {
	return provider.APIs{bob.API(), c2c.API()}
})

// DefaultAccounts returns the fixtures that every namespace starts with.
var DefaultAccounts = sync.OnceValues(func() (accounts.File, error) {
	return accounts.Parse("default.yaml", fixtures.Default(), All())
})
