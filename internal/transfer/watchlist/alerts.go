package watchlist

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/notify/destination"
	"github.com/freshet/freshet/internal/notify/query"
)

// Alert is what an entry's subscription tells, and whom.
type Alert struct {
	// When is a query that narrows the source's events, or "" for all.
	When  string
	To    []destination.Destination
	Muted bool
}

// restock is what a watch of a product tells of.
type restock struct {
	stock                    string
	prices                   bool
	lowest, highest, leastBy float64
}

func readRestock(w fields) restock {
	// Older versions kept these among the watch's own fields.
	r := restock{stock: "in_stock_only", prices: w.flag("follow_price_changes", true), leastBy: w.number("price_change_threshold_percent")}
	if !w.flag("in_stock_only", true) {
		r.stock = "all_changes"
	}
	for _, key := range []string{"restock_settings", "processor_config_restock_diff"} {
		f := fieldsOf(w[key])
		r.stock, r.prices = cmp.Or(f.text("in_stock_processing"), r.stock), f.flag("follow_price_changes", r.prices)
		r.lowest, r.highest = cmp.Or(f.number("price_change_min"), r.lowest), cmp.Or(f.number("price_change_max"), r.highest)
		r.leastBy = cmp.Or(f.number("price_change_threshold_percent"), r.leastBy)
	}
	return r
}

func (r restock) query() string {
	number := func(n float64) string { return strconv.FormatFloat(n, 'f', -1, 64) }
	var reasons, bounds []string
	// The words serve a page in which no product is found.
	const soldOut = "/out of stock|sold out|currently unavailable/"
	noLongerSoldOut := holds(soldOut, "removed")
	canBeBought := anyOf("offersavailability = InStock", "offersavailability = LimitedAvailability", "offersavailability = OnlineOnly", "offersavailability = InStoreOnly")
	switch r.stock {
	case "off":
	case "in_stock_only":
		reasons = append(reasons, allOf(anyOf("changed(offersavailability)", "type = item.created"), canBeBought), noLongerSoldOut)
	default:
		reasons = append(reasons, "changed(offersavailability)", "type = item.created AND has(offersavailability)", noLongerSoldOut, holds(soldOut, "added"))
	}
	if r.prices {
		moved := allOf("changed(offersprice)", "has(offersprice)")
		if r.leastBy > 0 {
			moved = anyOf("dropped(offersprice, "+number(r.leastBy)+"%)", "rose(offersprice, "+number(r.leastBy)+"%)")
		}
		if r.lowest > 0 {
			bounds = append(bounds, "offersprice < "+number(r.lowest))
		}
		if r.highest > 0 {
			bounds = append(bounds, "offersprice > "+number(r.highest))
		}
		reasons = append(reasons, allOf(moved, anyOf(bounds...)))
	}
	return cmp.Or(anyOf(reasons...), "NOT *")
}

func anyOf(conditions ...string) string { return joined(" OR ", conditions) }
func allOf(conditions ...string) string { return joined(" AND ", conditions) }

func joined(operator string, conditions []string) string {
	if conditions = slices.DeleteFunc(conditions, func(c string) bool { return c == "" }); len(conditions) > 1 {
		return "(" + strings.Join(conditions, operator) + ")"
	}
	return strings.Join(conditions, "")
}

func (e *Entry) addAlert(w fields, r *rules, stock restock) {
	a := Alert{Muted: r.muted}
	a.When = e.textConditions(w, r)
	switch processor := w.text("processor"); processor {
	case "", "text_json_diff":
	case "restock_diff":
		if a.When != "" {
			e.notef("its triggers were left out, as it watches stock and price")
		}
		a.When = stock.query()
		e.notef("stock and price come from the page's product data: check with `freshet extract` that it has some")
	default:
		e.notef("the processor %s was left out, so the page's text is watched", processor)
	}
	for _, address := range r.to {
		if strings.HasPrefix(address, "#") {
			continue
		}
		found, notes, err := destination.FromApprise(address)
		if a.To, e.Notes = append(a.To, found...), append(e.Notes, notes...); err != nil {
			e.notef("a notification address was left out: %v", err)
		}
	}
	if a.When != "" || len(a.To) > 0 {
		e.Alert = &a
	}
}

// textConditions says which changes of a page's text are told. Where it cannot say the same as the watch, it tells more and never less.
func (e *Entry) textConditions(w fields, r *rules) string {
	var triggers, conditions []string
	for _, trigger := range r.triggers {
		// An event's text is the main text alone, and a trigger may appear in a box beside it.
		triggers = append(triggers, holds(trigger, "text", "added"))
	}
	if at := slices.Index(triggers, ""); at >= 0 {
		e.notef("trigger_text was left out, as no query says the same as %q: every change is told", r.triggers[at])
	} else {
		conditions = append(conditions, anyOf(triggers...))
	}
	for _, blocker := range r.blockers {
		if condition := holds(blocker, "text"); condition != "" {
			conditions = append(conditions, "NOT "+condition)
		} else {
			e.notef("%q was left out of text_should_not_be_present, as no query says the same", blocker)
		}
	}
	switch added, removed, replaced := w.flag("filter_text_added", true), w.flag("filter_text_removed", true), w.flag("filter_text_replaced", true); {
	case added && removed && replaced:
	case !removed && (added || replaced):
		conditions = append(conditions, "has(added)")
	case !added && removed:
		conditions = append(conditions, "has(removed)")
	default:
		e.notef("filter_text_replaced was left out")
	}
	w.text("conditions_match_logic") // it goes with the conditions, which are named if there are any
	if all := allOf(conditions...); all != "" {
		return allOf("type = "+string(event.PageChanged), all)
	}
	return ""
}

// wordsOnly matches a regular expression that is no more than a choice of phrases.
var wordsOnly = regexp.MustCompile(`^[\pL\pN ,'-]+(\|[\pL\pN ,'-]+)*$`)

// holds is the condition that one of the attributes holds a phrase, or "" if there is none.
func holds(phrase string, attributes ...string) string {
	phrases := []string{phrase}
	if parts := slashed.FindStringSubmatch(phrase); parts != nil {
		if phrases = strings.Split(parts[1], "|"); !wordsOnly.MatchString(parts[1]) {
			return ""
		}
	}
	var conditions []string
	for _, phrase := range phrases {
		for _, attribute := range attributes {
			q, err := query.Build(query.Node{Op: query.Contains, Attribute: attribute, Value: phrase, Prefix: true})
			if err != nil {
				return ""
			}
			conditions = append(conditions, q.String())
		}
	}
	return anyOf(conditions...)
}
