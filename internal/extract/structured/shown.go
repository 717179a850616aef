package structured

import (
	"bytes"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/extract/htmldoc"
	"github.com/freshet/freshet/internal/extract/price"
)

const (
	// maxShownNodes bounds how far after a product's heading its price is looked for.
	maxShownNodes = 1200
	// maxLabelNodes and maxLabelBytes bound an element that can be a price tag or a button.
	maxLabelNodes = 24
	maxLabelBytes = 80
)

// addShownOffer reads the price and the stock that the page shows beside a product, where its markup gives none.
func (r *reader) addShownOffer(d *draft) {
	amounts := d.Attributes[offersPrice]
	needsPrice := len(amounts) == 0 || len(amounts) == 1 && amounts[0] == "0"
	needsStock := d.Attributes.First(offersAvailability) == ""
	if !needsPrice && !needsStock {
		return
	}
	s := productArea{reader: r, locale: price.Locale{Language: r.Language, Currency: d.Attributes.First(offersCurrency)}}
	if d.node != 0 {
		s.search(d.node+1, r.Doc.End(d.node))
	}
	if d.Main && (s.best().Amount == "" || s.stock == "") {
		if heading := r.headingOf(d); heading != 0 {
			s.skipsLinks = true
			s.search(r.Doc.End(heading), r.Doc.Len())
		}
	}
	if found := s.best(); needsPrice && found.Amount != "" {
		d.Attributes[offersPrice] = []string{found.Amount}
		if code := price.Code(found.Symbol, r.Language); code != "" && s.locale.Currency == "" {
			d.Attributes.Add(offersCurrency, code)
		}
	}
	if needsStock {
		d.Attributes.Add(offersAvailability, s.stock)
	}
}

// headingOf returns the heading that names a product, or else the first h1, or 0.
func (r *reader) headingOf(d *draft) htmldoc.Node {
	name := lettersOf(d.Attributes.First(event.Title))
	for i, title := range r.headings()[1:] {
		if namesPage(name, title) || namesPage(title, name) {
			return r.marks.headings[i]
		}
	}
	for n := range r.Doc.Len() {
		if tag := r.Doc.Tag(n); (tag == atom.H2 || tag == atom.H3) && namesPage(r.label(n, lettersOf), name) {
			return n
		}
	}
	if len(r.marks.headings) > 0 {
		return r.marks.headings[0]
	}
	return 0
}

// label returns the text of a small element in the given form, or "".
func (r *reader) label(n htmldoc.Node, form func(string) string) string {
	if r.Doc.End(n)-n > maxLabelNodes {
		return ""
	}
	if text := r.shownText(n); len(text) <= 2*maxLabelBytes {
		return form(text)
	}
	return ""
}

// productArea is the part of a page around a product.
type productArea struct {
	*reader
	locale price.Locale
	// skipsLinks passes over links, whose prices are those of other products.
	skipsLinks bool
	// tagged is the first price in an element that is named as one, and bare the first that stands alone.
	tagged, bare price.Price
	tag          htmldoc.Node // where tagged was found
	stock        string
}

func (s *productArea) best() price.Price {
	if s.tagged.Amount != "" {
		return s.tagged
	}
	return s.bare
}

