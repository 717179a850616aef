package pages

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/schedule/revisit"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

// Explanation is a page's record, with what it means in plain words.
type Explanation struct {
	Page
	// Kept is true for a page that has left the index and still has its history.
	Kept bool `json:"kept,omitempty"`
	// Unread says why the text of a stored file was not read, so that it is compared by its bytes.
	Unread string `json:"unread,omitempty"`
	// UnreadCause is the same, to be worded in any language.
	UnreadCause *problem.Problem `json:"-"`
	// Unlinked is true for a stored file that no page of its site links any more.
	Unlinked bool `json:"unlinked,omitempty"`
	// Why says why the page is or is not indexed, Remedy what can be done about it, and Due when
	// it is visited next.
	Why    string `json:"why"`
	Remedy string `json:"remedy,omitempty"`
	Due    string `json:"due"`
	// RenderingWhy says whether it is read in a browser, and on what evidence.
	RenderingWhy   string       `json:"rendering_why,omitempty"`
	RenderingBasis source.Basis `json:"-"`
}

// Why explains the state of a page. For an address that no run has met, the error says why not.
func (svc Service) Why(ctx context.Context, address string) (Explanation, error) {
	d, found, err := svc.findPage(ctx, service.View, address)
	if err != nil {
		return Explanation{}, err
	}
	if found.page == nil && d.Down != nil {
		return Explanation{}, d.Down
	}
	found.page = found.record()
	scope, err := d.Scope(ctx, &found.source)
	e := Explanation{Page: pageRecord(&found.source, found.page), Kept: found.stored() && !found.indexed()}
	e.Why, e.Remedy = explain(&found.source, found.page)
	if e.Kept {
		e.Why += " Its versions are kept until it returns, or for as long as events are."
	}
	if e.UnreadCause = whyUnread(found.copy); e.UnreadCause != nil {
		e.Unread = e.UnreadCause.Error()
		e.Why += " It is compared by its bytes, as " + e.Unread + "."
	}
	if err == nil {
		e.Unlinked, err = isUnlinked(ctx, d, found, &scope)
	}
	if e.Unlinked {
		e.Why += " No page of the site links it any more, so it may have been replaced."
	}
	if e.RenderingWhy = explainRendering(&found.source, found.copy); e.RenderingWhy != "" {
		e.RenderingBasis = found.copy.Rendering.Basis
	}
	e.Due = explainDue(&found.source, &scope, found.page, svc.Clock.Now())
	return source.Redact(&found.source, e), err
}

func explain(s *source.Source, p *source.Page) (why, remedy string) {
	switch p.State {
	case source.Indexed:
		return "It is indexed: its content is in the archive.", ""
	case source.Redirect:
		why = "It redirects to " + p.Target + "."
		if p.Detail != nil {
			why += " " + sentence(p.Detail.Error())
		}
	case source.Failing, source.Paused:
		why = "Its last visit failed: " + p.Detail.Error() + "."
		if p.State == source.Paused {
			why = "It is paused because it keeps failing: " + p.Detail.Error() + "."
		}
		remedy = fmt.Sprintf("Try it again now with `freshet crawl %s`.", p.Key)
	case source.Excluded:
		return explainExclusion(s, p)
	}
	if p.Stored() {
		why += " Its last good content is still in the archive."
	}
	return why, remedy
}

