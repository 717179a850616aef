package source

import (
	"net/netip"
	"time"
)

const (
	// AddressLife is how long an address that a host no longer uses keeps it in a cluster.
	AddressLife = 7 * 24 * time.Hour
	// PaceLife is how long the pace of a host that is no longer read is kept.
	PaceLife = 60 * 24 * time.Hour
	// MaxClusterHosts bounds a cluster, since a CDN's addresses join strangers without end.
	MaxClusterHosts = 128
)

// Pace is what has been learned about how fast a host, or a cluster, may be read.
type Pace struct {
	// Concurrency is how many requests may be in flight; 0 if nothing has been learned.
	Concurrency int `json:"concurrency"`
	// ConcurrencyCeiling is the number at which the server last showed strain, if it has.
	ConcurrencyCeiling int `json:"concurrency_ceiling,omitempty"`
	// Latency is the usual wait for an answer's first byte, in seconds, while the server has no queue.
	Latency float64 `json:"latency,omitempty"`
	// Rate is how many requests may start a second, and RateCeiling the most that the server is
	// thought to take. Both are 0 until it refuses one.
	Rate        float64 `json:"rate,omitempty"`
	RateCeiling float64 `json:"rate_ceiling,omitempty"`
	// Refused is when the rate was last cut, and HoldDown how long it then stays below its ceiling.
	Refused  time.Time `json:"refused,omitzero"`
	HoldDown Duration  `json:"patience,omitempty"`
	// Even is true if the server allows no burst.
	Even bool `json:"even,omitempty"`
}

// HostAddress is an IP address that a host has used.
type HostAddress struct {
	Addr netip.Addr
	Seen time.Time
}

// HostPace is all that is remembered about a host. A cluster has no record of its own: it is the
// hosts that share addresses, and its pace is the Shared that one of them saved last.
type HostPace struct {
	// Host includes any port.
	Host        string
	Own, Shared Pace
	Addresses   []HostAddress
	Saved       time.Time
}

// SharedPace returns the pace of the cluster that hosts make up.
func SharedPace(hosts []HostPace) Pace {
	var latest HostPace
	for _, h := range hosts {
		if h.Shared.Concurrency > 0 && !h.Saved.Before(latest.Saved) {
			latest = h
		}
	}
	return latest.Shared
}
