package dashboard

import (
	"cmp"
	"net/url"
	"slices"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/service/events"
	"github.com/freshet/freshet/internal/service/pages"
	"github.com/freshet/freshet/internal/source"
)

type itemCard struct {
	pages.Item
	Title string
	Price source.Price
	Chart *priceChart
	// History has the prices, the latest first.
	History []source.Price
}

func newItemCard(v *visit, item pages.Item) itemCard {
	card := itemCard{
		Item: item, Title: shorten(160, cmp.Or(item.Attributes.First(event.Title), item.Kind)), Price: source.PriceIn(item.Attributes),
		Chart: v.priceChart(item.Prices, v.Clock.Now()), History: slices.Clone(item.Prices),
	}
	slices.Reverse(card.History)
	return card
}

func itemURL(sourceName, id string) string {
	return sourceURL(sourceName) + "/items/" + url.PathEscape(id)
}

func showItem(v *visit) error {
	id := v.r.PathValue("id")
	item, err := v.user.Pages.Item(v.ctx, v.r.PathValue("name"), id)
	if err != nil {
		return orItsEvents(v, err, "itemid", id)
	}
	card := newItemCard(v, item)
	return v.show("item", "sources", card.Title, card)
}

// orItsEvents answers for a page or an item that is no longer kept with what the log still tells of it.
// It passes any other error on.
func orItsEvents(v *visit, cause error, attribute, id string) error {
	if !problem.Is(cause, problem.NotFound) {
		return cause
	}
	q, err := events.BuildQuery(events.QueryNode{Op: "=", Attribute: attribute, Value: id})
	if err != nil {
		return cause
	}
	recent, err := v.user.Events.Recent(v.ctx, events.RecentRequest{Query: q.Text, Baseline: true, Limit: rowsAPage})
	if len(recent.Events) == 0 {
		return cmp.Or(err, cause)
	}
	return v.show("gone", "events", v.t("No longer kept"), recent.Events)
}
