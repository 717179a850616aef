package source_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

func TestAMaskNeverBecomesAValue(t *testing.T) {
	address, _ := weburl.Parse("https://example.org/")
	s, err := source.New(address, source.Choices{Headers: []string{"X-Key: k", "Cookie: a=1", "Cookie: b=2"}, Sitemaps: []string{"/map.xml?token=t"}})
	if err != nil {
		t.Fatal(err)
	}
	for given, want := range map[string]string{
		"x-key:***|Accept: */*":   "x-key: k|Accept: */*",
		"Cookie: ***|Cookie: ***": "Cookie: a=1|Cookie: b=2",
		"Cookie: c=3|Cookie: ***": "Cookie: c=3|Cookie: b=2",
		"X-Api-Key: ***":          "no value is stored under that name",
		"X-Key: Bearer ***":       "give the value",
		"X-Key: ***|X-Key: ***":   "give the value",
		"Cookie: ***":             "look alike",
	} {
		choices, err := s.Unmask(source.Choices{Headers: strings.Split(given, "|")})
		if got := strings.Join(choices.Headers, "|"); err == nil && got != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s became %s: %v", given, got, err)
		}
	}
	if choices, err := s.Unmask(source.Choices{Sitemaps: []string{"/map.xml?token=***"}}); err != nil || !slices.Equal(choices.Sitemaps, s.Sitemaps) {
		t.Errorf("the sitemaps became %q: %v", choices.Sitemaps, err)
	}
	if _, err := s.Unmask(source.Choices{Sitemaps: []string{"/other.xml?token=***"}}); err == nil {
		t.Error("a mask was taken for a token")
	}
}
