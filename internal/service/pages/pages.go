// Package pages shows and searches what is stored of pages, and reads a page without storing it.
package pages

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/freshet/freshet/internal/paging"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/schedule/revisit"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/catalog"
	"github.com/freshet/freshet/internal/weburl"
)

// Service acts for one caller.
type Service struct {
	service.Access
	// within names the source whose copy of a page is meant, or is empty.
	within string
}

// Of returns the service with each address standing for the copy that one source has. "" names no source.
func (svc Service) Of(ref string) Service {
	svc.within = ref
	return svc
}

// Page is a page as users see it.
type Page struct {
	ID     string       `json:"id"`
	Source string       `json:"source"`
	URL    string       `json:"url"`
	State  source.State `json:"state"`
	// Stored is true if the archive holds the page's content.
	Stored bool          `json:"stored"`
	Reason source.Reason `json:"reason,omitempty"`
	// Detail is the rule or the error behind Reason, and Problem the same for wording it otherwise.
	Detail           string            `json:"detail,omitempty"`
	Problem          *problem.Problem  `json:"-"`
	DuplicateOf      string            `json:"duplicate_of,omitempty"`
	RedirectsTo      string            `json:"redirects_to,omitempty"`
	FoundOn          string            `json:"found_on,omitempty"`
	Status           int               `json:"status,omitempty"`
	ContentType      string            `json:"content_type,omitempty"`
	Title            string            `json:"title,omitempty"`
	Size             int64             `json:"size,omitempty"`
	Versions         int               `json:"versions"`
	LastVisited      time.Time         `json:"last_visited,omitzero"`
	LastModified     time.Time         `json:"last_modified,omitzero"`
	LastModifiedFrom source.DateOrigin `json:"last_modified_from,omitempty"`
	NextVisit        time.Time         `json:"next_visit,omitzero"`
	Failures         int               `json:"failures"`
	Blocks           int               `json:"blocks"`
	Rendering        string            `json:"rendering,omitempty"`
}

func pageRecord(s *source.Source, p *source.Page) Page {
	record := Page{
		ID: weburl.ID(p.Key), Source: s.Name, URL: p.Key, State: p.State, Stored: p.Stored(), Reason: p.Reason,
		Detail: p.Detail.Error(), Problem: p.Detail, FoundOn: p.FoundOn, Status: p.Status, ContentType: p.ContentType, Title: p.Title, Size: p.Size,
		Versions: p.Versions, LastVisited: p.LastVisited, NextVisit: revisit.For(s).NextVisit(p),
		Failures: p.Failures, Blocks: p.Blocks,
	}
	record.LastModified, record.LastModifiedFrom = p.LastModified()
	switch {
	case p.State == source.Redirect:
		record.RedirectsTo = p.Target
	case p.Reason == source.Duplicate:
		record.DuplicateOf = p.Target
	}
	if p.Stored() && p.FileType == source.HTMLType {
		record.Rendering = renderingName(p.Rendered)
	}
	return source.Redact(s, record)
}

// All returns a source's pages by address: those in one state, or all if state is empty.
func (svc Service) All(ctx context.Context, ref string, state source.State) (iter.Seq2[Page, error], error) {
	d, s, err := svc.ManagedSource(ctx, service.View, ref)
	if err = cmp.Or(checkState(state), err); err != nil {
		return nil, err
	}
	read := func(after string, limit int) ([]source.Page, error) {
		return d.Catalog.PagesAfter(ctx, s.ID, state, after, limit)
	}
	return func(yield func(Page, error) bool) {
		for p, err := range paging.All("", read, func(p *source.Page) string { return p.Key }) {
			if err != nil {
				yield(Page{}, err)
			} else if !yield(pageRecord(&s, p), nil) {
				return
			}
		}
	}, nil
}

func checkState(state source.State) error {
	if !slices.Contains([]source.State{"", source.Indexed, source.Excluded, source.Failing, source.Paused, source.Redirect}, state) {
		return source.NotOneOf("state", string(state), "indexed", "excluded", "failing", "paused", "redirect")
	}
	return nil
}

// List returns one page of the results of All.
func (svc Service) List(ctx context.Context, ref string, state source.State, cursor string, limit int) (service.Listing[Page], error) {
	list := service.Listing[Page]{Items: []Page{}}
	after, badCursor := service.DecodeCursor(cursor)
	d, s, err := svc.ManagedSource(ctx, service.View, ref)
	if err = cmp.Or(err, checkState(state), badCursor); err != nil {
		return list, err
	}
	limit = service.ListLimit(limit)
	pages, err := d.Catalog.PagesAfter(ctx, s.ID, state, s.Credentials().Restore(after), limit+1)
	if len(pages) > limit {
		pages, list.Next = pages[:limit], service.EncodeCursor(source.Redact(&s, pages[limit-1].Key))
	}
	for i := range pages {
		list.Items = append(list.Items, pageRecord(&s, &pages[i]))
	}
	return list, err
}

