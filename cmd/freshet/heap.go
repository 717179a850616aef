package main

import "os"

// headroom is added to the garbage that may gather between two collections.
const headroom = 24 << 20

// reserveHeadroom makes a small heap be collected less often, which saves a tenth of a crawl's CPU.
// A higher GOGC would do the same, but its cost in memory grows with the site. The collector counts
// the result as live while it is kept; being untouched, it takes no memory itself.
func reserveHeadroom() []byte {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return nil // the operator has chosen
	}
	return make([]byte, headroom)
}
