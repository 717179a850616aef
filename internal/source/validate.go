package source

import (
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/freshet/freshet/internal/problem"
)

const (
	maxNameLength  = 80
	maxConcurrency = 256
	// maxMaxSize keeps a body within what both databases take as one value.
	maxMaxSize = 900 * MB
)

// Invalidf returns an untranslated problem of the class problem.Invalid.
func Invalidf(format string, args ...any) error {
	return problem.Errorf(problem.Invalid, format, args...)
}

func isNameRune(r rune) bool {
	return r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' || r == '.' || r == '_' || r == '-'
}

// CheckName refuses a name that would need quoting in a command or an address.
func CheckName(what, name string) error {
	if name == "" || len(name) > maxNameLength || strings.ContainsAny(name[:1], "-.") ||
		strings.ContainsFunc(name, func(r rune) bool { return !isNameRune(r) }) {
		return Invalidf("%s %q: use up to %d letters, digits, dots, dashes and underscores, starting with a letter or digit",
			what, name, maxNameLength)
	}
	return nil
}

func (s *Source) validate() error {
	if err := CheckName("--name", s.Name); err != nil {
		return err
	}
	switch {
	case s.Kind != Site && s.Kind != SinglePage && s.Kind != Feed && !s.Kind.HasPosts():
		return Invalidf("--kind %q: use site, page, feed, telegram or fediverse", s.Kind)
	case s.MaxPages < 0:
		return Invalidf("--max-pages %d: give a positive number, or 0 for no limit", s.MaxPages)
	case s.MaxSize < 1 || s.MaxSize > maxMaxSize:
		return Invalidf("--max-size %s: give a size between 1B and %s", s.MaxSize, maxMaxSize)
	case s.RevisitMin > s.RevisitMax:
		return Invalidf("--revisit-min %s is longer than --revisit-max %s", s.RevisitMin, s.RevisitMax)
	case s.MaxConcurrency < 1 || s.MaxConcurrency > maxConcurrency:
		return Invalidf("--max-concurrency %d: give a number from 1 to %d", s.MaxConcurrency, maxConcurrency)
	case s.Timeout <= 0:
		return Invalidf("--timeout must be longer than 0, such as 30s")
	case s.ErrorPause <= 0:
		return Invalidf("--error-pause must be longer than 0, such as 3d")
	case s.Cluster != ClusterAuto && s.Cluster != ClusterAlone:
		return Invalidf("--cluster %q: use auto or alone", s.Cluster)
	case s.KeepVersions < 1:
		return Invalidf("--keep-versions %d: at least the current version is kept, so give 1 or more", s.KeepVersions)
	}
	if err := s.Render.validate(); err != nil {
		return err
	}
	for _, address := range s.Sitemaps {
		if _, err := s.URL.Resolve(address); err != nil {
			return Invalidf("--sitemap %q: %w", address, err)
		}
	}
	for _, line := range s.Headers {
		// The line is not quoted back, as it may hold a credential.
		name, value, found := strings.Cut(line, ":")
		if !found || !httpguts.ValidHeaderFieldName(strings.TrimSpace(name)) || !httpguts.ValidHeaderFieldValue(value) {
			return Invalidf("--header must be one line of the form 'Name: value'")
		}
	}
	schedule, err := s.cron()
	if schedule != nil && schedule.Next(time.Unix(0, 0).UTC()).IsZero() {
		return Invalidf("--schedule %q names a day that no month has", s.Schedule)
	}
	return err
}

func (r Render) validate() error {
	if r != RenderAuto && r != RenderAlways && r != RenderNever {
		return Invalidf("--render %q: use auto, always or never", r)
	}
	return nil
}
