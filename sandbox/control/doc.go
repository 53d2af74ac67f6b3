// Package control holds the types of paysandbox's control API and a typed client for it.
// It works against any sandbox: in-process, in a container, or started from a shell.
package control

// Headers that a merchant's tests may send to either API, and the one the sandbox answers with.
const (
	// HeaderOperation names the business operation that a request is an attempt at.
	HeaderOperation = "X-Sandbox-Operation"
	// HeaderIgnore keeps a request away from fault rules and out of the verdict.
	HeaderIgnore = "X-Sandbox-Ignore"
	// HeaderHint explains a refusal without changing the provider's body.
	HeaderHint = "X-Sandbox-Hint"
)
