package transfer

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/service/pages"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/transfer/export"
)

// ExportFormat is a format that an export is written in.
type ExportFormat string

// The formats.
const (
	ExportJSONL    ExportFormat = "jsonl"
	ExportMarkdown ExportFormat = "markdown"
	ExportWARC     ExportFormat = "warc"
	ExportCSV      ExportFormat = "csv"
	ExportOPML     ExportFormat = "opml"
)

// ContentType returns the media type of a format, and "" for an unknown one.
func (f ExportFormat) ContentType() string {
	return map[ExportFormat]string{
		ExportJSONL: "application/x-ndjson", ExportMarkdown: "text/markdown; charset=utf-8", ExportWARC: "application/warc",
		ExportCSV: "text/csv; charset=utf-8", ExportOPML: "text/x-opml; charset=utf-8",
	}[f]
}

// ExportRequest says what to export. The zero value is the main text of everything, as JSON Lines.
type ExportRequest struct {
	Source, Org string
	Format      ExportFormat
	// Full takes in what surrounds the main content.
	Full bool
	// After, unless 0, leaves out what has not changed since that event, and adds what has gone.
	After event.Sequence
	// AfterMark, if given, is the ThroughMark that came with After.
	AfterMark string
}

// Export is an export that is ready to be written, once.
type Export struct {
	ExportRequest
	// Through is the After of the next export.
	Through event.Sequence
	// ThroughMark tells that event from one that gets its sequence after a restore.
	ThroughMark string
	// Records counts those written so far.
	Records int

	svc       Service
	directory *service.Directory
	sources   []source.Source
	// only is the source that was named, which may have been removed; otherwise 0.
	only source.ID
}

// Export checks a request, so that a mistake is known before anything is written.
func (svc Service) Export(ctx context.Context, request ExportRequest) (*Export, error) {
	request.Format = cmp.Or(request.Format, ExportJSONL)
	switch {
	case request.Format.ContentType() == "":
		return nil, source.Invalidf("there is no format %q: use jsonl, markdown, warc, csv or opml", request.Format)
	case request.Format == ExportOPML && request.After > 0:
		return nil, errOPMLChanges
	}
	arc, err := svc.Archive(ctx, service.View)
	if err != nil {
		return nil, err
	}
	// Read before all else: whatever changes from here on is in the next export.
	span, err := arc.Log.LogSpan(ctx)
	if err != nil {
		return nil, err
	}
	x := &Export{ExportRequest: request, Through: span.Last, svc: svc}
	if request.AfterMark != "" && request.After > span.Pruned {
		if mark, err := arc.Log.Mark(ctx, request.After); err != nil || mark != request.AfterMark {
			return nil, cmp.Or(err, error(errExportOtherLog.With(int64(request.After))))
		}
	}
	if request.After > 0 {
		if err := checkKept(span, request.After); err != nil {
			return nil, err
		}
		if foreign, _, err := arc.Log.Foreign(ctx, request.After); err != nil || foreign {
			return nil, cmp.Or(err, error(errExportForeign.With(int64(request.After), int64(span.Last))))
		}
	}
	if x.ThroughMark, err = arc.Log.Mark(ctx, x.Through); err != nil {
		return nil, err
	}
	x.directory, x.sources, err = svc.SourcesWithin(ctx, request.Source, request.Org)
	if problem.Is(err, problem.NotFound) && request.After > 0 {
		return x, x.findRemoved(ctx, err)
	}
	if err == nil && request.Source != "" {
		x.only = x.sources[0].ID
	}
	return x, err
}

func checkKept(span source.LogSpan, after event.Sequence) error {
	if after < span.Pruned {
		return errExportPruned.With(int64(after+1), int64(span.Pruned))
	}
	return nil
}

// Write writes the export as one stream.
func (x *Export) Write(ctx context.Context, out io.Writer) error { return x.write(ctx, out, nil) }

// Save is Write with a folder, which gets the downloaded files. Markdown goes there too, a file a
// page, and so do WARC and OPML; JSON Lines and CSV still go to out.
func (x *Export) Save(ctx context.Context, out io.Writer, dir string) error {
	if err := x.svc.Caller.May(service.Operate); err != nil {
		return err
	}
	folder, err := export.OpenFolder(dir)
	if err != nil {
		return fileProblem("write to", dir, err)
	}
	defer folder.Close()
	name := map[ExportFormat]string{ExportOPML: "freshet.opml", ExportWARC: fmt.Sprintf("freshet-%d-%d.warc.gz", x.After, x.Through)}[x.Format]
	if name == "" {
		return x.write(ctx, out, folder)
	}
	file, err := folder.Create(name)
	if err != nil {
		return fileProblem("write to", dir, err)
	}
	return errors.Join(x.write(ctx, file, folder), file.Close())
}

