package structured

import (
	"bytes"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/freshet/freshet/internal/extract/htmldoc"
	"github.com/freshet/freshet/internal/source"
)

// openGraphName returns the OpenGraph property that an element gives, or nil.
func openGraphName(doc *htmldoc.Doc, n htmldoc.Node) []byte {
	if doc.Tag(n) != atom.Meta {
		return nil
	}
	name, found := doc.RawAttr(n, "property")
	if !found {
		name, _ = doc.RawAttr(n, "name")
	}
	switch namespace, _, found := bytes.Cut(name, []byte(":")); string(namespace) {
	case "og", "article", "product", "book", "music", "video", "event", "place":
		if found {
			return name
		}
	}
	return nil
}

// openGraph returns what the page says of itself. It has no type if that is only "this is a page".
func (a *assembler) openGraph() *Entity {
	if a.self == nil {
		a.self = a.readOpenGraph()
	}
	return a.self
}

func (a *assembler) readOpenGraph() *Entity {
	e, offer := &Entity{Format: source.OpenGraph}, &Entity{Format: source.OpenGraph}
	var kind, salePrice string
	for _, n := range a.marks.metas {
		_, name, _ := strings.Cut(strings.ToLower(string(openGraphName(a.Doc, n))), ":")
		switch value := plainText(a.Doc.Attr(n, "content")); strings.TrimPrefix(name, "product:") {
		case "type":
			kind = strings.ToLower(strings.TrimSpace(value))
		case "price:amount":
			offer.addText("price", value)
		case "sale_price:amount":
			salePrice = value
		case "price:currency":
			offer.addText("priceCurrency", value)
		case "availability":
			offer.addText("availability", value)
		case "condition":
			offer.addText("itemCondition", value)
		case "locale":
			e.addText("inLanguage", strings.ReplaceAll(value, "_", "-"))
		default:
			e.addText(openGraphProperty(name), value)
		}
	}
	if strings.Trim(salePrice, "0., ") != "" {
		offer.sort()
		for i := range offer.all("price") {
			offer.all("price")[i].Text = salePrice
		}
	}
	if offer.sort(); len(offer.Properties) > 0 {
		e.add("offers", Property{Entity: offer})
	}
	e.sort()
	if offer.has("price") {
		kind = "product"
	}
	e.addType(openGraphKind(kind[strings.LastIndexByte(kind, ':')+1:], e))
	return e
}

func openGraphProperty(name string) string {
	switch name {
	case "title":
		return "name"
	case "description", "url", "image", "author", "brand", "category", "isbn", "duration", "color", "latitude", "longitude":
		return name
	case "image:url":
		return "image"
	case "published_time", "release_date":
		return "datePublished"
	case "modified_time", "updated_time":
		return "dateModified"
	case "start_time", "end_time":
		return strings.TrimSuffix(name, "_time") + "Date"
	case "section":
		return "articleSection"
	case "tag":
		return "keywords"
	case "retailer_item_id":
		return "sku"
	case "location:latitude", "location:longitude":
		return name
	}
	return ""
}

func openGraphKind(kind string, e *Entity) string {
	switch kind {
	case "product", "product.item", "product.group":
		return "Product"
	case "article": // site generators say this of every page
		if e.has("datepublished", "author", "keywords") {
			return "Article"
		}
	case "book", "books.book":
		return "Book"
	case "event":
		return "Event"
	case "place":
		return "Place"
	case "video.movie":
		return "Movie"
	case "video.episode":
		return "Episode"
	case "video.tv_show":
		return "TVSeries"
	case "video", "video.other":
		return "VideoObject"
	case "music.song":
		return "MusicRecording"
	case "music.album":
		return "MusicAlbum"
	case "music.playlist":
		return "MusicPlaylist"
	}
	return ""
}
