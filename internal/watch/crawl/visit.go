package crawl

import (
	"cmp"
	"fmt"
	"net/http"
	"time"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/extract/maintext"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/watch/items"
	"github.com/freshet/freshet/internal/weburl"
)

// visit is one page's way through a run. It belongs to one goroutine at a time.
type visit struct {
	lead source.Lead
	url  weburl.URL
	key  string
	// record is what the stores knew before, until settling makes it what they are to know.
	record
	// ticket numbers the visits in the order in which they set out.
	ticket int
	// home is true for the address given and for those that it redirects to in this run.
	home, forced bool
	// offline visits make no request, and extract the stored body again.
	offline bool
	// reserved visits hold room under --max-pages.
	reserved bool

	at      time.Time
	outcome outcome
	reason  source.Reason
	detail  string
	status  int
	// err ends the run.
	err error
	// throttled failures are the server's request to slow down, and no fault of the page.
	throttled bool
	// faulted failures are Freshet's own, and likewise not charged to the page.
	faulted bool
	// target is where a redirect leads, and moved is true if it does so for good.
	target weburl.URL
	moved  bool

	// fetched describes the body, whose fields of the archive's record it is to replace.
	fetched    source.Copy
	headerDate time.Time
	downloaded bool
	body       []byte
	// blocks are kept only until the text can be written, which takes the template.
	blocks   []maintext.Block
	text     string
	links    []string
	setLinks bool
	// views show the page's items: as the stored body has them under new rules, then as they are now.
	views []items.View
	// newlyMarked holds the titles of the items whose markup alone is new.
	newlyMarked map[string]bool
	// change is nil unless the page has really changed.
	change *event.Change
	// movedFrom is the page whose place this one takes.
	movedFrom string
	// reextracted is true if the stored content reads differently under today's rules.
	reextracted bool
	// suspect is true if the new text looks like a stand-in, which only its siblings can settle.
	suspect bool
	gists   gists
	exposed bool
	// readings is set while a page that was rendered is compared, and unrendered if that failed.
	readings   *readings
	unrendered bool
}

type outcome uint8

const (
	// read means that a body is ready to be stored.
	read outcome = iota + 1
	unchanged
	excluded
	redirected
	failed
	outOfScope
)

func (r *run) newVisit(lead source.Lead) (*visit, error) {
	address, err := weburl.ParsePage(lead.Address)
	if err != nil {
		return nil, fmt.Errorf("the queue holds an address that cannot be read: %w", err)
	}
	v := &visit{lead: lead, url: address, key: address.Key()}
	_, v.forced = r.forced[v.key]
	e, _ := r.known.get(v.key)
	v.offline = e.standing == queuedOffline
	return v, nil
}

func (v *visit) exclude(reason source.Reason, detail string) {
	v.outcome, v.reason, v.detail, v.body, v.blocks = excluded, reason, detail, nil, nil
}

func (v *visit) fail(reason source.Reason, detail string) {
	v.outcome, v.reason, v.detail = failed, reason, detail
	v.body, v.blocks, v.text, v.links, v.setLinks, v.suspect = nil, nil, "", nil, false, false
}

// foundOn returns the key of the first page that was seen to link this one.
func (v *visit) foundOn() string { return cmp.Or(v.page.FoundOn, v.lead.From) }

// gone reports whether the server itself said that the page is not there.
func (v *visit) gone() bool { return v.status == http.StatusNotFound || v.status == http.StatusGone }

// mayReturn reports whether a page that has left the index may be stored again now. A duplicate that is
// still one may not, unless it is read to take the place of the page that was kept.
func (v *visit) mayReturn() bool {
	stillDuplicate := v.copy.Withheld == source.Duplicate && v.copy.Fingerprint == v.fetched.Fingerprint && !v.lead.Download
	return v.copy.HasHistory() && !stillDuplicate
}

// needsRoom reports whether the visit is expected to add a page to the archive.
func (v *visit) needsRoom() bool {
	return !v.copy.Stored() && v.copy.Withheld != source.Duplicate && v.copy.Withheld != source.NoIndex &&
		v.copy.Withheld != source.Redirected && !v.forced && !v.home
}

func statusText(status int) string { return fmt.Sprintf("%d %s", status, http.StatusText(status)) }

func unixSeconds(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.Unix()
}
