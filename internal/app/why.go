package app

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/watch/revisit"
	"github.com/freshet/freshet/internal/weburl"
)

// Explanation is a page's record, with what it means in plain words.
type Explanation struct {
	Page
	// Why says why the page is or is not indexed, Remedy what can be done about it, and Due when
	// it is visited next.
	Why    string `json:"why"`
	Remedy string `json:"remedy,omitempty"`
	Due    string `json:"due"`
	// RenderingWhy says whether it is read in a browser, and on what evidence.
	RenderingWhy string `json:"rendering_why,omitempty"`
}

// Why explains the state of a page. For an address that no run has met, the error says why not.
func (a *App) Why(ctx context.Context, address string) (Explanation, error) {
	d, found, err := a.findPage(ctx, address)
	if err != nil {
		return Explanation{}, err
	}
	if found.page == nil {
		if d.down != nil {
			return Explanation{}, d.down
		}
		page := found.copy.Page()
		found.page = &page
	}
	scope, err := d.scope(ctx, &found.source)
	e := Explanation{Page: pageRecord(&found.source, found.page)}
	e.Why, e.Remedy = explain(&found.source, found.page)
	e.RenderingWhy = explainRendering(&found.source, found.copy)
	e.Due = explainDue(&found.source, &scope, found.page, a.clock.Now())
	return source.Redact(&found.source, e), err
}

// findPage locates a page, or says why no source knows it.
func (a *App) findPage(ctx context.Context, address string) (*directory, *located, error) {
	addresses, err := spellings(address)
	if err != nil {
		return nil, nil, err
	}
	d, err := a.directory(ctx)
	if err != nil {
		return nil, nil, err
	}
	addresses, err = d.unmask(addresses, func(s *source.Source, address weburl.URL) bool {
		found, err := d.lookUp(ctx, *s, address.Key())
		return err != nil || found.page != nil || found.copy != nil // locate reports the error
	})
	if err != nil {
		return nil, nil, err
	}
	found, err := d.locate(ctx, addresses)
	if err == nil && found == nil {
		err = addresses[0].Credentials().RedactError(d.whyUnknown(ctx, addresses[0]))
	}
	return d, found, err
}

func (d *directory) whyUnknown(ctx context.Context, address weburl.URL) error {
	key := address.Key()
	reason := notFoundf("%s belongs to no source: add its site with `freshet crawl %s/`", key, address.Origin())
	near, err := d.onHosts(ctx, d.sources, []string{address.Host()})
	if err != nil {
		return err
	}
	for _, s := range near {
		switch scope := s.scope(); {
		case scope.Contains(address):
			return notFoundf("%s is not known: no link or sitemap of %s has led to it; read it now with `freshet crawl %[1]s`", key, s.Name)
		case scope.OnHost(address) && s.Kind == source.Site:
			reason = notFoundf("%s is outside the scope of %s (%s): change its --include or --exclude to take it in", key, s.Name, scope)
		}
	}
	return reason
}

func explain(s *source.Source, p *source.Page) (why, remedy string) {
	switch p.State {
	case source.Indexed:
		return "It is indexed: its content is in the archive.", ""
	case source.Redirect:
		why = "It redirects to " + p.Target + "."
		if p.Detail != "" {
			why += " " + sentence(p.Detail)
		}
	case source.Failing, source.Paused:
		why = "Its last visit failed: " + p.Detail + "."
		if p.State == source.Paused {
			why = "It is paused because it keeps failing: " + p.Detail + "."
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
		why = "It is not indexed because " + p.Detail + "."
	case source.NoIndex:
		why = "It is not indexed because it asks not to be (noindex)."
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
	case source.Trap:
		why = "It is not indexed because it looks like part of a crawler trap: " + p.Detail + "."
	default:
		why = "It is not indexed: " + cmp.Or(p.Detail, string(p.Reason)) + "."
	}
	if page, err := weburl.Parse(p.Key); err == nil {
		remedy += fmt.Sprintf("To index this one page regardless: `freshet override add %s '%s' --force-index`.", s.Name, page.RequestURI())
	}
	return why, remedy
}

func explainDue(s *source.Source, scope *source.Scope, p *source.Page, now time.Time) string {
	policy := revisit.For(s)
	next := policy.NextVisit(p).Format(time.RFC3339)
	switch {
	case scope.IsEntrance(p.Key):
		return "It is the source's own address, so every run reads it."
	case p.DecidedUnread():
		return "Every run decides this anew, without a request."
	case policy.Due(p, now):
		return "It is due: the next run visits it."
	case p.State == source.Paused:
		return "Its pause ends at " + next + "."
	}
	return "It is next due at " + next + "."
}

func sentence(text string) string { return strings.ToUpper(text[:1]) + text[1:] + "." }
