package transfer

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"iter"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/paging"
	"github.com/freshet/freshet/internal/service/pages"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/transfer/export"
)

// exportWalk reads the documents of an export, and hands on their records.
type exportWalk struct {
	*Export
	write      export.Writer
	folder     *export.Folder // nil unless files are saved
	converters map[source.ID]pages.TextConverter
	// held is the latest record of the event that is being written.
	held *export.Record
}

func (w *exportWalk) everything(ctx context.Context) error {
	for i := range w.sources {
		s := &w.sources[i]
		for ref, err := range w.refs(ctx, s.ID) {
			if err == nil {
				_, err = w.current(ctx, s, *ref, w.Through)
			}
			if err != nil {
				return err
			}
		}
		delete(w.converters, s.ID)
	}
	return nil
}

// refs yields the records that a source has now.
func (w *exportWalk) refs(ctx context.Context, id source.ID) iter.Seq2[*source.Ref, error] {
	read := func(after source.Ref, limit int) ([]source.Ref, error) {
		return w.directory.Archive.Content.RecordsAfter(ctx, after, limit)
	}
	return paging.All(source.Ref{Source: id}, read, func(ref *source.Ref) source.Ref { return *ref })
}

// current writes a document as it is now, if it exists.
func (w *exportWalk) current(ctx context.Context, s *source.Source, ref source.Ref, sequence event.Sequence) (exists bool, err error) {
	d, exists, err := w.directory.Archive.Content.Document(ctx, ref)
	if !exists {
		return false, err
	}
	r := export.RecordOf(s, &d, sequence)
	if !ref.Item && ref.Key != source.SiteKey {
		if exists, err = w.completePage(ctx, s, &d, r); !exists || err != nil {
			return exists, err
		}
	}
	return true, w.emit(source.Redact(s, r))
}

// completePage adds what only a page has. It reads the body only for a format that needs it.
func (w *exportWalk) completePage(ctx context.Context, s *source.Source, d *source.Document, r *export.Record) (exists bool, err error) {
	// Of a page that no run has read since an upgrade, only the catalog has the date.
	if r.LastModified.IsZero() && d.PageType == "" && d.FoundOn == "" && w.directory.Catalog != nil {
		listed, err := w.directory.Catalog.Pages(ctx, s.ID, []string{d.Key})
		if err != nil {
			return true, err
		}
		if len(listed) > 0 {
			r.LastModified, _ = listed[0].LastModified()
		}
	}
	isPage := d.Kind == event.KindPage
	retold, saved := (isPage || d.Text != "") && w.Format != ExportWARC && (w.Full || w.Format == ExportMarkdown), !isPage && w.folder != nil
	if !retold && !saved && w.Format != ExportWARC {
		return true, nil
	}
	version, exists, err := w.directory.Archive.Content.Version(ctx, s.ID, d.Key, 0)
	if !exists {
		return false, err
	}
	version = source.Redact(s, version)
	r.Body, r.Seen = version.Body, version.Seen
	if saved {
		sum := sha256.Sum256(version.Body) // noise, or a run under way, may have replaced it
		r.SHA256 = hex.EncodeToString(sum[:])
		r.File, err = w.folder.Save(r, d.FileType, r.Body)
	}
	if !retold || err != nil {
		return true, err
	}
	if w.converters[s.ID] == nil {
		if w.converters[s.ID], err = pages.NewTextConverter(ctx, s, pages.ContentOptions{Full: w.Full, Markdown: w.Format == ExportMarkdown}); err != nil {
			return true, err
		}
	}
	// One page that cannot be converted keeps its plain text, rather than fail the rest.
	if text, err := w.converters[s.ID](d.Address, &version); err == nil {
		r.Text = text
	}
	return true, nil
}
