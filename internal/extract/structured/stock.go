package structured

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/net/html/atom"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/extract/htmldoc"
)

const (
	inStock    = "InStock"
	outOfStock = "OutOfStock"
)

// availability returns schema.org's constant for any spelling of it or a shop's words for it, or "".
func availability(text string) string {
	letters := lettersOf(text[strings.LastIndexByte(text, '/')+1:])
	for _, constant := range event.Availabilities {
		if strings.EqualFold(letters, constant) {
			return constant
		}
	}
	switch letters {
	case "available", "availablefororder", "true", "yes", "lieferbar", "verfügbar", "disponible", "disponibile", "disponível", "dostępny":
		return inStock
	case "oos", "false", "no", "0":
		return outOfStock
	}
	if startsWithAny(letters, "unavailable", "notavailable") {
		return outOfStock
	}
	return stockIn(strings.ToLower(text))
}

// stockIn returns the constant for a label in lower case that tells of stock, or "".
func stockIn(label string) string {
	// "Availability: in stock", "Only 3 left in stock", "This item is sold out".
	const maxLead = 24
	for _, phrases := range stockPhrases {
		for _, phrase := range phrases.any {
			at := strings.Index(label, phrase)
			switch {
			case at < 0 || at > maxLead || isConditional(label[:at]) || strings.Contains(label, "?"):
			case phrases.constant == inStock && countsNone(label[:at], label[at+len(phrase):]):
				return outOfStock
			default:
				return phrases.constant
			}
		}
	}
	return ""
}

// countsNone recognises the words around "0 in stock" and "In stock: 0".
func countsNone(lead, rest string) bool {
	count, isLabelled := strings.CutPrefix(strings.TrimSpace(rest), ":")
	count, _, _ = strings.Cut(strings.TrimSpace(count), " ")
	return slices.Contains(strings.Fields(lead), "0") || isLabelled && (count == "0" || count == "no")
}

// isConditional recognises the start of "Tell me when it is in stock", "Pickup currently unavailable" and their like.
func isConditional(lead string) bool {
	return containsAny(lead, "when", "if ", "once", "back", "notify", "before", "almost", "nearly", "wenn", "wieder", "fast ", "quand", "cuando", "когда",
		"pickup", "pick-up", "abholung")
}

// stockPhrases has the denials first, as they hold the other phrases.
var stockPhrases = [...]struct {
	constant string
	any      []string
}{
	{outOfStock, []string{
		"out of stock", "out-of-stock", "sold out", "currently unavailable", "temporarily unavailable", "not in stock", "no longer available",
		"currently not available", "ausverkauft", "vergriffen", "nicht verfügbar", "nicht auf lager", "nicht lieferbar", "nicht vorrätig",
		"nicht mehr lieferbar", "nicht mehr verfügbar", "non più disponibile", "plus disponible",
		"rupture de stock", "épuisé", "indisponible", "plus en stock", "agotado", "sin stock", "sin existencias", "no disponible", "esaurito",
		"non disponibile", "esgotado", "indisponível", "uitverkocht", "niet op voorraad", "niedostępny", "brak w magazynie", "wyprzedan",
		"vyprodáno", "vypredané", "není skladem", "nie je skladom", "nedostupn", "elfogyott", "stoc epuizat", "slut i lager", "slutsåld",
		"udsolgt", "utsolgt", "tükendi", "stokta yok", "нет в наличии", "распродан", "немає в наявності", "在庫切れ", "売り切れ", "缺货", "缺貨",
		"售罄", "售完", "품절",
	}},
	{"Discontinued", []string{"discontinued", "снят с производства"}},
	{"BackOrder", []string{"on backorder", "backordered", "под заказ"}},
	{"PreOrder", []string{"pre-order", "preorder", "vorbestell", "précommande", "preordin", "предзаказ"}},
	{inStock, []string{
		"in stock", "auf lager", "sofort lieferbar", "vorrätig", "en stock", "em stock", "em estoque", "disponibilità immediata", "op voorraad",
		"w magazynie", "skladem", "skladom", "raktáron", "în stoc", "i lager", "på lager", "stokta", "в наличии", "в наявності", "在庫あり", "有货",
	}},
}

var soldOutPhrases = sync.OnceValue(func() map[string]bool {
	phrases := map[string]bool{}
	for _, phrase := range stockPhrases[0].any {
		phrases[phrase] = true
	}
	return phrases
})

// findSoldOut returns the first text soon after a node that is "Sold out", "Availability: out of stock" or their like, or 0.
func findSoldOut(doc *htmldoc.Doc, from htmldoc.Node) htmldoc.Node {
	const within, maxBytes = 150, 48
	for n := from; n < min(doc.Len(), from+within); n++ {
		if !doc.IsText(n) {
			continue
		}
		if text := bytes.TrimSpace(doc.RawText(n)); len(text) > 0 && len(text) <= maxBytes {
			if text = bytes.Trim(text[bytes.IndexByte(text, ':')+1:], " .!"); soldOutPhrases()[string(bytes.ToLower(text))] {
				return n
			}
		}
	}
	return 0
}

