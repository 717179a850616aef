package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/transfer/watchlist"
	"github.com/freshet/freshet/internal/weburl"
)

// What became of an entry of an imported file.
const (
	ImportAdded   = "added"
	ImportExists  = "exists"
	ImportSkipped = "skipped"
)

// ImportRequest is a file of addresses, with the settings for those that do not state their own.
type ImportRequest struct {
	File    io.Reader
	Name    string
	Choices source.Choices
}

// Imported says what became of one entry.
type Imported struct {
	Line   int    `json:"line,omitempty"`
	URL    string `json:"url,omitempty"`
	Status string `json:"status"`
	// Name is that of the source which was added, or which exists.
	Name string `json:"name,omitempty"`
	// Reason says why the entry was skipped, and Notes what of it could not be carried over.
	Reason string   `json:"reason,omitempty"`
	Notes  []string `json:"notes,omitempty"`
}

// ImportReport is the outcome of an import. After an error it holds what was done until then.
type ImportReport struct {
	Entries []Imported
	Notes   []string
}

// Import adds the sources in a file. It reads none of them, and changes no source that exists.
func (a *App) Import(ctx context.Context, request ImportRequest) (report ImportReport, err error) {
	choices, err := checked(request.Choices)
	if err = cmp.Or(a.caller.mayUseFiles(), err); err != nil {
		return report, err
	}
	if choices.Name != nil {
		return report, source.Invalidf("--name is for one source at a time: give a table a column name")
	}
	list, err := watchlist.Read(request.File, request.Name)
	if err != nil {
		return report, source.Invalidf("cannot import %s: %w", request.Name, err)
	}
	d, err := a.managedDirectory(ctx)
	if err != nil {
		return report, err
	}
	defer a.scheduleChanged.raise()
	report.Notes = list.Notes
	for i := range list.Entries {
		e := &list.Entries[i]
		outcome := Imported{Line: e.Line, URL: withoutCredentials(e.Address), Status: ImportSkipped, Reason: e.Problem}
		if e.Problem == "" {
			err = a.importEntry(ctx, d, e, choices, &outcome)
		}
		if errors.As(err, new(source.InvalidError)) {
			outcome.Reason, err = err.Error(), nil
		}
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return report, err
		}
		report.Entries = append(report.Entries, outcome)
	}
	return report, nil
}

func (a *App) importEntry(ctx context.Context, d *directory, e *watchlist.Entry, given source.Choices, outcome *Imported) error {
	addresses, err := spellings(e.Address)
	if err != nil {
		return err
	}
	if s, err := d.find(ctx, addresses[0].String()); err == nil {
		outcome.Status, outcome.Name = ImportExists, s.Name
		return nil
	} else if !errors.As(err, new(NotFoundError)) {
		return err
	}
	choices, err := checked(given.Merge(e.Choices))
	if err != nil {
		return err
	}
	if kind := cmp.Or(e.Kind, kindByName(addresses[0])); choices.Kind == nil && kind != "" {
		choices.Kind = &kind
	}
	if choices.Org != nil {
		if _, err := a.caller.orgFor(*choices.Org); err != nil {
			return err
		}
	}
	name := e.Title
	if source.CheckName("", name) != nil {
		name = source.Slug(name)
	}
	if d.named(name) != nil {
		e.Notes = append(e.Notes, fmt.Sprintf("another source is named %s, so this one is named after its address", name))
	} else if name != "" {
		choices.Name = &name
	}
	s, err := a.draft(ctx, d, e.Address, choices)
	if s.Paused = e.Paused; err == nil {
		err = d.add(ctx, s)
	}
	if err == nil {
		d.take(s)
		outcome.Status, outcome.Name, outcome.Notes = ImportAdded, s.Name, e.Notes
	}
	return err
}

// kindByName knows the usual addresses of feeds, of which two on one host would overlap if they were
// taken for sites. Other feeds are found out by their first run.
func kindByName(address weburl.URL) source.Kind {
	name := strings.ToLower(path.Base(address.Path()))
	isFeedWord := func(word string) bool { return word == "feed" || word == "rss" || word == "atom" }
	if name == "index.xml" || slices.ContainsFunc(strings.Split(name, "."), isFeedWord) && !strings.HasSuffix(name, ".html") {
		return source.Feed
	}
	return ""
}
