package export

import (
	"encoding/xml"
	"fmt"
	"io"

	"github.com/freshet/freshet/internal/source"
)

// OPML writes sources as OPML 2.0: feeds as a feed reader takes them, and the others as links.
// The attributes kind and org are Freshet's own.
func OPML(out io.Writer, sources []source.Source) error {
	type outline struct {
		Text string      `xml:"text,attr"`
		Type string      `xml:"type,attr"`
		Feed string      `xml:"xmlUrl,attr,omitempty"`
		Link string      `xml:"url,attr,omitempty"`
		Kind source.Kind `xml:"kind,attr"`
		Org  string      `xml:"org,attr,omitempty"`
	}
	document := struct {
		XMLName xml.Name `xml:"opml"`
		Version string   `xml:"version,attr"`
		Title   string   `xml:"head>title"`
		Body    struct {
			Outlines []outline `xml:"outline"`
		} `xml:"body"`
	}{Version: "2.0", Title: "Freshet"}
	for i := range sources {
		s := &sources[i]
		o := outline{Text: s.Name, Type: "link", Link: s.URL.Redacted(), Kind: s.Kind, Org: s.Org}
		if s.Kind == source.Feed {
			o.Type, o.Feed, o.Link = "rss", o.Link, ""
		}
		document.Body.Outlines = append(document.Body.Outlines, o)
	}
	encoded, err := xml.MarshalIndent(document, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(out, "%s%s\n", xml.Header, encoded)
	}
	return err
}
