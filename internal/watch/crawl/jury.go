package crawl

import (
	"cmp"
	"context"
	"iter"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"github.com/freshet/freshet/internal/detect/template"
	"github.com/freshet/freshet/internal/extract"
	"github.com/freshet/freshet/internal/extract/maintext"
	"github.com/freshet/freshet/internal/fetch"
	"github.com/freshet/freshet/internal/weburl"
)

const (
	// jurySize is large enough that a sentence added to a few pages is not taken for a banner.
	jurySize = 8
	// enoughDissent is how many jurors without the difference end a hearing.
	enoughDissent = 3
	// maxRereadings bounds the requests that a jury spends on finding a box that rotates.
	maxRereadings = 8
	// sitePanelSize leaves witnesses to spare when many pages fail.
	sitePanelSize = 64
	maxSections   = 256
	wholeSite     = ""
)

// panel holds a sample of the stored pages, for the site and for each of its sections. The pages
// are chosen by the hash of their address, so that the choice has nothing to do with which are due.
type panel struct {
	mu       sync.Mutex
	sections map[string][]panelist
	juries   map[string]*jury

	visitHome sync.Once
	home      []maintext.Block
	// front is the home page as it was stored and as this run found it, once they have been compared.
	front      atomic.Pointer[template.Witness]
	recallHome sync.Once
	storedHome []maintext.Block

	detour detour
}

type panelist struct {
	lot     uint64
	address weburl.URL
}

// section names the top folder that a page is in.
func (r *run) section(address weburl.URL) string {
	folder, _, nested := strings.Cut(strings.TrimPrefix(address.Path(), r.scope.Folder()), "/")
	if !nested {
		return wholeSite
	}
	return folder
}

func (p *panel) consider(section string, address weburl.URL) {
	if p.sections == nil {
		p.sections = map[string][]panelist{}
	}
	candidate := panelist{xxh3.HashString(address.RequestURI()), address}
	p.sections[wholeSite] = draw(p.sections[wholeSite], candidate, sitePanelSize)
	if members, known := p.sections[section]; section != wholeSite && (known || len(p.sections) < maxSections) {
		p.sections[section] = draw(members, candidate, jurySize)
	}
}

// draw keeps the members with the lowest lots.
func draw(members []panelist, candidate panelist, size int) []panelist {
	i, _ := slices.BinarySearchFunc(members, candidate, func(a, b panelist) int { return cmp.Compare(a.lot, b.lot) })
	if i >= size {
		return members
	}
	members = slices.Insert(members, i, candidate)
	return members[:min(len(members), size)]
}

// jury returns the jury of a section, or the site's if the section is too small for its own.
func (p *panel) jury(section string) *jury {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.sections[section]) < jurySize {
		section = wholeSite
	}
	if p.juries[section] == nil {
		if p.juries == nil {
			p.juries = map[string]*jury{}
		}
		members := p.sections[section]
		p.juries[section] = &jury{members: members[:min(len(members), jurySize)]}
	}
	return p.juries[section]
}

// jury is a few pages that are read at most once in a run, to judge what happens to others.
type jury struct {
	members []panelist

	recall sync.Once
	err    error

	// mu is held during a request, so that pages with the same question wait for one answer.
	mu    sync.Mutex
	said  []testimony
	again []testimony
}

// testimony is one page as it was stored, and as it is now; after is nil if it did not answer.
type testimony struct {
	address       weburl.URL
	before, after *extract.Page
	heard         bool
}

func (t testimony) witness() template.Witness {
	return template.Witness{Before: t.before.Blocks, After: t.after.Blocks}
}

// storedPages returns the stored blocks of the jurors, but for the page in question.
func (j *jury) storedPages(ctx context.Context, r *run, except string) ([][]maintext.Block, error) {
	j.recall.Do(func() {
		for _, member := range j.members {
			t := testimony{address: member.address}
			if _, t.before, j.err = r.extractStored(ctx, member.address); j.err != nil {
				return
			}
			j.said = append(j.said, t)
		}
	})
	var pages [][]maintext.Block
	for i := range j.said {
		if j.said[i].address.Key() != except {
			pages = append(pages, j.said[i].before.Blocks)
		}
	}
	return pages, j.err
}

