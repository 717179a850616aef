package structured

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/source"
)

// maxCompared bounds the drafts with the same name or address that a new one is compared with.
const maxCompared = 8

// assembler makes items of a page's entities.
type assembler struct {
	*display
	self *Entity // see openGraph
}

// assemble makes one item of each thing. The candidates come with the most reliable syntax first.
func (a *assembler) assemble(candidates []candidate) []source.Item {
	drafts := a.mergeAll(candidates)
	drafts = a.chooseMain(drafts)
	if d := a.unmarkedProduct(drafts); d != nil {
		// A main item can only be an article element that wraps the product.
		drafts = slices.Insert(slices.DeleteFunc(drafts, func(other *draft) bool { return other.Main }), 0, d)
	}
	items := make([]source.Item, 0, len(drafts))
	shared := map[string]int{}
	for _, d := range drafts {
		shared[addressKey(d)]++
	}
	for _, d := range drafts {
		if isProduct(d.Kind) {
			a.addShownOffer(d)
		}
		if d.Attributes.First(event.Title) == "" && d.Text == "" && d.Attributes.First(offersPrice) == "" && !d.Main {
			continue
		}
		if d.Attributes.First(event.Language) == "" {
			d.Attributes.Add(event.Language, a.Language)
		}
		switch {
		case d.Main:
			d.Attributes.Add(event.ObjectURL, cmp.Or(a.URL.String(), a.Canonical.String(), d.address.String()))
		case shared[addressKey(d)] == 1 && (!a.isThisPage(d.address) || d.address.Fragment() != ""):
			d.Attributes.Add(event.ObjectURL, withFragment(d.address.String(), d.address))
		}
		items = append(items, d.Item)
	}
	if len(items) == 0 {
		return nil
	}
	return items
}

func (a *assembler) mergeAll(candidates []candidate) []*draft {
	var drafts []*draft
	index := map[string][]*draft{}
	for _, c := range candidates {
		d := a.newDraft(c)
		if a.steps < 0 { // it is incomplete
			break
		}
		keys := keysOf(d)
		if known := findSame(d, keys, index); known != nil {
			known.merge(d)
			d = known
		} else if len(drafts) == MaxItems {
			a.warn(errManyItems)
			break
		} else {
			drafts = append(drafts, d)
		}
		for _, key := range keys {
			if len(index[key]) < maxCompared && !slices.Contains(index[key], d) {
				index[key] = append(index[key], d)
			}
		}
	}
	return drafts
}

func addressKey(d *draft) string {
	if d.address.IsZero() {
		return ""
	}
	return withFragment(looseKey(d.address), d.address)
}

// keysOf returns what two drafts of one thing may have in common, the best evidence first.
func keysOf(d *draft) []string {
	var keys []string
	if d.node != 0 {
		keys = append(keys, "element "+strconv.Itoa(int(d.node)))
	}
	for _, key := range [...][2]string{{"id ", d.ID}, {"sku ", d.Attributes.First("sku")}, {"address ", addressKey(d)}, {"name ", d.name}} {
		if key[1] != "" {
			keys = append(keys, key[0]+key[1])
		}
	}
	return keys
}

func findSame(d *draft, keys []string, index map[string][]*draft) *draft {
	for _, key := range keys {
		for _, known := range index[key] {
			if strings.HasPrefix(key, "element ") || areSame(known, d) {
				return known
			}
		}
	}
	return nil
}

// areSame decides about two drafts that have a key in common.
func areSame(known, d *draft) bool {
	if !areAlike(known.Kind, d.Kind) || differ(addressKey(known), addressKey(d)) || known.differs(d, "sku") {
		return false
	}
	if !slices.Contains(known.formats, d.Format) {
		return !differ(day(known), day(d))
	}
	// One syntax does repeat a thing, as when a plug-in adds its ratings, but never with other facts.
	for name := range d.Attributes {
		switch name {
		case "description", event.Summary, "image", event.ImageURL, "url", "offersurl":
			if addressKey(d) != "" {
				continue
			}
		}
		if known.differs(d, name) {
			return false
		}
	}
	return !differ(known.ID, d.ID) && (addressKey(d) != "" || !differ(known.Text, d.Text))
}

func day(d *draft) string {
	start := d.Attributes.First("startdate")
	return start[:min(len(start), len("2027-01-05"))]
}

func differ(a, b string) bool { return a != "" && b != "" && a != b }

func (d *draft) differs(other *draft, name string) bool {
	return differ(d.Attributes.First(name), other.Attributes.First(name))
}

// areAlike reports whether one thing can be of both kinds.
func areAlike(a, b string) bool {
	return a == b || a == event.KindEntry || b == event.KindEntry || isProduct(a) && isProduct(b) ||
		roleOf(a) == writing && roleOf(b) == writing || strings.HasSuffix(a, "Event") && strings.HasSuffix(b, "Event")
}

// merge fills in what only a less reliable draft says.
func (d *draft) merge(other *draft) {
	hasPrice := d.Attributes.First(offersPrice) != ""
	otherCurrency := d.differs(other, offersCurrency)
	for name, values := range other.Attributes {
		if _, known := d.Attributes[name]; !known && (!hasPrice || !otherCurrency || !isPrice(name)) {
			d.Attributes[name] = values
		}
	}
	if !hasPrice && otherCurrency && d.Attributes.First(offersPrice) != "" { // a price keeps its own currency
		d.Attributes[offersCurrency] = other.Attributes[offersCurrency]
	}
	if d.address.IsZero() {
		d.address = other.address
	}
	// The text of an article element holds prices, counters and buttons, so it stands only for a piece of writing.
	if !other.weak || roleOf(d.Kind) == writing {
		d.Text = cmp.Or(d.Text, other.Text)
	}
	d.ID, d.name, d.node = cmp.Or(d.ID, other.ID), cmp.Or(d.name, other.name), cmp.Or(d.node, other.node)
	d.declared, d.weak = d.declared || other.declared, d.weak && other.weak
	if !slices.Contains(d.formats, other.Format) {
		d.formats = append(d.formats, other.Format)
	}
}
