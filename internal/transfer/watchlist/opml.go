package watchlist

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/freshet/freshet/internal/source"
)

const (
	// OPMLSpace is the namespace of the attributes that hold a source's settings.
	OPMLSpace = "urn:freshet:source"
	// OPMLWithheld is the attribute that names those which an export kept back.
	OPMLWithheld = "withheld"
)

// readOPML takes the outlines that have an address, from folders of any depth, which become tags. Feed readers write
// it carelessly, with bare ampersands and attributes in any case.
func readOPML(text string) (list List, err error) {
	decoder := xml.NewDecoder(strings.NewReader(text))
	decoder.Strict, decoder.Entity = false, xml.HTMLEntity
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	// folders has the name of each outline that is open, or "" for one that is no folder.
	var folders []string
	// feeds has the place of each feed's entry. A reader lists one again in each of its folders.
	feeds := map[string]int{}
	for isOPML := false; len(list.Entries) <= maxEntries; {
		line, _ := decoder.InputPos()
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return list, fmt.Errorf("it is not whole OPML (%w): export it again", err)
		}
		if end, ok := token.(xml.EndElement); ok && strings.EqualFold(end.Name.Local, "outline") && len(folders) > 0 {
			folders = folders[:len(folders)-1]
		}
		element, ok := token.(xml.StartElement)
		switch name := strings.ToLower(element.Name.Local); {
		case !ok:
		case name == "opml":
			isOPML = true
		case !isOPML:
			return list, fmt.Errorf("it starts with <%s>, so it is not OPML: to watch a page or a feed, give its address to `freshet source add`", name)
		case name == "outline":
			e := outlineEntry(element, line, folders)
			if first, again := feeds[e.Address]; again && e.Kind == source.Feed {
				list.Entries[first].addTags(e.Choices.Tags...)
				e.Title = ""
			} else if e.Address != "" || e.Problem != "" {
				if e.Kind == source.Feed && e.Problem == "" {
					feeds[e.Address] = len(list.Entries)
				}
				list.Entries, e.Title = append(list.Entries, e), ""
			}
			folders = append(folders, e.Title)
		}
	}
	return list, nil
}

func outlineEntry(element xml.StartElement, line int, folders []string) Entry {
	attributes := map[string]string{}
	for _, attribute := range element.Attr {
		attributes[strings.ToLower(attribute.Name.Local)] = strings.TrimSpace(attribute.Value)
	}
	e := Entry{Line: line, Title: cmp.Or(attributes["text"], attributes["title"]), Address: cmp.Or(attributes["xmlurl"], attributes["url"], attributes["htmlurl"])}
	if rest, ok := strings.CutPrefix(e.Address, "feed://"); ok {
		e.Address = "http://" + rest
	}
	e.Address = strings.TrimPrefix(e.Address, "feed:")
	if outlineType := strings.ToLower(attributes["type"]); attributes["xmlurl"] != "" || outlineType == "rss" || outlineType == "atom" {
		if e.Kind = source.Feed; e.Address == "" {
			e.Problem = fmt.Sprintf("the feed %q has no xmlUrl", e.Title)
		}
	}
	if kind := attributes["kind"]; kind != "" {
		e.Choices.Kind = new(source.Kind(kind))
	}
	if org := attributes["org"]; org != "" {
		e.Choices.Org = &org
	}
	const deepest = 20
	e.addTags(folders[:min(len(folders), deepest)]...)
	for category := range strings.SplitSeq(attributes["category"], ",") {
		e.addTags(strings.Trim(category, "/ "))
	}
	if hasScheme(e.Title) {
		e.Title = ""
	}
	e.readExtensions(element.Attr)
	return e
}

// readExtensions takes the settings that Freshet has exported, and names those of other programs.
func (e *Entry) readExtensions(attributes []xml.Attr) {
	var left []string
	for _, a := range attributes {
		switch name, own := columnName(a.Name.Local), a.Name.Space == OPMLSpace; {
		case own && name == OPMLWithheld:
			e.notef("these hold secrets, and were not exported: %s", a.Value)
		case own && isSetting(name):
			if err := e.set(name, a.Value); err != nil && e.Problem == "" {
				e.Problem = fmt.Sprintf("%s: %v", a.Name.Local, err)
			}
		case a.Name.Space != "" && a.Name.Space != "xmlns" && isSet(a.Value):
			left = append(left, a.Name.Local)
		}
	}
	e.noteLeft(left)
}
