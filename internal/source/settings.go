package source

import (
	"net/http"
	"path"
	"slices"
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

// SendsSession reports whether the headers may sign a request in.
func (s *Settings) SendsSession() bool {
	header := s.Header()
	return header.Get("Cookie") != "" || header.Get("Authorization") != ""
}

// Redacted returns the settings without their secrets: the values of headers, passwords, and what steps fill in.
func (s Settings) Redacted() Settings {
	s.Proxy, s.Body, s.SignIn, s.Steps = redactProxy(s.Proxy), redactBody(s.Body), redactSteps(s.SignIn), redactSteps(s.Steps)
	lines := s.Headers
	s.Headers = nil
	for _, line := range lines {
		name, _, _ := strings.Cut(line, ":")
		s.Headers = append(s.Headers, name+": ***")
	}
	return s
}

// ObeysNoIndex reports whether noindex keeps pages out. What the user has named is always read.
func (s *Settings) ObeysNoIndex() bool { return s.Kind == Site && s.NoIndex != "ignore" }

// Wants reports whether the source takes bodies of a file type.
func (s *Settings) Wants(fileType string) bool {
	return fileType == HTMLType || slices.Contains(s.Files, fileType)
}

// GuessKind knows the usual addresses of feeds. It is "" for any other: a first run finds the remaining feeds out.
func GuessKind(address weburl.URL) Kind {
	name := strings.ToLower(path.Base(address.Path()))
	isFeedWord := func(word string) bool { return slices.Contains([]string{"feed", "rss", "rss2", "atom"}, word) }
	switch {
	case OnTelegram(address), strings.HasPrefix(name, "@"), strings.HasSuffix(name, ".html"), strings.Contains(name, "sitemap"):
		return ""
	case strings.HasSuffix(name, ".xml"), slices.ContainsFunc(strings.Split(name, "."), isFeedWord):
		return Feed
	}
	for parameter := range strings.SplitSeq(strings.ToLower(address.Query()), "&") {
		if key, value, _ := strings.Cut(parameter, "="); slices.Contains([]string{"feed", "format", "type", "output"}, key) && isFeedWord(value) {
			return Feed
		}
	}
	return ""
}

// Coverage returns the settings that decide which pages get stored.
func (s *Settings) Coverage() Coverage {
	return Coverage{
		Include: s.Include, Exclude: s.Exclude, Sitemaps: s.Sitemaps, Files: s.Files, MaxSize: s.MaxSize, RobotsTxt: s.RobotsTxt,
		IgnoresNoIndex: !s.ObeysNoIndex(),
	}
}
