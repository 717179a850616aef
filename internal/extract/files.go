package extract

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/freshet/freshet/internal/charset"
	"github.com/freshet/freshet/internal/extract/calendar"
	"github.com/freshet/freshet/internal/extract/file"
	"github.com/freshet/freshet/internal/extract/jsondoc"
	"github.com/freshet/freshet/internal/extract/maintext"
	"github.com/freshet/freshet/internal/extract/office"
	"github.com/freshet/freshet/internal/extract/pdf"
	"github.com/freshet/freshet/internal/extract/plaintext"
	"github.com/freshet/freshet/internal/extract/sheet"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/source"
)

// A fileReader writes what a file says. Its error completes "It was not read, as …".
type fileReader func(context.Context, Input, *file.Writer) error

// formats lists the readers of files by file type.
var formats = map[string]fileReader{
	"pdf":     ofBytes(pdf.Read),
	"docx":    ofBytes(office.ReadDOCX),
	"pptx":    ofBytes(office.ReadPPTX),
	"xlsx":    ofBytes(office.ReadXLSX),
	"odt":     ofBytes(office.ReadODF),
	"ods":     ofBytes(office.ReadODF),
	"odp":     ofBytes(office.ReadODF),
	"csv":     ofText(sheet.ReadCSV),
	"tsv":     ofText(sheet.ReadCSV),
	"ics":     ofText(calendar.Read),
	"txt":     ofText(plaintext.Read),
	"yaml":    ofText(plaintext.ReadYAML),
	"md":      ofText(plaintext.ReadMarkdown),
	"json":    readJSON,
	"jsonl":   readJSON,
	"geojson": readJSON,
	"xml":     readXML,
	"kml":     readXML,
	"gpx":     readXML,
}

// IsJSON reports whether --jq applies to a file type.
func IsJSON(fileType string) bool {
	return slices.Contains([]string{"json", "jsonl", "geojson"}, fileType)
}
func isXML(fileType string) bool { return slices.Contains([]string{"xml", "kml", "gpx"}, fileType) }

func ofBytes(read func(context.Context, []byte, *file.Writer) error) fileReader {
	return func(ctx context.Context, in Input, w *file.Writer) error { return read(ctx, in.Body, w) }
}

func ofText(read func(string, *file.Writer) error) fileReader {
	return func(_ context.Context, in Input, w *file.Writer) error {
		text, err := decode(in)
		if err != nil {
			return err
		}
		return read(string(text), w)
	}
}

func decode(in Input) ([]byte, error) {
	if len(in.Body) > int(file.MaxText) {
		return nil, file.ErrText
	}
	text := charset.Decode(in.Body, in.ContentType)
	// DOS programs, and transfers that were padded, leave these at the end.
	if text = bytes.TrimRight(text, "\x00\x1a"); bytes.Count(text, []byte{0}) > len(text)/4 {
		return nil, errNotText
	}
	return text, nil
}

func readJSON(ctx context.Context, in Input, w *file.Writer) error {
	text, err := decode(in)
	if err != nil {
		return err
	}
	var filter *jsondoc.Filter
	if in.Rules != nil {
		filter = in.Rules.jq
	}
	return jsondoc.Read(ctx, text, filter, w)
}

// readFile keeps to its file whatever goes wrong, a library's panic included.
func readFile(ctx context.Context, in Input, read fileReader) (d *Document) {
	defer func() {
		if fault := recover(); fault != nil {
			d = unread(in.Body, errReaderFailed.With(fault))
		}
	}()
	w := file.Writer{Ignore: in.Rules.Cut}
	if err := read(ctx, in, &w); err != nil {
		d = unread(in.Body, problem.From(err))
		d.Warnings = []*problem.Problem{errByBytes.With(d.Unread)}
		return d
	}
	return &Document{
		IsFile: true, Title: oneLine(w.Title, maxTitle), Language: oneLine(w.Language, maxLanguage), Text: w.Text,
		Items: w.Items, Values: w.Values, Fields: w.Fields, Rows: w.Rows, Warnings: w.Warnings, Fingerprint: xxh3.Hash128(in.Body).Bytes(),
		Unselected: w.Unselected, Unfiltered: w.Unfiltered,
	}
}

