package message

import (
	"cmp"
	"maps"
	"slices"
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
		return changedValues(e.Data)
	case event.SiteChanged:
		if e.Data.Change == (event.Change{}) {
			return []string{"It has a new design."}
		}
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
	case event.PageChanged, event.SiteChanged, event.ItemChanged, event.PageMissing, event.PageRemoved, event.ItemRemoved:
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
	if where := sections(c.Diff); where != "" && len(lines) > 0 {
		lines[0] = strings.Replace(lines[0], " ", " ["+where+"] ", 1)
	}
	if len(lines) == 0 {
		return []string{"Changed."}
	}
	return lines
}

// sections lists the first pages or sheets that the hunks of a file's diff name.
func sections(diff string) string {
	const maxListed = 3
	var names []string
	for line := range strings.SplitSeq(diff, "\n") {
		if _, name, named := strings.Cut(line, " @@ "); named && strings.HasPrefix(line, "@@") && !slices.Contains(names, name) {
			if len(names) == maxListed {
				return strings.Join(names, ", ") + ", …"
			}
			names = append(names, name)
		}
	}
	return strings.Join(names, ", ")
}

// changedValues tells the fields of a JSON document under the names that a query has for them. A change in a
// list is told by its lines, which say in which record it is.
func changedValues(d event.Data) (lines []string) {
	for _, name := range slices.Sorted(maps.Keys(d.Previous)) {
		if len(d.Previous[name]) > 1 || len(d.Attributes[name]) > 1 {
			return changedLines(d.Change)
		}
		was, is := contrast(cmp.Or(d.Previous.First(name), "none"), cmp.Or(d.Attributes.First(name), "none"))
		lines = append(lines, name+": "+OneLine(was, maxValueRunes)+" → "+OneLine(is, maxValueRunes))
	}
	if len(lines) <= max(strings.Count(d.Added, "\n"), strings.Count(d.Removed, "\n")) { // not every changed value is an attribute
		return changedLines(d.Change)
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
			lines = append(lines, label(name)+": "+Join(" ", show(name, values[:1]), a.Currency(name)))
		}
	}
	return lines
}

func changedAttributes(d event.Data) (lines []string) {
	if len(d.Previous) == 0 {
		return changedLines(d.Change)
	}
	for _, m := range d.Moves() {
		if event.IsPrice(m.Name) {
			lines = append(lines, label(m.Name)+": "+priceChange(m))
			continue
		}
		was, is := contrast(show(m.Name, m.From), show(m.Name, m.To))
		lines = append(lines, label(m.Name)+": "+OneLine(was, maxValueRunes)+" → "+OneLine(is, maxValueRunes))
	}
	if _, changed := d.Previous["offersprice"]; !changed && len(d.Attributes["offersprice"]) > 0 {
		// Something that is back in stock is news only at its price.
		lines = append(lines, facts(d.Attributes)[0])
	}
	return lines
}

func priceChange(m event.Move) string {
	switch {
	case len(m.From) == 0 || len(m.To) == 0 || m.FromCurrency != m.ToCurrency:
		return Join(" ", show(m.Name, m.From), m.FromCurrency, "→", show(m.Name, m.To), m.ToCurrency)
	case m.From[0] == m.To[0]: // the lowest stayed, so a dearer variant changed
		return Join(" ", show(m.Name, m.From), "→", show(m.Name, m.To), m.ToCurrency)
	}
	line := Join(" ", show(m.Name, m.From[:1]), "→", show(m.Name, m.To[:1]), m.ToCurrency)
	if m.Percent != 0 {
		line += " (" + m.Share() + ")"
	}
	return line
}

func show(name string, values []string) string {
	if len(values) == 0 {
		return "none"
	}
	shown := slices.Clone(values)
	for i, value := range shown {
		// Prices are kept without trailing zeros, but people write 999.90.
		if _, cents, _ := strings.Cut(value, "."); event.IsPrice(name) && len(cents) == 1 {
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
