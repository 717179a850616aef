// Package export writes pages and sources in the formats that other programs read.
package export

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/source"
)

// Record is a page, a file, a feed's entry or what a site's pages share, or the news that it has gone.
type Record struct {
	ID           string          `json:"id"`
	Source       string          `json:"source"`
	Org          string          `json:"org,omitempty"`
	URL          string          `json:"url,omitempty"`
	Kind         string          `json:"kind,omitempty"`
	Title        string          `json:"title,omitempty"`
	Text         string          `json:"text,omitempty"`
	PageType     source.PageType `json:"pagetype,omitempty"`
	Language     string          `json:"language,omitempty"`
	Published    string          `json:"published,omitempty"`
	Links        []string        `json:"links,omitempty"`
	FoundOn      string          `json:"found_on,omitempty"`
	ContentType  string          `json:"content_type,omitempty"`
	SHA256       string          `json:"sha256,omitempty"`
	File         string          `json:"file,omitempty"`
	LastModified time.Time       `json:"last_modified,omitzero"`
	Sequence     event.Sequence  `json:"sequence"`
	Deleted      bool            `json:"deleted,omitempty"`

	// Body and Seen are set where the format needs them. An entry has neither.
	Body []byte    `json:"-"`
	Seen time.Time `json:"-"`
}

// Writer writes one record, and keeps nothing back.
type Writer func(*Record) error

// JSONLines writes a line for each record.
func JSONLines(out io.Writer) Writer {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return func(r *Record) error { return encoder.Encode(r) }
}

type field struct{ name, value string }

func fieldsOf(r *Record) []field {
	var modified, deleted string
	if !r.LastModified.IsZero() {
		modified = r.LastModified.UTC().Format(time.RFC3339)
	}
	if r.Deleted {
		deleted = "true"
	}
	return []field{
		{"id", r.ID}, {"source", r.Source}, {"org", r.Org}, {"url", r.URL}, {"kind", r.Kind}, {"title", r.Title}, {"text", r.Text},
		{"content_type", r.ContentType}, {"sha256", r.SHA256}, {"file", r.File}, {"last_modified", modified},
		{"sequence", r.Sequence.String()}, {"deleted", deleted},
		{"pagetype", string(r.PageType)}, {"language", r.Language}, {"published", r.Published}, {"found_on", r.FoundOn}, {"links", strings.Join(r.Links, " ")},
	}
}

// CSV writes a heading at once, and then a row for each record.
func CSV(out io.Writer) (Writer, error) {
	table := csv.NewWriter(out)
	row := func(r *Record, cell func(field) string) error {
		var cells []string
		for _, f := range fieldsOf(r) {
			cells = append(cells, cell(f))
		}
		return table.WriteAll([][]string{cells})
	}
	return func(r *Record) error {
		return row(r, func(f field) string { return inert(strings.ToValidUTF8(f.value, "\uFFFD")) })
	}, row(&Record{}, func(f field) string { return f.name })
}

// inert puts an apostrophe before a cell that a spreadsheet would take for a formula.
func inert(cell string) string {
	if strings.IndexAny(strings.TrimLeft(cell, " \u00a0\ufeff"), "=+-@\t\r\n＝＋－＠") == 0 {
		return "'" + cell
	}
	return cell
}

// Markdown writes each record's text below its other fields, which are YAML front matter.
func Markdown(out io.Writer) Writer {
	return func(r *Record) error {
		var page strings.Builder
		page.WriteString("---\n")
		for _, f := range fieldsOf(r) {
			switch {
			case f.name == "deleted" && r.Deleted:
				page.WriteString("deleted: true\n")
			case f.name == "links" && f.value != "":
				page.WriteString("links:\n")
				for _, link := range r.Links {
					fmt.Fprintf(&page, "  - %q\n", link)
				}
			case f.name != "text" && f.value != "":
				fmt.Fprintf(&page, "%s: %q\n", f.name, strings.ToValidUTF8(f.value, "\uFFFD")) // Go's escapes are YAML's too
			}
		}
		page.WriteString("---\n\n")
		if r.Text != "" {
			page.WriteString(strings.TrimRight(r.Text, "\n") + "\n\n")
		}
		_, err := io.WriteString(out, page.String())
		return err
	}
}
