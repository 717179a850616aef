package dashboard

import (
	"cmp"
	"errors"
	"net/http"
	"slices"

	"github.com/freshet/freshet/internal/service/pages"
	"github.com/freshet/freshet/internal/service/sources"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

// overrideOf returns the override that names this page alone, or nil.
func overrideOf(v *visit, p *pages.Page) (*sources.Override, error) {
	overrides, err := v.user.Sources.Overrides(v.ctx, p.Source)
	page, _ := weburl.Parse(p.URL) // it has been read before
	names := func(o sources.Override) bool {
		return o.Pattern.String() == weburl.Exactly(page).String() || o.Pattern.String() == page.RequestURI()+"$"
	}
	if at := slices.IndexFunc(overrides, names); at >= 0 {
		return &overrides[at], err
	}
	return nil, err
}

// visitPage asks for a run of this page alone. The page's screen follows that run, and says what came of it.
func visitPage(v *visit) error {
	page, err := weburl.Parse(v.value("url"))
	if err != nil {
		return source.Invalidf("%w", err)
	}
	run, err := v.user.Runs.Start(v.ctx, v.value("source"), source.RunOptions{Only: []weburl.Pattern{weburl.Exactly(page)}})
	if err != nil {
		return err
	}
	return v.done(pageURL(v.value("source"), v.value("url"))+"&run="+run.ID, "")
}

func forcePage(v *visit) error {
	if _, err := v.user.Sources.AddOverride(v.ctx, v.value("source"), v.value("url"), source.Override{ForceIndex: true}); err != nil {
		return err
	}
	if err := visitPage(v); !errors.Is(err, source.ErrRunning) {
		return err
	}
	return v.done(pageURL(v.value("source"), v.value("url")), v.t("Saved. It applies from the next run."))
}

func visitOutcome(v *visit, p *pageScreen) notice {
	if v.value("run") == "" {
		return notice{}
	}
	run, err := v.user.Runs.Get(v.ctx, v.value("run"))
	switch {
	case err != nil: // it is long ago, or was stopped before it began
		return notice{}
	case run.Status == source.Queued || run.Status == source.Running:
		return notice{v.t("A visit is asked for. What comes of it shows here."), plainly}
	case p.LastVisited.Before(run.Started) && run.Error != "", run.Status == source.Postponed:
		return notice{v.t("The page was not read: {}", v.runError(&run)), warn}
	case p.LastVisited.Before(run.Started), p.State == source.Excluded && p.Status == 0:
		return notice{v.t("The page was not read: {}", v.term("why", cmp.Or(p.Reason, "unvisited"))), warn}
	case p.State == source.Failing || p.State == source.Paused:
		return notice{v.t("The visit failed: {}", v.term("why", p.Reason)), warn}
	}
	return notice{v.t("The page has been read."), good}
}

// Forcible reports whether forcing would help: the page is excluded, or its answer was taken for an error page.
func (p *pageScreen) Forcible() bool {
	return p.State == source.Excluded || (p.State == source.Failing || p.State == source.Paused) && p.Status == http.StatusOK
}