func explainExclusion(s *source.Source, p *source.Page) (why, remedy string) {
	set := "`freshet source set " + s.Name
	switch p.Reason {
	case source.Robots:
		why = "It is not indexed because " + p.Detail.Error() + "."
	case source.NoIndex:
		why = "It is not indexed because it asks not to be (noindex)."
		remedy = "If the site is your own, use " + set + " --noindex ignore`. "
	case source.TooLarge:
		why = fmt.Sprintf("It is not indexed because it is larger than --max-size, which is %s.", s.MaxSize)
		remedy = "Raise the limit with " + set + " --max-size SIZE`. "
	case source.FormatDisabled:
		why = fmt.Sprintf("It is not indexed because it is a file of type %s, which is not in --files.", p.FileType)
		remedy = "Download such files with " + set + " --files " + strings.Join(append([]string{p.FileType}, s.Files...), ",") + "`. "
	case source.Duplicate:
		why = "It is not indexed because it has the same content as " + p.Target + ", which is kept in its place."
	case source.PageLimit:
		why = "It is not indexed because the site already had as many pages as --max-pages allows."
		remedy = "Raise the limit with " + set + " --max-pages N`. "
	case source.OutOfScope:
		why = "It is not indexed because it is outside the scope of " + s.Name + "."
		remedy = "Take it in with " + set + "` and --include or --exclude. "
	case source.Acts:
		why = "It is not requested because its link acts on a page, as one to edit, delete or sign out does."
	case source.Trap:
		why = "It is not indexed because it looks like part of a crawler trap: " + p.Detail.Error() + "."
	default:
		why = "It is not indexed: " + cmp.Or(p.Detail.Error(), string(p.Reason)) + "."
	}
	if page, err := weburl.Parse(p.Key); err == nil {
		remedy += fmt.Sprintf("To index this one page regardless: `freshet override add %s '%s' --force-index`.", s.Name, forcedAs(s, page))
	}
	return why, remedy
}

func explainDue(s *source.Source, scope *source.Scope, p *source.Page, now time.Time) string {
	policy := revisit.For(s)
	next := policy.NextVisit(p).Format(time.RFC3339)
	switch {
	case scope.IsEntrance(p.Key):
		return "It is the source's own address, so every run reads it."
	case p.ExcludedUnfetched():
		return "Every run decides this anew, without a request."
	case policy.Due(p, now):
		return "It is due: the next run visits it."
	case p.State == source.Paused:
		return "Its pause ends at " + next + "."
	case p.Stored() && policy.MaySpare(p):
		return "It is next due at " + next + ", and a spare check may come sooner."
	}
	return "It is next due at " + next + "."
}

func sentence(text string) string { return strings.ToUpper(text[:1]) + text[1:] + "." }

// renderingName is the value of "rendering" in records.
func renderingName(rendered bool) string {
	if rendered {
		return "browser"
	}
	return "static"
}

// explainRendering says how a page's content was read, and on what evidence; "" if it was not.
func explainRendering(s *source.Source, c *source.Copy) string {
	if c == nil || c.FileType != source.HTMLType {
		return ""
	}
	r, how := &c.Rendering, "It is read without a browser"
	if r.Browser {
		how = "It is read in a browser"
	}
	address, _ := weburl.Parse(c.Key)
	var because string
	switch r.Basis {
	case source.ByComparison:
		return fmt.Sprintf("%s. It was read both ways at %s: %s.", how, r.Decided.Format(time.RFC3339), r.Evidence)
	case source.BySetting:
		because = "--render is always"
	case source.BySteps:
		because = "the source has --steps"
	case source.ByRoute:
		because = "only scripts can show a route"
	case source.NeedsBrowser:
		because = "there was none, although it looks empty without its scripts"
	case source.Scriptless:
		because = "it runs no scripts"
	case source.ByInheritance:
		because = r.Evidence
	case source.Undecided:
		return fmt.Sprintf("%s until its next visit, as %s.", how, r.Evidence)
	}
	if because == "" && s.RenderOf(address) == source.RenderNever {
		because = "--render is never"
	}
	return how + ", as " + cmp.Or(because, "there was none at its last visit") + "."
}

// forcedAs names a page for an override: by its path, unless that would be read as another page or as a pattern.
func forcedAs(s *source.Source, page weburl.URL) string {
	if page.Host() != s.URL.Host() || strings.Contains(page.RequestURI(), "*") {
		return page.Key()
	}
	return page.RequestURI()
}
