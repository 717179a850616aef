// Package steal tells how much a virtual machine was kept waiting by its host, which spoils any timing.
package steal

import (
	"fmt"
	"os"
)

// Watch starts counting, and returns the function that prints the result. Only Linux has one.
func Watch() (report func()) {
	stolenBefore, allBefore := ticks()
	return func() {
		if stolen, all := ticks(); all > allBefore {
			fmt.Printf("\nThe machine's host took %.1f%% of its time.\n", 100*(stolen-stolenBefore)/(all-allBefore))
		}
	}
}

func ticks() (stolen, all float64) {
	text, err := os.ReadFile("/proc/stat")
	if err != nil {
		return 0, 0
	}
	var user, nice, system, idle, disk, irq, softIRQ float64
	if _, err := fmt.Sscan(string(text), new(string), &user, &nice, &system, &idle, &disk, &irq, &softIRQ, &stolen); err != nil {
		return 0, 0
	}
	return stolen, user + nice + system + idle + disk + irq + softIRQ + stolen
}
