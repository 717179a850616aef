package structured

import (
	"cmp"
	"slices"
	"strings"

	"github.com/freshet/freshet/internal/extract/price"
	"github.com/freshet/freshet/internal/weburl"
)

const (
	offersPrice        = "offersprice"
	offersCurrency     = "offerspricecurrency"
	offersAvailability = "offersavailability"
)

// offer is an entity that may name a price.
type offer struct {
	*Entity
	amounts                []string // lowest first
	currency, availability string
	// label orders the offers of one price.
	label string
	// own is false for an item or a variant that carries the properties of an offer itself.
	own bool
	// address is that of the offer, or of the variant that makes it; sku likewise.
	address weburl.URL
	sku     string
}

// addOffers flattens an item's offers from the cheapest up, so that their order on the page does not matter.
func (f *flattener) addOffers(item *Entity) {
	offers := f.appendOffers(nil, item, false, map[*Entity]bool{})
	if named := f.namedVariant(offers); named != nil {
		offers, item.narrowed = named, true
	}
	slices.SortStableFunc(offers, func(a, b offer) int {
		if len(a.amounts) == 0 || len(b.amounts) == 0 {
			return cmp.Or(cmp.Compare(len(b.amounts), len(a.amounts)), cmp.Compare(a.label, b.label))
		}
		return cmp.Or(price.Compare(a.amounts[0], b.amounts[0]), cmp.Compare(a.label, b.label))
	})
	for _, o := range offers {
		for _, amount := range o.amounts {
			f.addAmount(offersPrice, amount)
		}
		f.add(offersCurrency, o.currency)
		f.add(offersAvailability, o.availability)
	}
	for _, o := range offers {
		if o.own {
			f.walk("offers", o.Entity)
		}
	}
	f.values = min(f.values, MaxValues/2) // thousands of offers must not cost an item its name
}

func (f *flattener) appendOffers(offers []offer, e *Entity, own bool, seen map[*Entity]bool) []offer {
	if seen[e] || !f.spend(valueSteps) {
		return offers
	}
	if seen[e] = true; len(seen) > MaxValues {
		f.warn(errManyValues)
		return offers
	}
	if own || e.has("price", "lowprice", "pricespecification", "availability") {
		offers = append(offers, f.readOffer(e, own))
	}
	for _, name := range [...]string{"offers", "offerdetails", "hasvariant"} {
		for _, p := range e.all(name) {
			if !f.spend(1) {
				return offers
			}
			if p.Entity != nil {
				before := len(offers)
				offers = f.appendOffers(offers, p.Entity, name != "hasvariant", seen)
				f.identify(offers[before:], p.Entity)
			} else if found, ok := f.priceOf(p, e); ok && found.Alone {
				offers = append(offers, offer{amounts: []string{found.Amount}, currency: price.Code(found.Symbol, f.Language)})
			}
		}
	}
	return offers
}

func (f *flattener) readOffer(e *Entity, own bool) offer {
	o := offer{Entity: e, own: own}
	stock := f.first(e, "availability")
	if refs := e.all("availability"); stock == "" && len(refs) > 0 && refs[0].Entity != nil {
		stock = refs[0].Entity.ID
	}
	term, _ := schemaTerm(stock)
	o.availability = availability(cmp.Or(term, stock))
	f.readAmounts(&o, e, "price")
	f.readAmounts(&o, e, "lowprice")
	// A price for each kilogram or month counts only where there is no other.
	for _, perUnit := range [...]bool{false, true} {
		if len(o.amounts) > 0 {
			break
		}
		for _, p := range e.all("pricespecification") {
			if s := p.Entity; f.spend(1) && s != nil && f.isAskingPrice(s) && s.has("referencequantity") == perUnit {
				f.readAmounts(&o, s, "price")
				f.readAmounts(&o, s, "minprice")
			}
		}
	}
	// Shop systems write 0 for what they cannot sell.
	if isUnavailable(o.availability) || e.has("highprice") && len(o.amounts) > 1 {
		o.amounts = slices.DeleteFunc(o.amounts, func(amount string) bool { return amount == "0" })
	}
	slices.SortFunc(o.amounts, price.Compare)
	o.currency = cmp.Or(f.currencyOf(e), o.currency)
	o.label = strings.Join([]string{o.availability, o.currency, f.first(e, "sku"), f.first(e, "url"), f.first(e, "name")}, "\x00")
	return o
}

func (f *flattener) readAmounts(o *offer, e *Entity, name string) {
	for _, p := range e.all(name) {
		if !f.spend(valueSteps) {
			return
		}
		if found, ok := f.priceOf(p, e); ok {
			o.amounts = append(o.amounts, found.Amount)
			o.currency = cmp.Or(o.currency, f.currencyOf(e), price.Code(found.Symbol, f.Language))
		}
	}
}

// isAskingPrice is false for a former or recommended price, a members' price, and a charge for delivery or payment.
func (a *assembler) isAskingPrice(specification *Entity) bool {
	return !strings.Contains(specification.kind(), "Charge") && !specification.has("validformembertier") &&
		!containsAny(a.first(specification, "pricetype"), "ListPrice", "Strikethrough", "MSRP", "SRP", "RegularPrice", "Minimum")
}

func (a *assembler) currencyOf(e *Entity) string {
	return price.Code(a.first(e, "pricecurrency", "currency"), a.Language)
}

func (a *assembler) priceOf(p Property, owner *Entity) (price.Price, bool) {
	locale := price.Locale{Language: a.Language, Currency: a.currencyOf(owner)}
	if p.shownIn != 0 {
		return price.AskingIn(a.text(p), locale)
	}
	return price.Markup(a.text(p), locale)
}

func isUnavailable(availability string) bool {
	return availability == "OutOfStock" || availability == "SoldOut" || availability == "Discontinued"
}

func condition(text string) string {
	for _, word := range [...]string{"New", "Used", "Refurbished", "Damaged"} {
		if strings.EqualFold(text, word) {
			return word + "Condition"
		}
	}
	return text
}
