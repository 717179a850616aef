// Command revisit replays four years of real change histories, with one run a day, through
// Freshet's revisit policy. A fixed interval and Nutch's adaptive rule are then tuned to the same
// mean delay from change to detection, and the fetches are compared.
package main

import (
	"fmt"
	"log"
	"math"
	"os"
	"path/filepath"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/testkit/corpus"
	"github.com/freshet/freshet/internal/weburl"
)

// goalDelay is the mean delay, in days, at which the rules are compared besides the default's.
const goalDelay = 2

func main() {
	log.SetFlags(0)
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	tuning, err := readSites("contrib.jsonl")
	if err != nil {
		return err
	}
	heldOut, err := readSites("pga.jsonl")
	if err != nil {
		return err
	}
	defaults, err := siteDefaults()
	if err != nil {
		return err
	}
	withLongest := func(longest time.Duration) rule {
		settings := defaults
		settings.RevisitMax = source.Duration(longest)
		return freshetRule(settings)
	}
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(out, "Histories\t--revisit-max\tChanges\tMean delay\tFreshet\tFixed interval\tNutch, bounded advance\tNutch")
	for _, set := range []struct {
		name  string
		sites []site
	}{{"contrib (tuned on)", tuning}, {"pga (held out)", heldOut}, {"both", slices.Concat(tuning, heldOut)}} {
		own := replay(set.sites, freshetRule(defaults))
		fmt.Fprintf(out, "%s\t%s, the default\t%d\t%s\n", set.name, defaults.RevisitMax, own.changes,
			compare(set.sites, own.meanDelay(), float64(own.fetches)))
		if fetches, longest, ok := tune(set.sites, withLongest, goalDelay); ok {
			fmt.Fprintf(out, "\t%.1fd\t\t%s\n", longest, compare(set.sites, goalDelay, fetches))
		}
	}
	return out.Flush()
}

func siteDefaults() (source.Settings, error) {
	address, err := weburl.Parse("https://example.org/")
	if err != nil {
		return source.Settings{}, err
	}
	s, err := source.New(address, source.Choices{Kind: new(source.Site)})
	return s.Settings, err
}

func readSites(file string) ([]site, error) {
	dir, err := corpus.Find("change-histories")
	if err != nil {
		return nil, err
	}
	histories, err := corpus.ReadLines[history](filepath.Join(dir, file))
	return sitesOf(histories), err
}

// compare gives the cells of one row: Freshet's fetches, and each peer's at the same delay.
func compare(sites []site, delay, fetches float64) string {
	row := fmt.Sprintf("%.2f days\t%.0f", delay, fetches)
	for _, peer := range []func(time.Duration) rule{
		fixedRule,
		func(limit time.Duration) rule { return nutchRule(limit, true) },
		func(limit time.Duration) rule { return nutchRule(limit, false) },
	} {
		if theirs, setting, ok := tune(sites, peer, delay); ok {
			row += fmt.Sprintf("\t%.0f at %.1fd: %.1f%% fewer", theirs, setting, 100*(1-fetches/theirs))
		} else {
			row += "\tno setting gives this delay"
		}
	}
	return row
}

// tune finds the setting, in days, at which a rule has the given mean delay. Daily runs make the
// delay move in steps, so the fetches are interpolated between the two settings that enclose it.
func tune(sites []site, ruleFor func(time.Duration) rule, delay float64) (fetches, setting float64, ok bool) {
	const halvings = 10
	var early, late score
	low, high := 1.0, 365.0
	for range halvings {
		middle := math.Sqrt(low * high)
		if s := replay(sites, ruleFor(time.Duration(middle*float64(day)))); s.meanDelay() < delay {
			low, early = middle, s
		} else {
			high, late = middle, s
		}
	}
	share := (delay - early.meanDelay()) / (late.meanDelay() - early.meanDelay())
	fetches = float64(early.fetches) + share*float64(late.fetches-early.fetches)
	return fetches, low + share*(high-low), early.changes > 0 && late.changes > 0
}
