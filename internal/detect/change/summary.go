package change

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/freshet/freshet/internal/extract/maintext"
)

const (
	// maxSummaryBytes bounds each field of a Summary, apart from the notice that it was cut.
	maxSummaryBytes = 64 << 10
	// maxLineBytes bounds a changed line of a diff, and maxContextBytes an unchanged one.
	maxLineBytes    = 8 << 10
	maxContextBytes = 200
	contextLines    = 1

	ellipsis  = "…"
	cutNotice = "[cut at 64 KiB]"
)

// Summary is a Delta as text.
type Summary struct {
	// Added and Removed hold the text of those blocks, one a line.
	Added, Removed string
	// Diff is a unified diff of the main text, without noise or reordering. A link whose target
	// changed follows its line, in angle brackets. It is for reading, not for patching.
	Diff string
}

// line is a line of a diff.
type line struct {
	op   Op
	text string
	// section names the page or sheet of a changed line in a file.
	section string
}

// Summary writes the delta out.
func (d Delta) Summary() Summary {
	var added, removed []string
	script := d.script()
	for _, diff := range d.Differences {
		if diff.Was != nil {
			removed = append(removed, diff.Was.Text)
		}
	}
	for _, diff := range d.byNewPosition() {
		added = append(added, diff.Is.Text)
	}
	return Summary{Added: list(added), Removed: list(removed), Diff: unified(refine(script))}
}

func (d Delta) byNewPosition() []Difference {
	added := slices.DeleteFunc(slices.Clone(d.Differences), func(diff Difference) bool { return diff.Is == nil })
	slices.SortFunc(added, func(a, b Difference) int { return a.IsAt - b.IsAt })
	return added
}

// script returns the new main text with the differences marked in it. Those left out of the delta are not shown.
func (d Delta) script() (script []line) {
	if d.Empty() {
		return nil
	}
	removed, added := map[int][]line{}, map[int]line{}
	for _, diff := range d.Differences {
		if diff.Was != nil {
			removed[diff.at] = append(removed[diff.at], line{Removed, diff.Removed(), diff.Block().Section})
		}
		if diff.Is != nil {
			added[diff.IsAt] = line{Added, diff.Added(), diff.Is.Section}
		}
	}
	for i := range d.after {
		script = append(script, removed[i]...)
		if l, found := added[i]; found {
			script = append(script, l)
		} else if b := &d.after[i]; b.Main && b.Kind != maintext.Embed && !d.fresh[i] {
			script = append(script, line{op: Same, text: b.Text})
		}
	}
	return append(script, removed[len(d.after)]...)
}

func list(texts []string) string {
	var out strings.Builder
	for i, text := range texts {
		if i > 0 {
			out.WriteByte('\n')
		}
		out.WriteString(strings.ReplaceAll(text, "\n", " "))
		if out.Len() > maxSummaryBytes {
			return Head(out.String(), maxSummaryBytes) + "\n" + cutNotice
		}
	}
	return out.String()
}

// refine breaks preformatted blocks into lines, of which only those that differ stay marked.
func refine(script []line) []line {
	var lines []line
	section := ""
	add := func(op Op, texts []string) {
		for _, text := range texts {
			lines = append(lines, line{op, text, section})
		}
	}
	for len(script) > 0 {
		var same, was, is []string
		section = sectionOf(script)
		same, was, is, script = nextEdit(script)
		add(Same, same)
		hunks := diff(was, is)
		if len(hunks) == 0 {
			// The same lines left one card and joined the next.
			hunks = []hunk{{End: len(was), ReplEnd: len(is)}}
		}
		next := 0
		for _, h := range hunks {
			add(Same, is[next:h.ReplStart])
			removed, added := was[h.Start:h.End], is[h.ReplStart:h.ReplEnd]
			for i := range min(len(removed), len(added)) {
				removed[i], added[i] = Contrast(removed[i], added[i], maxLineBytes)
			}
			add(Removed, removed)
			add(Added, added)
			next = h.ReplEnd
		}
		add(Same, is[next:])
	}
	return lines
}

// sectionOf returns that of the first changed line.
func sectionOf(lines []line) string {
	if i := slices.IndexFunc(lines, func(l line) bool { return l.op != Same }); i >= 0 {
		return lines[i].section
	}
	return ""
}

