package pages

import (
	"context"

	"github.com/freshet/freshet/internal/detect/template"
	"github.com/freshet/freshet/internal/extract"
	"github.com/freshet/freshet/internal/extract/maintext"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

// Part says what became of a block of a page.
type Part string

// The parts of a page.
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

// Blocks returns all the text of a stored page in reading order, as today's rules divide it.
func (svc Service) Blocks(ctx context.Context, address string, number int) ([]Block, error) {
	d, found, version, err := svc.storedVersion(ctx, address, number)
	if err != nil {
		return nil, err
	} else if found.copy.FileType != source.HTMLType { // reading a long PDF again would take seconds
		return linesOf(version.Text), nil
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
