package transfer

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/paging"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/service/pages"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/transfer/export"
)

// maxPendingChanges bounds the memory of an export of changes. Beyond it, a page may be written twice.
const maxPendingChanges = 100_000

// exportWalk reads the documents of an export, and hands on their records.
type exportWalk struct {
	*Export
	write     export.Writer
	folder    *export.Folder // nil unless files are saved
	retellers map[source.ID]pages.Reteller
}

func (w *exportWalk) everything(ctx context.Context) error {
	read := func(after source.Ref, limit int) ([]source.Ref, error) {
		return w.directory.Archive.Content.RefsAfter(ctx, after, limit)
	}
	for i := range w.sources {
		s := &w.sources[i]
		// The items of a site or a page are on its pages, which stand for them.
		start := source.Ref{Source: s.ID, Item: s.Kind != source.Site && s.Kind != source.SinglePage}
		for ref, err := range paging.All(start, read, func(ref *source.Ref) source.Ref { return *ref }) {
			if err == nil {
				_, err = w.current(ctx, s, *ref, w.Through)
			}
			if err != nil {
				return err
			}
		}
		delete(w.retellers, s.ID)
	}
	return nil
}

// documentEvents yields the events of the export that are about a page or an entry.
func (x *Export) documentEvents(ctx context.Context) iter.Seq2[*source.DocumentEvent, error] {
	read := func(after event.Sequence, limit int) ([]source.DocumentEvent, error) {
		documentEvents, err := x.directory.Archive.Log.DocumentEventsAfter(ctx, after, limit)
		if err != nil {
			return nil, err
		}
		span, err := x.directory.Archive.Log.LogSpan(ctx) // second, so that a pruning in between is noticed
		return documentEvents, cmp.Or(err, refuseBeyond(span, after))
	}
	return func(yield func(*source.DocumentEvent, error) bool) {
		for t, err := range paging.All(x.After, read, func(t *source.DocumentEvent) event.Sequence { return t.Sequence }) {
			if err == nil && t.Sequence > x.Through || (err != nil || t.Key != "" && !t.OnPage) && !yield(t, err) {
				return
			}
		}
	}
}

// wasWithin reports whether an event is of a source that has been removed, and that the export would have covered.
func (x *Export) wasWithin(t *source.DocumentEvent) bool {
	if x.existing == nil {
		x.existing = map[source.ID]bool{}
		for i := range x.directory.All {
			x.existing[x.directory.All[i].ID] = true
		}
	}
	return !x.existing[t.Source] && x.svc.Caller.Sees(t.Org) && (x.Org == "" || t.Org == x.Org) && (x.only == 0 || t.Source == x.only)
}

// changes writes each document once, in the order of its last event, so that a reader who is cut off
// can go on from the last record that it got.
func (w *exportWalk) changes(ctx context.Context) error {
	sources := make(map[source.ID]*source.Source, len(w.sources))
	for i := range w.sources {
		sources[w.sources[i].ID] = &w.sources[i]
	}
	pending := map[source.Ref]source.DocumentEvent{}
	flush := func() error {
		defer clear(pending)
		for _, t := range slices.SortedFunc(maps.Values(pending), func(a, b source.DocumentEvent) int { return cmp.Compare(a.Sequence, b.Sequence) }) {
			if err := w.change(ctx, sources[t.Source], &t); err != nil {
				return err
			}
		}
		return nil
	}
	for t, err := range w.documentEvents(ctx) {
		if err == nil && (sources[t.Source] != nil || w.wasWithin(t)) {
			if pending[t.Ref] = *t; len(pending) == maxPendingChanges {
				err = flush()
			}
		}
		if err != nil {
			return err
		}
	}
	return flush()
}

// change writes what became of a document. Its source is nil if that has been removed.
func (w *exportWalk) change(ctx context.Context, s *source.Source, t *source.DocumentEvent) error {
	r := &export.Record{ID: service.DocumentID(t.Ref), Source: t.SourceName, Org: t.Org, URL: t.URL, Sequence: t.Sequence, Deleted: true}
	if s != nil {
		if exists, err := w.current(ctx, s, t.Ref, t.Sequence); exists || err != nil {
			return err
		}
		r.Source, r.Org = s.Name, s.Org
	}
	if w.folder != nil {
		if err := w.folder.Remove(r); err != nil {
			return err
		}
	}
	w.Records++
	return w.write(r)
}

// current writes a document as it is now, if it exists.
func (w *exportWalk) current(ctx context.Context, s *source.Source, ref source.Ref, sequence event.Sequence) (exists bool, err error) {
	d, exists, err := w.directory.Archive.Content.Document(ctx, ref)
	if !exists {
		return false, err
	}
	r := &export.Record{
		ID: service.DocumentID(ref), Source: s.Name, Org: s.Org, URL: d.URL, Kind: d.Kind, Title: d.Title, Text: d.Text,
		ContentType: d.ContentType, Sequence: sequence,
	}
	if ref.Item {
		r.LastModified, _ = time.Parse(time.RFC3339, cmp.Or(d.Attributes.First("updated"), d.Attributes.First(event.Published)))
	} else if exists, err = w.completePage(ctx, s, &d, r); !exists || err != nil {
		return exists, err
	}
	w.Records++
	return true, w.write(source.Redact(s, r))
}

// completePage adds what only a page has. It reads the body only for a format that needs it.
func (w *exportWalk) completePage(ctx context.Context, s *source.Source, d *source.Document, r *export.Record) (exists bool, err error) {
	if r.SHA256, r.LastModified = hex.EncodeToString(d.BodyHash[:]), d.ChangedAt; d.ChangedAt.IsZero() && w.directory.Catalog != nil {
		listed, err := w.directory.Catalog.Pages(ctx, s.ID, []string{d.Key})
		if err != nil {
			return true, err
		}
		if len(listed) > 0 {
			r.LastModified, _ = listed[0].LastModified()
		}
	}
	isPage := d.Kind == event.KindPage
	retold, saved := isPage && w.Format != ExportWARC && (w.Full || w.Format == ExportMarkdown), !isPage && w.folder != nil
	if !retold && !saved && w.Format != ExportWARC {
		return true, nil
	}
	version, exists, err := w.directory.Archive.Content.Version(ctx, s.ID, d.Key, 0)
	if !exists {
		return false, err
	}
	version = source.Redact(s, version)
	sum := sha256.Sum256(version.Body) // a run may have replaced it meanwhile
	r.Body, r.Seen, r.SHA256 = version.Body, version.Seen, hex.EncodeToString(sum[:])
	if saved {
		r.File, err = w.folder.Save(r, d.FileType, r.Body)
	}
	if !retold {
		return true, err
	}
	if w.retellers[s.ID] == nil {
		if w.retellers[s.ID], err = pages.NewReteller(ctx, w.directory, s, pages.ContentOptions{Full: w.Full, Markdown: w.Format == ExportMarkdown}); err != nil {
			return true, err
		}
	}
	// One page that cannot be converted keeps its plain text, rather than fail the rest.
	if text, err := w.retellers[s.ID](d.Address, &version); err == nil {
		r.Text = text
	}
	return true, nil
}
