package detect

import (
	"regexp"
	"slices"
	"strings"

	"github.com/freshet/freshet/internal/extract/maintext"
	"github.com/freshet/freshet/internal/source"
)

// findPeripheral finds the navigation and the promotion around the content.
func findPeripheral(c *comparison) {
	for f := range c.open() {
		switch b := f.Block(); {
		case !c.looksPeripheral(f):
		case b.Zone&maintext.Hidden != 0:
			f.judge(source.Peripheral, peripheralHidden)
		case c.onSite(b.Entry) && b.Zone&maintext.Menu == 0:
			f.judge(source.Echo, echoOutside)
		default:
			f.judge(source.Peripheral, peripheralLinks)
		}
	}
}

func (c *comparison) looksPeripheral(f *finding) bool {
	switch b := f.Block(); {
	case b.Text == maintext.BarePicture && (f.Was == nil || f.Is == nil || f.Was.Place != f.Is.Place): // decoration, unless it stands in the text
		return b.Zone&furniture != 0 || !c.inRunningText(f.Difference) || isDecoration(c, f)
	case !b.Inside || b.Kind == maintext.Embed:
	case b.Zone&^(maintext.Promotion|maintext.Menu) == 0 && (c.amidProse(f.Difference) || inMainCard(c, f)),
		b.Zone&maintext.Hidden == 0 && !b.IsLink && len(b.Links) == 0 && c.amidProse(f.Difference): // whatever its class is called
		return false
	}
	return (f.Was == nil || isPeripheral(c.before, f.WasAt)) && (f.Is == nil || isPeripheral(c.after, f.IsAt))
}

// inMainCard reports whether a difference stands among the cards of the content, as an offer's labels do.
func inMainCard(c *comparison, f *finding) bool {
	const reach = 8
	page, at := c.side(f.Difference)
	b := f.Block()
	near := func(blocks []maintext.Block) bool {
		return slices.ContainsFunc(blocks, func(other maintext.Block) bool { return other.Main && other.Unit != 0 })
	}
	return b.Unit != 0 && near(page.blocks[max(at-reach, 0):at]) && near(page.blocks[at+1:min(at+reach, len(page.blocks))])
}

// furniture is the markup that marks navigation or promotion, or the parts of a page that mostly hold those.
const furniture = maintext.Menu | maintext.Margin | maintext.Sidebar | maintext.Promotion | maintext.Dialog

// fact matches a telephone number, a time of day or a mail address.
var fact = regexp.MustCompile(`(?i)(?:\d[ ()./-]{0,2}){7}|\d[:.]\d\d\b|\d ?[ap]\.?m\b|\w@\w`)

// isPeripheral asks for both the markup and the make-up of navigation or promotion.
func isPeripheral(page *reading, at int) bool {
	b := &page.blocks[at]
	isLabel := len(b.Text) < minProseBytes && !strings.ContainsAny(b.Text, "0123456789")
	switch {
	case b.Main:
		return b.Kind == maintext.Heading && b.Level == 1 && b.Zone&(maintext.Menu|maintext.Margin) == maintext.Menu|maintext.Margin // a logo
	case b.Zone&maintext.Hidden != 0 && (!b.Inside || b.Zone&furniture != 0 && b.Zone&maintext.Dialog == 0),
		b.Zone&maintext.Consent != 0, b.Zone&maintext.Dialog != 0 && page.runAt(at).aboutCookies && !b.Inside:
		return true
	case mattersAnywhere(b):
		return false
	case b.Zone&maintext.Trail != 0:
		return b.IsLink || len(b.Links) > 0 || len(b.Text) < 2*minProseBytes
	case b.Zone&maintext.Calendar != 0 && !b.Inside:
		return len(b.Text) < minProseBytes
	case b.Kind == maintext.Embed:
		return b.Zone&furniture != 0
	case b.Zone&furniture == 0:
		return !b.Inside && b.IsLink && (len(b.Links) == 0 || page.amongLinks(b) && len(page.places[b.Place]) > 1)
	case b.Inside && b.Zone&furniture == maintext.Margin && b.Kind == maintext.Heading && b.Entry != "": // the title of a card
		return false
	case page.isLoneLink(b):
		return false
	case b.IsLink, b.Entry != "", isLabel && page.amongLinks(b):
		return true
	}
	// The headings, slogans and small print among a menu's or a footer's links. A sidebar's text stands for itself.
	inFrame := b.Zone&(maintext.Menu|maintext.Promotion) != 0 || b.Zone&maintext.Margin != 0 && !b.Inside
	return (inFrame || b.Kind == maintext.Heading) && (isLabel || !b.Inside) && page.runAt(at).mostlyLinks && !fact.MatchString(copyrightYears.ReplaceAllString(b.Text, ""))
}

// isLoneLink recognises a link that is no part of a list, such as a warning in a bar or "Book now" beside the content.
// In a header or a footer it must be longer than a label.
func (r *reading) isLoneLink(b *maintext.Block) bool {
	const minFrameBytes = 30
	inFrame := b.Zone&(maintext.Menu|maintext.Margin) != 0
	return b.IsLink && len(b.Links) == 1 && b.Kind == maintext.Paragraph && b.Unit == 0 && len(r.places[b.Place]) == 1 && b.Zone&maintext.Promotion == 0 &&
		(!inFrame || len(b.Text) >= minFrameBytes)
}

var copyrightYears = regexp.MustCompile(`\d{4} ?[-–] ?20\d\d`)

// furnitureRun describes some blocks in a row that are all in furniture.
type furnitureRun struct{ mostlyLinks, aboutCookies bool }

func (r *reading) runAt(at int) furnitureRun {
	if r.runs == nil {
		r.runs = make([]furnitureRun, len(r.blocks))
		for from := 0; from < len(r.blocks); from++ {
			to, links, cookies := from, 0, false
			for ; to < len(r.blocks) && !r.blocks[to].Main && r.blocks[to].Zone&furniture != 0; to++ {
				b := &r.blocks[to]
				if cookies = cookies || b.Zone&maintext.Dialog != 0 && strings.Contains(strings.ToLower(b.Text), "cookie"); b.IsLink {
					links++
				}
			}
			for i := from; i < to; i++ {
				r.runs[i] = furnitureRun{mostlyLinks: links > 1 && 2*links >= to-from, aboutCookies: cookies}
			}
			from = to // which is not in furniture
		}
	}
	return r.runs[at]
}

// isDecoration reports whether a picture without a description has come or gone with several others,
// apart from the paragraphs.
func isDecoration(c *comparison, f *finding) bool {
	const several = 4
	texts, bare := c.runningTexts(), 0
	if f.Was != nil && texts[0].divisions[f.Was.Division] || f.Is != nil && texts[1].divisions[f.Is.Division] {
		return false
	}
	for i := 0; i < len(c.findings) && bare < several; i++ {
		if c.findings[i].Block().Text == maintext.BarePicture {
			bare++
		}
	}
	return bare == several
}
