// Package jobs spreads runs and deliveries over the workers, through River.
//
// The due times and leases live in the archive, and a job only says which rows to look at. So a job is tried once, and
// losing one costs only a short delay.
package jobs

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/archive"
	"github.com/freshet/freshet/internal/store/sqldb"
)

const (
	deliveryQueue = "deliveries"
	// runTimeout is too long for any run to reach. It exists because River never cleans up a killed job that has no
	// timeout.
	runTimeout      = 30 * 24 * time.Hour
	deliveryTimeout = 10 * time.Minute
	jobRetention    = time.Minute
)

// Config says what a worker does with its jobs, and how many it takes at once.
type Config struct {
	Run        func(context.Context, source.Lane, archive.Claim)
	Deliver    func(ctx context.Context, routes []int64)
	Runs       map[source.Lane]int
	Deliveries int
	Log        *slog.Logger
}

type runArgs struct {
	Lane source.Lane `json:"lane"`
	archive.Claim
}

func (runArgs) Kind() string { return "run" }

type deliveryArgs struct {
	Routes []int64 `json:"routes"`
}

func (deliveryArgs) Kind() string { return "deliver" }

type worker[T river.JobArgs] struct {
	river.WorkerDefaults[T]
	work    func(context.Context, T)
	timeout time.Duration
}

func (w *worker[T]) Work(ctx context.Context, job *river.Job[T]) error {
	w.work(ctx, job.Args)
	return nil
}

func (w *worker[T]) Timeout(*river.Job[T]) time.Duration { return w.timeout }

// Queue is one worker's end of the shared queues.
type Queue struct {
	client *river.Client[*sql.Tx]
	guest  *sqldb.Guest
}

// Start migrates River's tables and takes jobs until Stop.
func Start(ctx context.Context, arc *archive.Archive, config Config) (_ *Queue, err error) {
	guest, err := arc.Jobs(ctx)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			err = errors.Join(fmt.Errorf("cannot start the job queue: %w", err), guest.Close())
		}
	}()
	var driver riverdriver.Driver[*sql.Tx] = withoutNotify{riversqlite.New(guest.Pool)}
	if guest.Dialect == sqldb.Postgres {
		driver = riverdatabasesql.NewWithPgxListener(guest.Pool, guest.Listener)
	}
	log := slog.New(warningsOnly{config.Log.Handler()})
	if err := guest.WithMigrationLock(ctx, func() error { return migrate(ctx, driver, log) }); err != nil {
		return nil, err
	}
	client, err := river.NewClient(driver, config.river(log))
	if err != nil {
		return nil, err
	}
	return &Queue{client: client, guest: guest}, client.Start(context.WithoutCancel(ctx))
}

// withoutNotify disables River's emulation of LISTEN/NOTIFY on SQLite, which polls a table twenty times a second. A
// worker still learns at once of the jobs that it queues itself.
type withoutNotify struct{ *riversqlite.Driver }

func (withoutNotify) SupportsListener() bool     { return false }
func (withoutNotify) SupportsListenNotify() bool { return false }

func migrate(ctx context.Context, driver riverdriver.Driver[*sql.Tx], log *slog.Logger) error {
	migrator, err := rivermigrate.New(driver, &rivermigrate.Config{Logger: log})
	if err == nil {
		_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
	}
	return err
}

func (c Config) river(log *slog.Logger) *river.Config {
	workers := river.NewWorkers()
	river.AddWorker(workers, &worker[runArgs]{timeout: runTimeout, work: func(ctx context.Context, job runArgs) { c.Run(ctx, job.Lane, job.Claim) }})
	river.AddWorker(workers, &worker[deliveryArgs]{timeout: deliveryTimeout, work: func(ctx context.Context, job deliveryArgs) { c.Deliver(ctx, job.Routes) }})
	queues := map[string]river.QueueConfig{deliveryQueue: {MaxWorkers: c.Deliveries}}
	for lane, n := range c.Runs {
		queues[lane.String()] = river.QueueConfig{MaxWorkers: n}
	}
	return &river.Config{
		Workers: workers, Queues: queues, Logger: log, MaxAttempts: 1,
		FetchCooldown: time.Millisecond, FetchPollInterval: 2 * time.Second,
		CompletedJobRetentionPeriod: jobRetention, CancelledJobRetentionPeriod: jobRetention, DiscardedJobRetentionPeriod: jobRetention,
	}
}

// AddRuns queues a job for each claim.
func (q *Queue) AddRuns(ctx context.Context, lane source.Lane, claims []archive.Claim) error {
	jobs := make([]river.InsertManyParams, len(claims))
	for i, claim := range claims {
		jobs[i] = river.InsertManyParams{Args: runArgs{lane, claim}, InsertOpts: &river.InsertOpts{Queue: lane.String()}}
	}
	return q.add(ctx, jobs)
}

// AddDeliveries queues a job for each batch of routes.
func (q *Queue) AddDeliveries(ctx context.Context, batches [][]int64) error {
	jobs := make([]river.InsertManyParams, len(batches))
	for i, routes := range batches {
		jobs[i] = river.InsertManyParams{Args: deliveryArgs{routes}, InsertOpts: &river.InsertOpts{Queue: deliveryQueue}}
	}
	return q.add(ctx, jobs)
}

func (q *Queue) add(ctx context.Context, jobs []river.InsertManyParams) error {
	if len(jobs) == 0 {
		return nil
	}
	_, err := q.client.InsertMany(ctx, jobs)
	return err
}

// Stop cancels the jobs in progress, and waits for them until ctx ends.
func (q *Queue) Stop(ctx context.Context) error {
	return errors.Join(q.client.StopAndCancel(ctx), q.guest.Close())
}

// warningsOnly keeps River's routine reports out of the log.
type warningsOnly struct{ slog.Handler }

func (h warningsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.Handler.Enabled(ctx, level)
}
