package export

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/transfer/watchlist"
	"github.com/freshet/freshet/internal/weburl"
)

// OPML writes sources as OPML 2.0: feeds as a feed reader takes them, and the others as links.
// Each stands in the folder of its first tag, and has all its tags in category. The attributes kind and org are Freshet's own,
// and so are those of the other settings.
func OPML(out io.Writer, sources []source.Source) error {
	type outline struct {
		Text     string      `xml:"text,attr"`
		Type     string      `xml:"type,attr,omitempty"`
		Feed     string      `xml:"xmlUrl,attr,omitempty"`
		Link     string      `xml:"url,attr,omitempty"`
		Kind     source.Kind `xml:"kind,attr,omitempty"`
		Org      string      `xml:"org,attr,omitempty"`
		Tags     string      `xml:"category,attr,omitempty"`
		Settings []xml.Attr  `xml:",any,attr"`
		Children []outline   `xml:"outline"`
	}
	document := struct {
		XMLName xml.Name `xml:"opml"`
		Version string   `xml:"version,attr"`
		Own     string   `xml:"xmlns:freshet,attr"`
		Title   string   `xml:"head>title"`
		Body    struct {
			Outlines []outline `xml:"outline"`
		} `xml:"body"`
	}{Version: "2.0", Own: watchlist.OPMLSpace, Title: "Freshet"}
	top, folders := &document.Body.Outlines, map[string]int{}
	for i := range sources {
		s := &sources[i]
		o := outline{Text: s.Name, Type: "link", Link: s.URL.Redacted(), Kind: s.Kind, Org: s.Org, Tags: strings.Join(s.Tags, ",")}
		if o.Settings = settingsOf(s); s.Kind == source.Feed {
			o.Type, o.Feed, o.Link = "rss", o.Link, ""
		}
		if len(s.Tags) == 0 {
			*top = append(*top, o)
			continue
		}
		at, found := folders[s.Tags[0]]
		if !found {
			at, folders[s.Tags[0]] = len(*top), len(*top)
			*top = append(*top, outline{Text: s.Tags[0]})
		}
		(*top)[at].Children = append((*top)[at].Children, o)
	}
	encoded, err := xml.MarshalIndent(document, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(out, "%s%s\n", xml.Header, encoded)
	}
	return err
}

// settingsOf returns what was chosen for a source, with a line for each value. A setting that holds a secret is only named.
func settingsOf(s *source.Source) (attributes []xml.Attr) {
	add := func(name, value string) {
		if value != "" {
			attributes = append(attributes, xml.Attr{Name: xml.Name{Local: "freshet:" + name}, Value: value})
		}
	}
	var withheld []string
	shown := s.Redacted()
	for _, setting := range source.AllSettings() {
		if setting.Section == "identity" || setting.Chosen(&s.Chosen) == nil {
			continue
		}
		value := strings.Join(source.Redact(s, setting.InForce(&shown)), "\n")
		if strings.Contains(value, weburl.Mask) && value != strings.Join(setting.InForce(&s.Settings), "\n") {
			withheld = append(withheld, setting.Name)
		} else {
			add(setting.Name, value)
		}
	}
	if add(watchlist.OPMLWithheld, strings.Join(withheld, ", ")); s.Paused {
		add("paused", "true")
	}
	return attributes
}
