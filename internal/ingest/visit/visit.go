// Package visit does all that can be done about one page without knowing how the run's other pages fare.
//
// A page moves forward through values, each of which one step returns and no later step changes:
// a Task is fetched into a Response, that is read into Content, and that is compared into a Verdict.
// A step that can take the page no further returns an Ending.
package visit

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	"github.com/freshet/freshet/internal/extract"
	"github.com/freshet/freshet/internal/fetch"
	"github.com/freshet/freshet/internal/ingest"
	"github.com/freshet/freshet/internal/ingest/evidence"
	"github.com/freshet/freshet/internal/ingest/render"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

// Task is a page that is to be visited, with what the stores know of it.
type Task struct {
	Lead source.Lead
	URL  weburl.URL
	Key  string
	ingest.Record
	// Home is true for the address given and for those that it redirects to in this run.
	Home, Forced bool
	// Offline visits make no request, and extract the stored body again.
	Offline bool
	// KindOpen is true for the address of a source that may yet turn out to be a feed or a file.
	KindOpen bool
}

// FoundOn returns the key of the first page that was seen to link this one.
func (t *Task) FoundOn() string { return cmp.Or(t.Page.FoundOn, t.Lead.From) }

// Outcome says how a visit ended.
type Outcome uint8

// The outcomes.
const (
	Read Outcome = iota // a body is ready to be stored
	Unchanged
	// Unsettled pages have changed, but their server still sends the stored text too.
	Unsettled
	Excluded
	Redirected
	Failed
	OutOfScope
	OtherKind // the source is no site
)

// Ending is the outcome of a visit, with what explains it. Steps return it as an error.
type Ending struct { //nolint:errname // like io.EOF, it is as often a result as an error
	Outcome Outcome
	ingest.Failure
	// Faulted failures are Freshet's own, and Unrendered ones the browser's. Neither says anything of the site.
	Faulted, Unrendered bool
	// SoftNotFound is true if the server sent its "not found" page with status 200.
	SoftNotFound bool
	// Target is where a redirect leads, and Permanent is true if it does so for good.
	Target    weburl.URL
	Permanent bool
	// Kind is what the source has turned out to be.
	Kind source.Kind
}

func (e Ending) Error() string { return e.Detail.Error() }

// Exclusion ends the visit of a page that is not to be stored.
func Exclusion(reason source.Reason, detail *problem.Problem) Ending {
	return Ending{Outcome: Excluded, Failure: ingest.Failure{Reason: reason, Detail: detail}}
}

// Failure ends the visit of a page that could not be read.
func Failure(reason source.Reason, detail *problem.Problem) Ending {
	return Ending{Outcome: Failed, Failure: ingest.Failure{Reason: reason, Detail: detail}}
}

// Result is all that a visit has found.
type Result struct {
	Task
	Response
	Content
	Verdict
	Ending Ending
}

// Ended returns the result with another ending. A page that is not to be stored needs no body.
func (r Result) Ended(ending Ending) Result {
	r.Ending, r.Body, r.Replacement, r.Entries, r.Shared = ending, nil, nil, nil, nil
	if ending.Outcome == Failed {
		r.Document = nil
	}
	return r
}

// Gone reports whether the server said that the page is not there, by its status or by a page that says so.
func (r *Result) Gone() bool {
	return r.Status == http.StatusNotFound || r.Status == http.StatusGone || r.Ending.SoftNotFound
}

// Problem words why the page was not read, naming it once.
func (r *Result) Problem() error { return r.Ending.Problem(r.Key, r.Status) }

// Visitor is what a run's workers share. It is safe for concurrent use once they have started.
type Visitor struct {
	Bounds   *Bounds
	Renderer *render.Renderer
	Evidence *evidence.Gatherer

	job      *ingest.Job
	started  time.Time
	session  *fetch.Session
	robots   *ingest.Robots
	warnings *ingest.Warnings
	rules    *extract.Rules
	rulesID  uint64
	unknown  unknownAddress
	detour   detour
	// comparing holds, by key, the Content of the files that are being compared.
	comparing sync.Map
}

// New returns the Visitor of a run. The caller closes its Renderer.
func New(run *ingest.Run, engine render.Engine) (*Visitor, error) {
	s := &run.Source
	rules, err := extract.RulesOf(&s.Settings)
	if err != nil {
		return nil, err
	}
	v := &Visitor{
		Bounds: newBounds(s, &run.Memory), job: &run.Job, started: run.Started, session: run.Session, robots: run.Robots,
		warnings: run.Warnings, rules: rules, rulesID: extract.RulesID(&s.Settings),
	}
	v.Evidence = evidence.New(v, s, &run.Memory, rules, run.Started)
	v.Renderer = engine.Start(render.Config{
		Source: s, Session: run.Session, Warnings: run.Warnings, Started: run.Started, Allow: run.Robots.Permit, Reaches: v.Bounds.Reaches,
	})
	return v, nil
}

// Visit reads one page. An error ends the run. The result then still counts if it is a throttled failure.
func (v *Visitor) Visit(ctx context.Context, task Task) (result Result, err error) {
	// The page would be due again after a restart, so otherwise one odd page could keep a whole server down.
	defer func() {
		if fault := recover(); fault != nil {
			ending := Failure(source.ServerError, ingest.ErrFault.With(fault))
			ending.Faulted = true
			v.warnings.Add(task.Key, ending.Detail)
			result, err = Result{Task: task, Response: Response{At: v.job.Clock.Now()}, Ending: ending}, nil
		}
	}()
	result, err = v.steps(ctx, &task)
	if ending, ended := errors.AsType[Ending](err); ended {
		result = result.Ended(ending)
		if err = ctx.Err(); result.postponed != nil {
			err = result.postponed
		}
	}
	result.http = nil
	return result, err
}

func (v *Visitor) steps(ctx context.Context, t *Task) (Result, error) {
	response, err := v.fetch(ctx, t)
	if err != nil {
		return Result{Task: *t, Response: response, Content: Content{Fetched: response.described}}, err
	}
	if response.http != nil {
		release, err := v.job.Budget.Load(ctx, response.http)
		defer release()
		if err != nil {
			return Result{}, err
		}
	}
	content, err := v.read(ctx, t, &response)
	if err != nil {
		return Result{Task: *t, Response: response, Content: content}, err
	}
	verdict, err := v.decide(ctx, t, &content, response.At)
	return Result{Task: *t, Response: response, Content: content, Verdict: verdict}, err
}
