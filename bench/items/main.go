// Command items scores the reading of structured data and prices on the public corpora.
//
// The shop pages are also scored in halves. Work on the rules looks at the pages of the first half
// only, so the second shows how well they carry over to other shops.
package main

import (
	"flag"
	"fmt"
	"os"
	"text/tabwriter"

	"github.com/freshet/freshet/internal/extract"
	"github.com/freshet/freshet/internal/testkit/corpus"
	"github.com/freshet/freshet/internal/weburl"
)

func main() {
	misses := flag.Bool("misses", false, "also list what was missed; of the shop pages, only in the tuning half")
	flag.Parse()
	if err := run(*misses); err != nil {
		fmt.Fprintln(os.Stderr, "items:", err)
		os.Exit(1)
	}
}

func run(listMisses bool) error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "corpus\tmeasure\tresult")
	for _, set := range []struct {
		corpus string
		score  func(dir string, out *report) error
	}{
		{"structured-extruct", scoreEntities},
		{"structured-schemaorg", scoreSyntaxes},
		{"structured-microformats", scoreMicroformats},
		{"pages-recipes", scoreRecipes},
		{"prices", scorePrices},
		{"pages-products", scoreProducts},
	} {
		dir, err := corpus.Find(set.corpus)
		if err != nil {
			return err
		}
		var out report
		if err := set.score(dir, &out); err != nil {
			return fmt.Errorf("%s: %w", set.corpus, err)
		}
		for _, row := range out.rows {
			fmt.Fprintf(table, "%s\t%s\n", set.corpus, row)
		}
		for _, miss := range out.misses {
			if listMisses {
				fmt.Printf("%s: %.200s\n", set.corpus, miss)
			}
		}
	}
	return table.Flush()
}

type report struct{ rows, misses []string }

func (r *report) row(measure string, result any) {
	r.rows = append(r.rows, fmt.Sprintf("%s\t%v", measure, result))
}

// check counts one case, and notes it if it failed.
func (r *report) check(t *tally, passed bool, format string, args ...any) {
	if t.count(passed); !passed {
		r.misses = append(r.misses, fmt.Sprintf(format, args...))
	}
}

type tally struct{ passed, all int }

func (t *tally) count(passed bool) {
	if t.all++; passed {
		t.passed++
	}
}

func (t tally) String() string {
	return fmt.Sprintf("%d of %d (%.1f%%)", t.passed, t.all, 100*float64(t.passed)/float64(t.all))
}

// read extracts a page. One whose address is not known is read without one.
func read(body []byte, address string) *extract.Document {
	url, _ := weburl.Parse(address)
	return extract.HTML(extract.Input{Body: body, ContentType: "text/html", URL: url})
}