func (s *productArea) search(from, to htmldoc.Node) {
	for n := from; n < min(to, from+maxShownNodes) && (s.tagged.Amount == "" || s.stock == "") && s.spend(valueSteps); n++ {
		switch {
		case s.Doc.IsText(n):
		case s.isPassedOver(n):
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
	style, _ := s.Doc.RawAttr(n, "style")
	if s.Doc.IsUnseen(n) || s.hasAttr(n, "hidden") || s.startsAside(n) || s.Doc.Tag(n) == atom.Select ||
		bytes.Contains(bytes.ReplaceAll(style, []byte(" "), nil), []byte("display:none")) {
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

// isOtherPrice recognises a former price, a saving, an instalment and the cost of delivery.
func (s *productArea) isOtherPrice(n htmldoc.Node) bool {
	switch s.Doc.Tag(n) {
	case atom.Del, atom.S, atom.Strike:
		return true
	}
	if style, _ := s.Doc.RawAttr(n, "style"); bytes.Contains(style, []byte("line-through")) {
		return true
	}
	return s.Doc.End(n)-n <= maxLabelNodes && s.isNamed(n, "old-", "-old", "_old", "old_", "oldprice", "priceold", "was-", "-was", "wasprice",
		"strike", "line-through", "compare", "previous", "original", "list-price", "listprice", "rrp", "msrp", "saving", "you-save",
		"shipping", "delivery", "installment", "instalment", "monthly", "per-unit", "unit-price")
}

func (s *productArea) readPrice(n htmldoc.Node) {
	if s.tagged.Amount != "" || s.Doc.End(n)-n > maxLabelNodes {
		return
	}
	for i := n + 1; i < s.Doc.End(n); i++ {
		if !s.Doc.IsText(i) && s.isOtherPrice(i) {
			s.readRest(n)
			return
		}
	}
	s.offer(n, s.shownText(n))
}

// readRest reads the text that stands directly in an element, next to a former price.
func (s *productArea) readRest(n htmldoc.Node) {
	var text []byte
	for child := range s.Doc.Children(n) {
		if s.Doc.IsText(child) {
			text = append(s.Doc.AppendText(text, child), ' ')
		} else if s.Doc.Tag(child) == atom.Sup {
			text = append(append(text, s.shownText(child)...), ' ')
		}
	}
	s.offer(n, string(text))
}

func (s *productArea) offer(n htmldoc.Node, text string) {
	if len(text) > maxLabelBytes {
		return
	}
	words := [...]string{"price", "preis", "prix", "precio", "prezzo", "preco", "preço", "prijs", "cena", "цена"}
	isTagged := s.isNamed(n, words[:]...)
	if label, rest, found := strings.Cut(text, ":"); found && containsAny(strings.ToLower(label), words[:]...) {
		if containsAny(strings.ToLower(label), "old", "list", "regular", "retail", "original") {
			return
		}
		text, isTagged = rest, true
	}
	found, ok := price.Text(text, s.locale)
	switch {
	case !ok || found.Amount == "0":
	case isTagged && (found.Symbol != "" || found.Alone):
		s.tagged, s.tag = found, n
	case found.Symbol != "" && found.Alone && s.bare.Amount == "":
		s.bare = found
	}
}

// readStock takes the first label that tells of stock, or a working button to buy the product.
func (s *productArea) readStock(n htmldoc.Node) {
	if s.stock != "" {
		return
	}
	tag := s.Doc.Tag(n)
	isButton := tag == atom.Button || tag == atom.A || tag == atom.Input && (s.Doc.Attr(n, "type") == "submit" || s.Doc.Attr(n, "type") == "button") ||
		s.Doc.Attr(n, "role") == "button"
	if !isButton && len(bytes.TrimSpace(s.Doc.RawText(n))) == 0 {
		return
	}
	switch label := s.buttonLabel(n); {
	case startsWithAny(label, "out of stock", "sold out", "currently unavailable", "not in stock", "ausverkauft", "nicht verfügbar",
		"nicht auf lager", "rupture de stock", "épuisé", "agotado", "esaurito", "non disponibile", "esgotado", "uitverkocht", "нет в наличии"):
		s.stock = "OutOfStock"
	case startsWithAny(label, "in stock", "auf lager", "sofort lieferbar", "en stock", "em stock", "em estoque", "op voorraad",
		"skladem", "в наличии"):
		s.stock = "InStock"
	case isButton && s.buys(n, label) && !s.hasAttr(n, "disabled") && s.Doc.Attr(n, "aria-disabled") != "true" && !s.isNamed(n, "disabled"):
		s.stock = "InStock"
	}
}

// buys reports whether a button with this label, in lower case, is one to buy with.
func (r *reader) buys(button htmldoc.Node, label string) bool {
	return r.isNamed(button, "add-to-cart", "addtocart", "add_to_cart", "add-to-basket", "addtobasket", "add-to-bag", "addtobag",
		"add-cart", "addcart", "buy-button", "buybutton", "buy_button", "btn-buy", "buy-btn", "buy-now", "buynow") ||
		startsWithAny(label, "add to cart", "add to basket", "add to bag", "add to trolley", "add to shopping", "add to your basket",
			"add to your bag", "add to your cart", "buy now",
			"in den warenkorb", "in den einkaufswagen", "ajouter au panier", "añadir al carrito", "añadir a la cesta", "agregar al carr",
			"aggiungi al carrello", "adicionar ao carrinho", "comprar", "in winkelwagen", "in winkelmand", "do koszyka", "dodaj do koszyka",
			"do košíku", "do košíka", "přidat do košíku", "vložit do košíku", "pridať do košíka", "vložiť do košíka", "kosárba", "adaugă în coș",
			"lägg i varukorg", "læg i kurv", "legg i handle", "lisää ostoskoriin", "в корзину", "добавить в корзину", "купить", "купити",
			"sepete ekle", "カートに入れる", "加入购物车", "加入購物車", "장바구니")
}

// buttonLabel returns the text of a button in lower case.
func (r *reader) buttonLabel(n htmldoc.Node) string {
	if r.Doc.Tag(n) == atom.Input {
		return strings.ToLower(r.Doc.Attr(n, "value"))
	}
	return r.label(n, strings.ToLower)
}

func startsWithAny(text string, phrases ...string) bool {
	for _, phrase := range phrases {
		if strings.HasPrefix(text, phrase) {
			return true
		}
	}
	return false
}
