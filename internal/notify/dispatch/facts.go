package dispatch

import (
	"context"
	"fmt"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/subscription"
)

// foldItems takes the news out of an item's event when all that it says has been told, by whichever
// source. Events are all of the batch, since one that matches nothing still ends the time of a value.
func (d *Dispatcher) foldItems(ctx context.Context, events []event.Event, hits []hit) (map[subscription.Report]int, error) {
	facts, begun, err := d.factsOf(ctx, events, hits)
	if err != nil {
		return nil, err
	}
	reports, err := d.fold(ctx, hits, func(e *event.Event) (stories []string, reporter int64) {
		if stories = facts[e]; e.Type == event.ItemCreated && e.PageID != "" {
			stories = []string{e.Source + " " + e.ItemID}
		}
		return stories, hash(e.Source, e.SourceName)
	})
	return merged(reports, begun), err
}

// factsOf names what each changed item says: that an attribute has a value, and since when. So a source that
// sees a fall late repeats a fact, and a second fall to the same price is a new one.
//
// It also returns what to remember: a report for each attribute and value, which holds the sequence at which
// that last began. Only attributes that somebody has been told of are followed.
func (d *Dispatcher) factsOf(ctx context.Context, events []event.Event, hits []hit) (map[*event.Event][]string, map[subscription.Report]int, error) {
	values := make([][]subscription.Report, len(events))
	var attributes []int64
	for i := range events {
		values[i] = newValues(&events[i])
		for _, value := range values[i] {
			attributes = append(attributes, value.Story)
		}
	}
	known, err := d.store.Reports(ctx, attributes)
	if err != nil {
		return nil, nil, err
	}
	isNews := map[*event.Event]bool{}
	for _, h := range hits {
		isNews[h.event] = isNews[h.event] || h.news
	}
	facts, begun, latest := map[*event.Event][]string{}, map[subscription.Report]int{}, highest(known)
	for i := range events {
		e := &events[i]
		for _, value := range values[i] {
			if latest[value.Story] == 0 && !isNews[e] {
				continue
			}
			if known[value] == 0 || known[value] < latest[value.Story] {
				known[value], latest[value.Story] = int(e.Sequence), int(e.Sequence)
			}
			facts[e], begun[value] = append(facts[e], fmt.Sprint(value, known[value])), known[value]
		}
	}
	return facts, begun, nil
}

// newValues returns each attribute that an item's event changes as a story, with its value as the reporter.
func newValues(e *event.Event) (values []subscription.Report) {
	if e.Type != event.ItemChanged {
		return nil
	}
	place := placeOf(e)
	if place == "" {
		return nil
	}
	// Items share an address where a page has several, and their ids differ between sources.
	item := hash(place, e.Data.Attributes[event.Title], e.Data.Attributes["sku"])
	for name := range e.Data.Previous {
		values = append(values, subscription.Report{Story: hash(item, name), Reporter: hash(e.Data.Attributes[name])})
	}
	if e.Data.Change != (event.Change{}) {
		values = append(values, subscription.Report{Story: hash(item), Reporter: hash(e.Data.Added, e.Data.Removed)})
	}
	return values
}
