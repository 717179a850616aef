package change_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/freshet/freshet/internal/detect/change"
	"github.com/freshet/freshet/internal/extract/maintext"
)

// page builds blocks from lines parted by ";". A line may start with "~" (not main), "# " (heading),
// "- " (list item) or "`" (preformatted), and end with " -> LINK". "[a, b]" is a card of two blocks.
func page(text string) []maintext.Block {
	var blocks []maintext.Block
	for i, part := range strings.Split(text, "; ") {
		card, isCard := strings.CutPrefix(part, "[")
		if !isCard {
			blocks = append(blocks, block(part))
			continue
		}
		for line := range strings.SplitSeq(strings.TrimSuffix(card, "]"), ", ") {
			b := block(line)
			b.Unit = int32(i + 1)
			blocks = append(blocks, b)
		}
	}
	return blocks
}

func block(line string) maintext.Block {
	parts := strings.Split(line, " -> ")
	text, aside := strings.CutPrefix(parts[0], "~")
	b := maintext.Block{Text: text, Main: !aside}
	for _, link := range parts[1:] {
		b.Links = append(b.Links, "https://example.org"+link)
	}
	for prefix, kind := range map[string]maintext.Kind{"# ": maintext.Heading, "- ": maintext.ListItem, "`": maintext.Preformatted, "| ": maintext.TableRow} {
		if rest, ok := strings.CutPrefix(text, prefix); ok {
			b.Text, b.Kind, b.Level = rest, kind, 1
		}
	}
	return b
}

func TestCompare(t *testing.T) {
	const long = "The office is open to the public on weekdays."
	for _, c := range []struct{ name, before, after, removed, added string }{
		{name: "menu", before: "~Home; Text", after: "~Start; ~Banner; Text"},
		{name: "leaves main", before: "Text; Share this", after: "Text; ~Share this"},
		{name: "joins main", before: "~By Ann; Text", after: "Text; By Ann"},
		{name: "leaves main and is recut", before: "Text; ~Note:; " + long, after: "Text; ~Note: " + long},
		{name: "heading leaves main", before: "# A; One; # B; Two; Three", after: "# A; One; ~# B; Two; Three"},
		{name: "heading joins main above reordered cards", before: "# A; ~# B; [C, €1]; [D, €2]", after: "# A; # B; [D, €2]; [C, €1]"},
		{name: "recut", before: "One two.; Three.; Four", after: "One; two. Three. Four"},
		{name: "table to list", before: "| Mon | 9; | Tue | 10", after: "- Mon; - 9; - Tue; - 10"},
		{name: "recut around a repeated block", before: "Mon; Closed; Tue Closed; Wed 9", after: "Mon Closed; Tue; Closed; Wed; 9"},
		{name: "typography", before: "It's caf\u00e9 time , 1 000", after: "It’s ca\u00adfe\u0301 time, 1\u00a0000"},
		{name: "cards reordered", before: "[A, €1]; [B, €2]; [C, €1]", after: "[C, €1]; [A, €1]; [B, €2]"},
		{name: "sections reordered", before: "# A; €1; # B; €2", after: "# B; €2; # A; €1"},
		{name: "rows reordered", before: "| A | 1; | B | 2", after: "| B | 2; | A | 1"},
		{name: "tracking", before: "Call -> /a?id=1&utm_source=x", after: "Call -> /a?utm_source=y&id=1"},
		{name: "cache buster", before: "Call -> /a.pdf?_=1700000000", after: "Call -> /a.pdf?_=1700000060"},
		{name: "signed link", before: "Call -> /a.pdf?Expires=1&Signature=aaaaaaaaaa", after: "Call -> /a.pdf?Expires=2&Signature=bbbbbbbbbb"},
		{name: "final slash", before: "Fees -> /fees", after: "Fees -> /fees/"},
		{name: "permalink", before: "# Fees", after: "# Fees -> /fees"},

		{"digit", "Fee; 10 euro", "Fee; 18 euro", "10 euro", "18 euro"},
		{"space", "It is not able", "It is notable", "It is not able", "It is notable"},
		{"indent", "`if a:\n  b\nc", "`if a:\n  b\n  c", "if a:   b c", "if a:   b   c"},
		{"tick changes column", "| Mon | x | ", "| Mon | | x", "Mon | x | ", "Mon | | x"},
		{"copy in the menu", "~Sale; Text; Sale", "~Sale; Text", "Sale", ""},
		{"one more copy", "Text; Full", "Text; Full; Full", "", "Full"},
		{"recut with an edit", "One two.; Fee 10.; Three four.", "One; two.; Fee 18.; Three; four.", "Fee 10.", "Fee 18."},
		{"prices swapped", "[A, €1]; [B, €2]", "[A, €2]; [B, €1]", "€1\n€2", "€2\n€1"},
		{"prices swapped in reordered cards", "[A, €1]; [B, €2]", "[B, €1]; [A, €2]", "€2\n€1", "€1\n€2"},
		{"reordered with a new card", "[A, €1]; [B, €2]; [C, €3]", "[C, €3]; [A, €1]; [D, €2]; [B, €2]", "", "D\n€2"},
		{"items swap sections", "# Open; - A; # Shut; - B", "# Open; - B; # Shut; - A", "A\nB", "B\nA"},
		{"link target", "Call -> /v1.pdf", "Call -> /v2.pdf", "Call", "Call"},
		{"link gained", "Book a seat", "Book a seat -> /book", "Book a seat", "Book a seat"},
		{"link lost", "- Minutes -> /minutes", "- Minutes", "Minutes", "Minutes"},
		{"links swapped", "Yes or no -> /y -> /n", "Yes or no -> /n -> /y", "Yes or no", "Yes or no"},
		{"heading inserted", "# A; One; Two; Three", "# A; One; # B; Two; Three", "", "B"},
		{"heading renamed", "# A; One; Two; # C; Six", "# B; One; Two; # C; Six", "A", "B"},
		{"link version", "Call -> /a.pdf?v=1", "Call -> /a.pdf?v=2", "Call", "Call"},
		{"link in recut text", "See the; call -> /a", "See the call -> /b", "call", "See the call"},
		{"document appears", "Results", "Results -> /results.pdf", "Results", "Results"},
		{"one more download", "Get -> /1; Get -> /2", "Get -> /0; Get -> /1; Get -> /2", "", "Get"},
	} {
		t.Run(c.name, func(t *testing.T) {
			delta := change.Compare(page(c.before), page(c.after))
			got := delta.Summary()
			if got.Removed != c.removed || got.Added != c.added || delta.Empty() != (got.Diff == "") {
				t.Errorf("removed %q, added %q; want %q, %q\n%s", got.Removed, got.Added, c.removed, c.added, got.Diff)
			}
		})
	}
}

