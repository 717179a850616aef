package app

import (
	"context"
	"strings"
	"time"

	"github.com/freshet/freshet/internal/detect/change"
	"github.com/freshet/freshet/internal/detect/template"
	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/extract"
	"github.com/freshet/freshet/internal/extract/maintext"
	"github.com/freshet/freshet/internal/fetch/filetype"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

const htmlType = filetype.HTML

// ContentOptions say which form of a page's content is wanted. The zero value is the main text
// of its current version.
type ContentOptions struct {
	Version int
	// Full takes in what surrounds the main content.
	Full     bool
	Markdown bool
	// Raw asks for the body alone, which is all that a file has.
	Raw bool
}

// Content is one version of a stored page.
type Content struct {
	Source      string    `json:"source"`
	URL         string    `json:"url"`
	Title       string    `json:"title,omitempty"`
	Version     int       `json:"version"`
	Seen        time.Time `json:"seen"`
	ContentType string    `json:"content_type,omitempty"`
	Text        string    `json:"text,omitempty"`
	// Body is what the server sent, byte for byte, less any compression for the transfer and the source's credentials.
	Body []byte `json:"-"`
}

// Content returns a stored page. An address that redirects, or is a duplicate, gives the page that
// is stored for it.
func (a *App) Content(ctx context.Context, address string, options ContentOptions) (Content, error) {
	d, found, version, err := a.storedVersion(ctx, address, options.Version)
	if err != nil {
		return Content{}, err
	}
	content := Content{
		Source: found.source.Name, URL: source.Redact(&found.source, found.copy.Key), Title: source.Redact(&found.source, found.copy.Title),
		Version: version.Number, Seen: version.Seen, ContentType: version.ContentType, Body: version.Body,
	}
	switch {
	case options.Raw:
		return content, nil
	case found.copy.FileType == source.FeedType:
		return content, notFoundf("%s is a feed: `freshet events` lists its entries, and --raw gives the document", content.URL)
	case found.copy.FileType != htmlType:
		return content, notFoundf("%s is a file (%s), and Freshet does not look inside files: get its bytes with --raw", content.URL, found.copy.FileType)
	case !options.Full && !options.Markdown:
		content.Text = version.Text
		return content, nil
	}
	retell, err := d.reteller(ctx, &found.source, options)
	if err == nil {
		content.Text, err = retell(found.copy.Address, &version)
	}
	return content, err
}

// reteller gives the text of one of a source's pages in another form than the stored one.
type reteller func(address string, version *source.Version) (string, error)

func (d *directory) reteller(ctx context.Context, s *source.Source, options ContentOptions) (reteller, error) {
	memory, err := d.archive.Memory(ctx, s.ID)
	if err != nil {
		return nil, err
	}
	rules, err := extract.NewRules(s.Select, s.Ignore, s.IgnoreText)
	shared := template.New(memory.Template)
	return func(address string, version *source.Version) (text string, err error) {
		in := extract.Input{Body: version.Body, ContentType: version.ContentType}
		switch in.URL, err = weburl.Parse(source.Redact(s, address)); {
		case err != nil:
			return "", err
		case options.Full && options.Markdown:
			return extract.Markdown(in, nil)
		case options.Full:
			return maintext.Render(extract.HTML(in).Blocks), nil
		}
		in.Rules = rules
		return extract.Markdown(in, func(b maintext.Block) bool { return b.Main && !shared.Has(b.Hash) })
	}, err
}

// Diff is what set one version of a page apart from the one before.
type Diff struct {
	Source  string    `json:"source"`
	URL     string    `json:"url"`
	Version int       `json:"version"`
	Seen    time.Time `json:"seen"`
	// Change is empty for a first version.
	event.Change
}

// Span is a stretch of a diff by word; spans are printed one after another.
type Span = change.Span

// What became of a Span.
const (
	SpanSame    = change.Same
	SpanAdded   = change.Added
	SpanRemoved = change.Removed
	SpanGap     = change.Gap
)

// Words returns the diff by word.
func (d Diff) Words() []Span { return change.WordDiff(d.Diff) }

// Diff returns the change that made a version of a page; for 0, its last change.
func (a *App) Diff(ctx context.Context, address string, number int) (Diff, error) {
	_, found, version, err := a.storedVersion(ctx, address, number)
	if err != nil {
		return Diff{}, err
	}
	return diffRecord(found, &version), nil
}

func diffRecord(of *located, v *source.Version) Diff {
	return source.Redact(&of.source, Diff{Source: of.source.Name, URL: of.copy.Key, Version: v.Number, Seen: v.Seen, Change: v.Change})
}

// Versions returns the change that made each version that is kept of a page, the latest first.
func (a *App) Versions(ctx context.Context, address string) ([]Diff, error) {
	d, found, err := a.findPage(ctx, address)
	if err == nil {
		found, err = d.storedFor(ctx, found)
	}
	if err != nil {
		return nil, err
	}
	versions, err := d.archive.Versions(ctx, found.source.ID, found.copy.Key)
	diffs := make([]Diff, len(versions))
	for i, v := range versions {
		diffs[i] = diffRecord(found, &v)
	}
	return diffs, err
}

func (a *App) storedVersion(ctx context.Context, address string, number int) (*directory, *located, source.Version, error) {
	d, found, err := a.findPage(ctx, address)
	if err == nil {
		found, err = d.storedFor(ctx, found)
	}
	if err != nil {
		return nil, nil, source.Version{}, err
	}
	c := found.copy
	version, kept, err := d.archive.Version(ctx, found.source.ID, c.Key, number)
	if err == nil && !kept {
		err = notFoundf("%s has no version %d: the archive keeps its versions %d to %d", source.Redact(&found.source, c.Key), number, c.Version-c.Versions+1, c.Version)
	}
	return d, found, source.Redact(&found.source, version), err
}

// storedFor follows redirects and duplicates to the page that holds the content.
func (d *directory) storedFor(ctx context.Context, asked *located) (*located, error) {
	const maxSteps = 10
	found := asked
	for step := 0; !found.stored() && found.page != nil && found.page.Target != "" && step < maxSteps; step++ {
		var err error
		if found, err = d.lookUp(ctx, found.source, found.page.Target); err != nil {
			return nil, err
		}
	}
	if found.stored() {
		return found, nil
	}
	if asked.page == nil {
		page := asked.copy.Page()
		asked.page = &page
	}
	why, remedy := explain(&asked.source, asked.page)
	return nil, asked.source.Credentials().RedactError(notFoundf("%s is not stored. %s", asked.page.Key, strings.TrimSpace(why+" "+remedy)))
}
