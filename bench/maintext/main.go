// Command maintext scores main-text extraction on the public corpora, beside the peers' published figures.
//
// Each set is also scored in halves. The classifier is tuned mostly on the first, and a signal
// is kept only if it does no harm on the second.
package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"text/tabwriter"

	"github.com/freshet/freshet/internal/extract"
	"github.com/freshet/freshet/internal/extract/maintext"
	"github.com/freshet/freshet/internal/testkit/corpus"
	"github.com/freshet/freshet/internal/weburl"
)

func main() {
	below := flag.Float64("below", 0, "also list the pages of the tuning half whose F1 is below this")
	flag.Parse()
	if err := run(*below); err != nil {
		fmt.Fprintln(os.Stderr, "maintext:", err)
		os.Exit(1)
	}
}

func run(below float64) error {
	articleSet, err := articles()
	if err != nil {
		return err
	}
	snippetSet, err := snippets()
	if err != nil {
		return err
	}
	types, err := pageTypes()
	if err != nil {
		return err
	}

	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "set\tpages\tF1\ttuning half\tother half\tpeers")
	var all, tuning, other []float64
	for _, s := range append([]set{articleSet, snippetSet}, types...) {
		halves, err := s.evaluate(below)
		if err != nil {
			return err
		}
		all = append(all, s.score(append(halves[0], halves[1]...)))
		tuning, other = append(tuning, s.score(halves[0])), append(other, s.score(halves[1]))
		last := len(all) - 1
		fmt.Fprintf(table, "%s\t%d\t%.3f\t%.3f\t%.3f\t%s\n", s.name, len(s.samples), all[last], tuning[last], other[last], s.peers)
	}
	first := len(all) - len(types)
	fmt.Fprintf(table, "text-wcxb, mean of types\t\t%.3f\t%.3f\t%.3f\tmean of the best published 0.798\n",
		mean(all[first:]), mean(tuning[first:]), mean(other[first:]))
	return table.Flush()
}

// evaluate extracts every page of the set. Pages go to the two halves in turn.
func (s set) evaluate(below float64) (halves [2][]match, err error) {
	for i, page := range s.samples {
		body, err := corpus.ReadFile(filepath.Join(s.dir, page.File))
		if err != nil {
			return halves, err
		}
		address, _ := weburl.Parse(page.URL) // a page without a usable address is read without one
		blocks := extract.HTML(extract.Input{Body: body, ContentType: "text/html", URL: address}).Blocks
		m := s.compare(maintext.Render(maintext.MainOnly(blocks)), page)
		halves[i%2] = append(halves[i%2], m)
		if i%2 == 0 && m.f1() < below {
			fmt.Printf("%s %s: F1 %.2f, %.0f shared of %.0f extracted and %.0f expected\n",
				s.name, page.File, m.f1(), m.shared, m.predicted, m.expected)
		}
	}
	return halves, nil
}
