package structured

import (
	"cmp"
	"slices"
	"strings"

	"github.com/freshet/freshet/internal/weburl"
)

// identify gives the offers that lack them the address and the SKU of the offer or variant that they are from.
func (f *flattener) identify(offers []offer, from *Entity) {
	address, sku := f.resolve(f.first(from, "url")), f.first(from, "sku")
	for i := range offers {
		if offers[i].address.IsZero() {
			offers[i].address = address
		}
		offers[i].sku = cmp.Or(offers[i].sku, sku)
	}
}

// namedVariant returns the offers of the variant that the page's address names, or nil if it singles out none.
func (f *flattener) namedVariant(offers []offer) []offer {
	if len(offers) < 2 || f.URL.IsZero() {
		return nil
	}
	path, query := splitQuery(f.URL)
	allAddressed := !slices.ContainsFunc(offers, func(o offer) bool { return o.address.IsZero() })
	// fit is higher the more of the address an offer's own repeats, and 0 if they disagree.
	fit := func(o offer) int {
		if len(o.amounts) == 0 && o.availability == "" {
			return 0
		}
		ownPath, ownQuery := splitQuery(o.address)
		if ownPath == path && len(ownQuery) > 0 && !slices.ContainsFunc(ownQuery, func(pair string) bool { return !slices.Contains(query, pair) }) {
			return 2 + len(ownQuery)
		}
		if o.sku != "" && slices.ContainsFunc(query, func(pair string) bool { return strings.HasSuffix(pair, "="+o.sku) && isVariantName(pair) }) {
			return 2
		}
		if ownPath == path && len(ownQuery) == 0 && allAddressed && (o.Entity == nil || !o.has("lowprice")) {
			return 1
		}
		return 0
	}
	best := 0
	var named []offer
	for _, o := range offers {
		switch score := fit(o); {
		case score > best:
			best, named = score, []offer{o}
		case score == best && best > 0:
			named = append(named, o)
		}
	}
	if len(named) == len(offers) {
		return nil
	}
	return named
}

func isVariantName(pair string) bool {
	name, _, _ := strings.Cut(strings.ToLower(pair), "=")
	return containsAny(name, "variant", "variation", "sku")
}

// splitQuery returns an address without its query, and the query's pairs.
func splitQuery(address weburl.URL) (path string, pairs []string) {
	if address.IsZero() {
		return "", nil
	}
	path, query, _ := strings.Cut(looseKey(address), "?")
	return strings.TrimSuffix(path, "/"), strings.FieldsFunc(query, func(r rune) bool { return r == '&' })
}
