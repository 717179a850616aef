package channeltest

import (
	"bytes"
	"context"
	"io"
	"net"
	"net/http"
	"os/exec"
	"sync"
	"testing"
	"time"

	"github.com/freshet/freshet/internal/clock"
	"github.com/freshet/freshet/internal/testkit/corpus"
	"github.com/freshet/freshet/internal/testkit/testserver"
)

// FreeAddress returns a loopback address on which nothing listens.
func FreeAddress(t testing.TB) string {
	t.Helper()
	address, err := testserver.FreeAddress()
	if err != nil {
		t.Fatal(err)
	}
	return address
}

// Start runs a server until stop is called or the test ends, and returns once it listens on each address.
func Start(t testing.TB, addresses []string, program string, arguments ...string) (stop func()) {
	t.Helper()
	binary, err := exec.LookPath(program)
	if err != nil {
		if binary, err = exec.LookPath("/usr/sbin/" + program); err != nil {
			corpus.Missing(t, program+" is not installed: .ci/run shows where to get it")
		}
	}
	var output bytes.Buffer
	process := exec.Command(binary, arguments...)
	process.Dir, process.Stdout, process.Stderr = t.TempDir(), &output, &output
	if err := process.Start(); err != nil {
		t.Fatal(err)
	}
	stop = sync.OnceFunc(func() {
		_ = process.Process.Kill()
		_ = process.Wait()
	})
	t.Cleanup(stop)
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	for len(addresses) > 0 {
		if conn, err := net.Dial("tcp", addresses[0]); err == nil {
			conn.Close()
			addresses = addresses[1:]
		} else if (clock.System{}).Sleep(ctx, 10*time.Millisecond) != nil {
			stop()
			t.Fatalf("%s did not start: %s", program, &output)
		}
	}
	return stop
}

// Get reads back what a server holds.
func Get(t testing.TB, address string) []byte {
	t.Helper()
	response, err := http.Get(address)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		t.Fatalf("%s: %s %s %v", address, response.Status, body, err)
	}
	return body
}
