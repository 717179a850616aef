package structured

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/extract/htmldoc"
	"github.com/freshet/freshet/internal/extract/price"
	"github.com/freshet/freshet/internal/source"
)

const (
	// maxShownNodes bounds how far after a product's heading its price is looked for.
	maxShownNodes = 1200
	// maxLabelNodes and maxLabelBytes bound an element that can be a price tag or a button.
	maxLabelNodes = 24
	maxLabelBytes = 80
)

// headingOf returns the heading that names a product, or else the first h1, or 0.
func (d *display) headingOf(product *draft) htmldoc.Node {
	name := lettersOf(product.Attributes.First(event.Title))
	for i, title := range d.headings()[1:] {
		if namesPage(name, title) || namesPage(title, name) {
			return d.marks.headings[i]
		}
	}
	if product.Format == source.Shown {
		return d.titleHeading()
	}
	for n := range d.Doc.Len() {
		if tag := d.Doc.Tag(n); (tag == atom.H2 || tag == atom.H3) && namesPage(d.label(n, lettersOf), name) {
			return n
		}
	}
	if len(d.marks.headings) > 0 {
		return d.marks.headings[0]
	}
	return 0
}

// productArea is the part of a page around a product.
type productArea struct {
	*display
	locale price.Locale
	// skipsLinks passes over links, whose prices are those of other products.
	skipsLinks bool
	// tagged is the first price in an element that is named as one, and bare the first that stands alone.
	// The first rate, and the first price that only a class calls old, serve where there is no other.
	tagged, bare, doubtful price.Price
	tag, bareAt            htmldoc.Node // where tagged and bare were found
	// former and current are the amounts that are shown as no longer asked, and the others.
	former, current []string

	// stock is what the first label or button says, and button what the first button to buy does.
	stock, button string
	disabled      bool // a button to buy is, or has given way to one that asks to be told
	badge         bool // one says that it is sold out
	// stated is what the first element that is named for the stock says.
	stated string
}

func (s *productArea) best() price.Price { return cmp.Or(s.tagged, s.bare, s.doubtful) }

// searchPage searches what follows the heading, if there is one, and then ever larger parts of the
// page around the first button to buy, which some shops put far from it.
func (s *productArea) searchPage(heading htmldoc.Node) {
	s.skipsLinks = true
	if heading != 0 {
		s.search(s.Doc.End(heading), s.Doc.Len())
	}
	if s.tagged.Amount != "" && (s.stock != "" || s.disabled) {
		return
	}
	for n := s.buyButton(); n > htmldoc.Root && s.Doc.End(n)-n <= maxShownNodes; n = s.Doc.Parent(n) {
		if s.search(n, s.Doc.End(n)); s.best().Amount != "" && s.Doc.End(n)-n > maxLabelNodes {
			return
		}
	}
}

// buyButton returns the first button to buy with that is no card's, or 0.
func (d *display) buyButton() htmldoc.Node {
	for _, n := range d.marks.buttons {
		if d.isButton(n) && d.buys(n, d.buttonLabel(n)) && !d.isAside(n) && !d.isInCard(n, 0) {
			return n
		}
	}
	return 0
}

func (s *productArea) search(from, to htmldoc.Node) {
	// A former price and the button often come just after the price.
	const afterPrice = 150
	for n := from; n < min(to, from+maxShownNodes) && (s.tag == 0 || s.stock == "" || n < s.tag+afterPrice) && s.spend(valueSteps); n++ {
		switch {
		case s.Doc.IsText(n):
		case s.isPassedOver(n):
			n = s.Doc.End(n) - 1
		case s.isFormerPrice(n):
			s.readFormer(n)
			n = s.Doc.End(n) - 1
		case s.Doc.Tag(n) == atom.A && s.skipsLinks && leadsAway(s.addressIn(n)):
			s.readStock(n)
			n = s.Doc.End(n) - 1
		default:
			s.readStock(n)
			s.readPrice(n)
		}
	}
}

func (s *productArea) isPassedOver(n htmldoc.Node) bool {
	if s.Doc.IsUnseen(n) || s.isHidden(n) || s.startsAside(n) || s.Doc.Tag(n) == atom.Select {
		return true
	}
	return s.isOtherPrice(n) || s.skipsLinks && s.isOtherProduct(n)
}

// isOtherProduct recognises a card: one that is headed with a link, or any that comes after a price.
func (s *productArea) isOtherProduct(n htmldoc.Node) bool {
	tag := s.Doc.Tag(n)
	if s.best().Amount != "" && (tag == atom.Article || strings.HasSuffix(s.Doc.Attr(n, "itemtype"), "/Product")) {
		return true
	}
	if tag != atom.Li && tag != atom.Article {
		return false
	}
	heading := s.readCard(n).heading
	return heading != 0 && s.linkOfHeading(heading, n) != ""
}

// isOtherPrice recognises a saving, an instalment and the cost of delivery.
func (s *productArea) isOtherPrice(n htmldoc.Node) bool {
	return s.Doc.End(n)-n <= maxLabelNodes &&
		s.isNamed(n, "saving", "you-save", "shipping", "delivery", "installment", "instalment", "monthly", "per-unit", "unit-price")
}

