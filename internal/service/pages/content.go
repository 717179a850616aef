package pages

import (
	"context"
	"strings"
	"time"

	"github.com/freshet/freshet/internal/detect/change"
	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/extract"
	"github.com/freshet/freshet/internal/extract/maintext"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

// ContentOptions say which form of a page's content is wanted. The zero value is the main text
// of its current version.
type ContentOptions struct {
	Version int
	// Full takes in what surrounds the main content.
	Full     bool
	Markdown bool
	// Raw asks for the body alone.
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
func (svc Service) Content(ctx context.Context, address string, options ContentOptions) (Content, error) {
	_, found, version, err := svc.storedVersion(ctx, address, options.Version)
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
		return content, errIsFeed.With(content.URL)
	case version.Text == "" && whyUnread(found.copy) != nil:
		return content, errIsFile.With(content.URL, whyUnread(found.copy))
	case !options.Full && !options.Markdown:
		content.Text = version.Text
		return content, nil
	}
	convert, err := NewTextConverter(ctx, &found.source, options)
	if err == nil {
		content.Text, err = convert(found.copy.Address, &version)
	}
	return content, err
}

// TextConverter renders a stored version as full text or Markdown.
type TextConverter func(address string, version *source.Version) (string, error)

// NewTextConverter returns the TextConverter of a source.
func NewTextConverter(ctx context.Context, s *source.Source, options ContentOptions) (TextConverter, error) {
	rules, err := extract.RulesOf(&s.Settings)
	return func(address string, version *source.Version) (text string, err error) {
		in := extract.Input{Body: version.Body, ContentType: version.ContentType}
		switch in.URL, err = weburl.Parse(source.Redact(s, address)); {
		case err != nil:
			return "", err
		case version.FileType != source.HTMLType:
			in.FileType, in.Rules = version.FileType, rules
			return extract.FileText(ctx, in, options.Full, options.Markdown)
		case options.Full && options.Markdown:
			return extract.Markdown(in)
		case options.Full:
			return maintext.Render(extract.HTML(in).Blocks), nil
		}
		in.Rules = rules
		return extract.MarkdownOf(in, version.Text)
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
	// Differences, where they are asked for, are all that were found in the version, told or set aside.
	Differences []source.Difference `json:"differences,omitempty"`
	// HasDifferences is true if there are any to ask for.
	HasDifferences bool `json:"-"`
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
func (svc Service) Diff(ctx context.Context, address string, number int) (Diff, error) {
	_, found, version, err := svc.storedVersion(ctx, address, number)
	if err != nil {
		return Diff{}, err
	}
	return diffRecord(found, &version), nil
}

func diffRecord(of *located, v *source.Version) Diff {
	return source.Redact(&of.source, Diff{Source: of.source.Name, URL: of.copy.Key, Version: v.Number, Seen: v.Seen, Change: v.Change,
		HasDifferences: len(v.Observed.Differences) > 0})
}

// Versions returns the change that made each version that is kept of a page, the latest first.
func (svc Service) Versions(ctx context.Context, address string) ([]Diff, error) {
	d, found, err := svc.findStored(ctx, address)
	if err != nil {
		return nil, err
	}
	versions, err := d.Archive.Content.Versions(ctx, found.source.ID, found.copy.Key)
	diffs := make([]Diff, len(versions))
	for i, v := range versions {
		diffs[i] = diffRecord(found, &v)
	}
	return diffs, err
}

func (svc Service) storedVersion(ctx context.Context, address string, number int) (*service.Directory, *located, source.Version, error) {
	d, found, err := svc.findStored(ctx, address)
	if err != nil {
		return nil, nil, source.Version{}, err
	}
	c := found.copy
	version, kept, err := d.Archive.Content.Version(ctx, found.source.ID, c.Key, number)
	if err == nil && !kept {
		err = errNoVersion.With(source.Redact(&found.source, c.Key), number, c.Version-c.Versions+1, c.Version)
	}
	return d, found, source.Redact(&found.source, version), err
}

// findStored is findPage, but follows redirects and duplicates to the page that holds the content.
func (svc Service) findStored(ctx context.Context, address string) (*service.Directory, *located, error) {
	d, found, err := svc.findPage(ctx, service.View, address)
	if err == nil {
		found, err = followToStored(ctx, d, found)
	}
	return d, found, err
}

func followToStored(ctx context.Context, d *service.Directory, asked *located) (*located, error) {
	const maxSteps = 10
	found := asked
	for step := 0; !found.indexed() && found.page != nil && found.page.Target != "" && step < maxSteps; step++ {
		var err error
		if found, err = lookUp(ctx, d, found.source, found.page.Target); err != nil {
			return nil, err
		}
	}
	if found.indexed() {
		return found, nil
	} else if asked.stored() { // it has left the index, and keeps its history for a time
		return asked, nil
	}
	asked.page = asked.record()
	why, remedy := explain(&asked.source, asked.page)
	return nil, asked.source.Credentials().RedactError(errNotStored.With(asked.page.Key, strings.TrimSpace(why+" "+remedy)))
}

var (
	errIsFeed = problem.Define(problem.NotFound, "is_feed",
		problem.Text{EN: "{1} is a feed", IT: "{1} è un feed", RU: "{1} — это лента"},
		problem.Remedy{
			EN:  "its entries are among the events, and {--raw} gives the document",
			IT:  "le sue voci sono tra gli eventi, e {--raw} dà il documento",
			RU:  "её записи есть среди событий, а документ даёт {--raw}",
			CLI: "`freshet events` lists its entries, and --raw gives the document",
		})
	errIsFile = problem.Define(problem.NotFound, "is_file",
		problem.Text{
			EN: "{1} has no text to show, as {2}",
			IT: "{1} non ha testo da mostrare: {2}",
			RU: "у {1} нет текста: {2}",
		},
		problem.Remedy{EN: "get its bytes with {--raw}", IT: "scaricalo con {--raw}", RU: "получите его через {--raw}"})
	errNoVersion = problem.Define(problem.NotFound, "no_version", problem.Text{
		EN: "{1} has no version {2}: the archive keeps its versions {3} to {4}",
		IT: "{1} non ha la versione {2}: l’archivio conserva quelle da {3} a {4}",
		RU: "у {1} нет версии {2}: в архиве версии с {3} по {4}",
	})
	errNotStored = problem.Define(problem.NotFound, "not_stored", problem.Text{EN: "{1} is not stored. {2}", IT: "{1} non è salvata. {2}", RU: "{1} не сохранена. {2}"})
)

// DiffAll is Diff with every difference that was found in the version, and its verdict.
func (svc Service) DiffAll(ctx context.Context, address string, number int) (Diff, error) {
	_, found, version, err := svc.storedVersion(ctx, address, number)
	if err != nil {
		return Diff{}, err
	}
	diff := diffRecord(found, &version)
	diff.Differences = version.Observed.Differences
	return diff, nil
}
