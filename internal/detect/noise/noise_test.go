package noise_test

import (
	"regexp"
	"testing"
	"time"

	"github.com/freshet/freshet/internal/detect/noise"
)

// differs compares the two readings of a text in which "{a/b}" was a and is b.
func differs(text string) bool {
	choice := regexp.MustCompile(`\{([^/]*)/([^}]*)\}`)
	return noise.Between(choice.ReplaceAllString(text, "$1"), choice.ReplaceAllString(text, "$2")) == ""
}

func TestNoiseIsNoChange(t *testing.T) {
	for _, text := range []string{
		"Page built {10:41:07/11:02:33} in {0.21/0.18} s",
		"This page was generated on {Mon, 4 May 2026 10:41:07/Tue, 5 May 2026 09:00:12} GMT.",
		"Generated {2026-05-04T10:41:07Z/2026-05-05T01:02:03Z}",
		"Built 2026-05-04 {10:41:07/11:02:33} with a generator", "© Town | Last build: {4/5} May 2026, 10:41",
		"Page created in {0.041/0.2} seconds with {17/19} queries.",
		"Seite in {0,21/0,3} Sekunden erstellt",
		"Page générée en {12/140} ms",
		"Pagina generata il {4 maggio/5 maggio} 2026 alle {10:41/11:02}",
		"Execution time: {0.0312/0.04} sec",
		"About 120 results ({0.31/0.28} seconds)",
		"Current time: {10:41 AM/1:02 PM}",
		"Aktuelle Uhrzeit: {10:41/11:02} Uhr",
		"Today is {Monday, May 4/Tuesday, May 5}, 2026",
		"Posted {5 minutes/an hour} ago by Ann",
		"{just now/3 days ago}",
		"{23 hours ago/Yesterday}",
		"{vor 5 Minuten/vor einer Stunde}", "il y a {5 minutes/2 jours}", "hace {5 minutos/una hora}",
		"{5 minuti/un'ora} fa", "há {5 minutos/2 horas}", "{5 minuten/2 uur} geleden", "{5 минут/2 часа} назад",
		"{999/1,024} views", "Ann · {1.2K/1.3K} views · {2/3} hours ago", "Views: {7/8}", "{12/13} Aufrufe",
		"Visitors today: {41/42}", "You are visitor number {1041/1042}", "Read {41/42} times", "Letto {41/42} volte",
		"There are {4/17} users online",
		"Request ID: {9f3a-71c2/0b1d-44e0}", "© 2019–{2026/2027} Town", "The call opened on 3 May 2026, {2/3} days ago.",
	} {
		if differs(text) {
			t.Errorf("%s: changed", text)
		}
	}
}

func TestWhatAReaderActsOnIsNeverNoise(t *testing.T) {
	for _, text := range []string{
		"Deadline: 4 May 2026 {12:00:00/13:00:00}",
		"Deadline; 2026-05-04 {12:10:30/13:10:30}",
		"Lunch; {12:00:00/12:30:00}",
		"Opens at {9:00/9:30}", "{9:00/9:30}",
		"Last updated {4/5} May 2026", "Page last updated on 2026-05-04 {10:41:07/11:02:33}", "Last updated:; {10:41:07/11:02:33}",
		"Page created on {4/5} May 2026",
		"Only {3/2} left in stock", "€{10/12}", "{3/4} reviews", "{3/4} comments",
		"Closes in {5/2} days", "Ready in {5/8} minutes", "The house was built in {1920/1921}",
		"Built {1920/1921}", "The stage is built at {9:00/9:30}",
		"Electricity generated in {2024/2025}",
		"| Ann | {2:03:59/2:04:01}",
		"The museum admits {200/150} visitors a day", "Maximum visitors: {20/15}", "A flat with {2/3} views of the sea", "Plan S: {10,000/5,000} page views a month",
		"Request ID: {1041/1042}", "{10:41:07/11:02:33}",
		"You qualify if you moved here at least {2/5} years ago.", "Hai diritto se ti sei trasferito almeno {2/5} anni fa.",
		"The bridge was rebuilt {2/5} years ago.", "moved here {2/5} years ago", "{10/8} visits", "Starter: $9 a month, {10,000/5,000} page views.",
		"Bitte mindestens {10/15} Minuten vor Beginn erscheinen", "Die Kasse öffnet vor {9/8} h",
		"You may apply if you moved to the town at least {5/3} years ago and have lived here ever since then.",
		"Fee {10/12} euro, posted 5 minutes ago",
		"Page built 10:41:07. Fee {10/12} euro",
	} {
		if !differs(text) {
			t.Errorf("%s: unchanged", text)
		}
	}
}

func TestRespelled(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"Posted July 29, 2026", "Posted 29 July 2026"}:       true,
		{"2026-07-29 at 2:00 pm", "29 luglio 2026 at 14:00"}:  true,
		{"Wednesday, 4 March 2026", "03/04/2026"}:             true,
		{"2026-03-31", "31-Mar-26"}:                           true,
		{"4.3.2026", "04/Mar/2026"}:                           true,
		{"31-Mar-26", "31-May-26"}:                            false,
		{"2-for-10", "2/for/10"}:                              false,
		{"03/04/2026", "04/03/2026"}:                          false,
		{"July 29, 2026", "30 July 2026"}:                     false,
		{"Opens July 29, 2026", "Closes 29 July 2026"}:        false,
		{"July 29, 2026 at 2:00 pm", "29 July 2026 at 02:00"}: false,
	} {
		if got := noise.Respelled(pair[0], pair[1]); got != want {
			t.Errorf("%q: got %v", pair, got)
		}
		if want && noise.Likeness(pair[0]) != noise.Likeness(pair[1]) {
			t.Errorf("%q: not alike", pair)
		}
	}
}

func TestTracksFetch(t *testing.T) {
	then := time.Date(2027, 1, 4, 2, 0, 7, 0, time.UTC)
	now := then.Add(24*time.Hour + 30*time.Minute)
	for pair, want := range map[[2]string]bool{
		{"03:00:07", "03:30:08"}:                         true,
		{"Monday, 4 January 2027", "5 January 2027"}:     true,
		{"Opens at 9:00", "Opens at 9:30"}:               false,
		{"12:10:30", "13:10:30"}:                         false,
		{"Due 20 January 2027", "Due 5 January 2027"}:    false,
		{"4 January 2027: open", "5 January 2027: shut"}: false,
	} {
		if got := noise.TracksFetch(pair[0], pair[1], then, now); got != want {
			t.Errorf("%q: got %v", pair, got)
		}
	}
}

func FuzzMask(f *testing.F) {
	f.Add("İ\xff 2 hours ago | 12 views, 3/4/26 10:00", "© 2026")
	f.Fuzz(func(t *testing.T, a, b string) {
		if noise.Between(a, a) != "" || noise.Respelled(a, b) != noise.Respelled(b, a) {
			t.Errorf("%q and %q", a, b)
		}
	})
}
