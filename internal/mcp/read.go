package mcp

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/service/pages"
	"github.com/freshet/freshet/internal/service/sources"
	"github.com/freshet/freshet/internal/source"
)

const (
	maxResults = 50
	// partBytes is about 3,000 tokens of English.
	partBytes = 12_000
	// maxPrices is how many of an item's latest prices are given.
	maxPrices = 100
)

type searchInput struct {
	Query  string `json:"query" jsonschema:"Words that must all occur; they are not stemmed. Also \"a phrase\", start*, this OR that, -without."`
	Source string `json:"source,omitempty" jsonschema:"Only this source, by its name."`
	Limit  int    `json:"limit,omitempty" jsonschema:"Up to 50. Default: 10."`
	Cursor string `json:"cursor,omitempty" jsonschema:"From the answer before, for more."`
}

func search(ctx context.Context, a *app.App, in searchInput, out *answer) error {
	// Without a server, the first search after a crawl builds the index. Each try waits for it a little.
	const tries = 10
	request := pages.SearchRequest{Query: in.Query, Source: in.Source, Cursor: in.Cursor, Limit: limitOf(in.Limit, 10)}
	results, err := a.Pages.Search(ctx, request)
	for n := 1; n < tries && err == nil && results.Indexing; n++ {
		results, err = a.Pages.Search(ctx, request)
	}
	for _, hit := range results.Items {
		var snippet strings.Builder
		for _, span := range hit.Snippet {
			snippet.WriteString(span.Text)
		}
		out.quote("%s (%s, %s)\n%s\n%s\n", cmp.Or(clip(hit.Title, 200), "Untitled"), hit.Kind, hit.Source, hit.URL, &snippet)
	}
	if len(results.Items) == 0 {
		out.note("Nothing was found. Try fewer words, or the start of one, as in grant*.")
	}
	if results.Next != "" {
		out.note("For more, pass cursor %q.", results.Next)
	}
	if results.Indexing {
		out.note("The index is still catching up, so there may be more.")
	}
	return err
}

type pageInput struct {
	URL    string `json:"url" jsonschema:"The page's address."`
	Source string `json:"source,omitempty" jsonschema:"The source whose copy is meant, where several watch the page."`
	Part   int    `json:"part,omitempty" jsonschema:"Which part of a long page. Default: 1."`
	Full   bool   `json:"full,omitempty" jsonschema:"Also the header, menus and footer, where a site's address and hours often stand."`
}

func getPage(ctx context.Context, a *app.App, in pageInput, out *answer) error {
	page, err := a.Pages.Of(in.Source).Content(ctx, in.URL, pages.ContentOptions{Markdown: true, Full: in.Full})
	if err != nil {
		return err
	}
	all, n := parts(page.Text, partBytes), cmp.Or(in.Part, 1)
	if n < 1 || n > len(all) {
		return source.Invalidf("there is no part %d: the page has %d", n, len(all))
	}
	out.quote("%s\n%s\n\n%s", page.Title, page.URL, all[n-1])
	if out.note("Version %d, first seen %s.", page.Version, stamp(page.Seen)); len(all) > 1 {
		out.note("This is part %d of %d.", n, len(all))
	}
	if why, err := a.Pages.Of(page.Source).Why(ctx, page.URL); err == nil && why.State != source.Indexed {
		out.note("This copy may be out of date: the page is now %s (%s).", why.State, why.Reason)
	}
	return nil
}

type priceInput struct {
	URL    string `json:"url" jsonschema:"The address of the product's page."`
	Source string `json:"source,omitempty" jsonschema:"The source whose copy is meant, where several watch the page."`
	Title  string `json:"title,omitempty" jsonschema:"A part of the product's title, on a page that has several."`
}

func priceHistory(ctx context.Context, a *app.App, in priceInput, out *answer) error {
	items, total, err := a.Pages.Of(in.Source).Items(ctx, in.URL, 0, service.MaxListLimit)
	if total > len(items) {
		out.note("Only the first %d of the page's %d items were looked at.", len(items), total)
	}
	for _, item := range items {
		title := item.Attributes.First(event.Title)
		if len(item.Prices) == 0 || !strings.Contains(strings.ToLower(title), strings.ToLower(in.Title)) {
			continue
		}
		if out.quoted.Len() > partBytes {
			out.note("There are more products: give a title.")
			break
		}
		out.quote("\n%s\n%s", clip(title, 200), cmp.Or(item.Attributes.First(event.ObjectURL), in.URL))
		if earlier := len(item.Prices) - maxPrices; earlier > 0 {
			item.Prices = item.Prices[earlier:]
			out.quote("(%d earlier prices are left out)", earlier)
		}
		for _, price := range item.Prices {
			out.quote("from %s: %s %s", stamp(price.Time), price.Amount, price.Currency)
		}
	}
	if out.quoted.Len() == 0 {
		out.note("No such product with a price is known on this page. If it is a listing, give the product's own address.")
	}
	return err
}

type sourcesInput struct {
	Filter string `json:"filter,omitempty" jsonschema:"Only those with this text in their name, address or organisation."`
	Cursor string `json:"cursor,omitempty" jsonschema:"From the answer before, for more."`
}

func listSources(ctx context.Context, a *app.App, in sourcesInput, out *answer) error {
	all, err := a.Sources.Summaries(ctx, in.Filter)
	if err != nil {
		return err
	}
	// The failing ones come first, as their silence means nothing.
	failing := 0
	for i := range all {
		if all[i].Condition == sources.ConditionFailing {
			failing++
		}
	}
	part, err := service.Paginate(all, func(s sources.Summary) string {
		return fmt.Sprint(s.Condition != sources.ConditionFailing, " ", s.Name)
	}, in.Cursor, maxResults)
	for _, s := range part.Items {
		line := fmt.Sprintf("%s (%s) %s: %s", s.Name, s.Kind, s.URL, s.Condition)
		if s.Ended != nil && !s.Ended.Finished.IsZero() {
			line += ", last run " + stamp(s.Ended.Finished)
		}
		if s.Cause != nil {
			line += ": " + clip(wording.Text(s.Cause), 300)
		}
		out.quote("%s", line)
	}
	if out.note("Sources: %d, of which failing: %d.", len(all), failing); part.Next != "" {
		out.note("For more, pass cursor %q.", part.Next)
	}
	return err
}