// Address returns the address of the page with an id. It is not masked, so it is for passing on and not for showing.
func (svc Service) Address(ctx context.Context, id string) (string, error) {
	d, err := svc.ManagedDirectory(ctx, service.View)
	if err != nil {
		return "", err
	}
	pages, err := d.Catalog.PagesWithID(ctx, id)
	if err != nil {
		return "", err
	}
	for _, p := range pages {
		if slices.ContainsFunc(d.Sources, func(s source.Source) bool { return s.ID == p.Source }) {
			return p.Key, nil
		}
	}
	return "", errNoPageID.With(id)
}

const maxSearchWords, maxSearchBytes = 8, 2048

// PageSearch picks some of a source's pages and orders them. Each filter that is empty lets all through.
type PageSearch struct {
	// Text holds words that must all occur, each in the address or the title.
	Text       string
	State      source.State
	Reason     source.Reason
	Order      source.PageOrder
	Descending bool
}

// Find lists the pages of a source that a search picks.
func (svc Service) Find(ctx context.Context, ref string, search PageSearch, cursor string, limit int) (service.Listing[Page], error) {
	list := service.Listing[Page]{Items: []Page{}}
	position, wrongCursor := service.DecodeCursor(cursor)
	d, s, err := svc.ManagedSource(ctx, service.View, ref)
	if err = cmp.Or(err, checkState(search.State), wrongCursor); err != nil {
		return list, err
	}
	wanted := catalog.PageSearch{
		Words: strings.Fields(search.Text), State: search.State, Reason: search.Reason, Order: search.Order, Descending: search.Descending,
	}
	rank, key, _ := strings.Cut(cmp.Or(position, "0"), " ")
	wanted.AfterKey = s.Credentials().Restore(key)
	wanted.AfterRank, err = strconv.ParseInt(rank, 10, 64)
	given := search.Text + string(search.Reason) + key
	switch {
	case err != nil:
		return list, service.BadCursor(cursor)
	case !slices.Contains([]source.PageOrder{source.ByAddress, source.ByVisit, source.ByModification, source.BySize}, search.Order):
		return list, source.Invalidf("pages cannot be sorted by %q: use visited, modified or size", search.Order)
	case len(wanted.Words) > maxSearchWords || len(search.Text) > maxSearchBytes || !utf8.ValidString(given) || strings.ContainsRune(given, 0):
		return list, errPageSearch.With(maxSearchWords, maxSearchBytes)
	}
	limit = service.ListLimit(limit)
	pages, err := d.Catalog.FindPages(ctx, s.ID, wanted, limit+1)
	if len(pages) > limit {
		last := &pages[limit-1]
		pages, list.Next = pages[:limit], service.EncodeCursor(strconv.FormatInt(search.Order.Rank(last), 10)+" "+source.Redact(&s, last.Key))
	}
	for i := range pages {
		record := pageRecord(&s, &pages[i])
		// A match in a credential would let it be guessed letter by letter.
		shown := strings.ToLower(record.URL + " " + record.Title)
		if record.URL == pages[i].Key || !slices.ContainsFunc(wanted.Words, func(word string) bool { return !strings.Contains(shown, strings.ToLower(word)) }) {
			list.Items = append(list.Items, record)
		}
	}
	return list, err
}

// Forget erases a page's stored content and versions at once. It returns the page's address as it may be shown.
func (svc Service) Forget(ctx context.Context, address string) (string, error) {
	d, found, err := svc.findPage(ctx, service.Edit, address)
	if err != nil {
		return "", err
	} else if d.Down != nil {
		return "", d.Down
	}
	key := found.record().Key
	return source.Redact(&found.source, key), svc.Runner.Forget(ctx, &d.Pair, &found.source, key)
}

var (
	errNoPageID   = problem.Define(problem.NotFound, "no_page_id", problem.Text{EN: "no page has the id {1:q}", IT: "nessuna pagina ha l’id {1:q}", RU: "нет страницы с id {1:q}"})
	errPageSearch = problem.Define(problem.Invalid, "page_search", problem.Text{
		EN: "a search for pages is plain text of up to {1} words and {2} bytes",
		IT: "la ricerca di pagine è un testo di al massimo {1} parole e {2} byte",
		RU: "поиск страниц — это текст не длиннее {1} слов и {2} байт",
	})
)
