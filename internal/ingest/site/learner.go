package site

import (
	"slices"
	"sync/atomic"
	"time"

	"github.com/freshet/freshet/internal/detect/template"
	"github.com/freshet/freshet/internal/extract/maintext"
	"github.com/freshet/freshet/internal/ingest/visit"
	"github.com/freshet/freshet/internal/source"
)

// learningTicks bounds how long the first pages of a slow site wait for its template.
const learningTicks = int(time.Minute / tick)

// learner learns a new site's template from its first pages. Which those are must not depend on how fast each
// answers, so they set out in waves, each when the one before is back, and none is committed meanwhile.
type learner struct {
	// active tells the workers to leave a page's text until it is settled.
	active   *atomic.Bool
	template *template.Template
	memory   *source.Memory
	// sample holds the pages that were read, in the order in which they set out.
	sample       []samplePage
	ticks, waves int
}

type samplePage struct {
	sequence int
	content  source.Fingerprint
	blocks   []maintext.Block
	isHome   bool
}

func (l *learner) add(v *candidate) {
	if !l.active.Load() || v.Ending.Outcome != visit.Read || v.Document == nil || v.Document.IsFile {
		return
	}
	page := samplePage{v.sequence, v.Fetched.Fingerprint, v.Document.Blocks, v.Home}
	if twin := slices.IndexFunc(l.sample, func(p samplePage) bool { return p.content == page.content }); twin >= 0 {
		if l.sample[twin].sequence < page.sequence {
			return
		}
		l.sample = slices.Delete(l.sample, twin, twin+1)
	}
	at, _ := slices.BinarySearchFunc(l.sample, page.sequence, func(p samplePage, sequence int) int { return p.sequence - sequence })
	l.sample = slices.Insert(l.sample, at, page)
}

// waits reports whether the run is still going in waves.
func (l *learner) waits() bool { return l.active.Load() && l.ticks < learningTicks }

func (l *learner) hasSample() bool { return len(l.sample) >= template.SampleSize }

// learn learns from the pages so far, and ends the learning if they are enough.
func (l *learner) learn() {
	if !l.active.Load() {
		return
	}
	var (
		pages [][]maintext.Block
		home  []maintext.Block
	)
	for _, page := range l.sample[:min(len(l.sample), template.SampleSize)] {
		if pages = append(pages, page.blocks); page.isHome {
			home = page.blocks
		}
	}
	l.template.Add(template.Learn(pages, home))
	if setSharedText(l.memory, l.template.SharedText(pages)); l.hasSample() {
		l.active.Store(false)
		l.sample = nil
	}
}
