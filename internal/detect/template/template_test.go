package template_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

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
		text := template.New(template.Learn(append(pages(c.pages, c.shared), own), page(99, c.shared))).Text(own)
		if strings.Contains(text, c.text) != c.kept || !strings.Contains(text, "Office 0 looks") {
			t.Errorf("%s: kept should be %v in %q", c.name, c.kept, text)
		}
	}
}

func TestAPageOfSharedTextAloneKeepsIt(t *testing.T) {
	same := page(1, "")[2:]
	if text := template.New(template.Learn(slices.Repeat([][]maintext.Block{same}, 4), same)).Text(same); !strings.Contains(text, "Office 1 looks") {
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

func TestASentenceInTheContentOfMostPagesIsEachOnesOwn(t *testing.T) {
	all := pages(6, "<p>"+notice+"</p></main><footer>Town hall, 1 High Street</footer>")
	learned := template.New(template.Learn(all, page(99, "")))
	if text := learned.Text(all[0]); !strings.Contains(text, notice) {
		t.Errorf("text = %q", text)
	}
	if shared := learned.SharedText(all); !strings.HasSuffix(shared, "Town hall, 1 High Street") || strings.Contains(shared, notice) {
		t.Errorf("shared text = %q", shared)
	}
}
