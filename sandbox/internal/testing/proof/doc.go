// Package proof holds the tests that the whole server never miscounts: linearizability, random
// sequences, and a soak. It has no code of its own.
package proof
