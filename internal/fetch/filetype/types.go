package filetype

import (
	"strings"
	"sync"
)

// fileType is one row of the table of types.
type fileType struct {
	name       string // also its usual extension
	extensions string // other extensions, separated by spaces
	mediaTypes string // separated by spaces; a subtype alone is under application/
	// carriers are the more general types under which servers label such a file, or as which
	// its first bytes appear: a docx is also a zip.
	carriers string
}

const (
	ooxml = "vnd.openxmlformats-officedocument."
	odf   = "vnd.oasis.opendocument."
)

// table lists the known types. Extensions that as often name pages (.pl, .do, .org, .com) are
// left out; so is .ts, which is both video and source code.
func table() []fileType {
	return []fileType{
		// Documents
		{"pdf", "", "pdf x-pdf", ""},
		{"doc", "dot", "msword", ""},
		{"docx", "docm dotx", ooxml + "wordprocessingml.document", "zip doc"},
		{"xls", "xlt", "vnd.ms-excel msexcel x-msexcel", "doc"},
		{"xlsx", "xlsm xlsb xltx", ooxml + "spreadsheetml.sheet", "zip xls"},
		{"ppt", "pps", "vnd.ms-powerpoint", "doc"},
		{"pptx", "pptm ppsx potx", ooxml + "presentationml.presentation", "zip ppt"},
		{"odt", "ott", odf + "text", "zip"},
		{"ods", "ots", odf + "spreadsheet", "zip"},
		{"odp", "otp", odf + "presentation", "zip"},
		{"odg", "otg", odf + "graphics", "zip"},
		{"rtf", "", "rtf text/rtf", "txt doc"},
		{"epub", "", "epub+zip", "zip"},
		{"mobi", "", "x-mobipocket-ebook", ""},
		{"djvu", "", "image/vnd.djvu", ""},
		{"ps", "eps", "postscript", "txt"},
		{"p7m", "", "pkcs7-mime x-pkcs7-mime", "txt p7s"},
		{"p7s", "", "pkcs7-signature x-pkcs7-signature", "txt"},
		{"eml", "", "message/rfc822", "txt"},
		{"dwg", "", "image/vnd.dwg", ""},

		// Text and data. The first bytes of prose can pass for a table.
		{"txt", "", "text/plain", "txt csv tsv"},
		{"md", "markdown", "text/markdown text/x-markdown", "txt"},
		{"csv", "", "text/csv csv text/x-csv text/comma-separated-values", "txt tsv xls"},
		{"tsv", "", "text/tab-separated-values", "txt csv"},
		{"xml", "xsd xsl xslt rdf", "xml text/xml rdf+xml", "txt"},
		{"rss", "", "rss+xml", "txt xml"},
		{"atom", "", "atom+xml", "txt xml"},
		{"json", "jsonld", "json text/json", "txt"},
		{"jsonl", "ndjson", "x-ndjson jsonl", "txt json"},
		{"yaml", "yml", "yaml x-yaml text/yaml", "txt"},
		{"ics", "ical", "text/calendar", "txt"},
		{"vcf", "", "text/vcard text/x-vcard", "txt"},
		{"geojson", "", "geo+json", "txt json"},
		{"kml", "", "vnd.google-earth.kml+xml", "txt xml"},
		{"kmz", "", "vnd.google-earth.kmz", "zip"},
		{"gpx", "", "gpx+xml", "txt xml"},
		{"parquet", "", "vnd.apache.parquet", ""},
		{"sqlite", "", "vnd.sqlite3 x-sqlite3", ""},

		// Archives
		{"zip", "", "zip x-zip x-zip-compressed", ""},
		{"gz", "tgz gzip", "gzip x-gzip", ""},
		{"bz2", "", "x-bzip2", ""},
		{"xz", "", "x-xz", ""},
		{"zst", "", "zstd", ""},
		{"tar", "", "x-tar", ""},
		{"7z", "", "x-7z-compressed", ""},
		{"rar", "", "vnd.rar x-rar x-rar-compressed", ""},

		// Images
		{"jpg", "jpeg jpe jfif", "image/jpeg image/jpg image/pjpeg", ""},
		{"png", "apng", "image/png image/apng image/x-png", ""},
		{"gif", "", "image/gif", ""},
		{"webp", "", "image/webp", ""},
		{"avif", "", "image/avif", ""},
		{"heic", "heif", "image/heic image/heif", ""},
		{"svg", "svgz", "image/svg+xml", "txt xml gz"},
		{"tiff", "tif", "image/tiff", ""},
		{"bmp", "", "image/bmp image/x-ms-bmp", ""},
		{"ico", "", "image/x-icon image/vnd.microsoft.icon", ""},
		{"psd", "", "image/vnd.adobe.photoshop", ""},

		// Audio and video
		{"mp3", "", "audio/mpeg audio/mp3", ""},
		{"m4a", "", "audio/mp4 audio/x-m4a", "mp4"},
		{"aac", "", "audio/aac", ""},
		{"ogg", "oga", "audio/ogg ogg", ""},
		{"opus", "", "audio/opus", "ogg"},
		{"flac", "", "audio/flac audio/x-flac", ""},
		{"wav", "", "audio/wav audio/x-wav audio/wave", ""},
		{"wma", "", "audio/x-ms-wma", "wmv"},
		{"mp4", "m4v", "video/mp4 video/x-m4v", ""},
		{"webm", "", "video/webm audio/webm", ""},
		{"mkv", "", "video/x-matroska video/matroska", ""},
		{"mov", "", "video/quicktime", ""},
		{"avi", "", "video/x-msvideo", ""},
		{"mpg", "mpeg", "video/mpeg", ""},
		{"ogv", "", "video/ogg", "ogg"},
		{"wmv", "asf", "video/x-ms-wmv video/x-ms-asf", ""},
		{"flv", "", "video/x-flv", ""},

		// Parts of pages
		{"css", "", "text/css", "txt"},
		{"js", "mjs", "text/javascript javascript x-javascript", "txt"},
		{"wasm", "", "wasm", ""},
		{"swf", "", "x-shockwave-flash", ""},
		{"woff", "", "font/woff font-woff", ""},
		{"woff2", "", "font/woff2", ""},
		{"ttf", "", "font/ttf x-font-ttf", ""},
		{"otf", "", "font/otf", ""},
		{"eot", "", "vnd.ms-fontobject", ""},

		// Programs
		{"exe", "", "vnd.microsoft.portable-executable x-msdos-program", ""},
		{"msi", "", "x-msi x-ms-installer", "exe"},
		{"dmg", "", "x-apple-diskimage", ""},
		{"iso", "", "x-iso9660-image", ""},
		{"deb", "", "vnd.debian.binary-package x-debian-package", ""},
		{"rpm", "", "x-rpm x-redhat-package-manager", ""},
		{"jar", "", "java-archive", "zip"},
		{"apk", "", "vnd.android.package-archive", "zip jar"},
		{unknown, "", "", ""},
	}
}

type index struct{ byExtension, byMediaType map[string]fileType }

var types = sync.OnceValue(func() index {
	all := index{map[string]fileType{}, map[string]fileType{}}
	for _, t := range table() {
		for extension := range strings.FieldsSeq(t.name + " " + t.extensions) {
			all.byExtension[extension] = t
		}
		for mediaType := range strings.FieldsSeq(t.mediaTypes) {
			if !strings.Contains(mediaType, "/") {
				mediaType = "application/" + mediaType
			}
			all.byMediaType[mediaType] = t
		}
	}
	return all
})
