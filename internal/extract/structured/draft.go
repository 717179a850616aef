package structured

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/extract/htmldoc"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

// maxSummary bounds a summary in bytes. The description that it is taken from stays whole.
const maxSummary = 1000

// draft is an item as one piece of markup describes it. Drafts of the same thing are merged later.
type draft struct {
	source.Item
	address weburl.URL
	name    string // the letters of its title
	node    htmldoc.Node
	// formats are those that have been merged into it.
	formats                          []source.Format
	listed, declared, weak, narrowed bool
}

func (a *assembler) newDraft(c candidate) *draft {
	d := &draft{
		Item:    source.Item{Kind: c.kind(), Format: c.Format, Attributes: a.flatten(c.Entity)},
		address: a.addressOf(c.Entity), node: c.node, formats: []source.Format{c.Format},
		listed: c.listed, declared: c.declared, weak: c.weak,
	}
	d.narrowed = c.narrowed
	if !isBlank(c.ID) {
		d.ID = c.ID
	}
	if d.Kind == "ListItem" {
		d.Kind = event.KindEntry
	}
	if c.listed {
		delete(d.Attributes, "position") // moves whenever the list grows
	}
	if page := a.pageOf(c.Entity); a.isThisPage(page) || page.IsZero() && c.has("mainentityofpage") {
		d.declared = true
	}
	d.Text = a.first(c.Entity, "articlebody", "text", "description", "reviewbody")
	a.addCommon(d.Attributes)
	d.name = lettersOf(d.Attributes.First(event.Title))
	if d.Kind == event.KindEntry {
		// An entry has the attributes of a feed's, not schema.org's names for them as well.
		for _, name := range [...]string{"name", "description", "url", "image", "datepublished", "category"} {
			delete(d.Attributes, name)
		}
	}
	return d
}

// addressOf returns the address that an entity gives as its own.
func (a *assembler) addressOf(e *Entity) weburl.URL {
	address := a.resolve(cmp.Or(a.first(e, "url"), e.link))
	if address.IsZero() {
		address = a.pageOf(e)
	}
	if offers := e.all("offers"); address.IsZero() && isProduct(e.kind()) && len(offers) == 1 && offers[0].Entity != nil {
		if offered := a.resolve(a.first(offers[0].Entity, "url")); !offered.IsZero() && offered.Host() == a.URL.Host() {
			return offered
		}
	}
	return address
}

// pageOf returns the page that an entity says it is the subject of.
func (a *assembler) pageOf(e *Entity) weburl.URL {
	for _, p := range e.all("mainentityofpage") {
		reference := p.Text
		if p.Entity != nil {
			reference = cmp.Or(a.first(p.Entity, "url"), p.Entity.ID)
		}
		if reference, _, _ = strings.Cut(reference, "#"); strings.Contains(reference, "/") {
			return a.resolve(reference)
		}
	}
	return weburl.URL{}
}

// addCommon fills the attributes that all formats share, except for objecturl.
func (a *assembler) addCommon(attributes event.Attributes) {
	firstOf := func(names ...string) string {
		for _, name := range names {
			if value := attributes.First(name); value != "" {
				return value
			}
		}
		return ""
	}
	set := func(name string, values ...string) {
		delete(attributes, name)
		seen := map[string]bool{}
		for _, value := range values {
			if value = strings.TrimSpace(value); !seen[value] {
				seen[value] = true
				attributes.Add(name, value)
			}
		}
	}
	set(event.ObjectURL)
	set(event.Title, firstOf("headline", "title", "name", "itemofferedname", "itemreviewedname"))
	set(event.Summary, shorten(firstOf("description", "abstract", "summary"), maxSummary))
	set(event.Author, slices.DeleteFunc(slices.Concat(attributes["authorname"], attributes["author"], attributes["creatorname"]), isWebAddress)...)
	set(event.Language, firstOf("inlanguage", "inlanguagealternatename", "language"))
	set(event.Published, date(firstOf("datepublished", "dateposted", "uploaddate", "datecreated")))
	if image := firstOf("image", "imageurl", "imagecontenturl", "thumbnailurl", "photo"); isWebAddress(image) {
		set(event.ImageURL, image)
	}
	categories := slices.Concat(attributes["category"], attributes["categoryname"], attributes["articlesection"], attributes["recipecategory"], attributes["genre"], attributes["categories"])
	for _, keywords := range attributes["keywords"] {
		categories = append(categories, strings.Split(keywords, ",")...)
	}
	set(event.Categories, categories...)
	for _, place := range [...]string{"", "geo", "locationgeo", "location", "joblocationgeo", "contentlocationgeo"} {
		latitude, longitude := degrees(attributes.First(place+"latitude"), 90), degrees(attributes.First(place+"longitude"), 180)
		if latitude != "" && longitude != "" {
			set(event.Latitude, latitude)
			set(event.Longitude, longitude)
			break
		}
	}
}

func isWebAddress(text string) bool {
	return strings.HasPrefix(text, "https://") || strings.HasPrefix(text, "http://")
}

func degrees(text string, limit float64) string {
	value, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	if err == nil && value >= -limit && value <= limit {
		return strconv.FormatFloat(value, 'f', -1, 64)
	}
	return ""
}

func shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for !utf8.RuneStart(text[limit]) {
		limit--
	}
	if space := strings.LastIndexByte(text[:limit], ' '); space > limit/2 {
		limit = space
	}
	return text[:limit] + "…"
}

func isProduct(kind string) bool {
	switch kind {
	case "Product", "ProductGroup", "ProductModel", "IndividualProduct", "SomeProducts", "Vehicle", "Car":
		return true
	}
	return false
}

func isOffer(kind string) bool { return kind == "Offer" || kind == "AggregateOffer" }