func (x *Export) write(ctx context.Context, out io.Writer, folder *export.Folder) (err error) {
	var write export.Writer
	switch x.Format {
	case ExportOPML:
		x.Records = len(x.sources)
		return export.OPML(out, x.sources)
	case ExportWARC:
		write, err = export.WARC(out, folder != nil, "Freshet/"+x.svc.Version, x.svc.Clock.Now())
		folder = nil // the files are in it
	case ExportCSV:
		write, err = export.CSV(out)
	case ExportMarkdown:
		if write = export.Markdown(out); folder != nil {
			write = markdownFiles(folder)
		}
	default:
		write = export.JSONLines(out)
	}
	if err != nil {
		return err
	}
	w := &exportWalk{Export: x, write: write, folder: folder, converters: map[source.ID]pages.TextConverter{}}
	if x.After > 0 {
		return w.changes(ctx)
	}
	return w.everything(ctx)
}

func markdownFiles(folder *export.Folder) export.Writer {
	return func(r *export.Record) error {
		if r.Deleted || r.File != "" && (r.Text == "" || path.Ext(r.File) == ".md") {
			return nil
		}
		var page bytes.Buffer
		err := export.Markdown(&page)(r)
		if err == nil {
			_, err = folder.Save(r, "md", page.Bytes())
		}
		return err
	}
}

// findRemoved looks in the log for a source or an organisation that is no more, whose pages'
// removal is still to be exported. It returns unknown if there is none.
func (x *Export) findRemoved(ctx context.Context, unknown error) (err error) {
	if x.directory, err = x.svc.Directory(ctx, service.View); err != nil {
		return err
	}
	x.sources = nil
	addresses, _ := service.AddressVariants(x.Source)
	var ids []source.ID
	for _, address := range addresses {
		s, _ := source.New(address, source.Choices{}) // only its id is wanted
		ids = append(ids, s.ID)
	}
	for t, err := range x.documentEvents(ctx) {
		switch {
		case err != nil:
			return err
		case !x.wasWithin(t):
		case x.Source == "":
			return nil
		case t.SourceName == x.Source || slices.Contains(ids, t.Source):
			// Under its old name, a source that was renamed is still the one that the reader follows.
			x.only = t.Source
			if i := slices.IndexFunc(x.directory.Sources, func(s source.Source) bool { return s.ID == t.Source && (x.Org == "" || s.Org == x.Org) }); i >= 0 {
				x.sources = x.directory.Sources[i : i+1]
			}
			return nil
		}
	}
	return unknown
}

var (
	errOPMLChanges = problem.Define(problem.Invalid, "opml_changes",
		problem.Text{
			EN: "OPML lists sources and not their changes",
			IT: "OPML elenca le fonti, non le loro modifiche",
			RU: "OPML перечисляет источники, а не изменения",
		},
		problem.Remedy{EN: "leave out {--after}", IT: "ometti {--after}", RU: "не указывайте {--after}"})
	errExportPruned = problem.Define(problem.Invalid, "export_pruned",
		problem.Text{
			EN: "the log no longer holds the events from {1} to {2}",
			IT: "il registro non ha più gli eventi da {1} a {2}",
			RU: "в журнале больше нет событий с {1} по {2}",
		},
		problem.Remedy{
			EN: "export everything again without {--after}, and raise --keep-events to keep them longer",
			IT: "esporta di nuovo tutto senza {--after}, e alza --keep-events per conservarli più a lungo",
			RU: "выгрузите всё заново без {--after} и увеличьте --keep-events",
		})
	errExportOtherLog = problem.Define(problem.Invalid, "export_other_log",
		problem.Text{
			EN: "event {1} is not the one that the bookmark was made at, so the stores were restored or replaced",
			IT: "l’evento {1} non è quello a cui è stato messo il segnalibro, quindi gli archivi sono stati ripristinati o sostituiti",
			RU: "событие {1} — не то, на котором сделана закладка: хранилища восстановлены или заменены",
		},
		problem.Remedy{
			EN: "delete the bookmark, and export everything again into an empty folder or index",
			IT: "elimina il segnalibro ed esporta di nuovo tutto in una cartella o in un indice vuoti",
			RU: "удалите закладку и выгрузите всё заново в пустую папку или индекс",
		})
	errExportForeign = problem.Define(problem.Invalid, "export_foreign_cursor",
		problem.Text{
			EN: "there is no event {1}, and the log ends at {2}",
			IT: "l’evento {1} non esiste, e il registro finisce a {2}",
			RU: "события {1} нет, а журнал кончается на {2}",
		},
		problem.Remedy{
			EN: "if the stores were restored or replaced, export everything again without {--after}",
			IT: "se gli archivi sono stati ripristinati o sostituiti, esporta di nuovo tutto senza {--after}",
			RU: "если хранилища восстановлены или заменены, выгрузите всё заново без {--after}",
		})
)
