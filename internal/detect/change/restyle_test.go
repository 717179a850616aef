package change

import (
	"testing"

	"github.com/freshet/freshet/internal/extract/maintext"
)

func TestWhatADesignMayAddOrDrop(t *testing.T) {
	type page = []maintext.Block
	link := func(text, target string, place uint64) maintext.Block {
		return maintext.Block{Text: text, Links: []string{"https://town.example" + target}, Place: place, Main: true}
	}
	entry, day := link("Harbour", "/harbour", 1), maintext.Block{Text: "3 May 2026", Place: 2, Main: true}
	byline := maintext.Block{Text: "Published 3 May 2026 by Ann", Place: 3}
	for name, c := range map[string]struct {
		before, after page
		restyled      bool
	}{
		"a tab":                         {page{entry}, page{entry, link("Discussion", "/talk", 2)}, true},
		"a date that joins a byline":    {page{entry, day}, page{entry, byline}, true},
		"an entry in a list":            {page{entry}, page{entry, link("Ferry", "/ferry", 1)}, false},
		"a document":                    {page{entry}, page{entry, link("Results", "/r.pdf", 2)}, false},
		"a notice":                      {page{entry}, page{entry, {Text: "Closed", Place: 2, Main: true}}, false},
		"a link in the place of a link": {page{entry, link("Book now", "/book", 2)}, page{entry, link("Sold out", "/wait", 2)}, false},
	} {
		plain, signed := []page{{entry}, {entry}}, []page{{byline}, {byline}, {byline}}
		if OnlyRestyled(c.before, c.after, plain, signed) != c.restyled || OnlyRestyled(c.after, c.before, signed, plain) != c.restyled {
			t.Errorf("%s: want restyled to be %v both ways", name, c.restyled)
		}
	}
}

func TestANewFrameIsARedesignAndNewTextInItIsNot(t *testing.T) {
	framed := func(firstPlace, firstText uint64) []maintext.Block {
		page := []maintext.Block{{Hash: 1, Place: 1, Main: true}}
		for i := range uint64(8) {
			page = append(page, maintext.Block{Hash: firstText + i, Place: firstPlace + i})
		}
		return page
	}
	if !Redesigned(framed(10, 10), framed(20, 10)) {
		t.Error("the same content in a new frame is not a redesign")
	}
	if Redesigned(framed(10, 10), framed(10, 20)) {
		t.Error("new text in the same frame is a redesign")
	}
}
