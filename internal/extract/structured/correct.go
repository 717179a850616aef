package structured

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/freshet/freshet/internal/extract/htmldoc"
	"github.com/freshet/freshet/internal/extract/price"
)

// addShownOffer reads the price and the stock that the page shows beside a product. They fill in what
// its markup lacks, and replace what they contradict: markup is often left behind by a sale.
func (a *assembler) addShownOffer(d *draft) {
	amounts, stock := d.Attributes[offersPrice], d.Attributes[offersAvailability]
	needsPrice := len(amounts) == 0 || len(amounts) == 1 && amounts[0] == "0"
	if !needsPrice && stock != nil && !d.Main && d.node == 0 {
		return
	}
	s := a.areaOf(d)
	found := s.best()
	code := price.Code(found.Symbol, a.Language)
	switch {
	case found.Amount == "":
	case needsPrice:
		d.Attributes[offersPrice] = []string{found.Amount}
		if code != "" && s.locale.Currency == "" {
			d.Attributes.Add(offersCurrency, code)
		}
	case !differ(code, s.locale.Currency):
		d.Attributes[offersPrice] = s.corrected(amounts, d)
	}
	switch {
	case stock == nil:
		d.Attributes.Add(offersAvailability, s.availability(d))
	case len(stock) > 1 || len(amounts) > 1 || d.narrowed: // the page may show another variant
	case s.showsSoldOut() && !isUnavailable(stock[0]):
		d.Attributes[offersAvailability] = []string{outOfStock}
	case s.stated == inStock && s.stock == inStock && s.button == inStock && stock[0] == outOfStock:
		d.Attributes[offersAvailability] = []string{inStock}
	}
}

// showsSoldOut needs more than a label, which a theme may hold ready and hide: there must be no way to buy either.
func (s *productArea) showsSoldOut() bool {
	return s.button == outOfStock || s.stock == outOfStock && (s.disabled && s.button == "" || s.stated == outOfStock && s.buyButton() == 0)
}

// areaOf searches a product's own element, and on its own page what follows its heading and surrounds its button.
func (d *display) areaOf(product *draft) *productArea {
	s := &productArea{display: d, locale: price.Locale{Language: d.Language, Currency: product.Attributes.First(offersCurrency)}}
	if product.node != 0 {
		s.search(product.node+1, d.Doc.End(product.node))
	}
	if product.Main && (s.best().Amount == "" || s.stock == "") {
		s.searchPage(d.headingOf(product))
	}
	return s
}

// corrected returns the markup's amounts, with the shown price in place of one that the page calls
// former. A lone amount also yields to a price tag if the page shows it nowhere, unless it is a variant's.
func (s *productArea) corrected(amounts []string, d *draft) []string {
	shown := s.best().Amount
	if slices.Contains(amounts, shown) {
		return amounts
	}
	kept := slices.DeleteFunc(slices.Clone(amounts), func(amount string) bool {
		return slices.Contains(s.former, amount) && price.Compare(shown, amount) < 0 && !slices.Contains(s.current, amount) ||
			len(amounts) == 1 && d.Main && !d.narrowed && s.tagged.Symbol != "" && s.isWrong(amount, shown)
	})
	if len(kept) == len(amounts) {
		return amounts
	}
	return slices.SortedFunc(slices.Values(append(kept, shown)), price.Compare)
}

// isWrong is false for amounts so far apart that the shown one is more likely an accessory's or an instalment,
// unless the markup has the same digits: in cents, or as "1.299" for 1299.
func (s *productArea) isWrong(marked, shown string) bool {
	x, _ := strconv.ParseFloat(marked, 64)
	y, _ := strconv.ParseFloat(shown, 64)
	return math.Round(1000*x) == y || (x < 2*y && y < 2*x || x == math.Round(100*y)) && !s.showsAnywhere(marked)
}

// showsAnywhere reports whether any short text of the page has the digits of an amount's whole part.
func (s *productArea) showsAnywhere(amount string) bool {
	whole, _, _ := strings.Cut(amount, ".")
	for n := htmldoc.Root; n < s.Doc.Len() && s.spend(1); n++ {
		if s.Doc.IsUnseen(n) {
			n = s.Doc.End(n) - 1
		} else if text := bytes.TrimSpace(s.Doc.RawText(n)); s.Doc.IsText(n) && len(text) <= maxLabelBytes && bytes.ContainsAny(text, whole[:1]) {
			found, _ := price.Text(string(s.Doc.AppendText(nil, n)), s.locale)
			if found.Amount == amount || found.Amount == whole && found.Alone {
				return true
			}
		}
	}
	return false
}

// availability returns what the page says of stock. A product that its own page offers at a price is
// for sale unless something says otherwise.
func (s *productArea) availability(d *draft) string {
	switch {
	case s.stock == outOfStock && s.badge && s.stated == "" && s.marks.linksStyles && d.Main && s.canBeBought():
		return inStock // themes hold their badges ready, and hide them in a style sheet
	case s.stock != "":
		return s.stock
	case s.disabled:
		return outOfStock
	case d.Main && cmp.Or(d.Attributes.First(offersPrice), "0") != "0":
		return inStock
	}
	return ""
}

func (d *display) canBeBought() bool {
	button := d.buyButton()
	return button != 0 && !d.isDisabled(button) && !d.isOutOfSight(button) && stockIn(d.buttonLabel(button)) == ""
}
