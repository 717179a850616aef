package source

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/freshet/freshet/internal/problem"
)

// Duration is a length of time that is also written in days and weeks: 90s, 6h, 3d, 2w.
type Duration time.Duration

// Day is 24 hours.
const Day = Duration(24 * time.Hour)

// Size is a number of bytes, written as 500KB or 20MB.
type Size int64

// The units of Size. As with Content-Length limits elsewhere, they are powers of 1024.
const (
	KB Size = 1 << (10 * (iota + 1))
	MB
	GB
)

const numerals = "0123456789."

type unit struct {
	name  string
	value int64
}

// Largest first, and each unit's usual spelling before its others.
func durationUnits() []unit {
	return []unit{
		{"d", int64(Day)}, {"w", int64(7 * Day)}, {"h", int64(time.Hour)}, {"m", int64(time.Minute)},
		{"s", int64(time.Second)}, {"ms", int64(time.Millisecond)},
	}
}

func sizeUnits() []unit {
	return []unit{
		{"GB", int64(GB)}, {"GiB", int64(GB)}, {"G", int64(GB)}, {"MB", int64(MB)}, {"MiB", int64(MB)}, {"M", int64(MB)},
		{"KB", int64(KB)}, {"KiB", int64(KB)}, {"K", int64(KB)}, {"B", 1}, {"", 1},
	}
}

func (d Duration) String() string {
	if d == 0 {
		return "0"
	}
	return formatUnits(int64(time.Duration(d).Round(time.Millisecond)), durationUnits())
}

// MarshalText writes the duration in the largest unit that measures it exactly.
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText reads a duration such as 90s, 1h30m, 2 weeks or daily.
func (d *Duration) UnmarshalText(text []byte) error {
	n, ok := parseUnits(abbreviated(string(text)), durationUnits())
	if !ok && string(text) != "0" {
		return errNotDuration.With(string(text))
	}
	if number, found := strings.CutSuffix(strings.TrimSpace(string(text)), "M"); found && isNumber(strings.TrimPrefix(strings.ToLower(number), "every")) {
		return errMonths.With(string(text))
	}
	*d = Duration(n)
	return nil
}

var (
	unitWord     = regexp.MustCompile(`(?:(s)ec(?:ond)?|(m)in(?:ute)?|(h)(?:ou)?r|(d)a[yi]|(w)(?:ee)?k)(?:s|ly)?`)
	loneUnit     = regexp.MustCompile(`^((hour|dai|week)ly|every (minute|hour|day|week))$`)
	decimalComma = regexp.MustCompile(`(\d),(\d\d?(\D|$))`)
)

// abbreviated writes the words of a duration as its units.
func abbreviated(text string) string {
	text = strings.ToLower(strings.Join(strings.Fields(text), " "))
	count := ""
	if loneUnit.MatchString(text) {
		count = "1"
	}
	return count + unitWord.ReplaceAllString(strings.TrimPrefix(text, "every "), "$1$2$3$4$5")
}

func (s Size) String() string {
	if s == 0 {
		return "0B"
	}
	return formatUnits(int64(s), sizeUnits())
}

// MarshalText writes the size in the largest unit that measures it exactly.
func (s Size) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads a size such as 500KB, 1.5MB or a bare number of bytes. A bare number
// under 1024 is refused, as it was surely meant in another unit.
func (s *Size) UnmarshalText(text []byte) error {
	n, ok := parseUnits(string(text), sizeUnits())
	if !ok {
		return errNotSize.With(string(text))
	}
	// Stored sizes always have their unit, so they never end here.
	if number := strings.TrimSpace(string(text)); isNumber(number) && n > 0 && n < int64(KB) {
		return errNoUnit.With(number)
	}
	*s = Size(n)
	return nil
}

func isNumber(text string) bool { return strings.Trim(text, numerals+" ") == "" }

func formatUnits(n int64, units []unit) string {
	for _, u := range units {
		if n%u.value == 0 {
			return strconv.FormatInt(n/u.value, 10) + u.name
		}
	}
	return strconv.FormatInt(n, 10)
}

// parseUnits adds up a run of numbers, each followed by its unit.
func parseUnits(text string, units []unit) (int64, bool) {
	var total float64
	text = strings.ReplaceAll(decimalComma.ReplaceAllString(text, "$1.$2"), " ", "")
	for first := true; first || text != ""; first = false {
		rest := strings.TrimLeft(text, numerals)
		number, err := strconv.ParseFloat(text[:len(text)-len(rest)], 64)
		if err != nil {
			return 0, false
		}
		end := strings.IndexAny(rest, numerals)
		if end < 0 {
			end = len(rest)
		}
		value, ok := unitValue(rest[:end], units)
		if total += number * float64(value); !ok || total > math.MaxInt64/16 {
			return 0, false
		}
		text = rest[end:]
	}
	return int64(math.Round(total)), true
}

func unitValue(name string, units []unit) (int64, bool) {
	for _, u := range units {
		if strings.EqualFold(u.name, name) {
			return u.value, true
		}
	}
	return 0, false
}

var (
	errNotDuration = problem.Define(problem.Invalid, "not_a_duration",
		problem.Text{EN: "{1:q} is not a duration", IT: "{1:q} non è una durata", RU: "{1:q} — не длительность"},
		problem.Remedy{EN: "write it as 90s, 6h, 3d or 2w", IT: "scrivila come 90s, 6h, 3d o 2w", RU: "запишите её как 90s, 6h, 3d или 2w"})
	errMonths = problem.Define(problem.Invalid, "minutes_or_months",
		problem.Text{
			EN: "{1:q} could be minutes or months",
			IT: "{1:q} può indicare minuti o mesi",
			RU: "{1:q} может означать минуты или месяцы",
		},
		problem.Remedy{
			EN: "write it as 5m for minutes, or in days, as 30d",
			IT: "scrivi 5m per i minuti, o usa i giorni, come 30d",
			RU: "минуты пишутся как 5m, а месяцы — в днях, как 30d",
		})
	errNotSize = problem.Define(problem.Invalid, "not_a_size",
		problem.Text{EN: "{1:q} is not a size", IT: "{1:q} non è una dimensione", RU: "{1:q} — не размер"},
		problem.Remedy{EN: "write it as 500KB or 20MB", IT: "scrivila come 500KB o 20MB", RU: "запишите его как 500KB или 20MB"})
	errNoUnit = problem.Define(problem.Invalid, "size_without_unit",
		problem.Text{
			EN: "{1:q} has no unit, so it would mean {1} bytes",
			IT: "{1:q} non ha unità, quindi varrebbe {1} byte",
			RU: "в {1:q} нет единицы измерения, и это означало бы {1} байт",
		},
		problem.Remedy{EN: "write it as {1}MB or {1}KB", IT: "scrivi {1}MB o {1}KB", RU: "напишите {1}MB или {1}KB"})
)

// Rounded returns the size to one decimal in the largest unit that it fills, such as "1.5" and "MB".
func (s Size) Rounded() (number, unit string) {
	for _, u := range sizeUnits() {
		if int64(s) >= u.value && u.value > 1 {
			return strconv.FormatFloat(float64(s)/float64(u.value), 'f', 1, 64), u.name
		}
	}
	return strconv.FormatInt(int64(s), 10), "B"
}
