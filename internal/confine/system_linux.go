package confine

import (
	"fmt"
	"os"
	"syscall"
)

// executable still names this very program after an upgrade has replaced its file.
func executable() (string, error) { return "/proc/self/exe", nil }

// limitMemory has the kernel refuse more address space. What the runtime has reserved so far is far more than it will use.
func limitMemory(limit uint64) error {
	// The program, and the part of the heap that is already reserved.
	const inUse = 128 << 20
	sizes, err := os.ReadFile("/proc/self/statm")
	if err != nil {
		return err
	}
	var pages uint64
	if _, err := fmt.Sscan(string(sizes), &pages); err != nil {
		return err
	}
	var space syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_AS, &space); err != nil {
		return err
	}
	space.Cur = min(space.Cur, pages*uint64(os.Getpagesize())+limit-inUse)
	return syscall.Setrlimit(syscall.RLIMIT_AS, &space)
}
