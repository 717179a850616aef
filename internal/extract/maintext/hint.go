package maintext

import (
	"bytes"
	"unicode"

	"golang.org/x/net/html/atom"

	"github.com/freshet/freshet/internal/extract/htmldoc"
)

// hint is what an element's tag, role, class and id say about its purpose. Authors everywhere
// name things in English, so the words serve for pages in any language.
type hint uint64

const (
	landmark hint = 1 << iota // declared as the main content
	article                   // a self-contained composition
	prose                     // named as the body of an article
	pricing
	footnote
	panel      // of tabs or of an accordion: hidden, but one click away
	pathLinks  // breadcrumbs, or previous and next
	navigation // menus
	pageHeader // a header: of the site, or of an article
	footer
	aside
	overlay // dialogs and consent banners
	promotion
	related
	comments
	caption
	byline
	details // of a post or a product: tags and counters, but also dates and prices
	widget  // a part of a sidebar, or on some sites of anything
	editing // a button for the page's authors
	hidden
	notice  // an alert or an announcement
	consent // a question about cookies
	calendar
	declared // the purpose comes from a tag or a role, which are surer than names

	// These say too little for a rule, and are left to the model.
	reviews
	smallPrint
	description
	carousel
	card
	product
	results
	thread
	primary
	optional // shown on some screens only
	button

	vague = reviews | smallPrint | description | carousel | card | product | results | thread | primary | optional | button

	anyBoilerplate = pathLinks | navigation | pageHeader | footer | aside | overlay | promotion | related | widget | hidden
)

func hintsOf(doc *htmldoc.Doc, n htmldoc.Node) hint {
	tag := doc.Tag(n)
	if tag == atom.Body || tag == atom.Html {
		return 0
	}
	hints, named := tagHint(tag), hint(0)
	if tag == atom.Form && isVisitorForm(doc, n) {
		named = promotion
	}
	if tag == atom.Figure && isPicture(doc, n) {
		named = caption
	}
	for name, value := range doc.RawAttrs(n) {
		switch string(name) {
		case "class":
			named |= nameHints(value)
		case "id":
			if !isSlug(tag, value) {
				named |= nameHints(value)
			}
		case "role", "itemprop":
			hints |= roleHint(value)
		case "popover":
			hints |= overlay
		case "aria-label":
			if tag != atom.Section { // whose label is its title
				named |= nameHints(value) & pathLinks
			}
		}
		if hides(doc, n, name, value) {
			hints |= hidden
		}
	}
	if named&footnote != 0 {
		return 0
	}
	if (hints|named)&panel != 0 {
		hints &^= hidden
	}
	if hints&anyBoilerplate != 0 {
		hints |= declared
	}
	return hints | named
}

// isSlug reports whether an id is probably made from a heading, and names a topic rather than a purpose.
func isSlug(tag atom.Atom, id []byte) bool {
	switch tag {
	case atom.Div, atom.Ul, atom.Table, atom.Td, atom.Form, atom.Ol:
		hyphens := bytes.Count(id, []byte("-"))
		return hyphens > 2 || hyphens > 0 && !bytes.ContainsFunc(id, unicode.IsLower) || bytes.IndexByte(id, '.') >= 0
	}
	return true
}

func hides(doc *htmldoc.Doc, n htmldoc.Node, name, value []byte) bool {
	switch string(name) {
	case "hidden":
		return string(value) != "until-found"
	case "style": // not visibility, with which animations hold back content until it is scrolled to
		return htmldoc.Display(value).Hides
	case "class":
		return doc.ClassHides(n, value)
	}
	return false
}

func tagHint(tag atom.Atom) hint {
	switch tag {
	case atom.Main:
		return landmark
	case atom.Article:
		return article
	case atom.Nav, atom.Menu:
		return navigation
	case atom.Header:
		return pageHeader
	case atom.Footer:
		return footer
	case atom.Aside:
		return aside
	case atom.Dialog, atom.Noscript, atom.Noframes:
		return overlay
	case atom.Figcaption:
		return caption
	}
	return 0
}

func roleHint(role []byte) hint {
	switch string(role) {
	case "main":
		return landmark
	case "article":
		return article
	case "articleBody":
		return prose
	case "navigation", "menu", "menubar", "search", "toolbar":
		return navigation
	case "banner":
		return pageHeader
	case "contentinfo":
		return footer
	case "complementary":
		return aside
	case "alert", "status":
		return notice
	case "dialog", "alertdialog", "tooltip":
		return overlay
	case "tabpanel", "region":
		return panel
	case "price":
		return pricing
	case "breadcrumb":
		return pathLinks
	}
	return 0
}

// nameHints reads a class list or an id.
func nameHints(names []byte) hint {
	var hints hint
	for len(names) > 0 {
		var name []byte
		name, names, _ = bytes.Cut(names, []byte(" "))
		switch string(name) {
		case "sr-only", "visually-hidden", "visuallyhidden", "screen-reader-text", "show-for-sr":
			hints |= caption
		case "post-navigation", "post-nav", "nav-next", "next-post":
			hints |= nameHint(name) | pathLinks
		case "noprint", "no-print", "d-print-none", "hidden-print", "robots-nocontent", "tag-list", "tag-cloud", "tagcloud":
			hints |= related
		default:
			hints |= nameHint(name)
		}
	}
	return hints
}

