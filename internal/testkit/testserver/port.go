package testserver

import (
	"fmt"
	"math/rand/v2"
	"net"
	"strconv"
	"sync/atomic"
)

// These ports are below the ones that the system hands out. So no other test's listener takes one before its server has
// started, or while that is stopped.
const firstPort, portCount = 20000, 12000

var (
	portOffset = rand.Int64N(portCount) // test binaries run side by side
	portsTried atomic.Int64
)

func freePort() (port string, err error) {
	for range 100 {
		port = strconv.FormatInt(firstPort+(portOffset+portsTried.Add(1))%portCount, 10)
		var listener net.Listener
		if listener, err = net.Listen("tcp", "127.0.0.1:"+port); err == nil {
			return port, listener.Close()
		}
	}
	return "", fmt.Errorf("no free port: %w", err)
}

// FreeAddress returns a loopback address on which nothing listens.
func FreeAddress() (string, error) {
	port, err := freePort()
	return "127.0.0.1:" + port, err
}
