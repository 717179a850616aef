package template_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/detect/change"
	"github.com/freshet/freshet/internal/detect/template"
	"github.com/freshet/freshet/internal/extract"
	"github.com/freshet/freshet/internal/extract/maintext"
)

const notice = "The High Street is closed until further notice."

// page has a text of its own that depends on n, and then the markup given.
func page(n int, markup string) []maintext.Block {
	own := strings.Repeat(fmt.Sprintf("Office %d looks after its own part of the town. ", n), 4)
	body := fmt.Sprintf("<nav><p><a href=https://town.example/>Forms</a></nav><main><h1>Office %d</h1><p>%s</p>%s</main>", n, own, markup)
	return extract.HTML(extract.Input{Body: []byte(body)}).Blocks
}

func pages(count int, markup string) [][]maintext.Block {
	var all [][]maintext.Block
	for n := range count {
		all = append(all, page(n+1, markup))
	}
	return all
}

func links(texts ...string) string {
	list := "<ul>"
	for _, text := range texts {
		list += fmt.Sprintf("<li><a href=https://town.example/%[1]s>%[1]s</a>", text)
	}
	return list + "</ul>"
}

func caseOf(before, after string) template.Case {
	c := template.Case{Before: page(0, before), After: page(0, after)}
	delta := change.Compare(c.Before, c.After)
	c.Added, c.Removed = delta.Added, delta.Removed
	return c
}

func witnesses(count int, before, after string) []template.Witness {
	var all []template.Witness
	for n := range count {
		all = append(all, template.Witness{Before: page(n+1, before), After: page(n+1, after)})
	}
	return all
}

func excuses(keys []uint64, c template.Case) bool {
	learned := template.New(keys)
	return change.Compare(learned.Apply(c.Before), learned.Apply(c.After)).Empty()
}

func TestLearn(t *testing.T) {
	box := "<div><h3>Latest</h3>" + links("Fair", "Flood") + "</div>"
	for _, c := range []struct {
		name, shared, own, text string
		pages                   int
		kept                    bool
	}{
		{"a shared sentence", "<p>" + notice, "", notice, 4, false},
		{"too small a sample", "<p>" + notice, "", notice, 2, true},
		{"a box", box, "", "Flood", 4, false},
		{"the heading of a box", box, "", "Latest", 4, false},
		{"a headline in a listing", box, links("Fair", "Flood"), "Flood", 4, true},
		{"a link named like a menu entry", "", "<p><a href=https://town.example/f.pdf>Forms</a>", "Forms", 4, true},
		{"a label", "<p>In stock", "", "In stock", 4, true},
		{"a price", "<p>Only €12.50 for each resident", "", "€12.50", 4, true},
	} {
		own := page(0, c.own+c.shared)
		text := template.New(template.Learn(append(pages(c.pages, c.shared), own))).Text(own)
		if strings.Contains(text, c.text) != c.kept || !strings.Contains(text, "Office 0 looks") {
			t.Errorf("%s: kept should be %v in %q", c.name, c.kept, text)
		}
	}
}

func TestShared(t *testing.T) {
	const paragraph, boxed = "<p>" + notice, "<div>" + notice + "</div>"
	for _, c := range []struct {
		name, before, after string
		agree, dissent      int
		onHome, shared      bool
	}{
		{"a banner on many", "", paragraph, 6, 1, false, true},
		{"a sentence on half", "", paragraph, 4, 4, true, false},
		{"a sentence on a few", "", paragraph, 3, 0, false, false},
		{"a box on a few", "", boxed, 3, 0, false, false},
		{"a banner on a few and at home", "", paragraph, 1, 0, true, true},
		{"a banner that goes", boxed, "", 2, 0, false, true},
		{"a box that goes from a site's only page", boxed, "", 0, 0, false, false},
		{"links on a few", links("Fair", "Flood"), links("Fire", "Fair"), 2, 0, false, true},
		{"a short banner", "", "<div>Closed today</div>", 6, 0, false, true},
		{"a label for a label", "<div>In stock</div>", "<div>Sold out</div>", 8, 0, false, false},
		{"a price", "<div>€10</div>", "<div>€12</div>", 8, 0, true, false},
	} {
		var home []maintext.Block
		if c.onHome {
			home = page(99, c.after)
		}
		jury := append(witnesses(c.agree, c.before, c.after), witnesses(c.agree+c.dissent, c.before, c.before)[c.agree:]...)
		if one := caseOf(c.before, c.after); excuses(one.Shared(jury, home), one) != c.shared {
			t.Errorf("%s: shared should be %v", c.name, c.shared)
		}
	}
}

