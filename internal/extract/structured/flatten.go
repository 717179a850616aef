package structured

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/extract/price"
	"github.com/freshet/freshet/internal/extract/when"
)

// flattener turns one entity into attributes.
type flattener struct {
	*assembler
	attributes event.Attributes
	seen       map[[2]string]bool
	path       []*Entity
	values     int
}

func (a *assembler) flatten(e *Entity) event.Attributes {
	f := flattener{assembler: a, attributes: event.Attributes{}, seen: map[[2]string]bool{}, path: []*Entity{e}}
	f.addOffers(e)
	f.path = nil
	f.walk("", e)
	for name, values := range f.attributes {
		if isPrice(name) && f.seen[[2]string{name}] {
			slices.SortFunc(values, price.Compare)
		}
	}
	return f.attributes
}

// add keeps each value of a name once.
func (f *flattener) add(name, value string) {
	if event.Reserved(name) {
		name = event.AttributeName(name)
	}
	if key := [2]string{name, value}; value != "" && !f.seen[key] && f.spend(valueSteps+len(name)/bytesPerStep) {
		f.seen[key] = true
		f.attributes.Add(name, value)
	}
}

func (f *flattener) addAmount(name, amount string) {
	f.seen[[2]string{name}] = true // no value is empty, so this marks the name as one to sort
	f.add(name, amount)
}

// walk takes an entity's own values before those of its parts, so that a limit cuts the least important.
func (f *flattener) walk(prefix string, e *Entity) {
	if slices.Contains(f.path, e) {
		f.add(prefix+"name", f.first(e, "name"))
		return
	}
	if len(f.path) == MaxDepth {
		f.warn(errDeepItem)
		return
	}
	f.path = append(f.path, e)
	defer func() { f.path = f.path[:len(f.path)-1] }()
	for _, nested := range [...]bool{false, true} {
		for _, p := range e.Properties {
			if (p.Entity != nil) != nested {
				continue
			}
			if !f.count() {
				return
			}
			switch {
			case !isDescriptive(p), prefix == "" && (p.Name == "articlebody" || p.Name == "text"):
			case p.Name == "offers" && (prefix == "" || prefix == "offers"): // addOffers orders them
			case !nested:
				f.addValue(prefix, p, e)
			case len(p.Entity.Properties) > 0:
				f.walk(prefix+p.Name, p.Entity)
			case !isBlank(p.Entity.ID):
				f.addValue(prefix, Property{Name: p.Name, Text: cmp.Or(p.Entity.ID, p.Entity.link)}, e)
			}
		}
	}
}

// count reports whether the item may have another value.
func (f *flattener) count() bool {
	if f.values++; f.values == MaxValues+1 {
		f.warn(errManyValues)
	}
	return f.values <= MaxValues && f.spend(1)
}

// isDescriptive is false for a property that leads from a thing to its site, or to whatever is shown next to it.
func isDescriptive(p Property) bool {
	switch p.Name {
	case "mainentityofpage", "breadcrumb", "potentialaction", "isrelatedto", "issimilarto", "speakable", "uid":
		return false
	case "ispartof":
		return p.Entity == nil || p.Entity.role() == thing
	}
	return true
}

func (f *flattener) addValue(prefix string, p Property, owner *Entity) {
	name := prefix + p.Name
	if isPrice(p.Name) {
		// Of an offer's prices, addOffers has chosen those that count.
		if found, ok := f.priceOf(p, owner); ok && name != offersPrice {
			f.addAmount(name, found.Amount)
		}
		return
	}
	text := f.text(p)
	term, isTerm := schemaTerm(text)
	switch {
	case text == "":
	case p.Name == "availability":
		text = availability(cmp.Or(term, text))
	case isTerm:
		text = term
	case p.Name == "itemcondition":
		text = condition(text)
	case p.Name == "pricecurrency":
		text = cmp.Or(price.Code(text, f.Language), text)
	case isAddress(p.Name):
		text = f.absolute(text)
	case isDate(p.Name):
		text = cmp.Or(date(text), text)
	case p.Name == "brand": // so that one query finds a brand, however it is marked up
		f.add(name+"name", text)
	}
	f.add(name, text)
}

func isPrice(name string) bool { return strings.HasSuffix(name, "price") }

func isAddress(name string) bool {
	return strings.HasSuffix(name, "url") || name == "image" || name == "logo" || name == "sameas" || name == "mainentityofpage"
}

func isDate(name string) bool {
	switch name {
	case "validfrom", "validthrough", "validuntil", "pricevaliduntil", "availabilitystarts", "availabilityends", "expires",
		"starttime", "endtime", "doortime", "commenttime":
		return true
	}
	return strings.HasPrefix(name, "date") && name != "dateline" || strings.HasSuffix(name, "date")
}

// date returns a moment in RFC 3339 and UTC, a day as a date alone, or "" for anything else.
func date(text string) string {
	const maxLength = 80
	if len(text) < len("1.1.2027") || len(text) > maxLength {
		return "" // a year or a month is not its first day
	}
	moment, ok := when.Parse(text)
	if !ok {
		return ""
	}
	moment = moment.UTC()
	if !strings.Contains(text, ":") && moment.Equal(moment.Truncate(24*time.Hour)) {
		return moment.Format(time.DateOnly)
	}
	return moment.Format(time.RFC3339)
}
