// Package structured finds the items that a page's markup describes: JSON-LD, Microdata, RDFa Lite,
// microformats, OpenGraph and article elements.
//
// Each syntax is read into entities. Those that are not site boilerplate are flattened into drafts,
// and the drafts of one thing are merged into one item.
package structured

import (
	"github.com/freshet/freshet/internal/extract/htmldoc"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

// The limits of a page's structured data. Passing one leaves a warning.
const (
	// MaxItems bounds the items of a page.
	MaxItems = 10_000
	// MaxEntities bounds the entities read in each syntax, nested ones included.
	MaxEntities = 100_000
	// MaxValues bounds the values visited for one item.
	MaxValues = 10_000
	// MaxDepth bounds the names that are joined into one attribute's.
	MaxDepth = 6
	// MaxValueBytes bounds one value, and the text of an item.
	MaxValueBytes = 64 << 10
	// MaxJSONDepth bounds the nesting of a JSON-LD block.
	MaxJSONDepth = 64
	// MaxRepairBytes bounds the broken JSON-LD of a page that goes to jsonrepair, whose time is quadratic.
	MaxRepairBytes = 32 << 10
	// MaxSteps bounds the work of reading a page's markup, and again that of making items of it.
	// A step is one element, or bytesPerStep bytes of a value.
	MaxSteps = 2_000_000

	bytesPerStep = 16
	// valueSteps is the cost of keeping a value, apart from its text.
	valueSteps  = 4
	maxWarnings = 10
	maxButtons  = 200
)

// Page is a parsed page and what is known of it.
type Page struct {
	Doc *htmldoc.Doc
	// URL is where the page was found, and Base what its references are relative to. Any may be zero.
	URL, Base, Canonical weburl.URL
	Title, Language      string
}

// Items returns a page's items, its main item first, and warnings about markup that was left out.
func Items(page Page) ([]source.Item, []*problem.Problem) {
	marks := findMarks(page.Doc)
	if marks.isEmpty() {
		return nil, nil
	}
	p := &parser{reader: newReader(page, marks)}
	roots := p.readEntities()
	p.steps = MaxSteps
	p.link(roots)
	roots = append(roots, p.readArticles()...)
	p.steps = MaxSteps
	a := &assembler{display: &display{reader: p.reader}}
	return a.assemble(a.choose(roots)), p.warnings
}

// Entities returns the outermost entities of a page's JSON-LD, Microdata, RDFa and microformats
// as they are written, boilerplate included.
func Entities(page Page) []*Entity {
	p := &parser{reader: newReader(page, findMarks(page.Doc))}
	roots := p.readEntities()
	for _, e := range p.entities {
		for i, property := range e.Properties {
			e.Properties[i].Text = p.text(property)
		}
	}
	return roots
}

// reader gets text and addresses out of a page's elements, within a budget.
type reader struct {
	Page
	budget
	marks  marks
	titles []string // see headings
}

func newReader(page Page, found marks) *reader {
	return &reader{Page: page, marks: found, budget: budget{steps: MaxSteps}}
}

// parser reads each syntax into entities.
type parser struct {
	*reader
	entities []*Entity // all of them, nested or not
	room     int       // entities left to the syntax being read
	repaired int       // bytes
}

func (p *parser) readEntities() []*Entity {
	var roots []*Entity
	for _, read := range []func() []*Entity{p.readJSONLD, p.readMicrodata, p.readRDFa, p.readMicroformats} {
		p.room = MaxEntities
		roots = append(roots, read()...)
	}
	for _, e := range p.entities {
		e.sort()
	}
	return roots
}

// newEntity returns nil when there are too many.
func (p *parser) newEntity(format source.Format, n htmldoc.Node) *Entity {
	if p.room == 0 {
		p.warn(errManyEntities)
		return nil
	}
	p.room--
	e := &Entity{Format: format, node: n}
	p.entities = append(p.entities, e)
	return e
}