// nameHint reads the words of one name: "postShare-bar" has post, share and bar.
func nameHint(name []byte) hint {
	var hints, previous hint
	var buffer [16]byte
	for i := 0; i < len(name); {
		word := buffer[:0]
		for start := i; inWord(name, start, i); i++ {
			if len(word) < len(buffer) {
				word = append(word, name[i]|0x20)
			}
		}
		switch string(word) {
		case "":
			if name[i] == '[' || name[i] == ':' { // a rule of style, such as "top-[var(--nav-height)]"
				return 0
			}
			i++
		case "has", "with", "no", "is", "tag", "category", "without":
			return hints // the rest is a state or a topic: "has-sidebar", "tag-cookies"
		case "embed": // "social-embed" quotes a post
			hints &^= promotion
		case "article", "entry", "post", "story", "blog", "news":
			previous = prose
		case "body", "content", "text":
			hints |= previous
		default:
			hints, previous = hints|wordHint(word), 0
		}
	}
	return hints
}

// inWord reports whether the word of a name that begins at start takes in the byte at i. A capital after a small letter begins the next.
func inWord(name []byte, start, i int) bool {
	return i < len(name) && isLetter(name[i]) && (i == start || name[i] >= 'a' || name[i-1] < 'a')
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

func wordHint(word []byte) hint {
	switch string(word) {
	case "breadcrumb", "breadcrumbs", "crumbs", "crumb", "pager", "pagination", "paging", "navheader", "navfooter",
		"docnav", "prevnext", "pagenav", "prev", "previous", "redirectedfrom":
		return pathLinks
	case "nav", "navbar", "navigation", "navi", "menu", "menus", "submenu", "megamenu", "mainmenu", "topnav", "subnav",
		"mainnav", "sidenav", "toolbar", "skip", "topbar", "logo", "dropdown", "filter", "filters", "facet", "facets":
		return navigation
	case "header", "masthead":
		return pageHeader
	case "footer", "printfooter", "copyright", "colophon":
		return footer
	case "sidebar", "aside", "rail":
		return aside
	case "widget", "widgets":
		return widget
	case "cookie", "cookies", "consent", "gdpr":
		return overlay | consent
	case "alert", "alerts", "notice", "announcement", "announcements", "warning", "emergency":
		return notice
	case "calendar", "datepicker":
		return calendar
	case "modal", "popup", "dialog", "drawer", "offcanvas", "tooltip", "login":
		return overlay
	case "ad", "ads", "advert", "advertisement", "advertising", "sponsor", "sponsored", "promo", "newsletter",
		"subscribe", "signup", "share", "sharing", "shares", "social", "follow", "cta":
		return promotion
	case "related", "recommended", "recommendations", "popular", "trending", "similar", "recent", "upsell", "tags":
		return related
	case "comment", "comments", "commentlist", "respond", "disqus":
		return comments
	case "caption", "credit", "credits", "gallery", "slideshow", "lightbox":
		return caption
	case "byline", "author", "authors", "bio", "avatar", "username", "reactions":
		return byline
	case "price", "prices":
		return pricing
	case "footnote", "footnotes":
		return footnote
	case "tab", "tabs", "accordion", "collapse", "collapsible", "faq", "answer":
		return panel
	case "edit", "editsection", "editlink":
		return editing
	case "meta":
		return details
	}
	return vagueHint(word)
}

func vagueHint(word []byte) hint {
	switch string(word) {
	case "review", "reviews", "testimonial", "testimonials", "rating", "ratings":
		return reviews
	case "disclaimer", "disclaimers", "legal", "disclosure", "signature", "terms":
		return smallPrint
	case "description", "desc", "overview", "features", "feature", "specs", "specifications", "specification", "details", "summary",
		"intro", "rte", "richtext", "rich", "wysiwyg", "prose", "markdown":
		return description
	case "carousel", "slider", "slide", "swiper", "slick":
		return carousel
	case "card", "cards", "teaser", "tile", "excerpt":
		return card
	case "product", "products", "pdp":
		return product
	case "results", "listing", "archive", "collection", "grid", "feed":
		return results
	case "forum", "forums", "thread", "topic", "discussion", "reply", "replies", "message":
		return thread
	case "main", "maincontent", "primary":
		return primary
	case "hidden", "hide", "mobile":
		return optional
	case "btn", "button":
		return button
	}
	return 0
}

// lookahead bounds the nodes searched for what an element is about, which keeps the search linear.
const lookahead = 100

// isVisitorForm recognises a form for signing in, subscribing or writing. An order form has other fields.
func isVisitorForm(doc *htmldoc.Doc, form htmldoc.Node) bool {
	for n := form + 1; n < min(doc.End(form), form+lookahead); n++ {
		kind, _ := doc.RawAttr(n, "type")
		if doc.Tag(n) == atom.Textarea || string(kind) == "email" || string(kind) == "password" {
			return true
		}
	}
	return false
}

// isPicture tells a figure whose text can only be a caption from one with a table, a quotation or code.
func isPicture(doc *htmldoc.Doc, figure htmldoc.Node) bool {
	hasImage := false
	for n := figure + 1; n < min(doc.End(figure), figure+lookahead); n++ {
		switch doc.Tag(n) {
		case atom.Img, atom.Video:
			hasImage = true
		case atom.Table, atom.Blockquote, atom.Pre, atom.H2, atom.H3, atom.H4:
			return false
		}
	}
	return hasImage
}
