package main

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/testkit/testserver"
)

const workerPrefix = "worker-"

// cluster is a set of stores and the processes on them.
type cluster struct {
	*bench
	dir string
	// The servers are nil for the embedded stores.
	catalog, archive, frontier *testserver.Server
	workers                    []*worker
}

type worker struct {
	name, log string
	*exec.Cmd
}

func (b *bench) embedded() (*cluster, error) {
	dir, err := os.MkdirTemp(b.dir, "")
	return &cluster{bench: b, dir: dir}, err
}

// onServers starts a PostgreSQL for the catalog, one for the archive, and a Redis.
func (b *bench) onServers(settings ...string) (*cluster, error) {
	c, err := b.embedded()
	if err == nil {
		c.catalog, err = testserver.StartPostgres(settings...)
	}
	if err == nil {
		c.archive, err = testserver.StartPostgres(settings...)
	}
	if err == nil {
		c.frontier, err = testserver.StartRedis()
	}
	if err != nil {
		c.close()
	}
	return c, err
}

func (c *cluster) close() {
	for _, w := range c.workers {
		_ = w.Process.Kill()
		_ = w.Wait()
	}
	for _, server := range []*testserver.Server{c.catalog, c.archive, c.frontier} {
		if server != nil {
			_ = server.Close()
		}
	}
}

func (c *cluster) command(ctx context.Context, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, c.freshet, args...)
	command.Env = []string{"FRESHET_DATA=" + filepath.Join(c.dir, "data")}
	if c.frontier != nil {
		// A folder to each process, as if on machines of their own.
		command.Env = []string{"FRESHET_DATA=" + filepath.Join(c.dir, rand.Text()),
			"FRESHET_CATALOG=" + c.catalog.URL, "FRESHET_ARCHIVE=" + c.archive.URL, "FRESHET_FRONTIER=" + c.frontier.URL}
	}
	return command
}

func (c *cluster) do(ctx context.Context, args ...string) ([]byte, error) {
	var complaint bytes.Buffer
	command := c.command(ctx, args...)
	command.Stderr = &complaint
	out, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("freshet %v: %w: %s", args, err, &complaint)
	}
	return out, nil
}

func list[T any](ctx context.Context, c *cluster, args ...string) (records []T, err error) {
	out, err := c.do(ctx, append(args, "--json")...)
	for line := range bytes.Lines(out) {
		var record T
		if err := json.Unmarshal(line, &record); err != nil {
			return nil, err
		}
		records = append(records, record)
	}
	return records, err
}

func (c *cluster) watch(ctx context.Context, f *farm, settings ...string) error {
	for site, url := range f.urls {
		if _, err := c.do(ctx, append([]string{"source", "add", url, "--name", fmt.Sprint("site", site), "--kind", "site"}, settings...)...); err != nil {
			return err
		}
	}
	return nil
}

// hire starts n more workers, each of which reads up to crawls sites at once.
func (c *cluster) hire(ctx context.Context, n, crawls int) error {
	for range n {
		if err := c.spawn(ctx, "serve", "--role", "worker", "--crawls", strconv.Itoa(crawls)); err != nil {
			return err
		}
	}
	return nil
}

// spawn starts a process with a name and a log of its own.
func (c *cluster) spawn(ctx context.Context, args ...string) error {
	name := fmt.Sprint(workerPrefix, len(c.workers)+1)
	w := &worker{name, filepath.Join(c.dir, name+".log"), c.command(ctx, append(args, "--user-agent", name)...)}
	log, err := os.Create(w.log)
	if err != nil {
		return err
	}
	w.Stderr = log
	if err := errors.Join(w.Start(), log.Close()); err != nil {
		return err
	}
	c.workers = append(c.workers, w)
	return nil
}

// dismiss ends a worker in good order, and returns the processor time that it used.
func (w *worker) dismiss() (time.Duration, error) {
	if err := w.Process.Signal(syscall.SIGTERM); err != nil {
		return 0, err
	}
	if err := w.Wait(); err != nil {
		return 0, fmt.Errorf("%s: %w", w.name, err)
	}
	return w.ProcessState.UserTime() + w.ProcessState.SystemTime(), nil
}

// logged counts how often the workers have logged a text.
func (c *cluster) logged(text string) (n int) {
	for _, w := range c.workers {
		log, _ := os.ReadFile(w.log)
		n += bytes.Count(log, []byte(text))
	}
	return n
}

// awaitRuns waits until each of so many sources has completed a run that began after a time, and
// returns the runs that had not ended by then.
func (c *cluster) awaitRuns(ctx context.Context, sources int, since time.Time) (runs []source.Run, err error) {
	err = await(ctx, "a completed run of every site", time.Second, func() (bool, error) {
		all, err := list[source.Run](ctx, c, "runs")
		completed := map[string]bool{}
		runs = nil
		for _, run := range all {
			if run.Status == source.Completed && run.Started.After(since) {
				completed[run.Source] = true
			}
			if run.Finished.IsZero() || run.Finished.After(since.Add(-time.Second)) {
				runs = append(runs, run)
			}
		}
		return len(completed) == sources, err
	})
	return runs, err
}

func await(ctx context.Context, what string, every time.Duration, done func() (bool, error)) error {
	const patience = 80 * time.Second
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(every) {
		if ok, err := done(); ok || err != nil || ctx.Err() != nil {
			return errors.Join(err, ctx.Err())
		}
	}
	return fmt.Errorf("waited %s for %s", patience, what)
}