// Misfit returns why a rule can do nothing on a file type, or nil. It concerns what the user has named: in a site, each
// rule applies to the pages that it fits.
func (r *Rules) Misfit(fileType string) error {
	switch {
	case r == nil:
	case r.jq != nil && !IsJSON(fileType):
		return errNotJSON.With(fileType)
	case !r.selects.empty() && fileType != source.HTMLType && !isXML(fileType):
		return errNoElements.With(problem.Field("select"), fileType)
	case !r.ignores.empty() && fileType != source.HTMLType && !isXML(fileType):
		return errNoElements.With(problem.Field("ignore"), fileType)
	case len(r.ignoreText) > 0 && !Reads(fileType):
		return errNoText.With(fileType)
	}
	return nil
}

var (
	errFilter = problem.Define(problem.Invalid, "bad_filter",
		problem.Text{EN: "{--jq} {1:q} is not a jq program ({2})", IT: "{--jq} {1:q} non è un programma jq ({2})", RU: "{--jq} {1:q} — не программа jq ({2})"},
		problem.Remedy{EN: "write one such as '.ticket' or '.items[0].price'", IT: "scrivine uno come '.ticket' o '.items[0].price'", RU: "напишите, например, '.ticket' или '.items[0].price'"})
	errNotJSON = problem.Define(problem.Invalid, "not_json",
		problem.Text{EN: "{--jq} filters JSON, and this is of type {1}", IT: "{--jq} filtra JSON, e questo è di tipo {1}", RU: "{--jq} применяется к JSON, а здесь тип {1}"},
		problem.Remedy{
			EN: "leave it out; {--select} narrows a page or XML, and {--ignore-text} any text",
			IT: "toglilo; {--select} restringe una pagina o un XML, e {--ignore-text} qualsiasi testo",
			RU: "уберите его: страницу или XML сужает {--select}, а любой текст — {--ignore-text}",
		})
	errNoElements = problem.Define(problem.Invalid, "no_elements",
		problem.Text{
			EN: "{1} picks elements of a page or of XML, and a file of type {2} has none",
			IT: "{1} sceglie elementi di una pagina o di un XML, e un file di tipo {2} non ne ha",
			RU: "{1} выбирает элементы страницы или XML, а в файле типа {2} их нет",
		},
		problem.Remedy{
			EN: "leave it out; {--jq} narrows JSON, and {--ignore-text} any text",
			IT: "toglilo; {--jq} restringe un JSON, e {--ignore-text} qualsiasi testo",
			RU: "уберите его: JSON сужает {--jq}, а любой текст — {--ignore-text}",
		})
	errNoText = problem.Define(problem.Invalid, "no_text",
		problem.Text{
			EN: "{--ignore-text} needs text, and a file of type {1} is compared by its bytes",
			IT: "{--ignore-text} richiede del testo, e un file di tipo {1} è confrontato byte per byte",
			RU: "для {--ignore-text} нужен текст, а файл типа {1} сравнивается побайтно",
		})
)

// IsDocument reports whether a file type is one whose text is read, and that is written for people.
func IsDocument(fileType string) bool {
	return formats[fileType] != nil && !IsJSON(fileType) && !isXML(fileType) && fileType != "yaml"
}

// fileMarkdown writes a file's blocks as Markdown.
func fileMarkdown(blocks []maintext.Block) string {
	escape := strings.NewReplacer(`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "<", `\<`, "#", `\#`, "&", `\&`).Replace
	lines := make([]string, len(blocks))
	for i, b := range blocks {
		switch lines[i] = escape(b.Text); b.Kind {
		case maintext.Heading:
			lines[i] = strings.Repeat("#", min(int(b.Level), 6)) + " " + lines[i]
		case maintext.ListItem:
			lines[i] = strings.Repeat("  ", int(b.Level)-1) + "- " + lines[i]
		default:
		}
	}
	return strings.Join(lines, "\n\n")
}

// FileText returns the text of a file as plain text or as Markdown, and with full its running heads too.
func FileText(ctx context.Context, in Input, full, markdown bool) (string, error) {
	if markdown && in.FileType == "md" {
		text, _ := decode(in) // a file that is no text has none
		return in.Rules.Cut(string(text)), nil
	}
	d, err := Read(ctx, in)
	if err != nil {
		return "", err
	} else if d.Unread != nil {
		return "", errByBytes.With(d.Unread)
	}
	if !full {
		d.Blocks = maintext.MainOnly(d.Blocks)
	}
	if markdown {
		return fileMarkdown(d.Blocks), nil
	}
	return maintext.Render(d.Blocks), nil
}

// Filters reports whether the user has chosen, with --jq, the values of a document.
func (r *Rules) Filters(d *Document) bool { return r != nil && r.jq != nil && d.Values != nil }
