package source

import (
	"time"

	"github.com/freshet/freshet/internal/weburl"
)

// Basis is the reason why a page is, or is not, rendered in a browser.
type Basis string

// The bases. A page has none until a run with a browser has considered it.
const (
	BySetting     Basis = "setting"    // --render always
	ByRoute       Basis = "route"      // only a script can show an address such as /app#/news
	BySteps       Basis = "steps"      // --steps
	ByComparison  Basis = "comparison" // it was read both ways
	ByInheritance Basis = "inherited"  // pages like it were
	Scriptless    Basis = "scriptless"
	NeedsBrowser  Basis = "needs_browser" // it looks empty, and there was no browser to run its scripts
	Undecided     Basis = "undecided"     // the comparison failed or was put off
)

// Rendering says how a page's current body was obtained, and why.
type Rendering struct {
	// Browser is true if the body is the rendered document.
	Browser bool  `json:"browser,omitempty"`
	Basis   Basis `json:"basis,omitempty"`
	// Group is equal for pages with the same address pattern whose plain HTML has the same shape.
	Group   uint64    `json:"group,omitempty"`
	Decided time.Time `json:"decided,omitzero"`
	// Evidence is what the comparison found, or why there was none, as a clause.
	Evidence string `json:"evidence,omitempty"`
	// Lost counts the requests to the page's own site that failed while the body was rendered.
	Lost int `json:"lost,omitempty"`
}

// RenderOf returns the mode for a page: that of the longest override that sets one, else the source's.
func (s *Source) RenderOf(page weburl.URL) Render {
	mode, longest := s.Render, -1
	for i := range s.Overrides {
		if o := &s.Overrides[i]; o.Render != "" && o.Pattern.Len() > longest && o.Pattern.Match(page.RequestURI()) {
			mode, longest = o.Render, o.Pattern.Len()
		}
	}
	return mode
}
