package weburl

import (
	"path"
	"strings"
)

// NamesDocument reports whether a link's extension is that of a document or an archive that
// people download, such as a form or a price list.
func NamesDocument(link string) bool {
	link, _, _ = strings.Cut(link, "?")
	switch strings.ToLower(path.Ext(link)) {
	case ".pdf", ".doc", ".docx", ".odt", ".rtf", ".xls", ".xlsx", ".ods", ".csv", ".ppt", ".pptx", ".odp", ".epub", ".zip", ".gz", ".p7m":
		return true
	}
	return false
}
