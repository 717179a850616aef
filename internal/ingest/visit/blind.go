package visit

import (
	"cmp"
	"strings"

	"github.com/freshet/freshet/internal/extract"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/source"
)

var (
	errUnselected = problem.Define(problem.Unreachable, "nothing_selected",
		problem.Text{
			EN: "nothing on {1} matches {--select} {2:q}",
			IT: "nulla in {1} corrisponde a {--select} {2:q}",
			RU: "на {1} ничто не подходит под {--select} {2:q}",
		},
		problem.Remedy{EN: "choose the part to watch again", IT: "scegli di nuovo la parte da seguire", RU: "выберите часть страницы заново"})
	errUnfiltered = problem.Define(problem.Unreachable, "nothing_filtered",
		problem.Text{
			EN: "{--jq} {2:q} gets nothing from {1}: {3}",
			IT: "{--jq} {2:q} non ricava nulla da {1}: {3}",
			RU: "{--jq} {2:q} ничего не получает из {1}: {3}",
		},
		problem.Remedy{
			EN: "see what the address answers now, and adjust {--jq}",
			IT: "guarda cosa risponde ora l’indirizzo, e adatta {--jq}",
			RU: "посмотрите, что теперь отвечает этот адрес, и поправьте {--jq}",
		})
	errNoLongerJSON = problem.Phrase("no_longer_json", problem.Text{EN: "it is no longer JSON", IT: "non è più JSON", RU: "это больше не JSON"})
)

// Blind returns why the part of the page that a source asks for is not there, or nil.
func (r *Result) Blind(s *source.Source) error {
	d := r.Document
	switch {
	case d == nil:
	case d.Unselected:
		return errUnselected.With(r.Key, strings.Join(s.Select, ", "))
	case s.JQ == "" || r.Ending.Outcome == Failed:
	case extract.IsJSON(r.Fetched.FileType):
		if why := cmp.Or(d.Unfiltered, d.Unread); why != nil {
			return errUnfiltered.With(r.Key, s.JQ, why)
		}
	case extract.IsJSON(r.Copy.FileType):
		return errUnfiltered.With(r.Key, s.JQ, errNoLongerJSON)
	}
	return nil
}
