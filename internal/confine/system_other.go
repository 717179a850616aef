//go:build !linux

package confine

import (
	"fmt"
	"os"
	"runtime/metrics"
	"time"
)

func executable() (string, error) { return os.Executable() }

// limitMemory ends the process soon after it has asked for too much, as there is no limit for the kernel to keep.
func limitMemory(limit uint64) error {
	go func() {
		sample := []metrics.Sample{{Name: "/memory/classes/total:bytes"}}
		for range time.Tick(time.Millisecond) {
			if metrics.Read(sample); sample[0].Value.Uint64() > limit {
				fmt.Fprintln(os.Stderr, ErrMemory)
				os.Exit(1)
			}
		}
	}()
	return nil
}