// nextEdit takes from a script its leading unchanged lines and the run of changed lines after them.
func nextEdit(script []line) (same, was, is []string, rest []line) {
	for ; len(script) > 0 && script[0].op == Same; script = script[1:] {
		same = append(same, strings.Split(script[0].text, "\n")...)
	}
	for ; len(script) > 0 && script[0].op == Removed; script = script[1:] {
		was = append(was, strings.Split(script[0].text, "\n")...)
	}
	for ; len(script) > 0 && script[0].op == Added; script = script[1:] {
		is = append(is, strings.Split(script[0].text, "\n")...)
	}
	return same, was, is, script
}

// Contrast shortens two lines of over maxBytes to their edits, with some words around each. Both are cut at
// the same places, so that a cut never reads as an edit.
func Contrast(a, b string, maxBytes int) (string, string) {
	if max(len(a), len(b)) <= maxBytes || a == "" || b == "" {
		return a, b
	}
	contextWords := min(maxBytes/16, 40) // spaces count as words
	was, is := Words(a), Words(b)
	var left, right strings.Builder
	same := func(words []string, first, last bool) {
		var before, after []string
		if !first {
			before = words[:min(len(words), contextWords)]
		}
		if !last {
			after = words[max(len(before), len(words)-contextWords):]
		}
		text := strings.Join(before, "")
		if len(before)+len(after) < len(words) {
			text += ellipsis
		}
		text += strings.Join(after, "")
		left.WriteString(text)
		right.WriteString(text)
	}
	next := 0
	for i, h := range diff(was, is) {
		if max(left.Len(), right.Len()) > maxBytes/2 {
			break
		}
		same(is[next:h.ReplStart], i == 0, false)
		left.WriteString(Head(strings.Join(was[h.Start:h.End], ""), maxBytes/4))
		right.WriteString(Head(strings.Join(is[h.ReplStart:h.ReplEnd], ""), maxBytes/4))
		next = h.ReplEnd
	}
	same(is[next:], false, true)
	return left.String(), right.String()
}

func unified(lines []line) string {
	shown := make([]bool, len(lines))
	for i, l := range lines {
		if l.op != Same {
			for j := max(0, i-contextLines); j <= min(len(lines)-1, i+contextLines); j++ {
				shown[j] = true
			}
		}
	}
	var out strings.Builder
	oldAt, newAt := 0, 0
	for i := 0; i < len(lines); {
		if !shown[i] {
			i, oldAt, newAt = i+1, oldAt+1, newAt+1
			continue
		}
		if out.Len() == 0 {
			out.WriteString("--- before\n+++ after\n")
		}
		start := i
		for i < len(lines) && shown[i] {
			i++
		}
		body, oldCount, newCount, whole := hunkBody(lines[start:i], maxSummaryBytes-out.Len())
		fmt.Fprintf(&out, "@@ -%s +%s %s\n%s", lineRange(oldAt, oldCount), lineRange(newAt, newCount), strings.TrimSpace("@@ "+sectionOf(lines[start:i])), body)
		if !whole {
			return out.String() + `\ ` + cutNotice + "\n"
		}
		oldAt, newAt = oldAt+oldCount, newAt+newCount
	}
	return out.String()
}

// hunkBody writes as many of the lines as there is room for, and counts them on each side.
func hunkBody(lines []line, room int) (body string, oldCount, newCount int, whole bool) {
	var out strings.Builder
	for _, l := range lines {
		text := " " + Head(l.text, maxContextBytes)
		switch l.op {
		case Removed:
			text = "-" + Head(l.text, maxLineBytes)
		case Added:
			text = "+" + Head(l.text, maxLineBytes)
		}
		if out.Len()+len(text) >= room {
			return out.String(), oldCount, newCount, false
		}
		out.WriteString(text + "\n")
		if l.op != Added {
			oldCount++
		}
		if l.op != Removed {
			newCount++
		}
	}
	return out.String(), oldCount, newCount, true
}

// lineRange writes one side of a hunk's header. An empty range is named by the line above it.
func lineRange(above, count int) string {
	return fmt.Sprintf("%d,%d", above+min(count, 1), count)
}

// Head returns the start of a text, with an ellipsis if there is more.
func Head(text string, maxBytes int) string {
	if len(text) <= maxBytes {
		return text
	}
	return text[:runeStart(text, maxBytes)] + ellipsis
}

func runeStart(text string, at int) int {
	for at > 0 && !utf8.RuneStart(text[at]) {
		at--
	}
	return at
}