func (s *productArea) isFormerPrice(n htmldoc.Node) bool {
	return s.isStruck(n) || s.Doc.End(n)-n <= maxLabelNodes && s.isNamed(n, "old-", "-old", "_old", "old_", "oldprice", "priceold",
		"was-", "-was", "wasprice", "compare", "previous", "original", "list-price", "listprice", "rrp", "msrp") && !s.isNamed(n, "bold", "sold", "gold")
}

func (s *productArea) isStruck(n htmldoc.Node) bool {
	style, _ := s.Doc.RawAttr(n, "style")
	tag := s.Doc.Tag(n)
	return tag == atom.Del || tag == atom.S || tag == atom.Strike || bytes.Contains(style, []byte("line-through")) ||
		s.Doc.End(n)-n <= maxLabelNodes && s.isNamed(n, "strike", "line-through")
}

func (s *productArea) readFormer(n htmldoc.Node) {
	found, ok := price.Text(s.label(n, strings.TrimSpace), s.locale)
	if !ok {
		return
	}
	s.former = append(s.former, found.Amount)
	if found.Symbol != "" && found.Alone && !s.isStruck(n) && s.isNamed(s.Doc.Parent(n), priceWords...) {
		s.doubtful = cmp.Or(s.doubtful, found)
	}
}

func (s *productArea) readPrice(n htmldoc.Node) {
	if s.Doc.End(n)-n > maxLabelNodes {
		return
	}
	for i := n + 1; i < s.Doc.End(n); i++ {
		if !s.Doc.IsText(i) && (s.isOtherPrice(i) || s.isFormerPrice(i)) {
			s.readRest(n, s.isFormerPrice(i))
			return
		}
	}
	s.offer(n, s.visibleText(n), s.Doc.Tag(n) == atom.Ins && len(s.former) > 0)
}

// readRest reads the text that stands directly in an element, next to a former price or a fee.
func (s *productArea) readRest(n htmldoc.Node, besideFormer bool) {
	var text []byte
	for child := range s.Doc.Children(n) {
		if s.Doc.IsText(child) {
			text = append(s.Doc.AppendText(text, child), ' ')
		} else if s.Doc.Tag(child) == atom.Sup {
			text = append(append(text, s.shownText(child)...), ' ')
		}
	}
	s.offer(n, string(text), besideFormer)
}

var priceWords = []string{"price", "preis", "prix", "precio", "prezzo", "preco", "preço", "prijs", "cena", "цена", "價", "价", "価格", "판매가"}

// offer notes the amounts in an element's text, each as what the words around it say. A former price
// shows that the amount beside it is the price, as a name does.
func (s *productArea) offer(n htmldoc.Node, text string, besideFormer bool) {
	digit := strings.IndexAny(text, "0123456789")
	first, ok := price.Text(text, s.locale)
	if len(text) > maxLabelBytes || !ok {
		return
	}
	lead, trail := s.wordsAround(n)
	isTagged := besideFormer || s.isNamed(n, priceWords...) || digit > 0 && digit < maxLabelBytes/3 && containsAny(strings.ToLower(text[:digit]), priceWords...)
	if first.Symbol == "" {
		_, rest, _ := strings.Cut(text, ":")
		if labelled, _ := price.Text(rest, s.locale); isTagged && (first.Alone || labelled.Alone) {
			s.note(n, first, price.RoleOf(lead+" "+text[:max(digit, 0)], trail), true)
		}
		return
	}
	for found, role := range price.Amounts(lead, text, trail, s.locale) {
		s.note(n, found, role, isTagged)
		isTagged = isTagged || role == price.Former
	}
}

func (s *productArea) note(n htmldoc.Node, found price.Price, role price.Role, isTagged bool) {
	switch {
	case found.Amount == "0", role == price.Other, !isTagged && !found.Alone && role != price.Former:
	case role == price.Untaxed && s.best().Amount != "" && s.best().Amount != found.Amount:
		s.current = append(s.current, found.Amount)
	case role == price.Former:
		s.former = append(s.former, found.Amount)
	case role == price.Rate:
		s.doubtful = cmp.Or(s.doubtful, found)
	case isTagged && s.undercuts(n, found, role):
		was := s.best().Amount
		s.former, s.current = append(s.former, was), slices.DeleteFunc(s.current, func(amount string) bool { return amount == was })
		fallthrough
	case isTagged && s.tag == 0:
		s.tagged, s.tag, s.current = found, n, append(s.current, found.Amount)
	default:
		s.bare, s.bareAt, s.current = cmp.Or(s.bare, found), cmp.Or(s.bareAt, n), append(s.current, found.Amount)
	}
}

// undercuts recognises the price of a sale just after the regular one, which only a style sheet may strike out.
func (s *productArea) undercuts(n htmldoc.Node, found price.Price, role price.Role) bool {
	at := cmp.Or(s.tag, s.bareAt)
	return at != 0 && at <= n && n-at <= maxLabelNodes && price.Compare(found.Amount, s.best().Amount) < 0 &&
		(role == price.Reduced ||
			found.Alone && s.isNamed(n, "sale-price", "saleprice", "sale_price", "-sale", "special", "new-price", "price-new", "final-price", "reduced"))
}
