package source

import (
	"net/http"
	"strings"
	"time"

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

// Settings are all the settings in force for a source.
type Settings struct {
	Name           string           `json:"name"`
	Org            string           `json:"org,omitempty"`
	Kind           Kind             `json:"kind"`
	Include        []weburl.Pattern `json:"include,omitempty"`
	Exclude        []weburl.Pattern `json:"exclude,omitempty"`
	Sitemaps       []string         `json:"sitemap,omitempty"`
	Files          []string         `json:"files,omitempty"`
	MaxPages       int              `json:"max_pages,omitempty"`
	MaxSize        Size             `json:"max_size"`
	RobotsTxt      string           `json:"robots_txt,omitempty"`
	Schedule       string           `json:"schedule,omitempty"`
	RevisitMin     Duration         `json:"revisit_min"`
	RevisitMax     Duration         `json:"revisit_max"`
	ErrorPause     Duration         `json:"error_pause"`
	MaxConcurrency int              `json:"max_concurrency"`
	Timeout        Duration         `json:"timeout"`
	Cluster        string           `json:"cluster"`
	Render         Render           `json:"render"`
	Select         []string         `json:"select,omitempty"`
	Ignore         []string         `json:"ignore,omitempty"`
	IgnoreText     []string         `json:"ignore_text,omitempty"`
	Headers        []string         `json:"header,omitempty"`
	KeepVersions   int              `json:"keep_versions"`
}

func defaults(kind Kind, address weburl.URL) Settings {
	s := Settings{
		Name:           NameFor(address),
		Kind:           kind,
		MaxSize:        20 * MB,
		RevisitMin:     Duration(5 * time.Minute),
		RevisitMax:     Day,
		ErrorPause:     3 * Day,
		MaxConcurrency: 8,
		Timeout:        Duration(30 * time.Second),
		Cluster:        ClusterAuto,
		Render:         RenderAuto,
		KeepVersions:   10,
	}
	if kind == Site {
		s.Schedule = "0 2 * * *"
		s.RevisitMin, s.RevisitMax = Duration(time.Hour), 14*Day
	}
	return s
}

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