func TestValuesThatSwapLabelsHaveChanged(t *testing.T) {
	if change.Compare(page("Monday; Open; Tuesday; Closed"), page("Monday; Closed; Tuesday; Open")).Empty() {
		t.Error("no change found")
	}
}

func TestRecuttingIsNoChangeButOneWordIs(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		words := rapid.SliceOfN(rapid.SampledFrom([]string{"open", "closed", "10", "fee", "Monday"}), 1, 200).Draw(t, "words")
		cut := func() (blocks []maintext.Block) {
			for rest := words; len(rest) > 0; {
				n := rapid.IntRange(1, min(len(rest), 12)).Draw(t, "length")
				blocks, rest = append(blocks, block(strings.Join(rest[:n], " "))), rest[n:]
			}
			return blocks
		}
		before := cut()
		if delta := change.Compare(before, cut()); !delta.Empty() {
			t.Fatalf("recutting changed the page:\n%s", delta.Summary().Diff)
		}
		words[rapid.IntRange(0, len(words)-1).Draw(t, "edit")] = "18"
		if added := change.Compare(before, cut()).Summary().Added; !strings.Contains(added, "18") {
			t.Fatalf("added %q, without the new word", added)
		}
	})
}

func TestOnlyTheEditedCardShowsInAnyOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var cards []string
		for i, price := range rapid.SliceOfN(rapid.IntRange(1, 3), 2, 80).Draw(t, "prices") {
			cards = append(cards, fmt.Sprintf("[# Lamp %d, €%d, Buy]", i, price))
		}
		shuffled := rapid.Permutation(cards).Draw(t, "order")
		shuffled[0] = strings.Replace(shuffled[0], "€", "€9", 1)
		delta := change.Compare(page(strings.Join(cards, "; ")), page(strings.Join(shuffled, "; ")))
		if d := delta.Differences; len(d) != 1 || d[0].Was == nil || !strings.HasPrefix(d[0].Added(), "€9") {
			t.Fatalf("want one price, got\n%s", delta.Summary().Diff)
		}
	})
}

func TestScatteredEditsOnAHugePageAreFoundExactly(t *testing.T) {
	before := make([]maintext.Block, 30_000)
	for i := range before {
		before[i] = maintext.Block{Text: fmt.Sprint("Entry number ", i), Main: true}
	}
	after := slices.Clone(before)
	for i := 0; i < len(after); i += 5 {
		after[i].Text += " is new"
	}
	delta := change.Compare(before, after)
	if edits := delta.Where(func(_ int, d *change.Difference) bool { return d.Alike }); len(edits.Differences) != 6000 || len(delta.Differences) != 6000 {
		t.Errorf("%d differences, of which %d edits; want 6000 edits", len(delta.Differences), len(edits.Differences))
	}
	summary := delta.Summary()
	for _, text := range []string{summary.Added, summary.Removed, summary.Diff} {
		if len(text) > 65<<10 || !strings.Contains(text, "cut at 64 KiB") {
			t.Errorf("a field of %d bytes ends in %q", len(text), text[len(text)-30:])
		}
	}
}

func FuzzCompare(f *testing.F) {
	f.Add("# A; [B, 5 minutes ago]; ~C; | a | b", "[B, 12 views]; `x\ny; A -> /a?t=1; İ\xff 2 hours ago")
	f.Fuzz(func(t *testing.T, a, b string) {
		if !change.Compare(page(a), append(page(a), block("~Menu"))).Empty() {
			t.Error("a page differs from itself")
		}
		delta := change.Compare(page(a), page(b))
		if diff := delta.Summary().Diff; delta.Empty() != (len(change.WordDiff(diff)) == 0) {
			t.Errorf("Empty is %v, but the diff is %q", delta.Empty(), diff)
		}
	})
}
