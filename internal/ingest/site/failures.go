package site

import (
	"slices"

	"github.com/freshet/freshet/internal/ingest"
	"github.com/freshet/freshet/internal/ingest/visit"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/source"
)

// heldFailures holds the failed visits of stored pages until the end of the run. If there are many, the source is
// failing, and the pages' own failure counts stay as they are. Counting them would pause the pages and eventually
// delete their history.
type heldFailures struct{ visits []*candidate }

// hold takes such visits out of those that are about to be settled.
func (u *heldFailures) hold(ready []*candidate) []*candidate {
	return slices.DeleteFunc(ready, func(v *candidate) bool {
		held := v.Ending.Outcome == visit.Failed && v.Ending.Reason != source.NotFound && v.Copy.Stored() && !v.Copy.Missing && !v.Home
		if held {
			u.visits = append(u.visits, v)
		}
		return held
	})
}

// release returns the visits, and why the source is failing if it is. pages counts those in the index.
func (u *heldFailures) release(run *ingest.Run, pages int) (visits []*candidate, failure error) {
	visits, u.visits = u.visits, nil
	slices.SortFunc(visits, func(a, b *candidate) int { return source.CompareAddresses(a.Key, b.Key) })
	many := visits
	if !isMassLoss(len(visits), pages) {
		// The part of a site that is for members may be small, and yet be what the cookie was given for.
		many = slices.DeleteFunc(slices.Clone(visits), func(v *candidate) bool { return v.Ending.Reason != source.Blocked || v.Ending.Throttled })
		if !run.Source.SendsSession() || len(many) < manyFailures {
			return visits, nil
		}
	}
	for _, v := range many {
		v.massFailure = true
	}
	if run.AcceptRemovals {
		return visits, nil
	}
	return visits, errManyUnread.With(len(many), pages, many[0].Problem(), run.Source.Name)
}

var errManyUnread = problem.Define(problem.Unreachable, "many_unread", problem.Text{
	EN: "{1} of the site's {2} pages cannot be read, and were kept as they are: {3}",
	IT: "{1} delle {2} pagine del sito non si possono leggere, e sono state conservate: {3}",
	RU: "не читается страниц: {1} из {2}, они оставлены как есть: {3}",
}, problem.Remedy{
	EN:  "if they are gone for good, start a run with {--accept-removals}",
	IT:  "se non torneranno più, avvia un'esecuzione con {--accept-removals}",
	RU:  "если их больше не будет, выполните запуск с {--accept-removals}",
	CLI: "if they are gone for good, remove them with `freshet crawl {4} --accept-removals`",
})
