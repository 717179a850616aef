package trap_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/extract/maintext"
	"github.com/freshet/freshet/internal/ingest/trap"
	"github.com/freshet/freshet/internal/weburl"
)

func address(t *testing.T, format string, args ...any) weburl.URL {
	t.Helper()
	u, err := weburl.Parse("https://example.org" + fmt.Sprintf(format, args...))
	if err != nil {
		t.Fatal(err)
	}
	return u
}

// words returns text that depends on the seed alone.
func words(seed, n int) string {
	random := rand.New(rand.NewPCG(uint64(seed), 1))
	var text strings.Builder
	for range n {
		for range 6 {
			text.WriteRune('a' + random.Int32N(26))
		}
		text.WriteByte(' ')
	}
	return text.String()
}

func paragraph(text string) []maintext.Block { return []maintext.Block{{Text: text, Main: true}} }

func row(text string) []maintext.Block {
	return []maintext.Block{{Text: text, Main: true, Kind: maintext.TableRow}}
}

const endless = 3000

// follow reads pages that each link the next, and returns how many it read before one was cut.
func follow(t *testing.T, d *trap.Detector, format string, page func(n int) []maintext.Block) int {
	t.Helper()
	chain := 0
	for n := range endless {
		u := address(t, format, n)
		if d.Check(u, chain) != nil {
			return n
		}
		chain = d.Observe(u, chain, fmt.Sprint("Page ", n), page(n))
	}
	return endless
}

func calendar(n int) []maintext.Block {
	return paragraph(fmt.Sprintf("There are no events in the year %d.", 2000+n))
}

func TestAChainIsCutByHowLittleItSays(t *testing.T) {
	const barren, thin = trap.MaxChain, trap.MaxChain * trap.BarrenStep
	for name, c := range map[string]struct {
		page func(n int) []maintext.Block
		want int
	}{
		"a calendar":     {calendar, barren},
		"empty pages":    {func(int) []maintext.Block { return nil }, barren},
		"a request id":   {func(n int) []maintext.Block { return paragraph(fmt.Sprintf("Nothing was found for id%x7", n)) }, barren},
		"without spaces": {func(n int) []maintext.Block { return paragraph(fmt.Sprintf("予定は%d年にはありません", n)) }, barren},
		"a row of dates": {func(n int) []maintext.Block { return row(fmt.Sprintf("Closed | %d-01-04", 2000+n)) }, barren},
		"a new sidebar":  {func(n int) []maintext.Block { return append(calendar(n), maintext.Block{Text: words(n, 30)}) }, barren},
		"a daily quote":  {func(n int) []maintext.Block { return paragraph(words(n, 5)) }, thin},
		"a row of sums":  {func(n int) []maintext.Block { return row(fmt.Sprintf("Rain | %d", n)) }, thin},
		"articles":       {func(n int) []maintext.Block { return paragraph(words(n, 30)) }, endless},
		"a few articles": {func(n int) []maintext.Block { return paragraph(words(n/40, 30)) }, endless},
	} {
		// The first page of a chain may say something.
		if got := follow(t, &trap.Detector{}, "/agenda?year=%d", c.page); got < c.want || got > c.want+1 {
			t.Errorf("%s: %d pages were read, want %d", name, got, c.want)
		}
	}
}

func TestAWideFamilyIsCappedThoughItsChainsAreShort(t *testing.T) {
	for format, want := range map[string]int{"/shop?colour=%d": trap.MaxQueryStreak, "/tags/%d": trap.MaxPathStreak} {
		var d trap.Detector
		read := 0
		for ; read < endless && d.Check(address(t, format, read), trap.BarrenStep) == nil; read++ {
			d.Observe(address(t, format, read), trap.BarrenStep, "", nil)
		}
		if read != want {
			t.Errorf("%s: %d pages were read, want %d", format, read, want)
		}
	}
}

func TestAFamilyThatKeepsYieldingIsNeverCapped(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var d trap.Detector
	for n, untilNews := 0, 0; n < endless; n, untilNews = n+1, untilNews-1 {
		u := address(t, "/shop?item=%d", n)
		if why := d.Check(u, trap.BarrenStep); why != nil {
			t.Fatalf("page %d was cut: %s", n, why)
		}
		var blocks []maintext.Block
		if untilNews == 0 {
			blocks, untilNews = paragraph(words(n, 30)), 1+random.IntN(trap.MaxQueryStreak)
		}
		d.Observe(u, trap.BarrenStep, "", blocks)
	}
}

func TestACapHoldsForItsFamilyAloneAndInLaterRuns(t *testing.T) {
	var first, later trap.Detector
	cut := follow(t, &first, "/agenda?year=%d", calendar)
	later.Recall(address(t, "/agenda?year=%d", cut))
	if lines := later.Report(); len(lines) > 0 {
		t.Errorf("a run that cut nothing reports %q", lines)
	}
	for _, d := range []*trap.Detector{&first, &later} {
		if d.Check(address(t, "/agenda?year=9999"), 1) == nil {
			t.Error("the capped family is read again")
		}
		if why := d.Check(address(t, "/agenda?year=9999"), 0); why != nil {
			t.Errorf("a link from a page with new content is cut: %s", why)
		}
		if why := d.Check(address(t, "/news?year=2027"), trap.BarrenStep); why != nil {
			t.Errorf("another family is cut: %s", why)
		}
		if lines := d.Report(); len(lines) != 1 || !strings.Contains(lines[0].Error(), "/agenda?year= ") {
			t.Errorf("the report is %q", lines)
		}
	}
}

func TestEndlessPaths(t *testing.T) {
	for path, want := range map[string]bool{
		"/a/b/a/b/a/b":                           false,
		"/a/b/a/b/a/b/a":                         true,
		strings.Repeat("/1", trap.MaxSegments):   false,
		strings.Repeat("/1", trap.MaxSegments+1): true,
	} {
		if why := new(trap.Detector).Check(address(t, "%s", path), 0); (why != nil) != want {
			t.Errorf("%s: cut for %q, want cut %t", path, why, want)
		}
	}
}

func TestFamily(t *testing.T) {
	for uri, want := range map[string]string{
		"/":                     "/",
		"/agenda/2027/01":       "/agenda/*/*",
		"/agenda/2027/":         "/agenda/*/",
		"/a/b/c/d/e/f":          "/a/b/c/*",
		"/agenda?year=2027":     "/agenda?year=",
		"/shop?size=1&colour=2": "/shop?colour=",
		"/shop?colour=2&size=1": "/shop?colour=",
		"/day?20270104":         "/day?",
	} {
		if got := trap.Family(address(t, "%s", uri)); got != want {
			t.Errorf("%s is of the family %q, want %q", uri, got, want)
		}
	}
}
