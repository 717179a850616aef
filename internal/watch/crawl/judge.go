package crawl

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/freshet/freshet/internal/extract"
	"github.com/freshet/freshet/internal/fetch"
	"github.com/freshet/freshet/internal/fetch/browser"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/watch/rendering"
	"github.com/freshet/freshet/internal/watch/rendering/model"
)

// A run asks the model at most maxQuestions, and none once maxModelFailures have failed.
const maxQuestions, maxModelFailures = 20, 3

// installBrowser is the remedy for a page that needs a browser where there is none.
const installBrowser = "install Chromium (on Debian: apt install chromium-headless-shell), or name a browser with --browser"

const looksEmptyWarning = "it looks empty without its scripts, and there is no browser to run them; " + installBrowser

var errNoBrowser = fmt.Errorf("%w, as there is none; %s", browser.ErrUnavailable, installBrowser)

// Renderer is what pages that need their scripts are read with. Either part may be nil.
type Renderer struct {
	Browser *browser.Pool
	Model   *model.Client
}

// judge turns comparisons into verdicts, within one run's budget. It is safe for concurrent use.
type judge struct {
	model               *model.Client
	questions, failures atomic.Int32
}

func (j *judge) decide(ctx context.Context, c *rendering.Comparison, w *warnings) rendering.Verdict {
	if verdict, settled := c.Settled(); settled {
		return verdict
	}
	if j.model == nil || j.failures.Load() >= maxModelFailures {
		return c.ByWords()
	}
	if j.questions.Add(1) > maxQuestions {
		w.add(fmt.Sprintf("the model had its %d questions for this run, so word overlap decided which other pages need a browser", maxQuestions))
		return c.ByWords()
	}
	answer, err := j.model.Judge(ctx, c.Plain, c.Added)
	if err == nil {
		return c.ByModel(j.model.Name(), answer.RealContent, answer.Reason)
	}
	if j.failures.Add(1); ctx.Err() == nil {
		w.add(fmt.Sprintf("the model failed (%v), so word overlap decided which pages need a browser; check FRESHET_AI_URL, _MODEL and _KEY", err))
	}
	return c.ByWords()
}

// Preview is a page as a run would take it.
type Preview struct {
	// Page is the plain one or the rendered one, as Verdict says.
	Page     *extract.Page
	Verdict  rendering.Verdict
	Warnings []string
}

// Preview reads one page that belongs to no run. in holds the body of the response.
func (with Renderer) Preview(ctx context.Context, s *source.Source, session *fetch.Session, response *fetch.Response, in extract.Input) (Preview, error) {
	in.Shape = true
	p := Preview{Page: extract.HTML(in)}
	var plain visit
	if failAsStandIn(&plain, p.Page); plain.outcome == failed || s.Render == source.RenderNever || s.Render == source.RenderAuto && p.Page.Shape == 0 {
		return p, nil
	}
	document, err := (*browser.Document)(nil), errNoBrowser
	if with.Browser != nil {
		tabs := with.Browser.Session(session)
		defer tabs.Close()
		document, err = tabs.Render(ctx, browser.Page{
			URL: response.URL, Response: response, Timeout: time.Duration(s.Timeout), MaxBytes: int64(s.MaxSize), Blank: blankTest(p.Page, in),
		})
	}
	switch {
	case err == nil:
	case s.Render == source.RenderAlways || ctx.Err() != nil:
		return p, err
	case errors.Is(err, errNoBrowser):
		if rendering.IsShell(p.Page) {
			p.Warnings = []string{looksEmptyWarning}
		}
		return p, nil
	default:
		p.Warnings = []string{"its scripts were not run: " + err.Error()}
		return p, nil
	}
	var w warnings
	in.Body, in.ContentType = document.HTML, browser.ContentType
	rendered := extract.HTML(in)
	if p.Verdict.Browser = true; s.Render == source.RenderAuto {
		comparison := rendering.Compare(response.URL, p.Page, rendered)
		p.Verdict = (&judge{model: with.Model}).decide(ctx, &comparison, &w)
	}
	if p.Verdict.Browser {
		p.Page = rendered
	}
	for _, loss := range document.Lost {
		if browser.SameSite(loss.URL, response.URL) {
			w.add("a request of its scripts failed: " + loss.Err.Error())
		}
	}
	p.Warnings = w.lines()
	return p, ctx.Err()
}
