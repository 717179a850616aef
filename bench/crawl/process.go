//go:build unix

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"syscall"
	"time"
)

const megabyte = 1 << 20

// cost is what a process used, from its start to its exit.
type cost struct {
	cpu, wall time.Duration
	memory    int64 // the peak of its resident bytes
	// pages counts the HTML pages that it downloaded.
	pages int
	// broken is the part of requests that went to links which had failed.
	requests, broken int
}

func measure(cmd *exec.Cmd) (cost, error) {
	var complaints bytes.Buffer
	cmd.Stderr = &complaints
	start := time.Now()
	err := cmd.Run()
	state := cmd.ProcessState
	if state == nil {
		return cost{}, err
	}
	c := cost{cpu: state.UserTime() + state.SystemTime(), wall: time.Since(start)}
	if usage, ok := state.SysUsage().(*syscall.Rusage); ok {
		if c.memory = usage.Maxrss; runtime.GOOS != "darwin" {
			c.memory *= 1024
		}
	}
	if err != nil {
		return c, fmt.Errorf("%s: %w\n%s", cmd, err, &complaints)
	}
	return c, nil
}

// median returns the run with the middle CPU time, and the highest memory of any.
func median(runs []cost) cost {
	c := slices.SortedFunc(slices.Values(runs), func(a, b cost) int { return int(a.cpu - b.cpu) })[len(runs)/2]
	for _, run := range runs {
		c.memory = max(c.memory, run.memory)
	}
	return c
}

func (c *cost) add(other cost) {
	c.cpu, c.wall, c.memory = c.cpu+other.cpu, c.wall+other.wall, max(c.memory, other.memory)
	c.pages, c.requests, c.broken = c.pages+other.pages, c.requests+other.requests, c.broken+other.broken
}

func (c cost) speed() float64 { return float64(c.pages) / c.cpu.Seconds() }

func (b *bench) command(ctx context.Context, data string, args ...string) *exec.Cmd {
	return exec.CommandContext(ctx, b.freshet, append([]string{"--data", data}, args...)...)
}

// crawl runs Freshet once, and counts the pages that were new to it. Unless first, it must find none.
func (b *bench) crawl(ctx context.Context, data, home string, first bool, args ...string) (cost, error) {
	var out bytes.Buffer
	cmd := b.command(ctx, data, append([]string{"crawl", home, "--json", "--render", "never", "--max-concurrency", strconv.Itoa(concurrency)}, args...)...)
	cmd.Stdout = &out
	c, err := measure(cmd)
	if err != nil {
		return c, err
	}
	var run struct {
		Status                         string
		New, Changed, Failed, Requests int
	}
	if err := json.Unmarshal(out.Bytes(), &run); err != nil {
		return c, err
	}
	if run.Status != "completed" || !first && run.New+run.Changed > 0 {
		return c, fmt.Errorf("%s gave %s", cmd, &out)
	}
	c.pages, c.requests, c.broken = run.New, run.Requests, run.Failed
	return c, nil
}

// folderSize returns the number of files under dir, and their bytes.
func folderSize(dir string) (files int, size int64, err error) {
	err = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			files, size = files+1, size+info.Size()
		}
		return err
	})
	return files, size, err
}
