// Package office reads the documents, presentations and workbooks of Microsoft Office (ECMA-376) and
// OpenDocument, which are zip archives of XML.
package office

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"io"
	"path"
	"strings"
	"time"

	"github.com/freshet/freshet/internal/extract/file"
	"github.com/freshet/freshet/internal/source"
)

const (
	// maxUnpacked bounds the XML of one file. Its pictures are never unpacked.
	maxUnpacked = 256 * source.MB
	maxParts    = 20_000
)

// archive is an open file.
type archive struct {
	ctx    context.Context
	format string
	w      *file.Writer
	// parts holds the XML, by name in lower case.
	parts map[string]*zip.File
	// budget is what may still be unpacked. A part can be referred to, and so read, many times.
	budget uint64
}

// read opens a file, and has its reader write the text.
func read(ctx context.Context, format string, body []byte, w *file.Writer, reader func(*archive) error) error {
	ctx, cancel := context.WithTimeoutCause(ctx, time.Minute, errTime)
	defer cancel()
	a, err := open(ctx, format, body, w)
	if err == nil {
		err = reader(a)
	}
	if err = cmp.Or(err, w.Err()); err == nil && len(w.Blocks) == 0 {
		return errNoText
	}
	return err
}

func open(ctx context.Context, format string, body []byte, w *file.Writer) (*archive, error) {
	// Office wraps an encrypted archive in the container of its older formats, whose names are in UTF-16.
	if bytes.HasPrefix(body, []byte("\xD0\xCF\x11\xE0")) && bytes.Contains(body, []byte("E\x00n\x00c\x00r\x00y\x00p\x00t\x00e\x00d\x00P\x00")) {
		return nil, file.ErrLock
	}
	reader, err := zip.NewReader(bytes.NewReader(body), int64(len(body)))
	if err != nil {
		return nil, file.Damaged(format, err)
	} else if len(reader.File) > maxParts {
		return nil, errParts
	}
	a, size := &archive{ctx, format, w, map[string]*zip.File{}, uint64(maxUnpacked)}, uint64(0)
	for _, part := range reader.File {
		name := strings.ToLower(strings.ReplaceAll(part.Name, `\`, "/"))
		if extension := path.Ext(name); extension != ".xml" && extension != ".rels" && name != "encrypted-package" {
			continue
		}
		// The zip reader refuses a part that is larger than it says.
		if size += min(part.UncompressedSize64, a.budget+1); size > a.budget {
			return nil, errUnpacked
		}
		a.parts[name] = part
	}
	return a, nil
}

// visitor takes the XML of a part. Names come without their namespaces.
type visitor struct {
	// start returns false to pass over an element and all that it holds.
	start func(xml.StartElement) bool
	text  func([]byte)
	end   func(name string)
}

// walk shows a part to a visitor. One that is missing is damage.
func (a *archive) walk(name string, v visitor) error {
	part := a.parts[strings.ToLower(name)]
	if part == nil {
		return file.Damaged(a.format, errLacks.With(name))
	} else if part.UncompressedSize64 > a.budget {
		return errUnpacked
	}
	a.budget -= part.UncompressedSize64
	content, err := part.Open()
	if err != nil {
		return file.Damaged(a.format, err)
	}
	defer content.Close()
	// The decoder holds a whole token, however long.
	allowed := &io.LimitedReader{R: content}
	decoder := xml.NewDecoder(allowed)
	for depth, skipped, size := 0, 0, 0; a.ctx.Err() == nil && a.w.Err() == nil; {
		allowed.N = int64(file.MaxText)
		token, err := decoder.RawToken()
		switch {
		case allowed.N == 0:
			return file.ErrText
		case errors.Is(err, io.EOF) && depth == 0:
			return nil
		case err != nil:
			return file.Damaged(a.format, err)
		}
		switch token := token.(type) {
		case xml.StartElement:
			if depth++; depth > file.MaxDepth {
				return file.ErrDepth
			} else if skipped > 0 || !v.start(token) {
				skipped++
			}
		case xml.EndElement:
			if depth--; skipped > 0 {
				skipped--
			} else if v.end != nil {
				v.end(token.Name.Local)
			}
		case xml.CharData:
			if skipped > 0 || v.text == nil {
				break
			}
			// A paragraph or a cell reaches the Writer only at its end.
			if size += len(bytes.TrimSpace(token)); size > int(file.MaxText) {
				return file.ErrText
			}
			v.text(token)
		}
	}
	return cmp.Or(a.w.Err(), context.Cause(a.ctx))
}

// each shows the start of every element of a part, if there is such a part.
func (a *archive) each(name string, visit func(xml.StartElement)) error {
	if a.parts[strings.ToLower(name)] == nil {
		return nil
	}
	return a.walk(name, visitor{start: func(e xml.StartElement) bool { visit(e); return true }})
}

// related returns the part that an element's r:id leads to.
func related(e xml.StartElement, byID map[string]string) string {
	for _, a := range e.Attr {
		if a.Name.Local == "id" && a.Name.Space != "" {
			return byID[a.Value]
		}
	}
	return ""
}

func targetsByID(relations []relation) map[string]string {
	byID := map[string]string{}
	for _, r := range relations {
		byID[r.id] = r.target
	}
	return byID
}

func attr(e xml.StartElement, name string) string {
	for _, a := range e.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// relation leads from one part to another. Its kind is the last word of its type.
type relation struct{ id, kind, target string }

// relations returns those of a part, or for "" of the archive.
func (a *archive) relations(part string) (all []relation, err error) {
	folder, name := path.Split(part)
	err = a.each(folder+"_rels/"+name+".rels", func(e xml.StartElement) {
		target, isAbsolute := strings.CutPrefix(attr(e, "Target"), "/")
		if !isAbsolute {
			target = path.Join(folder, target)
		}
		if e.Name.Local == "Relationship" && attr(e, "TargetMode") != "External" {
			all = append(all, relation{attr(e, "Id"), path.Base(attr(e, "Type")), target})
		}
	})
	return all, err
}

func targets(relations []relation, kind string) (parts []string) {
	for _, r := range relations {
		if r.kind == kind {
			parts = append(parts, r.target)
		}
	}
	return parts
}

// mainPart returns the name and the relations of the part that an Office file starts from, and writes the file's properties.
func (a *archive) mainPart() (string, []relation, error) {
	top, err := a.relations("")
	main := targets(top, "officeDocument")
	if err != nil || len(main) == 0 {
		return "", nil, cmp.Or(err, file.Damaged(a.format, errNoMainPart))
	}
	relations, err := a.relations(main[0])
	return main[0], relations, cmp.Or(err, a.properties("docProps/core.xml"))
}

// properties writes the title and language, which both families keep in Dublin Core.
func (a *archive) properties(part string) error {
	if a.parts[strings.ToLower(part)] == nil {
		return nil
	}
	var open string
	return a.walk(part, visitor{
		start: func(e xml.StartElement) bool { open = e.Name.Local; return true },
		end:   func(string) { open = "" },
		text: func(text []byte) {
			switch open {
			case "title":
				a.w.Title = string(text)
			case "language":
				a.w.Language = string(text)
			}
		},
	})
}
