package numfmt

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
)

// lastDay is 31 December 9999.
const lastDay = 2_958_465

// date shows a count of days as a date, a time of day or a length of time.
func (s *section) date(days float64, from1904 bool) string {
	if days < 0 || days > lastDay {
		return general(days)
	}
	epoch := time.Date(1899, time.December, 30, 0, 0, 0, 0, time.UTC)
	if from1904 {
		epoch = time.Date(1904, time.January, 1, 0, 0, 0, 0, time.UTC)
	} else if days < 60 { // Excel counts a 29 February 1900
		epoch = epoch.AddDate(0, 0, 1)
	}
	elapsed := int64(math.Round(days * 24 * 60 * 60 * 1000))
	if !slices.Contains(s.tokens, token{"0", true}) {
		elapsed = (elapsed + 500) / 1000 * 1000
	}
	at := time.UnixMilli(epoch.UnixMilli() + elapsed).UTC()
	hour, thousandths := at.Hour(), fmt.Sprintf("%03d", elapsed%1000)
	if slices.ContainsFunc(s.tokens, func(t token) bool { return t.isCode && t.text[0] == 'a' }) {
		hour = (hour+11)%12 + 1
	}
	var out strings.Builder
	for i, t := range s.tokens {
		width := len(t.text)
		switch {
		case !t.isCode:
			out.WriteString(t.text)
		case t.text[0] == '[':
			fmt.Fprintf(&out, "%0*d", width-1, elapsed/map[byte]int64{'h': 3_600_000, 'm': 60_000, 's': 1000}[t.text[1]])
		case t.text[0] == 'h':
			fmt.Fprintf(&out, "%0*d", min(width, 2), hour)
		case t.text[0] == 's':
			fmt.Fprintf(&out, "%0*d", min(width, 2), at.Second())
		case t.text[0] == 'm' && width <= 2 && s.isMinute(i):
			fmt.Fprintf(&out, "%0*d", width, at.Minute())
		case t.text == "0" && thousandths != "":
			out.WriteByte(thousandths[0])
			thousandths = thousandths[1:]
		case layouts[t.text[0]] != nil:
			out.WriteString(at.Format(layouts[t.text[0]][min(width, 4)-1]))
		case t.text != "@":
			out.WriteString(t.text)
		}
	}
	return strings.TrimSpace(out.String())
}

// layouts holds Go's layout for a letter that is written from one to four times.
var layouts = map[byte]*[4]string{
	'y': {"06", "06", "2006", "2006"}, 'm': {"1", "01", "Jan", "January"}, 'd': {"2", "02", "Mon", "Monday"}, 'a': {"PM", "PM", "PM", "PM"},
}

// isMinute reports whether an m comes after hours or before seconds. Any other is a month.
func (s *section) isMinute(i int) bool {
	nearest := func(step int) byte {
		for j := i + step; j >= 0 && j < len(s.tokens); j += step {
			if unit := strings.TrimPrefix(s.tokens[j].text, "["); s.tokens[j].isCode && strings.ContainsAny(unit[:1], "ymdhs") {
				return unit[0]
			}
		}
		return 0
	}
	return nearest(-1) == 'h' || nearest(1) == 's'
}
