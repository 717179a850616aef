package structured

import (
	"cmp"
	"slices"
	"strings"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/source"
)

// The evidence that a page is about an item.
const (
	alone     = 1 // nothing else of its kind is on the page
	named     = 2 // the page's title or heading is its name
	addressed = 4 // it gives the page as its address, or the page declares it

	maxHeadings = 4
)

// headings returns the letters of the page's title, and then of its first headings.
func (r *reader) headings() []string {
	if r.titles == nil {
		r.titles = []string{lettersOf(r.Title)}
		for _, n := range r.marks.headings[:min(len(r.marks.headings), maxHeadings)] {
			r.titles = append(r.titles, lettersOf(shorten(r.shownText(n), maxSummary)))
		}
	}
	return r.titles
}

// namesPage allows for the site's name and a few words around an item's.
func namesPage(name, title string) bool {
	if name == "" || title == "" {
		return false
	}
	return strings.HasPrefix(title, name) || strings.Contains(title, name) && 3*len(name) > len(title) ||
		strings.Contains(name, title) && 2*len(title) > len(name)
}

// group is the drafts of one kind in one syntax.
type group struct {
	format source.Format
	kind   string
}

func (d *draft) group() group { return group{d.Format, d.Kind} }

func (a *assembler) evidence(d *draft, kinds map[group]int) (score int) {
	here := a.isThisPage(d.address)
	if d.declared || here && d.address.Fragment() == "" && !d.listed {
		score += addressed
	}
	if d.listed {
		return score
	}
	isAlone := kinds[d.group()] == 1
	// A product's page has many addresses, so it is enough that the page calls itself a product.
	elsewhere := !d.address.IsZero() && !here && (!isAlone || !isProduct(d.Kind) || a.openGraph().kind() != "Product")
	if slices.ContainsFunc(a.headings(), func(title string) bool { return namesPage(d.name, title) }) && (!elsewhere || isAlone && !d.weak) {
		score += named
	}
	// A list of events or notices that is down to one is still a list, and has a heading of its own.
	standsAlone := isProduct(d.Kind) || d.Kind == "Recipe" || isOffer(d.Kind) && d.name == "" || roleOf(d.Kind) == writing && d.Kind != event.KindEntry
	mayBeList := score == 0 && len(a.headings()) > 1 && !standsAlone
	if isAlone && !mayBeList && (score > 0 || !elsewhere) {
		score += alone
	}
	return score
}

// rank orders the kinds that one page may be marked as: the recipe comes before the post that holds it.
func rank(d *draft, score int) int {
	switch {
	case isProduct(d.Kind) && score > alone, d.Kind == "Recipe":
		return 5
	case isOffer(d.Kind), d.Kind == "Review", d.Kind == "Question", strings.HasSuffix(d.Kind, "Object"):
		return 1
	case score == alone:
		return 2
	case roleOf(d.Kind) == thing:
		return 4
	}
	return 3
}

// chooseMain puts the item that the page is about first, and merges the other descriptions of it.
func (a *assembler) chooseMain(drafts []*draft) []*draft {
	kinds := map[group]int{}
	for _, d := range drafts {
		kinds[d.group()]++
	}
	scores := map[*draft]int{}
	var claimants []*draft
	for _, d := range drafts {
		if score := a.evidence(d, kinds); score > 0 {
			scores[d], claimants = score, append(claimants, d)
		}
	}
	order := func(x, y *draft) int {
		return cmp.Or(cmp.Compare(rank(y, scores[y]), rank(x, scores[x])), cmp.Compare(scores[y], scores[x]))
	}
	slices.SortStableFunc(claimants, order)
	if len(claimants) == 0 {
		return a.withOpenGraph(nil, drafts)
	}
	best := claimants[0]
	if slices.ContainsFunc(claimants[1:], func(d *draft) bool { return order(best, d) == 0 && d.group() == best.group() }) {
		// These are variants or a list. To pick one would let the page's address pass from one to another.
		return append(claimants, slices.DeleteFunc(drafts, func(d *draft) bool { return scores[d] > 0 })...)
	}

	var main *draft
	var rest, duplicates []*draft
	for _, d := range drafts { // the most reliable first
		switch alike := areAlike(best.Kind, d.Kind) && d.Kind != event.KindEntry; {
		case d == best, scores[d] > 0 && alike && d.Format != best.Format && (scores[d] > alone || !best.differs(d, "sku")):
			if main == nil {
				main = d
			} else {
				main.merge(d)
			}
		case scores[d] > 0 && roleOf(d.Kind) == writing && (scores[d] > alone || d.weak),
			scores[d] > 0 && isOffer(d.Kind) && isProduct(best.Kind):
			duplicates = append(duplicates, d)
		default:
			rest = append(rest, d)
		}
	}
	for _, d := range duplicates {
		main.merge(d.sharedPart())
	}
	return a.withOpenGraph(main, rest)
}

// sharedPart returns what a draft of another kind can say about a thing.
func (d *draft) sharedPart() *draft {
	part := *d
	part.ID, part.Attributes = "", event.Attributes{}
	for _, name := range [...]string{event.Title, event.Summary, event.Author, event.Categories, event.Language, event.ImageURL,
		event.Published, offersPrice, offersCurrency, offersAvailability} {
		if values := d.Attributes[name]; values != nil {
			part.Attributes[name] = values
		}
	}
	return &part
}

// withOpenGraph lets OpenGraph complete the main item, or be it, and returns all the drafts.
func (a *assembler) withOpenGraph(main *draft, rest []*draft) []*draft {
	if e := a.openGraph(); len(e.Properties) > 0 && (main != nil || len(e.Types) > 0) {
		main = withTelling(main, a.newDraft(candidate{Entity: e}), rest)
	}
	if main == nil {
		return rest
	}
	rest = slices.DeleteFunc(rest, func(d *draft) bool { return a.accompanies(d, main) })
	main.Main = true
	return append([]*draft{main}, rest...)
}

// accompanies recognises what comes with a page's main item: its questions, its clips, and teasers
// for other pages, which may change at every visit.
func (a *assembler) accompanies(d, main *draft) bool {
	switch {
	case d.Kind == "Question", d.Kind == "VideoObject" && !d.listed:
		return true
	case roleOf(d.Kind) != writing || d.node == 0:
		return false
	case roleOf(main.Kind) != writing:
		return true
	}
	// A list is often marked up as a post, by its head or by an element around it.
	return main.node != 0 && (d.node < main.node || d.node >= a.Doc.End(main.node))
}

func withTelling(main, og *draft, others []*draft) *draft {
	switch {
	case main == nil:
		// Sites call their listings products and articles too.
		isListing := slices.ContainsFunc(others, func(d *draft) bool { return areAlike(d.Kind, og.Kind) })
		if og.name == "" || isListing && og.Attributes.First(offersPrice) == "" && og.Attributes.First(event.Published) == "" {
			return nil
		}
		return og
	case og.Kind != "" && main.Format == source.Article:
		og.merge(main)
		og.Attributes[event.Title] = main.Attributes[event.Title] // without the site's name
		return og
	case og.Kind != "" && areAlike(main.Kind, og.Kind) && main.Kind != event.KindEntry:
		main.merge(og)
	case og.Kind != "" || namesPage(main.name, og.name):
		main.merge(og.sharedPart())
	}
	return main
}
