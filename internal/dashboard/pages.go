package dashboard

import (
	"cmp"
	"mime"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/service/pages"
	"github.com/freshet/freshet/internal/service/sources"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

const maxShownBlocks = 2000

// column is a heading of the list of pages, which sorts by it.
type column struct {
	Label, Link string
	// Sort is the value of aria-sort; "" for a column that the list is not sorted by.
	Sort string
}

func showPages(v *visit) error {
	head, err := newSourceHead(v, "pages")
	if err != nil {
		return err
	}
	sort := v.value("sort")
	order, descending := strings.CutPrefix(sort, "-")
	search := pages.PageSearch{
		Text: v.value("q"), State: source.State(v.value("state")), Reason: source.Reason(v.value("reason")),
		Order: source.PageOrder(order), Descending: descending,
	}
	list, err := v.user.Pages.Find(v.ctx, head.Name, search, v.value("cursor"), rowsAPage)
	var problem string
	if isDown(err) {
		_, problem = v.explain(err) // the request was in order
	} else if err != nil {
		problem = v.problem(err)
	}
	heading := func(label string, by source.PageOrder) column {
		c, down := column{Label: label}, by != source.ByAddress
		if by == search.Order {
			if c.Sort, down = "ascending", !descending; descending {
				c.Sort = "descending"
			}
		}
		if c.Link = v.with("cursor", "", "sort", string(by)); down {
			c.Link = v.with("cursor", "", "sort", "-"+string(by))
		}
		return c
	}
	return v.show("pages", "sources", head.Name, struct {
		Head                             sourceHead
		Text, State, Reason, Sort        string
		Pages                            []pages.Page
		Problem                          string
		Pager                            pager
		Address, Visited, Modified, Size column
	}{
		head, search.Text, string(search.State), string(search.Reason), sort, list.Items, problem, v.pager(list.Next),
		heading(v.t("Page"), source.ByAddress), heading(v.t("Last visited"), source.ByVisit),
		heading(v.t("Last modified"), source.ByModification), heading(v.t("Size"), source.BySize),
	})
}

type pageScreen struct {
	pages.Explanation
	Tab string
	// Known is false while the catalog, which has the page's state, is down.
	Known    bool
	Head     sourceHead
	Override *sources.Override

	// Asked is the version that the address names; "" follows the latest.
	Asked   string
	IsDue   bool
	History []pages.Diff
	Chosen  pages.Diff
	Rows    []diffRow

	Passages []passage
	Cut      bool

	Items     []itemCard
	ItemCount int
	Pager     pager
	// Visit tells what came of the run that the address names.
	Visit notice
}

// passage is a run of blocks of one part.
type passage struct {
	Part   pages.Part
	Blocks []pages.Block
}

// Text runs the blocks together.
func (p passage) Text() string {
	texts := make([]string, len(p.Blocks))
	for i, b := range p.Blocks {
		texts[i] = b.Text
	}
	return strings.Join(texts, " · ")
}

// copiesFor is the service for the source that the request names. An old event may name one that has been renamed
// since, which is passed over.
func copiesFor(v *visit) pages.Service {
	name := v.value("source")
	if _, _, err := v.user.Pages.Source(v.ctx, service.View, name); problem.Is(err, problem.NotFound) && v.r.Method == http.MethodGet {
		name = ""
	}
	return v.user.Pages.Of(name)
}

// askedPage returns the address of the page that the request names. It may hold a credential, and is not for showing.
func askedPage(v *visit) (string, error) {
	address, id := v.value("url"), v.value("id")
	if id != "" && (address == "" || strings.Contains(address, weburl.Mask)) {
		return v.user.Pages.Address(v.ctx, id)
	}
	return address, nil
}

func showPage(v *visit) error {
	id := v.value("id")
	if address, err := weburl.Parse(v.value("url")); id == "" && err == nil {
		id = weburl.ID(address.Key())
	}
	return orItsEvents(v, showKnownPage(v), "pageid", id)
}

func showKnownPage(v *visit) error {
	address, err := askedPage(v)
	if err != nil {
		return err
	}
	p := &pageScreen{Tab: v.value("tab")}
	if err := fillState(v, p, address); err != nil {
		return err
	}
	if p.Head.Summary, err = v.user.Sources.Summary(v.ctx, p.Source); err != nil {
		return err
	}
	// Again, or a run that ended in between would pass for one that the screen already shows.
	if err := fillState(v, p, address); err != nil {
		return err
	}
	if p.Override, err = overrideOf(v, &p.Page); err != nil {
		return err
	}
	p.IsDue, p.Visit = !p.NextVisit.After(v.Clock.Now()), visitOutcome(v, p)
	if p.Stored || p.Kept {
		if err := fillContent(v, p, address); err != nil {
			return err
		}
	}
	return v.show("page", "sources", cmp.Or(p.Title, bare(p.URL)), p)
}

// fillState makes do with the archive while the catalog is down.
func fillState(v *visit, p *pageScreen, address string) (err error) {
	p.Explanation, err = copiesFor(v).Why(v.ctx, address)
	if p.Known = err == nil; !isDown(err) {
		return err
	}
	content, err := copiesFor(v).Content(v.ctx, address, pages.ContentOptions{Raw: true})
	p.Page = pages.Page{URL: content.URL, Source: content.Source, Title: content.Title, ContentType: content.ContentType, Stored: true}
	return err
}

func fillContent(v *visit, p *pageScreen, address string) (err error) {
	if p.History, err = copiesFor(v).Versions(v.ctx, address); err != nil || len(p.History) == 0 {
		return err
	}
	p.Chosen = p.History[0]
	if asked := askedVersion(v); asked != nil {
		if at := slices.IndexFunc(p.History, asked); at >= 0 {
			p.Chosen, p.Asked = p.History[at], strconv.Itoa(p.History[at].Version)
		} else {
			v.notice = notice{v.t("That version is no longer kept. This is the latest."), warn}
		}
	}
	skip, _ := strconv.Atoi(v.value("cursor"))
	items, total, err := copiesFor(v).Items(v.ctx, address, skip, rowsAPage)
	if p.ItemCount = total; err != nil {
		return err
	}
	if p.Tab == "" && p.Chosen.Diff == "" && !p.Chosen.HasDifferences {
		p.Tab = "text"
	}
	switch p.Tab {
	case "text":
		blocks, err := copiesFor(v).Blocks(v.ctx, address, p.Chosen.Version)
		p.Passages, p.Cut = passages(blocks[:min(len(blocks), maxShownBlocks)]), len(blocks) > maxShownBlocks
		return err
	case "items":
		for _, item := range items {
			p.Items = append(p.Items, newItemCard(v, item))
		}
		if p.Pager = v.pager(""); skip+rowsAPage < total {
			p.Pager = v.pager(strconv.Itoa(skip + rowsAPage))
		}
	default:
		p.Tab, p.Rows = "changes", sideBySide(p.Chosen.Words())
		p.Chosen, err = copiesFor(v).DiffAll(v.ctx, address, p.Chosen.Version)
		return err
	}
	return nil
}

// askedVersion picks, from the latest back, the version that the address names by its number or by the
// time of an event. It is nil if the address names none.
func askedVersion(v *visit) func(pages.Diff) bool {
	if number, _ := strconv.Atoi(v.value("version")); number != 0 {
		return func(d pages.Diff) bool { return d.Version == number }
	}
	if at, err := strconv.ParseInt(v.value("at"), 10, 64); err == nil {
		return func(d pages.Diff) bool { return d.Seen.Unix() <= at }
	}
	return nil
}

func passages(blocks []pages.Block) (all []passage) {
	for _, b := range blocks {
		if len(all) == 0 || all[len(all)-1].Part != b.Part {
			all = append(all, passage{Part: b.Part})
		}
		last := &all[len(all)-1]
		last.Blocks = append(last.Blocks, b)
	}
	return all
}

// downloadPage gives the stored bytes as a file that no browser opens in this origin.
func downloadPage(v *visit) error {
	number, _ := strconv.Atoi(v.value("version"))
	address, err := askedPage(v)
	if err != nil {
		return err
	}
	content, err := copiesFor(v).Content(v.ctx, address, pages.ContentOptions{Raw: true, Version: number})
	if err != nil {
		return err
	}
	name, _, _ := strings.Cut(bare(content.URL), "?")
	header := v.w.Header()
	header.Set("Content-Type", "application/octet-stream")
	header.Set("Content-Disposition", cmp.Or(mime.FormatMediaType("attachment", map[string]string{"filename": path.Base(name)}), "attachment"))
	header.Set("Content-Security-Policy", "sandbox; default-src 'none'")
	_, _ = v.w.Write(content.Body) // the browser has gone
	return nil
}

func setRevisit(v *visit) error {
	window, err := v.duration("revisit")
	if err == nil {
		_, err = v.user.Sources.AddOverride(v.ctx, v.value("source"), v.value("url"), source.Override{Revisit: window})
	}
	if err != nil {
		return err
	}
	return v.back(pageURL(v.value("source"), v.value("url")), v.t("Saved. It applies from the next run."))
}

func forgetPage(v *visit) error {
	address, err := askedPage(v)
	if err == nil {
		_, err = copiesFor(v).Forget(v.ctx, address)
	}
	if err != nil {
		return err
	}
	return v.done(sourceURL(v.value("source"))+"/pages", v.t("The page is erased."))
}
