package source

import (
	"net/http"
	"slices"
	"strings"

	"github.com/freshet/freshet/internal/weburl"
)

// Credentials returns those in the queries of the source's address and sitemaps. The stores keep
// them, as they are part of pages' keys, so whatever is shown of a source goes through Redact.
func (s *Source) Credentials() weburl.Credentials {
	found := s.URL.Credentials()
	for _, sitemap := range s.Sitemaps {
		if address, err := s.URL.Resolve(sitemap); err == nil {
			found = append(found, address.Credentials()...)
		}
	}
	return found
}

// Redact returns a copy of a record about a source, with the source's credentials masked.
func Redact[T any](s *Source, record T) T { return weburl.RedactAll(s.Credentials(), record) }

// Unmask puts the source's secrets back into choices that hold them masked, as they were shown.
// It refuses a mask that stands for nothing, which would otherwise be sent as it is.
func (s *Source) Unmask(choices Choices) (Choices, error) {
	choices.Sitemaps = slices.Clone(choices.Sitemaps)
	shown := Redact(s, s.Sitemaps)
	for i, sitemap := range choices.Sitemaps {
		if at := slices.Index(shown, sitemap); at >= 0 {
			choices.Sitemaps[i], shown = s.Sitemaps[at], slices.Concat(shown[:at], []string{""}, shown[at+1:])
		} else if address, err := s.URL.Resolve(sitemap); err == nil && address.IsMasked() {
			return choices, Invalidf("the sitemap %s has a masked value: give the address whole", sitemap)
		}
	}
	var err error
	choices.Headers, err = unmaskHeaders(choices.Headers, s.Header())
	return choices, err
}

func unmaskHeaders(lines []string, stored http.Header) ([]string, error) {
	lines = slices.Clone(lines)
	given, masked := map[string]int{}, map[string]bool{}
	for i, line := range lines {
		name, value, _ := strings.Cut(line, ":")
		name = strings.TrimSpace(name)
		key := http.CanonicalHeaderKey(name)
		if value = strings.TrimSpace(value); value == weburl.Mask && given[key] < len(stored[key]) {
			lines[i], masked[key] = name+": "+stored[key][given[key]], true
		} else if slices.Contains(strings.Fields(value), weburl.Mask) {
			return nil, Invalidf("the header %.80q has %s for its value, which stands only for the stored value of a header of that name: give the value",
				name, weburl.Mask)
		}
		given[key]++
	}
	for key := range masked {
		if given[key] < len(stored[key]) {
			return nil, Invalidf("there are %d headers %s, which look alike while masked: give the values of those to keep", len(stored[key]), key)
		}
	}
	return lines, nil
}
