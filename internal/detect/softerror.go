package detect

import (
	"slices"

	"github.com/freshet/freshet/internal/detect/errorpage"
	"github.com/freshet/freshet/internal/detect/template"
	"github.com/freshet/freshet/internal/extract"
	"github.com/freshet/freshet/internal/extract/maintext"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/source"
)

const (
	// maxBlankBytes is the most markup in a page that has nothing to show.
	maxBlankBytes = 256
	// minPagesSharing is how many other pages it takes to show that a loss is the whole site's.
	minPagesSharing = 2
)

// SoftError is a failure that a server sent with status 200.
type SoftError struct {
	Reason source.Reason
	Detail *problem.Problem
	// SiteWide is true if other pages have failed in the same way.
	SiteWide bool
}

// Replacement identifies the text that has taken the place of a page's.
type Replacement struct {
	fingerprint [16]byte
	// before and after hash the wording alone. They are zero for a page that keeps its title and
	// some of its text: "Call 2" is not "Call 3".
	before, after uint64
}

func replacementOf(before, after *extract.Document) Replacement {
	r := Replacement{fingerprint: after.Fingerprint}
	if before.Title != after.Title || !keepsText(before.Blocks, after.Blocks) {
		r.before, r.after = errorpage.Gist(before.Title, before.Blocks), errorpage.Gist(after.Title, after.Blocks)
	}
	return r
}

// Same reports whether two pages now have one and the same text.
func (r Replacement) Same(other Replacement) bool {
	return r.fingerprint == other.fingerprint || r.converges(other)
}

// converges reports whether two pages that said different things now say the same.
func (r Replacement) converges(other Replacement) bool {
	return r.after == other.after && r.before != other.before
}

// SharedReplacement is the soft error of pages whose replacements are the same.
func SharedReplacement() *SoftError {
	return &SoftError{
		Reason: source.Blocked, SiteWide: true,
		Detail: errSameText,
	}
}

// looksReplaced reports whether the main text has collapsed, or nothing of it is left.
func looksReplaced(before, after []maintext.Block) bool {
	return errorpage.Collapsed(before, after) || !keepsText(before, after)
}

func keepsText(before, after []maintext.Block) bool {
	return template.Common([][]maintext.Block{after}, maintext.MainOnly(before))
}

// findSoftError looks for one if the page's text was replaced, or reads like an error. It also returns what has replaced the text.
func findSoftError(c *comparison) (*SoftError, *Replacement) {
	if c.Forced || c.now.IsFile {
		return nil, nil
	}
	worded := ErrorPage(c.now)
	if c.old.IsFile { // a web page in the place of a file
		if worded == nil && (c.now.AsksSignIn || len(c.now.Blocks) == 0) {
			return &SoftError{Reason: source.Blocked, Detail: errPageForFile}, nil
		}
		return worded, nil
	}
	if worded != nil && (ErrorPage(c.old) == nil || c.old.Fingerprint != c.now.Fingerprint) {
		// Within the site's frame, and beside pages that are well, the same words are a notice.
		unwell := slices.ContainsFunc(c.fewSiblings(), func(s sibling) bool { return ErrorPage(s.after.Document) != nil && ErrorPage(s.before.Document) == nil })
		if unwell || !hasFrame(c.now, c.before) {
			return worded, nil
		}
	}
	differs := slices.ContainsFunc(c.findings, func(f finding) bool { return f.Slight == 0 && f.Main() })
	if !differs || worded == nil && !looksReplaced(c.old.Blocks, c.now.Blocks) {
		return nil, nil
	}
	replacement := replacementOf(c.old, c.now)
	return judgeReplacement(c, replacement, worded != nil && worded.Reason == source.NotFound), &replacement
}

// softErrorOfNew is findSoftError for a page that was not stored.
func softErrorOfNew(q *inquiry, now *extract.Document) *SoftError {
	if worded := ErrorPage(now); worded != nil && !q.Forced && !now.IsFile {
		if worded.Reason == source.NotFound || q.isHome() {
			return worded
		}
		if home := q.read(Request{Kind: Current, Key: q.Home}); home == nil || ErrorPage(home.Document) != nil || !hasFrame(now, home) {
			return worded
		}
	}
	if now.IsFile {
		return nil
	}
	return softNotFound(q, now, Replacement{}, false)
}

