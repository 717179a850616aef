package structured

import (
	"cmp"
	"slices"
	"strings"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/extract/htmldoc"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

// role is what a type is to a watcher.
type role int

const (
	// detail describes something else, or the site: a rating, an address, a breadcrumb.
	detail role = iota
	// container holds things: a web page, a list.
	container
	// party is a person or an organisation, which is most often the publisher.
	party
	// writing is an article or a post.
	writing
	thing
)

func roleOf(kind string) role {
	switch kind {
	case "WebSite", "Website", "Webpage", "ItemList", "ListItem", "OfferCatalog", "DataFeed", "DataFeedItem", "Blog", "WebPageElement",
		"ImageGallery", "MediaGallery", "VideoGallery":
		return container
	case "BreadcrumbList", "Breadcrumb", "SiteNavigationElement", "WPHeader", "WPFooter", "WPSideBar", "WPSidebar", "WPAdBlock",
		"ImageObject", "Rating", "AggregateRating", "PostalAddress", "ContactPoint", "GeoCoordinates", "Brand", "Comment",
		"UserComments", "Answer", "EntryPoint", "PropertyValue", "QuantitativeValue", "InteractionCounter", "Table",
		"NutritionInformation", "HowToStep", "HowToSection", "MerchantReturnPolicy", "OfferShippingDetails", "Language":
		return detail
	case "Person", "Corporation", "OnlineStore", "OnlineBusiness", "NGO":
		return party
	case event.KindEntry, "CreativeWork", "BlogPosting", "SocialMediaPosting", "DiscussionForumPosting", "LiveBlogPosting", "Report":
		return writing
	}
	switch {
	case isForeign(kind), strings.HasSuffix(kind, "Action"), strings.HasSuffix(kind, "Specification"):
		return detail
	case strings.HasSuffix(kind, "Page"):
		return container
	case strings.HasSuffix(kind, "Organization"):
		return party
	case strings.HasSuffix(kind, "Article"):
		return writing
	}
	return thing
}

// kind returns the type that says most about the entity, or "".
func (e *Entity) kind() (kind string) {
	for _, name := range e.Types {
		if kind == "" || kind == "Thing" || roleOf(name) > roleOf(kind) {
			kind = name
		}
	}
	return kind
}

func (e *Entity) role() role {
	if len(e.Types) == 0 {
		return detail
	}
	return roleOf(e.kind())
}

// candidate is an entity that may become an item.
type candidate struct {
	*Entity
	// listed marks a member of a list, and declared the one mainEntity of a page.
	listed, declared bool
}

// choose returns the entities that are neither boilerplate nor part of another.
func (a *assembler) choose(roots []*Entity) []candidate {
	c := chooser{assembler: a, seen: map[*Entity]int{}}
	for _, root := range roots {
		if root.isBusiness() && root.Format == roots[0].Format {
			c.businesses++
		}
	}
	for _, root := range roots {
		c.visit(candidate{Entity: root}, 0)
	}
	// In a flat graph an item's author and offers stand beside it. What nothing refers to
	// claims its parts first; of a cycle, the first member claims the rest.
	referred, parts := map[*Entity]bool{}, map[*Entity]bool{}
	for _, found := range c.found {
		c.markParts(found.Entity, found.Entity, referred)
	}
	var chosen []candidate
	for _, found := range c.found {
		if !referred[found.Entity] {
			c.markParts(found.Entity, found.Entity, parts)
		}
	}
	for _, found := range c.found {
		if !parts[found.Entity] || found.listed || found.declared || found.has("mainentityofpage") {
			c.markParts(found.Entity, found.Entity, parts)
			chosen = append(chosen, found)
		}
	}
	return a.withoutWrappers(chosen)
}

type chooser struct {
	*assembler
	found      []candidate
	seen       map[*Entity]int // index in found, or -1
	businesses int
}

func (c *chooser) visit(next candidate, depth int) {
	e := next.Entity
	if i, seen := c.seen[e]; seen {
		if i >= 0 {
			c.found[i].listed = c.found[i].listed || next.listed
			c.found[i].declared = c.found[i].declared || next.declared
		}
		return
	}
	isItem := c.isItem(next)
	if isItem {
		c.seen[e], c.found = len(c.found), append(c.found, next)
	} else if e.role() != party && e.kind() != "ListItem" || next.listed { // those two may yet turn out to be listed
		c.seen[e] = -1
	}
	opens := e.role() == container || len(e.Types) == 0
	for _, p := range e.Properties {
		if !c.spend(1) || depth > MaxJSONDepth {
			return
		}
		if p.Entity == nil {
			continue
		}
		switch p.Name {
		case "mainentity":
			if opens || e.kind() == "CreativeWork" {
				only := len(e.all(p.Name)) == 1 && e.kind() != "FAQPage"
				c.visit(candidate{p.Entity, !only, only}, depth+1)
			}
		case "itemlistelement", "item", "blogpost", "blogposts", "datafeedelement":
			if opens {
				c.visit(candidate{Entity: p.Entity, listed: true}, depth+1)
			}
		case "event", "events", "makesoffer", "hasoffercatalog":
			if e.role() != detail || opens {
				c.visit(candidate{Entity: p.Entity, listed: true}, depth+1)
			}
		case "author", "publisher", "creator", "copyrightholder", "provider", "ispartof":
		default:
			if opens && p.Entity.role() != party {
				c.visit(candidate{Entity: p.Entity}, depth+1)
			}
		}
	}
}

func (c *chooser) isItem(e candidate) bool {
	switch e.role() {
	case detail:
		return false
	case container:
		return e.kind() == "ListItem" && e.listed && e.has("name") && e.has("url") && !e.has("item")
	case party:
		return e.listed || !c.isPublisher(e.Entity) && (e.declared || c.isSubject(e.Entity))
	case writing:
		return e.has("name", "headline", "datepublished", "url") || !e.weak && e.has("description") || e.kind() == event.KindEntry && e.has("text")
	}
	if !e.isBusiness() || e.listed {
		return len(e.Properties) > 0
	}
	// One business that the page is not about is its publisher; several are a directory.
	isUntitled := c.Title == "" && len(c.marks.headings) == 0
	return !c.isPublisher(e.Entity) && (e.declared || c.businesses > 1 || isUntitled || c.isSubject(e.Entity))
}

// isBusiness goes by properties, since schema.org has hundreds of types of business.
func (e *Entity) isBusiness() bool {
	return e.role() == thing && !isProduct(e.kind()) && !e.has("offers", "startdate", "dateposted") &&
		e.has("address", "logo", "telephone", "openinghours", "openinghoursspecification")
}

// isPublisher reports whether an entity's address is the front page of this site.
func (a *assembler) isPublisher(e *Entity) bool {
	address := a.resolve(cmp.Or(a.first(e, "url"), e.ID))
	if address.IsZero() || address.RequestURI() != "/" {
		return false
	}
	site := func(u weburl.URL) string { return strings.TrimPrefix(u.Hostname(), "www.") }
	return site(address) == site(a.URL) || site(address) == site(a.Canonical) || !a.isSubject(e)
}

// isSubject reports whether a page is headed with the entity's name, as a profile is. A site's name
// is often the h1 of every page, but it seldom starts their titles.
func (a *assembler) isSubject(e *Entity) bool {
	name, title := lettersOf(a.first(e, "name")), a.headings()[0]
	isHeading := slices.Contains(a.headings()[1:], name) || len(a.marks.headings) == 0 && title == name
	return name != "" && isHeading && (title == "" || strings.HasPrefix(title, name))
}

func (c *chooser) markParts(owner, e *Entity, parts map[*Entity]bool) {
	for pending := []*Entity{e}; len(pending) > 0; {
		e, pending = pending[len(pending)-1], pending[:len(pending)-1]
		for _, p := range e.Properties {
			if !c.spend(1) {
				return
			}
			if p.Entity != nil && p.Entity != owner && !parts[p.Entity] && isDescriptive(p) {
				parts[p.Entity], pending = true, append(pending, p.Entity)
			}
		}
	}
}

// withoutWrappers drops the articles that are beside the content, or only wrap it.
func (a *assembler) withoutWrappers(all []candidate) []candidate {
	all = slices.DeleteFunc(all, func(c candidate) bool { return c.node != 0 && c.role() != thing && a.isAside(c.node) })
	type group struct {
		format source.Format
		parent htmldoc.Node
	}
	groupOf := func(c candidate) group { // the members of a list are often wrapped one by one
		parent := a.Doc.Parent(c.node)
		if parent > 0 && a.onlyChild(parent) == c.node {
			parent = a.Doc.Parent(parent)
		}
		return group{c.Format, parent}
	}
	siblings := map[group]int{}
	for _, c := range all {
		if c.weak {
			siblings[groupOf(c)]++
		}
	}
	return slices.DeleteFunc(all, func(c candidate) bool {
		if !c.weak || c.has("datepublished") || siblings[groupOf(c)] > 1 {
			return false
		}
		address := a.addressOf(c.Entity)
		return address.IsZero() || a.isThisPage(address)
	})
}
