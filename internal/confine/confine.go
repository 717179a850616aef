// Package confine runs a function in a process of its own, which is ended at a limit of time or memory.
// Within one process, nothing can stop a library in the middle of a call, or refuse it an allocation.
package confine

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"
	"time"

	"github.com/freshet/freshet/internal/problem"
)

// The errors of a task that passes a limit.
var (
	ErrTime   = errors.New("out of time")
	ErrMemory = errors.New("out of memory") // the runtime's own words
)

// The exit statuses of a task's process. The runtime has 2.
const (
	statusFailed = 3
	statusTime   = 4
)

// maxProcesses is how many tasks run at once.
const maxProcesses = 2

var turns = make(chan struct{}, maxProcesses)

// Task is a function with its limits.
type Task struct {
	// Name is that of its process.
	Name   string
	Time   time.Duration
	Memory uint64
	Do     func(input []byte) ([]byte, error)
}

// Run starts this program again for the task, and returns what Do does there. Waiting for a turn takes none of its time.
func (t *Task) Run(ctx context.Context, input io.Reader) ([]byte, error) {
	select {
	case turns <- struct{}{}:
		defer func() { <-turns }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	program, err := executable()
	if err != nil {
		return nil, err
	}
	// The process keeps its own time, so that it ends even as an orphan. This is for one that is too busy to.
	limited, stop := context.WithTimeout(ctx, t.Time+time.Second)
	defer stop()
	cmd := exec.CommandContext(limited, program)
	// Each thread's stack counts towards the memory.
	cmd.Args[0], cmd.Env, cmd.Stdin = t.Name, []string{"GOMAXPROCS=2", "GOTRACEBACK=none"}, input
	if zone, found := os.LookupEnv("TZ"); found {
		cmd.Env = append(cmd.Env, "TZ="+zone)
	}
	output, err := cmd.Output()
	exit, exited := errors.AsType[*exec.ExitError](err)
	switch failure := new(problem.Problem); {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case !exited:
		return output, err
	case exit.ExitCode() == statusTime || limited.Err() != nil:
		return nil, ErrTime
	case exit.ExitCode() == statusFailed && json.Unmarshal(output, failure) == nil:
		return nil, failure
	}
	for _, words := range []string{ErrMemory.Error(), "cannot allocate memory", "address space", "stack overflow"} {
		if bytes.Contains(exit.Stderr, []byte(words)) {
			return nil, ErrMemory
		}
	}
	lastWords, _, _ := strings.Cut(string(exit.Stderr), "\n")
	return nil, fmt.Errorf("%s: %w %s", t.Name, err, lastWords)
}

// Serve does the task and exits, if Run has started this process for it. Call it from an init function,
// so that any program that can run the task, a test included, also serves it.
func (t *Task) Serve() {
	if len(os.Args) != 1 || os.Args[0] != t.Name {
		return
	}
	signal.Ignore(os.Interrupt, syscall.SIGTERM) // one for the whole group must not pass for a failure of the task
	time.AfterFunc(t.Time, func() { os.Exit(statusTime) })
	debug.SetMemoryLimit(int64(t.Memory / 2)) // garbage must not be what passes the limit
	output, err := t.serve()
	status := 0
	if err != nil {
		status = statusFailed
		output, _ = problem.From(err).MarshalJSON() // it holds only strings
	}
	if _, err := os.Stdout.Write(output); err != nil {
		status = 1
	}
	os.Exit(status)
}

func (t *Task) serve() ([]byte, error) {
	if err := limitMemory(t.Memory); err != nil {
		return nil, err
	}
	input, err := io.ReadAll(os.Stdin)
	if err != nil {
		return nil, err
	}
	return t.Do(input)
}
