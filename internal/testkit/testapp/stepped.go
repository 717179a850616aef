package testapp

import (
	"context"
	"errors"
	"time"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/notify/deliver"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/archive"
	"github.com/freshet/freshet/internal/worker"
)

// SteppedWorker is a worker without its timers, for tests that move the clock themselves.
type SteppedWorker struct {
	*worker.Worker
	archive *archive.Archive
}

// StartStepped starts a worker that does nothing until it is told to.
func StartStepped(ctx context.Context, a *app.App, options worker.Options) (*SteppedWorker, error) {
	arc, err := Access(a).Archive(ctx, service.View)
	if err != nil {
		return nil, err
	}
	w, err := Access(a).Start(ctx, options)
	return &SteppedWorker{w, arc}, err
}

// Settle carries out runs until none is due, and at most busy are still going on.
func (s *SteppedWorker) Settle(ctx context.Context, busy int) error {
	for {
		// Looked at before the step and after it, as a run that ends may make another due.
		before, beforeErr := s.quiet(ctx, busy)
		stepErr := s.Schedule(ctx)
		after, afterErr := s.quiet(ctx, busy)
		if err := errors.Join(beforeErr, stepErr, afterErr); err != nil || before && after {
			return err
		}
		if !after {
			<-s.ScheduleChanged
		}
	}
}

func (s *SteppedWorker) quiet(ctx context.Context, busy int) (bool, error) {
	waiting, err := s.archive.Schedules.CountWaiting(ctx, s.Clock.Now())
	return waiting == 0 && s.Busy() <= busy, err
}

// Abandon claims what is due in a lane and starts it, as a worker would that then dies.
func (s *SteppedWorker) Abandon(ctx context.Context, lane source.Lane) (lease time.Duration, err error) {
	if err := s.Replan(ctx); err != nil {
		return 0, err
	}
	now := s.Clock.Now()
	claims, _, err := s.archive.Schedules.ClaimDue(ctx, lane, 100, 100, now, now.Add(worker.ClaimLease))
	for _, claim := range claims {
		if _, err := s.archive.Schedules.StartClaim(ctx, claim, now.Add(worker.ClaimLease)); err != nil {
			return 0, err
		}
	}
	return worker.ClaimLease, err
}

// ServeDeliveries does once what a server does for subscriptions.
func ServeDeliveries(ctx context.Context, a *app.App) error {
	arc, err := Access(a).Archive(ctx, service.View)
	if err != nil {
		return err
	}
	sender := Access(a).Sender
	matchErr := sender.Dispatcher(arc).MatchNew(ctx)
	due, dueErr := sender.DueRoutes(ctx, arc.Outbox, 100)
	_, err = sender.Deliver(ctx, arc.Outbox, due, deliver.Round{Length: worker.ShortRound})
	return errors.Join(matchErr, dueErr, err)
}

// Access returns what a Freshet's services share, through which a test reaches the stores and the process.
func Access(a *app.App) service.Access { return a.Runs.Access }