func TestOnlyARewordingOfOwnTextNeedsNoWitness(t *testing.T) {
	reworded := caseOf("<p>"+notice, "<p>"+strings.Replace(notice, "closed", "open", 1))
	if reworded.MayBeShared(pages(4, "")) {
		t.Error("a page's own sentence is in doubt")
	}
	if !reworded.MayBeShared(pages(4, "<p>"+notice)) || !caseOf("<p>Dogs are welcome.", "<p>"+notice).MayBeShared(pages(4, "")) {
		t.Error("a shared or a wholly new sentence is not in doubt")
	}
}

func TestStaleLinksAreThoseOfARefilledBox(t *testing.T) {
	now := links("Fair", "Flood")
	jury := witnesses(4, now, now)
	if c := caseOf(links("Fire", "Fair"), now); len(c.Stale(jury)) != 1 {
		t.Error("a headline that left the box is not stale")
	}
	if c := caseOf(links("Fair", "Flood", "Minutes"), now); len(c.Stale(jury)) != 0 {
		t.Error("a page's own link beside shared ones is stale")
	}
}

func TestRotating(t *testing.T) {
	tip := func(n int) string { return fmt.Sprintf("<div><p>Tip %d: walk to work on dry days.</div>", n) }
	c := caseOf(tip(1), tip(2))
	boxes := c.Boxes(pages(4, tip(3)))
	if !c.MayRotate(boxes, witnesses(3, tip(3), tip(4))) || c.MayRotate(boxes, witnesses(3, tip(3), tip(3))) {
		t.Error("a box is in doubt if, and only if, the witnesses changed there too")
	}
	if excuses(c.Rotating(boxes, witnesses(1, tip(4), tip(4))[0]), c) {
		t.Error("a box that stood still rotates")
	}
	keys := c.Rotating(boxes, witnesses(1, tip(4), tip(5))[0])
	if !excuses(keys, caseOf(tip(6), tip(7))) {
		t.Error("texts that were never seen change the page")
	}
	if excuses(keys, caseOf(tip(6), "<div><p>Tip 6: walk to work on dry days.<p>"+notice+"</div>")) {
		t.Error("a page's own text in the same place is lost")
	}
	if own := caseOf("<p>Open on Monday", "<p>Open on Friday"); len(own.Boxes(pages(4, ""))) > 0 {
		t.Error("the running text counts as a box")
	}
}

func TestAPageOfSharedTextAloneKeepsIt(t *testing.T) {
	same := page(1, "")[2:]
	if text := template.New(template.Learn(slices.Repeat([][]maintext.Block{same}, 4))).Text(same); !strings.Contains(text, "Office 1 looks") {
		t.Errorf("text = %q", text)
	}
}

func TestTheOldestBlocksMakeRoom(t *testing.T) {
	var keys []uint64
	for n := range uint64(template.MaxBlocks + 2) {
		keys = append(keys, n)
	}
	learned := template.New(keys)
	learned.Add(keys[5:9])
	if !slices.Equal(learned.Hashes(), keys[2:]) {
		t.Errorf("it holds %d keys, from %d", len(learned.Hashes()), learned.Hashes()[0])
	}
}
