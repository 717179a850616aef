package pages

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/freshet/freshet/internal/extract"
	"github.com/freshet/freshet/internal/ingest/items"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

// Item is an item as it was last seen.
type Item struct {
	source.Item
	// ItemID is that of its events; "" for one that is not followed.
	ItemID, Source string
	// Page is the address of the page that owns the item; "" in a feed.
	Page, PageID string
	// Left is when that page stopped listing it, and Removed is true if its source has said that it is deleted.
	Left    time.Time
	Removed bool
	// Prices run from the oldest on.
	Prices []source.Price
}

// Items returns up to limit of the items that a stored page or feed shows, in its order and after the first skip, and how many there are.
func (svc Service) Items(ctx context.Context, address string, skip, limit int) (part []Item, total int, err error) {
	d, found, err := svc.findPage(ctx, service.View, address)
	if err != nil || !found.stored() {
		return nil, 0, err
	}
	records, err := shownItems(ctx, d, found)
	if err != nil {
		return nil, 0, err
	}
	skip = min(max(skip, 0), len(records))
	for _, r := range records[skip:min(skip+limit, len(records))] {
		item, err := itemRecord(ctx, d, &found.source, &r)
		if err != nil {
			return nil, 0, err
		}
		part = append(part, item)
	}
	return part, len(records), nil
}

// shownItems extracts the stored body again, because the archive links an item only to the page that owns it.
func shownItems(ctx context.Context, d *service.Directory, found *located) ([]source.ItemRecord, error) {
	s, c := &found.source, found.copy
	if c.FileType != source.HTMLType && c.FileType != source.FeedType {
		known, err := d.Archive.Content.Items(ctx, s.ID, source.ItemQuery{Owners: []string{c.Key}})
		return known.Records, err
	}
	version, kept, err := d.Archive.Content.Version(ctx, s.ID, c.Key, 0)
	if !kept {
		return nil, err
	}
	in := extract.Input{Body: version.Body, ContentType: version.ContentType, FileType: c.FileType, AcceptFeed: c.FileType == source.FeedType}
	if in.URL, err = weburl.Parse(c.Address); err != nil {
		return nil, err
	}
	if in.Rules, err = extract.RulesOf(&s.Settings); err != nil {
		return nil, err
	}
	document, err := extract.Read(ctx, in)
	if err != nil {
		return nil, err
	}
	view := items.View{Owner: c.Key, Items: document.Items}
	if in.AcceptFeed {
		view.Owner = ""
	}
	return items.Recognise(ctx, d.Archive.Content, s.ID, &view)
}

// Item returns the item of a source that has this itemid. If there is no such source, any that has the item will do.
func (svc Service) Item(ctx context.Context, ref, id string) (Item, error) {
	d, s, err := svc.Source(ctx, service.View, ref)
	holders := []source.Source{s}
	if d != nil && problem.Is(err, problem.NotFound) {
		holders = d.Sources // an old event may name a source that has been renamed since
	} else if err != nil {
		return Item{}, err
	}
	for i := range holders {
		records, err := d.Archive.Content.Item(ctx, holders[i].ID, strings.ToValidUTF8(strings.ReplaceAll(id, "\x00", ""), ""))
		if err != nil {
			return Item{}, err
		} else if len(records) > 0 {
			return itemRecord(ctx, d, &holders[i], &records[0])
		}
	}
	return Item{}, cmp.Or[error](err, errNoItem.With(s.Name, id))
}

func itemRecord(ctx context.Context, d *service.Directory, s *source.Source, r *source.ItemRecord) (item Item, err error) {
	item = Item{Item: r.Item, ItemID: r.ID, Source: s.Name, Page: r.Owner, Left: r.LeftAt, Removed: r.Removed}
	if r.Owner != "" {
		item.PageID = weburl.ID(r.Owner)
	}
	item.Prices, err = d.Archive.Content.Prices(ctx, s.ID, r.ID)
	return source.Redact(s, item), err
}

var errNoItem = problem.Define(problem.NotFound, "no_item", problem.Text{
	EN: "{1} has no item with the id {2:q}", IT: "{1} non ha elementi con l’id {2:q}", RU: "у {1} нет записи с id {2:q}",
})
