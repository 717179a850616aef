package source

import (
	"time"

	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/weburl"
)

// Protocol is a way in which a source's news is pushed.
type Protocol string

// The protocols.
const (
	ByWebSub      Protocol = "websub"
	ByActivityPub Protocol = "activitypub"
)

// PushOffer says where a source's pushes can be asked for. The zero value says that they cannot.
type PushOffer struct {
	Protocol Protocol `json:"protocol"`
	// Endpoint is a hub or an account's inbox, and Topic the feed's or the account's own address.
	Endpoint weburl.URL `json:"endpoint"`
	Topic    string     `json:"topic"`
	// Handle is an account's name on its server, and Keys are those with which it signs, in PEM.
	Handle string   `json:"handle,omitempty"`
	Keys   []string `json:"keys,omitempty"`
}

// Push is a subscription at a WebSub hub, or the follow of an ActivityPub account.
type Push struct {
	// Token ends the address of the callback, or of the Follow.
	Token  string `json:"-"`
	Source ID     `json:"-"`
	// Leaving is true once the pushes are no longer wanted. The record then outlives its source,
	// until the other side has been told.
	Leaving bool `json:"-"`
	// Due is when the other side is asked next; zero for never.
	Due time.Time `json:"-"`
	// Base is the public address under which it was last asked; "" if it never was.
	Base string `json:"-"`

	PushOffer
	Secret  string    `json:"secret"`
	Created time.Time `json:"created"`
	// Home, Guarded and WasPublic are the source's, and decide what the address guard lets through.
	Home      weburl.URL `json:"home"`
	Guarded   bool       `json:"guarded,omitempty"`
	WasPublic bool       `json:"was_public,omitempty"`
	// Proxy is the one that the source had when it was removed.
	Proxy string `json:"proxy,omitempty"`
	// KeysRead is when a signature that did not fit last made the keys be fetched.
	KeysRead time.Time `json:"keys_read,omitzero"`

	// Attempts counts the subscribe requests that are unconfirmed, and LeaveAttempts the requests to unsubscribe.
	Attempts      int `json:"asked,omitempty"`
	LeaveAttempts int `json:"farewells,omitempty"`
	// Problem is why the last request came to nothing, and Refused whether the other side said no.
	Problem *problem.Problem `json:"problem,omitempty"`
	Refused bool             `json:"refused,omitempty"`
	// Since and Until bound the time for which pushes have been promised without a gap.
	Since time.Time `json:"since,omitzero"`
	Until time.Time `json:"until,omitzero"`
	// Last is when a push last came.
	Last time.Time `json:"last,omitzero"`
	// Missed is when a poll last found an item that had not been pushed. PushesUntilTrusted is how many pushes must
	// arrive before polling slows down again.
	Missed             time.Time `json:"missed,omitzero"`
	PushesUntilTrusted int       `json:"owed,omitempty"`
}

// TrustedUntil returns how long polls may rely on the pushes; zero if they may not.
func (p *Push) TrustedUntil() time.Time {
	if p.Leaving || p.PushesUntilTrusted > 0 {
		return time.Time{}
	}
	return p.Until
}

// PushState is the part of the schedule that pushes affect.
type PushState struct {
	// Until is the TrustedUntil of the source's Push.
	Until       time.Time   `json:"until,omitzero"`
	PollRequest PollRequest `json:"cue,omitzero"`
	// Items counts the new items that were pushed since the last poll.
	Items int `json:"items,omitempty"`
}

// PollRequest is a push's request for a poll.
type PollRequest struct {
	At time.Time `json:"at,omitzero"`
	// Urgent is true if the push told of news that only a poll can bring.
	Urgent bool `json:"urgent,omitempty"`
	// Tried is true once a poll has looked for that news in vain, as in a cached feed.
	Tried bool `json:"tried,omitempty"`
}

// Bookmark is the newest post that the last poll of a timeline reached. The next pages back to it.
type Bookmark struct {
	ID   string    `json:"id,omitempty"`
	Time time.Time `json:"time,omitzero"`
	// Listed holds hashes of the ids on the newest page, among which a post may still arrive late.
	Listed []uint32 `json:"listed,omitempty"`
	// Account is the address of the account that a handle led to.
	Account string `json:"account,omitempty"`
}
