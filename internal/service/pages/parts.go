package pages

import (
	"cmp"
	"context"
	"slices"

	"github.com/freshet/freshet/internal/detect/template"
	"github.com/freshet/freshet/internal/extract"
	"github.com/freshet/freshet/internal/extract/maintext"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

const maxPageItems = 50

// Part says what became of a block of a page.
type Part string

// The parts of a page. Only the main text is watched.
const (
	MainText Part = "main"
	// SiteTemplate is what the site's other pages have too.
	SiteTemplate Part = "template"
	// Surroundings is what the page alone shows to be menus and the like, or the source's settings leave out.
	Surroundings Part = "surroundings"
)

// Block is a line or paragraph of a page.
type Block struct {
	Text    string
	Heading bool
	Part    Part
}

// Blocks returns all the text of a stored page in reading order, as today's rules divide it. A file has none.
func (svc Service) Blocks(ctx context.Context, address string, number int) ([]Block, error) {
	d, found, version, err := svc.storedVersion(ctx, address, number)
	if err != nil || found.copy.FileType != source.HTMLType {
		return nil, err
	}
	s, in := &found.source, extract.Input{Body: version.Body, ContentType: version.ContentType}
	memory, err := d.Archive.Content.Memory(ctx, s.ID)
	if err != nil {
		return nil, err
	}
	if in.URL, err = weburl.Parse(found.copy.Address); err != nil {
		return nil, err
	}
	if in.Rules, err = extract.RulesOf(&s.Settings); err != nil {
		return nil, err
	}
	shared := template.New(memory.Template)
	var blocks []Block
	for _, b := range shared.Apply(extract.HTML(in).Blocks) {
		block := Block{Text: b.Text, Heading: b.Kind == maintext.Heading, Part: Surroundings}
		if b.Main {
			block.Part, block.Text = MainText, maintext.Render([]maintext.Block{b})
		} else if shared.Has(b.Hash) {
			block.Part = SiteTemplate
		}
		blocks = append(blocks, block)
	}
	return source.Redact(s, blocks), nil
}

// PageItem is an item that a page lists, with its prices from the oldest on.
type PageItem struct {
	source.Item
	Prices []source.Price
}

// Items returns the first of the items for which a page's word counts, its main item first, and how many there are.
func (svc Service) Items(ctx context.Context, address string) (items []PageItem, total int, err error) {
	d, found, err := svc.findPage(ctx, service.View, address)
	if err != nil || !found.stored() {
		return nil, 0, err
	}
	known, err := d.Archive.Content.Items(ctx, found.source.ID, source.ItemQuery{Owners: []string{found.copy.Key}})
	if err != nil {
		return nil, 0, err
	}
	records := slices.DeleteFunc(known.Records, func(r source.ItemRecord) bool { return r.Removed })
	slices.SortFunc(records, func(x, y source.ItemRecord) int {
		if x.Item.Main != y.Item.Main {
			if x.Item.Main {
				return -1
			}
			return 1
		}
		return cmp.Compare(x.Item.Attributes.First("title"), y.Item.Attributes.First("title"))
	})
	for _, r := range records[:min(len(records), maxPageItems)] {
		prices, err := d.Archive.Content.Prices(ctx, found.source.ID, r.ID)
		if err != nil {
			return nil, 0, err
		}
		items = append(items, PageItem{r.Item, prices})
	}
	return source.Redact(&found.source, items), len(records), nil
}
