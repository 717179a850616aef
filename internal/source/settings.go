package source

import (
	"net/http"
	"strings"

	"github.com/freshet/freshet/internal/weburl"
)

// Kind says how a source is read.
type Kind string

// The kinds of source.
const (
	Site       Kind = "site"
	SinglePage Kind = "page"
	Feed       Kind = "feed"
)

// Render says when a page is opened in a browser.
type Render string

// The rendering modes.
const (
	RenderAuto   Render = "auto"
	RenderAlways Render = "always"
	RenderNever  Render = "never"
)

// The values of Settings.Cluster.
const (
	ClusterAuto  = "auto"
	ClusterAlone = "alone"
)

// ScheduleOff is the schedule of a source that runs only when asked to.
const ScheduleOff = "off"

// NameFor derives a name from an address: "example.org" or "example.org-news".
func NameFor(address weburl.URL) string {
	text := strings.TrimPrefix(address.Host(), "www.") + strings.ToLower(address.Path())
	name := strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !isNameRune(r) }), "-")
	const roomForSuffix = 8 // "-2", where the name is taken
	return strings.Trim(name[:min(len(name), maxNameLength-roomForSuffix)], "-._")
}

// Header returns the user's own request headers.
func (s *Settings) Header() http.Header {
	header := http.Header{}
	for _, line := range s.Headers {
		name, value, _ := strings.Cut(line, ":")
		header.Add(strings.TrimSpace(name), strings.TrimSpace(value))
	}
	return header
}

// Redacted returns the settings without the values of headers, which often hold credentials.
func (s Settings) Redacted() Settings {
	lines := s.Headers
	s.Headers = nil
	for _, line := range lines {
		name, _, _ := strings.Cut(line, ":")
		s.Headers = append(s.Headers, name+": ***")
	}
	return s
}