// testimonies yields the jurors that answer, fetching each when it is first needed. Their stored
// pages must have been read.
func (j *jury) testimonies(ctx context.Context, r *run, except string) iter.Seq[testimony] {
	return func(yield func(testimony) bool) {
		for i := range j.said {
			if j.said[i].address.Key() == except {
				continue
			}
			if t := j.hear(ctx, r, i); t.after != nil && !yield(t) {
				return
			}
		}
	}
}

// fewWitnesses returns the first jurors that answer, and how many could have.
func (r *run) fewWitnesses(ctx context.Context, v *visit) (witnesses []testimony, jurors int, err error) {
	jury := r.panel.jury(r.section(v.url))
	stored, err := jury.storedPages(ctx, r, v.key)
	if err != nil {
		return nil, 0, err
	}
	for t := range jury.testimonies(ctx, r, v.key) {
		if witnesses = append(witnesses, t); len(witnesses) == enoughDissent {
			break
		}
	}
	return witnesses, len(stored), ctx.Err()
}

func (j *jury) hear(ctx context.Context, r *run, i int) testimony {
	j.mu.Lock()
	defer j.mu.Unlock()
	t := &j.said[i]
	if !t.heard {
		t.heard, t.after = true, r.peek(ctx, t.address)
	}
	return *t
}

// rereadings yields a juror as it answered in this run, and as it answers each further request.
func (j *jury) rereadings(ctx context.Context, r *run) iter.Seq[testimony] {
	return func(yield func(testimony) bool) {
		for i := range maxRereadings {
			if t := j.reread(ctx, r, i); t.after != nil && !yield(t) {
				return
			}
		}
	}
}

func (j *jury) reread(ctx context.Context, r *run, i int) testimony {
	j.mu.Lock()
	defer j.mu.Unlock()
	if i == len(j.again) {
		var t testimony
		if answered := slices.DeleteFunc(slices.Clone(j.said), func(t testimony) bool { return t.after == nil }); len(answered) > 0 {
			first := answered[i%len(answered)]
			t = testimony{address: first.address, before: first.after, after: r.peek(ctx, first.address)}
		}
		j.again = append(j.again, t)
	}
	return j.again[i]
}

// homePage returns the blocks that the home page has now, or none if it does not answer.
func (p *panel) homePage(ctx context.Context, r *run) []maintext.Block {
	p.visitHome.Do(func() {
		if page := r.peek(ctx, r.home); page != nil {
			p.home = page.Blocks
		}
	})
	return p.home
}

// knownHome returns the latest blocks of the home page that cost no request.
func (p *panel) knownHome(ctx context.Context, r *run) []maintext.Block {
	if front := p.front.Load(); front != nil {
		return front.After
	}
	p.recallHome.Do(func() {
		if _, page, err := r.extractStored(ctx, r.home); err == nil {
			p.storedHome = page.Blocks
		}
	})
	return p.storedHome
}

// peek reads a page without visiting it: nothing is saved. It returns nil unless the address
// itself answers with a body.
func (r *run) peek(ctx context.Context, address weburl.URL) *extract.Page {
	return r.pageOf(ctx, address, r.ask(ctx, address))
}

func (r *run) pageOf(ctx context.Context, address weburl.URL, response *fetch.Response) *extract.Page {
	if response == nil || response.Status != http.StatusOK {
		return nil
	}
	return r.asStored(ctx, address, response, r.extract(address, response.Header.Get("Content-Type"), response.Body))
}

// ask returns what the address itself answers, or nil.
func (r *run) ask(ctx context.Context, address weburl.URL) *fetch.Response {
	if why, err := r.robots.refusal(ctx, address); err != nil || why != "" {
		return nil
	}
	response, err := r.session.Get(ctx, fetch.Request{
		URL:      address,
		MaxBytes: int64(r.Source.MaxSize),
		Follow:   func(hop fetch.Hop) bool { return hop.To.Key() == address.Key() },
	})
	if err != nil {
		return nil
	}
	return response
}
