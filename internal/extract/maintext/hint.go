package maintext

import (
	"bytes"

	"golang.org/x/net/html/atom"

	"github.com/freshet/freshet/internal/extract/htmldoc"
)

// hint is what an element's tag, role, class and id say about its purpose. Authors everywhere
// name things in English, so the words serve for pages in any language.
type hint uint32

const (
	landmark   hint = 1 << iota // declared as the main content
	article                     // a self-contained composition
	prose                       // named as the body of an article
	trail                       // breadcrumbs, or previous and next
	navigation                  // menus
	masthead                    // a header: of the site, or of an article
	footer
	aside
	overlay // dialogs and consent banners
	promotion
	related
	comments
	caption
	byline
	form
	hidden

	anyFurniture = trail | navigation | masthead | footer | aside | overlay | promotion | related | hidden
)

func hintsOf(doc *htmldoc.Doc, n htmldoc.Node) hint {
	tag := doc.Tag(n)
	if tag == atom.Body || tag == atom.Html {
		return 0
	}
	hints := tagHint(tag)
	for name, value := range doc.RawAttrs(n) {
		switch string(name) {
		case "class":
			hints |= nameHints(value)
		case "id":
			if !isSlug(tag, value) {
				hints |= nameHints(value)
			}
		case "role", "itemprop":
			hints |= roleHint(value)
		case "aria-label":
			if len(value) < 24 {
				hints |= nameHints(value) & trail
			}
		case "hidden", "style":
			if hides(name, value) {
				hints |= hidden
			}
		}
	}
	return hints
}

// isSlug reports whether an id is probably made from a heading, and names a topic rather than a purpose.
func isSlug(tag atom.Atom, id []byte) bool {
	switch tag {
	case atom.Div, atom.Ul, atom.Table, atom.Td, atom.Form, atom.Ol:
		return bytes.IndexByte(id, '.') >= 0
	}
	return true
}

func hides(name, value []byte) bool {
	if string(name) == "hidden" {
		return string(value) != "until-found"
	}
	_, display, found := bytes.Cut(value, []byte("display:"))
	return found && bytes.HasPrefix(bytes.TrimSpace(display), []byte("none"))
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
		return masthead
	case atom.Footer:
		return footer
	case atom.Aside:
		return aside
	case atom.Dialog, atom.Noscript, atom.Noframes:
		return overlay
	case atom.Figcaption:
		return caption
	case atom.Form:
		return form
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
		return masthead
	case "contentinfo":
		return footer
	case "complementary":
		return aside
	case "dialog", "alertdialog", "tooltip":
		return overlay
	case "breadcrumb":
		return trail
	}
	return 0
}

// nameHints reads the words of a class list or an id: "postShare-bar" has post, share and bar.
func nameHints(names []byte) hint {
	var hints, previous hint
	var buffer [16]byte
	for i := 0; i < len(names); {
		word := buffer[:0]
		for start := i; i < len(names) && isLetter(names[i]) && (i == start || names[i] >= 'a' || names[i-1] < 'a'); i++ {
			if len(word) < len(buffer) {
				word = append(word, names[i]|0x20)
			}
		}
		if len(word) == 0 {
			if names[i] <= ' ' {
				previous = 0
			}
			i++
			continue
		}
		switch string(word) {
		case "has", "with", "no", "is", "tag", "category", "without":
			// The rest of this class describes a state or a topic: "has-sidebar", "tag-cookies".
			for i < len(names) && names[i] > ' ' {
				i++
			}
		case "article", "entry", "post", "story", "blog", "news":
			previous = prose
		case "body", "content", "text":
			hints |= previous
		default:
			hints |= wordHint(word)
			previous = 0
		}
	}
	return hints
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

func wordHint(word []byte) hint {
	switch string(word) {
	case "breadcrumb", "breadcrumbs", "crumbs", "crumb", "pager", "pagination", "paging", "navheader", "navfooter",
		"docnav", "prevnext", "pagenav":
		return trail
	case "nav", "navbar", "navigation", "navi", "menu", "menus", "submenu", "megamenu", "mainmenu", "topnav", "subnav",
		"mainnav", "sidenav", "toolbar", "skip", "topbar", "logo", "dropdown", "filter", "filters", "facet", "facets":
		return navigation
	case "header", "masthead":
		return masthead
	case "footer", "copyright", "colophon":
		return footer
	case "sidebar", "aside", "rail", "widget", "widgets":
		return aside
	case "cookie", "cookies", "consent", "gdpr", "modal", "popup", "dialog", "drawer", "offcanvas", "tooltip", "login":
		return overlay
	case "ad", "ads", "advert", "advertisement", "advertising", "sponsor", "sponsored", "promo", "newsletter",
		"subscribe", "subscription", "signup", "share", "sharing", "shares", "social", "follow":
		return promotion
	case "related", "recommended", "recommendations", "popular", "trending", "similar", "recent", "upsell", "tags":
		return related
	case "comment", "comments", "commentlist", "respond", "disqus":
		return comments
	case "caption", "credit", "credits":
		return caption
	case "byline", "author", "bio", "meta":
		return byline
	}
	return 0
}

// isPagerLink reports whether an anchor declares that it leads to the previous, the next or the parent page.
func isPagerLink(doc *htmldoc.Doc, anchor htmldoc.Node) bool {
	for name, value := range doc.RawAttrs(anchor) {
		switch string(name) {
		case "rel":
			return string(value) == "prev" || string(value) == "next" || string(value) == "up"
		case "accesskey":
			return len(value) == 1 && bytes.IndexByte([]byte("pnu"), value[0]|0x20) >= 0
		}
	}
	return false
}
