package message

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/freshet/freshet/internal/event"
)

const (
	maxExcerptLines = 4
	maxValueRunes   = 200
	// leadBytes is about how much of a shared beginning is shown before the point where two texts part.
	leadBytes = 60
)

// news says what happened, the gist first.
func news(e *event.Event) []string {
	switch e.Type {
	case event.PageChanged:
		return changedLines(e.Data.Change)
	case event.ItemChanged:
		return changedAttributes(e.Data)
	case event.PageMissing:
		return []string{"The page is missing."}
	case event.PageRestored:
		return []string{"The page is back."}
	case event.PageRemoved, event.ItemRemoved:
		return []string{Join(": ", "Removed", e.Data.Reason)}
	case event.SourceFailing:
		return []string{e.Data.Reason}
	default:
		return facts(e.Data.Attributes)
	}
}

// excerpt is the beginning of something new.
func excerpt(e *event.Event) []string {
	switch e.Type {
	case event.PageChanged, event.ItemChanged, event.PageMissing, event.PageRemoved, event.ItemRemoved:
		return nil
	}
	var lines []string
	room := maxLineRunes
	for text := range strings.Lines(cmp.Or(e.Data.Attributes.First(event.Summary), e.Data.Text)) {
		if line := OneLine(text, room); line != "" {
			lines, room = append(lines, line), room-len([]rune(line))
		}
		if len(lines) == maxExcerptLines || room < maxLineRunes/10 {
			break
		}
	}
	return lines
}

func changedLines(c event.Change) []string {
	split := func(text string) []string { return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' }) }
	added, removed := split(c.Added), split(c.Removed)
	// What reads the same on both sides has changed in a link, which only the diff shows.
	if c.Diff != "" && shareLine(added, removed) {
		added, removed = marked(c.Diff, "+"), marked(c.Diff, "-")
	}
	for i := range min(len(added), len(removed)) {
		removed[i], added[i] = contrast(removed[i], added[i])
	}
	var lines []string
	for _, text := range added {
		lines = append(lines, "+ "+text)
	}
	for _, text := range removed {
		lines = append(lines, "− "+text)
	}
	if len(lines) == 0 {
		return []string{"Changed."}
	}
	return lines
}

func shareLine(a, b []string) bool {
	in := make(map[string]bool, len(a))
	for _, line := range a {
		in[line] = true
	}
	return slices.ContainsFunc(b, func(line string) bool { return in[line] })
}

// marked returns the lines of a unified diff that have a sign.
func marked(diff, sign string) (lines []string) {
	_, hunks, _ := strings.Cut(diff, "\n@@")
	for line := range strings.SplitSeq(hunks, "\n") {
		if text, found := strings.CutPrefix(line, sign); found {
			lines = append(lines, text)
		}
	}
	return lines
}

// contrast drops most of a long beginning that two texts share, lest both be cut before they differ.
func contrast(was, is string) (string, string) {
	shared := 0
	for shared < min(len(was), len(is)) && was[shared] == is[shared] {
		shared++
	}
	if shared < 2*leadBytes {
		return was, is
	}
	start := shared - leadBytes
	if space := strings.IndexByte(is[start:shared], ' '); space >= 0 {
		start += space + 1
	}
	return "…" + strings.ToValidUTF8(was[start:], ""), "…" + strings.ToValidUTF8(is[start:], "")
}

// facts are what a person first asks about a new offer, event or job.
func facts(a event.Attributes) []string {
	var lines []string
	for _, name := range []string{"offersprice", "offerslowprice", "price", "offersavailability", "startdate", "locationname", "validthrough"} {
		if values := a[name]; len(values) > 0 {
			lines = append(lines, label(name)+": "+Join(" ", show(name, values[:1]), currency(name, a)))
		}
	}
	return lines
}

func changedAttributes(d event.Data) []string {
	before := event.Attributes{}
	maps.Copy(before, d.Attributes)
	maps.Copy(before, d.Previous)
	var prices, others []string
	for _, name := range slices.Sorted(maps.Keys(d.Previous)) {
		if isPrice(name) {
			prices = append(prices, label(name)+": "+priceChange(name, before, d.Attributes))
			continue
		}
		was, is := contrast(show(name, before[name]), show(name, d.Attributes[name]))
		others = append(others, label(name)+": "+OneLine(was, maxValueRunes)+" → "+OneLine(is, maxValueRunes))
	}
	if _, changed := d.Previous["offersprice"]; !changed && len(d.Attributes["offersprice"]) > 0 {
		// Something that is back in stock is news only at its price.
		others = append(others, facts(d.Attributes)[0])
	}
	if len(d.Previous) == 0 {
		return changedLines(d.Change)
	}
	return append(prices, others...)
}

func priceChange(name string, before, after event.Attributes) string {
	was, is := before[name], after[name]
	oldUnit, unit := currency(name, before), currency(name, after)
	if len(was) == 0 || len(is) == 0 || oldUnit != unit {
		return Join(" ", show(name, was), oldUnit, "→", show(name, is), unit)
	}
	if was[0] == is[0] { // the lowest stayed, so a dearer variant changed
		return Join(" ", show(name, was), "→", show(name, is), unit)
	}
	return Join(" ", show(name, was[:1]), "→", show(name, is[:1]), unit, percent(was[0], is[0]))
}

func percent(was, is string) string {
	from, _ := strconv.ParseFloat(was, 64)
	to, err := strconv.ParseFloat(is, 64)
	// Rounding towards zero never overstates a discount; the nudge keeps an exact tenth from becoming 9%.
	change := math.Trunc((to - from) / from * 100 * (1 + 1e-9))
	if err != nil || from <= 0 || change == 0 || math.IsNaN(change) || math.IsInf(change, 0) {
		return ""
	}
	return strings.Replace(fmt.Sprintf("(%+.0f%%)", change), "-", "−", 1)
}

func isPrice(name string) bool { return strings.HasSuffix(name, "price") }

// currency returns the currency of an attribute that is a price and has a value.
func currency(name string, a event.Attributes) string {
	if !isPrice(name) || len(a[name]) == 0 {
		return ""
	}
	return cmp.Or(a.First(name+"currency"), a.First("offerspricecurrency"), a.First("pricecurrency"))
}

func show(name string, values []string) string {
	if len(values) == 0 {
		return "none"
	}
	shown := slices.Clone(values)
	for i, value := range shown {
		// Prices are kept without trailing zeros, but people write 999.90.
		if _, cents, _ := strings.Cut(value, "."); isPrice(name) && len(cents) == 1 {
			shown[i] += "0"
		}
	}
	return strings.Join(shown, ", ")
}

func label(name string) string {
	switch name {
	case "offersprice", "price":
		return "Price"
	case "offerslowprice":
		return "Lowest price"
	case "offershighprice":
		return "Highest price"
	case "offerspricecurrency":
		return "Currency"
	case "offersavailability":
		return "Availability"
	case "startdate":
		return "Starts"
	case "enddate":
		return "Ends"
	case "locationname":
		return "Place"
	case "validthrough":
		return "Valid until"
	case event.Title:
		return "Title"
	case event.Summary:
		return "Summary"
	default:
		return name
	}
}
