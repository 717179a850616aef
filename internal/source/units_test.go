package source_test

import (
	"encoding"
	"fmt"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/freshet/freshet/internal/source"
)

type quantity interface {
	encoding.TextUnmarshaler
	fmt.Stringer
}

func checkSpellings(t *testing.T, value quantity, usual map[string]string, wrong ...string) {
	t.Helper()
	for text, want := range usual {
		if err := value.UnmarshalText([]byte(text)); err != nil || value.String() != want {
			t.Errorf("%q reads as %s (%v), want %s", text, value, err, want)
		}
	}
	for _, text := range wrong {
		if err := value.UnmarshalText([]byte(text)); err == nil || !strings.Contains(err.Error(), "write it as") {
			t.Errorf("%q reads as %s (%v), want a refusal with an example", text, value, err)
		}
	}
}

func TestDurations(t *testing.T) {
	checkSpellings(t, new(source.Duration),
		map[string]string{"0": "0", "0s": "0", "90s": "90s", "120s": "2m", "1h30m": "90m", "1.5d": "36h", "2w": "14d", "6 H": "6h", "250ms": "250ms"},
		"", "5", "-1h", "h", "1h5", "1y", "3M", "1..2s", "1e3s", "99999999999w")
}

func TestSizes(t *testing.T) {
	checkSpellings(t, new(source.Size),
		map[string]string{"0": "0B", "500KB": "500KB", "20mb": "20MB", "1.5MB": "1536KB", "1024": "1KB", "2 GiB": "2GB", "7B": "7B"},
		"", "MB", "-1KB", "20 megs", "20", " 500 ", "1.5", "99999999999GB")
}

func TestUnitsComeBackExactly(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size := source.Size(rapid.Int64Range(0, 1<<40).Draw(t, "bytes"))
		duration := source.Duration(time.Duration(rapid.Int64Range(0, 1<<32).Draw(t, "milliseconds")) * time.Millisecond)
		var (
			sizeBack     source.Size
			durationBack source.Duration
		)
		if err := sizeBack.UnmarshalText([]byte(size.String())); err != nil || sizeBack != size {
			t.Fatalf("%s came back as %s, %v", size, sizeBack, err)
		}
		if err := durationBack.UnmarshalText([]byte(duration.String())); err != nil || durationBack != duration {
			t.Fatalf("%s came back as %s, %v", duration, durationBack, err)
		}
	})
}

// Whatever is accepted is saved as text, so it must read back.
func FuzzUnits(f *testing.F) {
	for _, text := range []string{"1h30m", "1.5MB", "2w", "0", ".5s", "900000000GB"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, value := range []quantity{new(source.Duration), new(source.Size)} {
			if value.UnmarshalText([]byte(text)) != nil {
				continue
			}
			if err := value.UnmarshalText([]byte(value.String())); err != nil {
				t.Errorf("%q: %v", text, err)
			}
		}
	})
}
