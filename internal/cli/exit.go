package cli

import (
	"context"
	"errors"
	"fmt"
	"syscall"

	"github.com/freshet/freshet/internal/problem"
)

// The exit statuses.
const (
	ExitDone           = 0
	ExitFailed         = 1
	ExitUsage          = 2
	ExitAlreadyRunning = 3
	ExitInterrupted    = 130
)

// reportedError ends a command that has already said what went wrong.
type reportedError struct{ status int }

func (e reportedError) Error() string { return fmt.Sprintf("exit status %d", e.status) }

// exit reports how a command ended.
func (c *console) exit(ctx context.Context, err error) int {
	var reported reportedError
	switch {
	case err == nil, errors.Is(err, syscall.EPIPE):
		return ExitDone
	case errors.As(err, &reported):
		return reported.status
	case ctx.Err() != nil:
		return ExitInterrupted
	}
	c.complain("%v", err)
	if problem.Is(err, problem.Invalid, problem.NotFound) {
		return ExitUsage
	}
	return ExitFailed
}

// aboutPage keeps a page that is not there from counting as wrong usage, as an unknown source does:
// the same command may work after the next run.
func aboutPage(err error) error {
	if problem.Is(err, problem.NotFound) {
		return errors.New(err.Error())
	}
	return err
}
