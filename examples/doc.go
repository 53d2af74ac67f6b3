// Package examples holds no code of its own. Its tests run the example clients, the planted bugs
// and the tutorial through the real paysandbox binary.
package examples
