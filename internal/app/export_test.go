package app

import (
	"context"
	"errors"
	"time"

	"github.com/freshet/freshet/internal/source"
)

// SteppedWorker is a worker without its timers, for tests that move the clock themselves.
type SteppedWorker struct {
	w     *worker
	ended chan struct{}
}

// StartStepped starts a worker that does nothing until it is told to.
func (a *App) StartStepped(ctx context.Context, options WorkOptions) (*SteppedWorker, error) {
	w, err := a.startWorker(ctx, options)
	return &SteppedWorker{w: w, ended: a.scheduleChanged}, err
}

// Step queues the runs that are due now.
func (s *SteppedWorker) Step(ctx context.Context) error { return s.w.schedule(ctx) }

// Notify matches what is new, and queues the deliveries that are due.
func (s *SteppedWorker) Notify(ctx context.Context) error { return s.w.notify(ctx) }

// Settle carries out runs until none is due, and at most busy are still going on.
func (s *SteppedWorker) Settle(ctx context.Context, busy int) error {
	for {
		// Looked at before the step and after it, as a run that ends may make another due.
		before, beforeErr := s.quiet(ctx, busy)
		stepErr := s.Step(ctx)
		after, afterErr := s.quiet(ctx, busy)
		if err := errors.Join(beforeErr, stepErr, afterErr); err != nil || before && after {
			return err
		}
		if !after {
			<-s.ended
		}
	}
}

func (s *SteppedWorker) quiet(ctx context.Context, busy int) (bool, error) {
	waiting, err := s.w.archive.CountWaiting(ctx, s.w.app.clock.Now())
	return waiting == 0 && len(s.w.scheduler.claims()) <= busy, err
}

// Abandon claims what is due in a lane and starts it, as a worker would that then dies.
func (s *SteppedWorker) Abandon(ctx context.Context, lane source.Lane) (lease time.Duration, err error) {
	if err := s.w.replan(ctx); err != nil {
		return 0, err
	}
	now := s.w.app.clock.Now()
	claims, _, err := s.w.archive.ClaimDue(ctx, lane, 100, 100, now, now.Add(claimLease))
	for _, claim := range claims {
		if _, err := s.w.archive.StartClaim(ctx, claim, now.Add(claimLease)); err != nil {
			return 0, err
		}
	}
	return claimLease, err
}

// Stop ends the worker, as a shutdown does.
func (s *SteppedWorker) Stop() error { return s.w.stop() }
