package weburl

import (
	"path"
	"strings"
)

// NamesDocument reports whether a link's extension is that of a document or an archive that
// people download, such as a form or a price list.
func NamesDocument(link string) bool {
	switch extension(link) {
	case ".pdf", ".doc", ".docx", ".odt", ".rtf", ".xls", ".xlsx", ".ods", ".csv", ".ppt", ".pptx", ".odp", ".epub", ".zip", ".gz", ".p7m":
		return true
	}
	return false
}

// NamesPicture reports whether a link's extension is that of a picture.
func NamesPicture(link string) bool {
	switch extension(link) {
	case ".jpg", ".jpeg", ".png", ".gif", ".webp", ".avif", ".svg":
		return true
	}
	return false
}

func extension(link string) string {
	link, _, _ = strings.Cut(link, "?")
	return strings.ToLower(path.Ext(link))
}
