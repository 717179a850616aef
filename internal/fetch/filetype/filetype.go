// Package filetype tells pages from files, and names the type of a file: by its address, by the
// headers of the answer, or by its first bytes.
package filetype

import (
	"bytes"
	"mime"
	"net/http"
	"slices"
	"strings"

	"github.com/gabriel-vasile/mimetype"
)

const (
	// HTML is the type of a page.
	HTML = "html"
	// SniffBytes is how many first bytes let Sniff tell apart the formats that are zip archives.
	// For the others 512 are enough.
	SniffBytes = 4096

	text    = "txt"
	unknown = "bin"
)

// Normalize returns the name of the type that a user wrote as, say, ".PDF" or "jpeg".
func Normalize(name string) (string, error) {
	extension := strings.ToLower(strings.TrimLeft(strings.TrimSpace(name), "*."))
	if extension == HTML || extension == "htm" {
		return "", errPageType.With(name)
	}
	// The last extension decides, so that "tar.gz" means what it does in an address.
	if known := ByExtension("." + extension); known != "" {
		return known, nil
	}
	return "", errUnknownType.With(name, unknown)
}

// ByExtension returns the type that the extension of a URL's path names, or "" if there is none,
// or it is unknown or a page's.
func ByExtension(path string) string { return named(path).name }

func named(path string) fileType {
	segment, _, _ := strings.Cut(path[strings.LastIndexByte(path, '/')+1:], ";")
	dot := strings.LastIndexByte(segment, '.')
	if dot < 0 {
		return fileType{}
	}
	return types().byExtension[strings.ToLower(segment[dot+1:])]
}

// ByHeader returns HTML or a file type, or "" where the headers do not settle it and Sniff must.
func ByHeader(contentType, contentDisposition, path string) string {
	labelled := byMediaType(contentType)
	offered := named(filenameOf(contentDisposition))
	if labelled == HTML {
		// Scripts that send a file often leave the default label on it.
		if offered.name != "" {
			return ""
		}
		return HTML
	}
	if labelled == "" || labelled == text && offered.name != "" {
		return offered.name
	}
	for _, candidate := range [...]fileType{offered, named(path)} {
		if candidate.passesFor(labelled) {
			return candidate.name
		}
	}
	if labelled == text {
		return ""
	}
	return labelled
}

// Sniff returns HTML or a file type from the first bytes of a body; "bin" is the last resort.
// The bytes decide, and the label and the extension only narrow down what they show.
func Sniff(head []byte, contentType, path string) string {
	labelled, candidate := byMediaType(contentType), named(path)
	seen := byBytes(head)
	switch {
	case seen == HTML, labelled == HTML && (seen == "" || seen == text):
		return HTML
	case candidate.passesFor(seen), candidate.name != "" && seen == "":
		return candidate.name
	case labelled != text && types().byExtension[labelled].passesFor(seen):
		return labelled
	case seen != "":
		return seen
	case labelled != "" && labelled != text:
		return labelled
	}
	return unknown
}

func (t fileType) passesFor(general string) bool {
	return slices.Contains(strings.Fields(t.carriers), general)
}

// byBytes returns the most specific known type that head is the start of, or "".
func byBytes(head []byte) string {
	if len(head) == 0 {
		return ""
	}
	for detected := mimetype.Detect(head); detected != nil; detected = detected.Parent() {
		if name := byMediaType(detected.String()); name != "" {
			return name
		}
		if name := ByExtension(detected.Extension()); name != "" {
			return name
		}
	}
	return ""
}

func byMediaType(contentType string) string {
	// Not mime.ParseMediaType, which refuses sloppy parameters and repeated headers.
	if end := strings.IndexAny(contentType, ";,"); end >= 0 {
		contentType = contentType[:end]
	}
	mediaType := strings.ToLower(strings.TrimSpace(contentType))
	if mediaType == "text/html" || mediaType == "application/xhtml+xml" {
		return HTML
	}
	switch known := types().byMediaType[mediaType].name; {
	case known != "":
		return known
	case strings.HasSuffix(mediaType, "+xml"): // RFC 6839
		return "xml"
	case strings.HasSuffix(mediaType, "+json"):
		return "json"
	}
	return ""
}

// filenameOf returns the name in a Content-Disposition header (RFC 6266).
func filenameOf(disposition string) string {
	if disposition == "" {
		return ""
	}
	_, parameters, err := mime.ParseMediaType(disposition)
	name := parameters["filename"]
	if err != nil { // often an unquoted name with spaces
		_, name, _ = strings.Cut(strings.ToLower(disposition), "filename=")
		name, _, _ = strings.Cut(name, ";")
	}
	return strings.ReplaceAll(strings.Trim(name, `"' `), ";", " ")
}

// Of returns HTML or the file type of an answer, given its first bytes.
func Of(header http.Header, head []byte, path string) string {
	contentType := header.Get("Content-Type")
	fileType := ByHeader(contentType, header.Get("Content-Disposition"), path)
	// Scripts leave the default label on the documents and data that they send.
	if start := bytes.TrimLeft(head, "\xEF\xBB\xBF \t\r\n"); fileType == HTML && len(start) > 0 && start[0] != '<' {
		if seen := byBytes(head); slices.Contains([]string{"pdf", "json", "ics", "docx", "xlsx", "pptx"}, seen) {
			return seen
		}
	}
	// Excel's old label goes on whatever Excel is to open. A file that is also named so stays what --files knows it as.
	if fileType == "xls" && ByExtension(path) != fileType && ByExtension(filenameOf(header.Get("Content-Disposition"))) != fileType {
		switch seen := byBytes(head); seen {
		case text, "csv", "tsv":
			return "csv"
		case "xlsx", "ods":
			return seen
		}
	}
	if fileType == "" {
		return Sniff(head, contentType, path)
	}
	return fileType
}
