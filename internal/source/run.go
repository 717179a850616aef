package source

import (
	"time"

	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/weburl"
)

// ErrRunning is the answer to starting a source that has a run in progress.
var ErrRunning = problem.Define(problem.Conflict, "already_running",
	problem.Text{EN: "already running", IT: "già in esecuzione", RU: "уже выполняется"})

// RunStatus says how a run stands or ended.
type RunStatus string

// The statuses of a run.
const (
	Queued         RunStatus = "queued"
	Running        RunStatus = "running"
	Completed      RunStatus = "completed"
	Interrupted    RunStatus = "interrupted"
	Failed         RunStatus = "failed"
	Postponed      RunStatus = "postponed"
	AlreadyRunning RunStatus = "already_running"
)

// RunOptions apply to one run alone.
type RunOptions struct {
	// Full fetches every page unconditionally, due or not. Only does so for the pages that match, and
	// reads no others.
	Full bool             `json:"full,omitempty"`
	Only []weburl.Pattern `json:"only,omitempty"`
	// IgnoreRobots disregards the site's robots.txt.
	IgnoreRobots bool `json:"ignore_robots,omitempty"`
	// AcceptRemovals carries out a mass removal that would otherwise be held.
	AcceptRemovals bool `json:"accept_removals,omitempty"`
	// RetrySignIn takes the sign-in steps although the site has refused them before.
	RetrySignIn bool `json:"retry_sign_in,omitempty"`
	// Probe learns the pace afresh.
	Probe bool `json:"probe,omitempty"`
}

// Run is the report of one reading of a source.
type Run struct {
	// Number orders the runs that the catalog lists.
	Number   int64     `json:"-"`
	ID       string    `json:"id,omitempty"`
	Source   string    `json:"source"`
	Status   RunStatus `json:"status"`
	Started  time.Time `json:"started,omitzero"`
	Finished time.Time `json:"finished,omitzero"`
	Error    string    `json:"error,omitempty"`
	// Degraded is true if the run had to do without the catalog.
	Degraded bool    `json:"degraded,omitempty"`
	Requests int64   `json:"requests"`
	Bytes    int64   `json:"bytes"`
	Seconds  float64 `json:"seconds"`
	Counts
	Warnings []string `json:"warnings,omitempty"`
	// Problems are the Error and the Warnings, to be worded in any language. An earlier release's runs lack them.
	Problems RunProblems `json:"-"`
	// Done and Queued count the visits behind and ahead of a run that is still running.
	Done   int `json:"done,omitempty"`
	Queued int `json:"queued,omitempty"`
}

// Counts say what became of the pages and items of a run.
type Counts struct {
	New          int `json:"new"`
	Changed      int `json:"changed"`
	Unchanged    int `json:"unchanged"`
	Fresh        int `json:"fresh"`
	Excluded     int `json:"excluded"`
	Failed       int `json:"failed"`
	Removed      int `json:"removed"`
	ItemsNew     int `json:"items_new"`
	ItemsChanged int `json:"items_changed"`
}

// Progress is how far a run has come.
type Progress struct {
	Done, Queued    int
	Requests, Bytes int64
	Counts
}

// Add adds other to the counts.
func (c *Counts) Add(other Counts) {
	c.New += other.New
	c.Changed += other.Changed
	c.Unchanged += other.Unchanged
	c.Fresh += other.Fresh
	c.Excluded += other.Excluded
	c.Failed += other.Failed
	c.Removed += other.Removed
	c.ItemsNew += other.ItemsNew
	c.ItemsChanged += other.ItemsChanged
}

// RunProblems are what went wrong in a run.
type RunProblems struct {
	Error    *problem.Problem   `json:"error,omitempty"`
	Warnings []*problem.Problem `json:"warnings,omitempty"`
}
