//go:build !linux

package fetch

import (
	"net"
	"time"
)

// sinceReceived is 0 where the kernel does not say when data arrived.
func sinceReceived(net.Conn) time.Duration { return 0 }
