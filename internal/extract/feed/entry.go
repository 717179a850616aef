package feed

import (
	"cmp"
	"strings"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/weburl"
)

// readEntry reads an RSS item or an Atom entry. One reader serves both, as feeds mix their elements.
func (r *reading) readEntry(e *element) {
	d := r.newDraft()
	media := e.first("media:group")
	title := cmp.Or(e.first("title", "dc:title", "atom:title", "media:title", "itunes:title"), media.first("media:title"))
	summary := cmp.Or(
		e.first("description", "summary", "atom:summary", "dc:description", "itunes:summary", "media:description", "itunes:subtitle"),
		media.first("media:description"))
	body := e.first("content:encoded", "content", "atom:content", "xhtml:body", "body", "fullitem")
	if description, brief := e.first("description"), e.first("summary"); body == nil && description != nil && brief != nil {
		if summary, body = description, brief; brief.start < description.start {
			summary, body = brief, description
		}
	}
	summaryProse, bodyProse := r.prose(summary), r.prose(body)

	d.set(event.Title, oneLine(r.prose(title).text))
	d.set(event.Summary, summaryProse.text)
	d.set(event.Language, languageTag(cmp.Or(r.value(e.first("dc:language", "language")), cmp.Or(body, summary, title, e).language)))
	d.readDates(e)
	d.readAuthors(e)
	if d.attributes[event.Author] == nil {
		d.readAuthors(e.first("source")) // RFC 4287 §4.2.1
	}
	d.readCategories(e)
	d.readMedia(e)
	d.readLinks(e)
	d.readPlace(e)
	d.set(event.ImageURL, cmp.Or(r.link(body, bodyProse.image), r.link(summary, summaryProse.image)))
	d.keep(cmp.Or(r.value(e.first("guid", "id", "atom:id")), r.attr(e, "about"), r.value(e.first("dc:identifier"))), bodyProse.text)
}

func (d draft) readDates(e *element) {
	for date := range e.all("pubdate", "published", "issued", "atom:published", "dcterms:issued", "dc:date", "created", "dcterms:created") {
		d.setDate(event.Published, d.value(date))
	}
	for date := range e.all("updated", "modified", "atom:updated", "dcterms:modified") {
		d.setDate(Updated, d.value(date))
	}
}

// readAuthors takes the first kind of element that names anyone, since the others repeat it.
func (d draft) readAuthors(e *element) {
	for _, kind := range [...]string{"dc:creator", "author", "atom:author", "dc:author", "itunes:author"} {
		for author := range e.all(kind) {
			if part := author.first("name", "atom:name", "email", "atom:email"); part != nil {
				d.add(event.Author, d.label(part))
			} else if len(author.children) == 0 || kind == "dc:creator" {
				d.add(event.Author, personName(d.label(author)))
			}
		}
		if d.attributes[event.Author] != nil {
			return
		}
	}
}

func (r *reading) label(e *element) string { return r.plainLine(r.value(e)) }

// personName takes the name out of "jo@example.org (Jo)", "Jo (jo@example.org)" or "Jo <jo@example.org>".
func personName(text string) string {
	open := strings.IndexAny(text, "(<")
	if open < 0 || !strings.HasSuffix(text, ")") && !strings.HasSuffix(text, ">") {
		return text
	}
	before, inside := strings.TrimSpace(text[:open]), strings.TrimSpace(text[open+1:len(text)-1])
	isAddress := func(s string) bool { return strings.Index(s, "@") > 0 && !strings.Contains(s, " ") }
	switch {
	case isAddress(before):
		return cmp.Or(inside, before)
	case isAddress(inside):
		return cmp.Or(before, inside)
	}
	return text
}

func (d draft) readCategories(e *element) {
	for _, child := range e.children {
		switch child.name {
		case "category", "atom:category", "dc:subject", "media:category":
			d.add(event.Categories, oneLine(cmp.Or(d.attr(child, "term"), d.label(child), d.attr(child, "label"))))
		case "itunes:category":
			d.add(event.Categories, oneLine(d.attr(child, "text")))
			d.readCategories(child)
		case "media:group":
			d.readCategories(child)
		case "itunes:keywords", "media:keywords", "tags":
			for keyword := range strings.SplitSeq(d.label(child), ",") {
				d.add(event.Categories, strings.TrimSpace(keyword))
			}
		}
	}
}

func (d draft) readLinks(e *element) {
	var otherForm string
	for link := range e.all("link", "atom:link") {
		address, mediaType := d.link(link, cmp.Or(d.attr(link, "href"), d.value(link))), d.attr(link, "type")
		isPage := mediaType == "" || strings.Contains(mediaType, "html")
		switch rel := d.relation(link); {
		case rel == "alternate" && isPage:
			d.set(event.ObjectURL, address)
		case rel == "alternate":
			otherForm = cmp.Or(otherForm, address)
		case rel == "enclosure":
			d.addEnclosure(address, mediaType, d.attr(link, "length"))
		case rel == "replies" && isPage:
			d.set(CommentsURL, address)
		case rel == "related", rel == "via":
			d.add(ExternalURL, address)
		}
	}
	d.set(event.ObjectURL, otherForm)
	if guid := e.first("guid"); !strings.EqualFold(d.attr(guid, "ispermalink"), "false") {
		d.set(event.ObjectURL, resolve(weburl.URL{}, cmp.Or(d.value(guid), d.attr(e, "about"))))
	}
	comments := e.first("comments")
	d.set(CommentsURL, d.link(comments, d.value(comments)))
}

// relation returns a link's rel in its short form (RFC 4287 §4.2.7.2).
func (r *reading) relation(link *element) string {
	rel := strings.ToLower(cmp.Or(r.attr(link, "rel"), "alternate"))
	return strings.TrimPrefix(rel, "http://www.iana.org/assignments/relation/")
}
