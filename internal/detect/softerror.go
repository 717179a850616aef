package detect

import (
	"github.com/freshet/freshet/internal/detect/change"
	"github.com/freshet/freshet/internal/detect/template"
	"github.com/freshet/freshet/internal/extract"
	"github.com/freshet/freshet/internal/extract/maintext"
	"github.com/freshet/freshet/internal/source"
)

const (
	// maxBlankBytes is the most markup in a page that has nothing to show.
	maxBlankBytes = 256
	// minPagesSharing is how many other pages it takes to show that a loss is the whole site's.
	minPagesSharing = 2
)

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
		r.before, r.after = change.Gist(before.Title, before.Blocks), change.Gist(after.Title, after.Blocks)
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
		Detail: "it and other pages all answered with one and the same new text, as a site does when it is unavailable",
	}
}

// looksReplaced reports whether the main text has collapsed, or nothing of it is left.
func looksReplaced(before, after []maintext.Block) bool {
	return change.Collapsed(before, after) || !keepsText(before, after)
}

func keepsText(before, after []maintext.Block) bool {
	return template.Common([][]maintext.Block{after}, maintext.MainOnly(before))
}

// softError decides whether what has replaced the page's text is an error page.
func (c *comparison) softError(replacement Replacement) *SoftError {
	old, now := c.old, c.now
	if len(now.Blocks) == 0 && len(now.Links) == 0 && c.Size <= maxBlankBytes {
		return &SoftError{Reason: source.ServerError, Detail: "the server answered with an empty page"}
	}
	if now.AsksSignIn && !old.AsksSignIn {
		return &SoftError{Reason: source.Blocked, Detail: SignInDetail}
	}
	if failure := c.softNotFound(replacement); failure != nil {
		return failure
	}
	// A site that has lost its database may keep each page's heading. A notice under that heading
	// could be news, such as "This call has closed", unless the home page has it too.
	notice := change.Gained(old.Blocks, now.Blocks)
	hollow := (len(notice) == 0 || c.Entrance) && change.Collapsed(old.Blocks, now.Blocks)
	alike, unlike := 0, 0
	for s := range c.siblings() {
		if s.after.Fingerprint == now.Fingerprint && s.before.Fingerprint != old.Fingerprint || replacement.converges(replacementOf(s.before, s.after)) {
			return SharedReplacement()
		}
		was, is := s.before.Blocks, s.after.Blocks
		if hollow && change.Collapsed(was, is) && change.Gist("", change.Gained(was, is)) == change.Gist("", notice) {
			alike++
		} else if unlike++; unlike >= enoughPages {
			break
		}
	}
	switch {
	case alike >= minPagesSharing && alike > 2*unlike:
		return SharedReplacement()
	case c.isHome() && len(c.Sample) >= minPagesSharing && alike+unlike == 0 && !c.LinksSite:
		return &SoftError{Reason: source.ServerError, Detail: "the server answered with a placeholder that links none of the site's pages"}
	}
	return nil
}

// softNotFound recognises the page that the site gives, with status 200, for any unknown address.
func (c *comparison) softNotFound(replacement Replacement) *SoftError {
	if c.Entrance || c.Index || c.Forced {
		return nil
	}
	unknown := c.ask(Request{Kind: Unknown})
	if unknown == nil {
		return nil
	}
	// The wording alone counts only for a page that used to say something else.
	if c.now.Fingerprint != unknown.Fingerprint && (replacement.after == replacement.before || replacement.after != change.Gist(unknown.Title, unknown.Blocks)) {
		return nil
	}
	return &SoftError{Reason: source.NotFound, Detail: "the server answered with the page that it gives for any unknown address"}
}

// SignInDetail describes a page that has become a sign-in form.
const SignInDetail = "the server asks for a sign-in"

// ErrorPage recognises an error page by its wording alone, or returns nil.
func ErrorPage(page *extract.Document) *SoftError {
	switch change.Recognize(page.Title, page.Blocks, page.Scripts) {
	case change.Challenge:
		return &SoftError{Reason: source.Blocked, Detail: "the server answered with a bot check or waiting room"}
	case change.Maintenance:
		return &SoftError{Reason: source.ServerError, Detail: "the server answered with a maintenance or error notice"}
	case change.NotFound:
		return &SoftError{Reason: source.NotFound, Detail: `the server answered with a "not found" page`}
	default:
		return nil
	}
}

// Replaced reports whether a page's main text has collapsed, or nothing of it is left.
func Replaced(old, now *extract.Document) bool { return looksReplaced(old.Blocks, now.Blocks) }
