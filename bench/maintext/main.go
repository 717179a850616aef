// Command maintext scores main-text extraction on the public corpora, beside the peers' published figures.
//
// The built-in model was fitted on these pages, so each site is scored by another, fitted without it.
package main

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/freshet/freshet/internal/extract/maintext"
)

// modelFile is where the built-in model is, from the bench folder.
const modelFile = "../internal/extract/maintext/model.json"

// fits is how many fits, from different seeds, a score is the mean of. One alone can be lucky.
const fits = 3

func main() {
	below := flag.Float64("below", 0, "also list the pages whose F1 is below this")
	refit := flag.Bool("fit", false, "fit the built-in model again on all pages, and score nothing")
	flag.Parse()
	sets, err := allSets()
	if err == nil && *refit {
		err = writeModel(fit(examples(sets), 1))
	} else if err == nil {
		err = validate(sets, *below)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "maintext:", err)
		os.Exit(1)
	}
}

func writeModel(model *maintext.Model) error {
	text, err := json.Marshal(model)
	if err != nil {
		return err
	}
	return os.WriteFile(modelFile, append(bytes.ReplaceAll(text, []byte("],"), []byte("],\n")), '\n'), 0o600)
}

// validate prints the scores of models that have not seen the sites that they read.
func validate(sets []set, below float64) error {
	all := examples(sets)
	var models [fits][folds]maintext.Fitting
	for i := range fits {
		for fold := range folds {
			models[i][fold].Model = fit(slices.DeleteFunc(slices.Clone(all), func(e example) bool { return e.fold == fold }), uint64(i+1))
		}
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "set\tpages\tF1\tpeers")
	byCorpus := map[string][]float64{}
	for _, s := range sets {
		scores := []float64{s.evaluate(models[0], below)}
		for _, others := range models[1:] {
			scores = append(scores, s.evaluate(others, 0))
		}
		score := mean(scores)
		fmt.Fprintf(table, "%s\t%d\t%.3f\t%s\n", s.name, len(s.samples), score, s.peers)
		name, _, _ := strings.Cut(s.name, " ")
		if byCorpus[name] = append(byCorpus[name], score); len(byCorpus[name]) == len(bestPublished) {
			fmt.Fprintf(table, "%s, mean of types\t\t%.3f\tmean of the best published 0.798\n", name, mean(byCorpus[name]))
		}
	}
	if err := table.Flush(); err != nil {
		return err
	}
	edits, unsteady := steadiness(sets, models[0])
	fmt.Printf("\nOf %d edits of one word, %d changed the class of another block.\n", edits, unsteady)
	return nil
}

// evaluate extracts every page of the set, with the model of its fold.
func (s set) evaluate(models [folds]maintext.Fitting, below float64) float64 {
	var matches []match
	for _, page := range s.samples {
		m := s.compare(maintext.RenderMain(page.read(models[page.fold]).Blocks), page)
		matches = append(matches, m)
		if m.f1() < below {
			fmt.Printf("%s %s: F1 %.2f, %.0f shared of %.0f extracted and %.0f expected\n",
				s.name, page.File, m.f1(), m.shared, m.predicted, m.expected)
		}
	}
	return s.score(matches)
}

// steadiness adds a word to the middle main block of each page, and counts the pages on which another
// block then changes its class.
func steadiness(sets []set, models [folds]maintext.Fitting) (edits, unsteady int) {
	for _, s := range sets {
		for _, page := range s.samples {
			before := page.read(models[page.fold]).Blocks
			main := maintext.MainOnly(before)
			if len(main) == 0 {
				continue
			}
			edited := main[len(main)/2]
			start := []byte(edited.Text[:min(len(edited.Text), 30)])
			if bytes.Count(page.body, start) != 1 {
				continue
			}
			page.body = bytes.Replace(page.body, start, append([]byte("Really "), start...), 1)
			edits++
			if !slices.EqualFunc(before, page.read(models[page.fold]).Blocks, func(a, b maintext.Block) bool {
				return a.Main == b.Main || a.First == edited.First
			}) {
				unsteady++
			}
		}
	}
	return edits, unsteady
}
