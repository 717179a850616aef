package source_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

func chosen(c source.Choices) (source.Source, error) {
	address, _ := weburl.ParseTyped("“https://example.org/”")
	return source.New(address, c)
}

func TestDurationsInWords(t *testing.T) {
	for typed, want := range map[string]string{
		"2 hours": "2h", "30min": "30m", "Daily": "1d", "every 2 weeks": "2w", "1,5 h": "90m", "1 hour 30 mins": "90m", "every day": "1d",
		"1 month": "", "1,500s": "", "hours": "", "every": "",
	} {
		var got, wanted source.Duration
		_ = wanted.UnmarshalText([]byte(want))
		if err := got.UnmarshalText([]byte(typed)); (err != nil) != (want == "") || got != wanted {
			t.Errorf("%q is %s, %v", typed, got, err)
		}
	}
}

func TestSchedulesInWords(t *testing.T) {
	now := time.Date(2027, 1, 5, 9, 0, 0, 0, time.UTC)
	for typed, want := range map[string]time.Duration{
		"@every 1d": 24 * time.Hour, "@Every 2 hours": 2 * time.Hour, "30min": 30 * time.Minute, "daily": 15 * time.Hour, "@Hourly": time.Hour, " Off ": 0,
	} {
		s, err := chosen(source.Choices{Schedule: &typed})
		if next, on := s.NextSlot(now); err != nil || on != (want > 0) || on && next.Sub(now) != want || !on && s.Schedule != source.ScheduleOff {
			t.Errorf("%q is %q, next at %s: %v", typed, s.Schedule, next, err)
		}
	}
	for _, typed := range []string{"0", "@every 0", "@every 5M", "sometimes"} {
		if s, err := chosen(source.Choices{Schedule: &typed}); err == nil {
			t.Errorf("%q was taken as %q", typed, s.Schedule)
		}
	}
}

func TestNamesAndTags(t *testing.T) {
	s, err := chosen(source.Choices{Name: new(" Чаи\u0306ник  на 2 л "), Tags: []string{"Open calls, дом", "open  CALLS", ""}, Render: new(source.Render("Never"))})
	if err != nil || s.Name != "Чайник на 2 л" || !slices.Equal(s.Tags, []string{"Open calls", "дом"}) || s.Render != source.RenderNever || s.URL.String() != "https://example.org/" {
		t.Errorf("%+v: %v", s, err)
	}
	for _, name := range []string{" ", "..", "-x", "a/b", `a\b`, "a\u202eb", "a\x1bb", "\xff", strings.Repeat("я", 81)} {
		if _, err := chosen(source.Choices{Name: &name}); err == nil {
			t.Errorf("the name %q was taken", name)
		}
		if fit := source.NameOf(name); fit != "" {
			if _, err := chosen(source.Choices{Name: &fit}); err != nil {
				t.Errorf("%q was made into %q: %v", name, fit, err)
			}
		}
	}
}
