package subscription

import (
	"time"

	"github.com/freshet/freshet/internal/weburl"
)

// HubRequest is what a feed reader has asked of the hub of a subscription's Atom feed.
type HubRequest struct {
	// Feed is the subscription's AtomToken, so that a new token leaves its readers behind.
	Feed     string
	Callback weburl.URL
	Secret   []byte
	// Lease is 0 to unsubscribe.
	Lease time.Duration
}

// Reader is a feed reader that is pushed to.
type Reader struct {
	Feed     string
	Callback weburl.URL
	Secret   []byte
	// LastMatch is the last that it has been sent.
	LastMatch int64
	NotBefore time.Time
	Failures  int
}
