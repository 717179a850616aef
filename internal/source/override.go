package source

import (
	"cmp"
	"strings"

	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/weburl"
)

// Override is an exception to a source's settings, for one page or for a path.
type Override struct {
	Pattern    weburl.Pattern `json:"pattern"`
	Revisit    *Duration      `json:"revisit,omitempty"`
	ForceIndex bool           `json:"force_index,omitempty"`
	Render     Render         `json:"render,omitempty"`
	// Address names the one page that is meant where its pattern cannot: on another host, or with a * in it.
	Address string `json:"address,omitempty"`
}

// Overrides are all the exceptions of one source.
type Overrides []Override

// Validate checks that the override says something, and something that can be done.
func (o Override) Validate() error {
	if o.Revisit == nil && !o.ForceIndex && o.Render == "" {
		return errEmptyOverride
	}
	if o.ForceIndex && strings.Contains(o.Pattern.String(), "*") {
		return errForcedPattern
	}
	if o.Render != "" {
		return o.Render.validate()
	}
	return nil
}

// Merge returns o with whatever later sets.
func (o Override) Merge(later Override) Override {
	o.Revisit = cmp.Or(later.Revisit, o.Revisit)
	o.ForceIndex = o.ForceIndex || later.ForceIndex
	o.Render = cmp.Or(later.Render, o.Render)
	o.Address = cmp.Or(later.Address, o.Address)
	return o
}

// Revisit returns the fixed window for a page, from the longest pattern that sets one.
func (os Overrides) Revisit(page weburl.URL) (window Duration, ok bool) {
	longest := -1
	for _, o := range os {
		if o.Revisit != nil && o.Pattern.Len() > longest && o.Pattern.Match(page.RequestURI()) {
			window, longest = *o.Revisit, o.Pattern.Len()
		}
	}
	return window, longest >= 0
}

// Forced returns the pages that are indexed whatever speaks against it. A path is on the host of home.
func (os Overrides) Forced(home weburl.URL) []weburl.URL {
	var pages []weburl.URL
	for _, o := range os {
		if !o.ForceIndex {
			continue
		}
		if page, err := weburl.Parse(cmp.Or(o.Address, home.Origin()+strings.TrimSuffix(o.Pattern.String(), "$"))); err == nil {
			pages = append(pages, page)
		}
	}
	return pages
}

var (
	errEmptyOverride = problem.Define(problem.Invalid, "empty_override",
		problem.Text{EN: "the override changes nothing", IT: "l'eccezione non cambia nulla", RU: "исключение ничего не меняет"},
		problem.Remedy{
			EN: "give {--revisit}, {--force-index} or {--render}",
			IT: "indica {--revisit}, {--force-index} o {--render}",
			RU: "укажите {--revisit}, {--force-index} или {--render}",
		})
	errForcedPattern = problem.Define(problem.Invalid, "forced_pattern",
		problem.Text{
			EN: "{--force-index} names one exact page, so its pattern cannot hold *",
			IT: "{--force-index} vale per una sola pagina, quindi il percorso non può contenere *",
			RU: "{--force-index} относится к одной странице, поэтому в пути не может быть *",
		})
)
