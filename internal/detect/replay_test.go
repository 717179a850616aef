package detect_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/freshet/freshet/internal/detect"
	"github.com/freshet/freshet/internal/extract"
	"github.com/freshet/freshet/internal/weburl"
)

const home = "/"

// recording is what a run could ask of a site: each page as it was stored, and at each fetch.
type recording struct {
	keys    []string
	stored  func(key string) string
	fetched func(key string, round int) string
}

func read(body string) *extract.Document {
	address, _ := weburl.Parse("https://town.example/permits")
	return extract.HTML(extract.Input{Body: []byte(body), URL: address})
}

func (r recording) answer(request detect.Request) *extract.Document {
	switch request.Kind {
	case detect.Stored:
		return read(r.stored(request.Key))
	case detect.Current:
		return read(r.fetched(request.Key, 0))
	case detect.Again, detect.Repeat:
		return read(r.fetched(request.Key, request.Round+1))
	}
	return nil
}

// replay decides the pages in the order given. Each finds the answers that those before it asked for.
func (r recording) replay(order []string) map[string]detect.Decision {
	answers, decisions := map[detect.Request]*extract.Document{}, map[string]detect.Decision{}
	for _, key := range order {
		sample := slices.DeleteFunc(slices.Clone(r.keys[:9]), func(other string) bool { return other == key || other == home })
		evidence := detect.Evidence{Subject: detect.Subject{Key: key, Home: home, Entrance: key == home}, Sample: sample, Answers: answers}
		old, now := read(r.stored(key)), read(r.fetched(key, 0))
		d := detect.Decide(old, now, evidence, detect.Rules{})
		for ; len(d.Needs) > 0; d = detect.Decide(old, now, evidence, detect.Rules{}) {
			for _, request := range d.Needs {
				answers[request] = r.answer(request)
			}
		}
		decisions[key] = d
	}
	return decisions
}

func officePage(key, banner, extra string, tip int) string {
	own := strings.Repeat(fmt.Sprintf("The office at %s looks after its own part of the town. ", key), 4)
	return fmt.Sprintf(`<title>Office %[1]s</title><nav><a href="https://town.example/">Start</a></nav><main><h1>Office %[1]s</h1>%s`+
		`<p>%s</p>%s<div class="tip"><p>The town has had %d mayors since its charter.</p></div></main>`, key, banner, own, extra, tip)
}

func TestARecordedRunGivesTheSameVerdictsInAnyOrder(t *testing.T) {
	before := map[string]string{"/c": "<p>A permit costs 40 euros a year.</p>", "/k": "<p>Dogs are welcome in the garden.</p>"}
	after := map[string]string{"/c": "<p>A permit costs 45 euros a year.</p>", "/f": "<p>The pool has opened for the summer.</p>"}
	run := recording{
		keys:   strings.Fields("/ /a /b /c /d /e /f /g /h /i /j /k /l"),
		stored: func(key string) string { return officePage(key, "", before[key], int(key[len(key)-1])) },
		fetched: func(key string, round int) string {
			const banner = `<div class="bar"><p>The High Street is closed until further notice.</p></div>`
			return officePage(key, banner, after[key], int(key[len(key)-1])+1000*(round+1))
		},
	}
	want := run.replay(run.keys)
	changed := slices.DeleteFunc(slices.Sorted(maps.Keys(want)), func(key string) bool { return want[key].Change == nil })
	if diff := cmp.Diff([]string{"/", "/c", "/f", "/k"}, changed); diff != "" {
		t.Errorf("changed pages (-want +got):\n%s", diff)
	}
	order, random := slices.Clone(run.keys), rand.New(rand.NewPCG(1, 2))
	for range 20 {
		random.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
		if diff := cmp.Diff(want, run.replay(order)); diff != "" {
			t.Fatalf("in the order %v (-want +got):\n%s", order, diff)
		}
	}
}