// hasFrame reports whether a page has most of what another reading has around its content.
func hasFrame(page *extract.Document, other *reading) bool {
	shown, frame, kept := newReading(page), 0, 0
	for i := range other.Blocks {
		if b := &other.Blocks[i]; !b.Main {
			frame, kept = frame+1, kept+min(shown.texts[b.Hash], 1)
		}
	}
	return 2*kept >= frame && kept > 0
}

// judgeReplacement decides whether what has replaced the page's text is an error page.
func judgeReplacement(c *comparison, replacement Replacement, saysNotFound bool) *SoftError {
	old, now := c.old, c.now
	if len(now.Blocks) == 0 && len(now.Links) == 0 && c.Size <= maxBlankBytes {
		return &SoftError{Reason: source.ServerError, Detail: errEmptyPage}
	}
	if now.AsksSignIn && !old.AsksSignIn {
		return &SoftError{Reason: source.Blocked, Detail: ErrAsksSignIn}
	}
	if failure := softNotFound(c.inquiry, now, replacement, saysNotFound); failure != nil {
		return failure
	}
	// A site that has lost its database may keep each page's heading. A notice under that heading
	// could be news, such as "This call has closed", unless the home page has it too.
	notice := errorpage.Gained(old.Blocks, now.Blocks)
	hollow := (len(notice) == 0 || c.Entrance) && errorpage.Collapsed(old.Blocks, now.Blocks)
	alike, unlike := 0, 0
	for s := range c.siblings() {
		if s.after.Fingerprint == now.Fingerprint && s.before.Fingerprint != old.Fingerprint || replacement.converges(replacementOf(s.before.Document, s.after.Document)) {
			return SharedReplacement()
		}
		was, is := s.before.Blocks, s.after.Blocks
		if hollow && errorpage.Collapsed(was, is) && errorpage.Gist("", errorpage.Gained(was, is)) == errorpage.Gist("", notice) {
			alike++
		} else if unlike++; unlike >= enoughPages {
			break
		}
	}
	switch {
	case alike >= minPagesSharing && alike > 2*unlike:
		return SharedReplacement()
	case c.isHome() && len(c.Sample) >= minPagesSharing && alike+unlike == 0 && !c.LinksSite:
		return &SoftError{Reason: source.ServerError, Detail: errPlaceholder}
	}
	return nil
}

// softNotFound recognises the page that the site gives for any unknown address.
func softNotFound(q *inquiry, now *extract.Document, replacement Replacement, saysNotFound bool) *SoftError {
	// A page that is watched alone has no siblings, so the site is asked when it says that it is not there.
	if (q.Entrance || q.Index) && (q.Home != "" || !saysNotFound) || q.Forced {
		return nil
	}
	unknown := q.ask(Request{Kind: Unknown})
	if unknown == nil && saysNotFound { // a cache or a plug-in may lose the status of a proper 404
		unknown = q.ask(Request{Kind: NotFoundPage})
	}
	if unknown == nil {
		return nil
	}
	// The wording alone counts only for a page that used to say something else.
	if now.Fingerprint != unknown.Fingerprint && (replacement.after == replacement.before || replacement.after != errorpage.Gist(unknown.Title, unknown.Blocks)) {
		return nil
	}
	return &SoftError{Reason: source.NotFound, Detail: errAsUnknown}
}

// ErrorPage recognises an error page by its wording alone, or returns nil.
func ErrorPage(page *extract.Document) *SoftError {
	switch errorpage.Recognize(page.Title, page.Blocks, page.Scripts) {
	case errorpage.Challenge:
		return &SoftError{Reason: source.Blocked, Detail: errBotCheck}
	case errorpage.Maintenance:
		return &SoftError{Reason: source.ServerError, Detail: errMaintenance}
	case errorpage.NotFound:
		return &SoftError{Reason: source.NotFound, Detail: ErrNotFoundPage}
	default:
		return nil
	}
}

// Replaced reports whether a page's main text has collapsed, or nothing of it is left.
func Replaced(old, now *extract.Document) bool { return looksReplaced(old.Blocks, now.Blocks) }

// IsBotCheck reports whether a page is a challenge or a waiting room.
func IsBotCheck(page *extract.Document) bool {
	return errorpage.IsChallenge(page.Title, page.Blocks, page.Scripts)
}
