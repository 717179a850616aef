package export

import (
	"cmp"
	"encoding/hex"
	"time"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/source"
)

// RecordOf returns a document as every export and mirror has it, with its source's credentials masked.
func RecordOf(s *source.Source, d *source.Document, sequence event.Sequence) *Record {
	r := &Record{
		ID: d.ID(), Source: s.Name, Org: s.Org, URL: d.URL, Kind: d.Kind, Title: d.Title, Text: d.Text,
		ContentType: d.ContentType, LastModified: cmp.Or(d.ChangedAt, d.StatedAt), Sequence: sequence,
		PageType: d.PageType, Language: d.Language, Published: d.Published, FoundOn: d.FoundOn, Links: d.Links,
	}
	if d.Item {
		r.LastModified, _ = time.Parse(time.RFC3339, cmp.Or(d.Attributes.First("updated"), d.Attributes.First(event.Published)))
	} else if d.Key != source.SiteKey {
		r.SHA256 = hex.EncodeToString(d.BodyHash[:])
	}
	return source.Redact(s, r)
}