// readStock takes the first label that tells of stock, or a working button to buy the product.
func (s *productArea) readStock(n htmldoc.Node) {
	isButton := s.isButton(n)
	if s.stated != "" && !isButton || !isButton && len(bytes.TrimSpace(s.Doc.RawText(n))) == 0 {
		return
	}
	label := s.buttonLabel(n)
	said, buys := "", isButton && s.buys(n, label)
	if len(label) <= maxLabelBytes && (buys || s.Doc.Tag(n) != atom.A && s.Doc.Tag(n) != atom.Label) {
		// "Unavailable" alone could be said of anything.
		switch said = stockIn(label); {
		case !isButton && s.isNamed(n, "stock", "availab"):
			said = availability(label)
			s.stated = said
		case isButton && s.isDisabled(n) && availability(label) == outOfStock:
			said = outOfStock
		}
	}
	switch {
	case buys && s.isOutOfSight(n): // the search around a button starts within whatever hides it
	case !buys:
		s.disabled = s.disabled || isButton && asksToBeTold(label)
		s.stock = cmp.Or(s.stock, said)
		s.badge = s.badge || said == outOfStock && s.isNamed(n, "badge")
	case s.button != "":
	case said != "":
		s.button, s.stock = said, cmp.Or(s.stock, said)
	case !s.isDisabled(n):
		s.button, s.stock = inStock, cmp.Or(s.stock, inStock)
	case !containsAny(label, "select", "choose", "wähle", "choisi", "selecci", "scegli", "выбер"): // it waits for a size
		s.disabled = true
	}
}

// asksToBeTold recognises "Notify me when available" and its like.
func asksToBeTold(label string) bool {
	return containsAny(label, "notify", "email me", "tell me", "benachrichtig", "avvisami", "préven", "avísame", "сообщить") &&
		containsAny(label, "available", "stock", "verfügbar", "lieferbar", "disponib", "поступлени", "наличи")
}

func (d *display) isButton(n htmldoc.Node) bool {
	switch kind, _ := d.Doc.RawAttr(n, "type"); d.Doc.Tag(n) {
	case atom.Button, atom.A:
		return true
	case atom.Input:
		return string(kind) == "submit" || string(kind) == "button" || string(kind) == "image"
	}
	role, _ := d.Doc.RawAttr(n, "role")
	return string(role) == "button" || d.Doc.End(n) == n+2 && d.isNamed(n, "buy")
}

func (d *display) isDisabled(n htmldoc.Node) bool {
	// Not "disabled:opacity-50", which styles a state that the button may never be in.
	named := slices.ContainsFunc(strings.Fields(d.Doc.Attr(n, "class")), func(name string) bool { return strings.HasSuffix(name, "disabled") })
	for up, left := d.Doc.Parent(n), maxLabelNodes; up > htmldoc.Root && left > 0; up, left = d.Doc.Parent(up), left-1 {
		named = named || d.Doc.Tag(up) == atom.Fieldset && d.hasAttr(up, "disabled")
	}
	return named || d.hasAttr(n, "disabled") || d.Doc.Attr(n, "aria-disabled") == "true"
}

// mayBuy cheaply tells the elements that may be buttons to buy with.
func mayBuy(doc *htmldoc.Doc, n htmldoc.Node) bool {
	for name, value := range doc.RawAttrs(n) {
		switch string(name) {
		case "type":
			if string(value) == "submit" {
				return true
			}
		case "class", "id":
			if bytes.Contains(value, []byte("buy")) ||
				doc.Tag(n) != atom.Div && (bytes.Contains(value, []byte("cart")) || bytes.Contains(value, []byte("basket"))) {
				return true
			}
		}
	}
	return doc.Tag(n) == atom.Button
}

// buys reports whether a button with this label, in lower case, is one to buy with.
func (d *display) buys(button htmldoc.Node, label string) bool {
	return d.isNamed(button, "add-to-cart", "addtocart", "add_to_cart", "add-to-basket", "addtobasket", "add-to-bag", "addtobag",
		"add-cart", "addcart", "buy-button", "buybutton", "buy_button", "btn-buy", "buy-btn", "buy-now", "buynow", "buy_btn", "btn_buy", "button-cart", "btn-cart", "cart-submit") ||
		d.Doc.Tag(button) != atom.A && slices.Contains([]string{"buy", "order now", "kaufen", "bestellen", "acheter", "acquista", "compra", "kup", "köp"}, label) ||
		startsWithAny(label, "add to cart", "add to basket", "add to bag", "add to trolley", "add to shopping", "add to your basket",
			"add to your bag", "add to your cart", "buy now", "buy it now", "jetzt kaufen", "acheter maintenant", "acquista ora", "compra ora", "kup teraz",
			"in den warenkorb", "in den einkaufswagen", "ajouter au panier", "añadir al carrito", "añadir a la cesta", "agregar al carr",
			"aggiungi al carrello", "adicionar ao carrinho", "comprar", "in winkelwagen", "in winkelmand", "do koszyka", "dodaj do koszyka",
			"do košíku", "do košíka", "přidat do košíku", "vložit do košíku", "pridať do košíka", "vložiť do košíka", "kosárba", "adaugă în coș",
			"lägg i varukorg", "læg i kurv", "legg i handle", "lisää ostoskoriin", "в корзину", "добавить в корзину", "купить", "купити",
			"sepete ekle", "カートに入れる", "加入购物车", "加入購物車", "장바구니")
}

// buttonLabel returns the text of a button in lower case.
func (d *display) buttonLabel(n htmldoc.Node) string {
	if d.Doc.Tag(n) == atom.Input {
		return strings.ToLower(d.Doc.Attr(n, "value"))
	}
	return d.label(n, strings.ToLower)
}

func startsWithAny(text string, phrases ...string) bool {
	for _, phrase := range phrases {
		if strings.HasPrefix(text, phrase) {
			return true
		}
	}
	return false
}
