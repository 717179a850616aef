package detect

import (
	"path"
	"slices"
	"strings"

	"github.com/freshet/freshet/internal/detect/change"
	"github.com/freshet/freshet/internal/extract/maintext"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

// minAgreeing is how many other pages, or other pictures, show that a difference in no word is a program's doing.
const minAgreeing = 2

// findSiteUpdates finds what a release or a plug-in has done within the content of many pages, and to none of their words.
func findSiteUpdates(c *comparison) {
	if c.now.IsFile {
		return
	}
	stamped := map[[2]string]int{}
	for f := range c.open() {
		stamped[restamped(f)]++
	}
	isRelease, isRelinked := map[[2]string]bool{}, map[string]bool{}
	for f := range c.open() {
		stamps, folder := restamped(f), c.relinked(f.Was, f.Is)
		switch {
		case stamps != [2]string{}:
			if once(isRelease, stamps, func() bool { return stamped[stamps] > minAgreeing || c.siteIsRestamped(stamps[0], stamps[1]) }) {
				f.judge(source.Restyled, restyledRelease)
			}
		case folder != "":
			if once(isRelinked, folder, func() bool { return siteIsRelinked(c, folder) }) {
				f.judge(source.Restyled, restyledLinks)
			}
		case !c.rules.Selected && !f.Any(func(b *maintext.Block) bool { return !isWidget(b) }) && !c.isToldOf(f) && c.siteSharesWidgetChange(f):
			f.judge(source.SiteWide, sharedWidget)
			f.shared = true
		}
	}
}

func once[K comparable](answers map[K]bool, key K, ask func() bool) bool {
	if _, asked := answers[key]; !asked {
		answers[key] = ask()
	}
	return answers[key]
}

// restamped returns the old and the new version of a picture that differs in nothing else.
func restamped(f *finding) (stamps [2]string) {
	if f.Was == nil || f.Is == nil || f.Was.Text != f.Is.Text {
		return stamps
	}
	if was, is := pictureOf(f.Was), pictureOf(f.Is); was.Name == is.Name {
		stamps = [2]string{was.Version, is.Version}
	}
	return stamps
}

// pictureOf returns nothing for a frame, whose "v" may be all that names a video.
func pictureOf(b *maintext.Block) (p change.Picture) {
	if b.Kind == maintext.Embed && len(b.Links) > 0 {
		p, _ = change.PictureAt(b.Links[0])
	}
	return p
}

// siteIsRestamped reports whether other pages' pictures have the new version, and none has the old one.
func (q *inquiry) siteIsRestamped(was, is string) bool {
	has := func(page *reading, version string) bool {
		return version != "" && slices.ContainsFunc(page.Extras, func(b maintext.Block) bool { return pictureOf(&b).Version == version })
	}
	if was != "" && !slices.ContainsFunc(q.storedSample(), func(page *reading) bool { return has(page, was) || has(page, is) }) {
		return false
	}
	agreeing := 0
	for s := range q.siblings() {
		if has(s.after, was) {
			return false
		}
		if has(s.after, is) || is == "" && has(s.before, was) {
			agreeing++
		}
	}
	return agreeing >= minAgreeing
}

// relinked returns the folder of the site into which a sentence has only gained links, or only lost them; or else "".
// All pictures count as one folder. The link that enlarges one has no text, and goes with any block beside it.
func (s Subject) relinked(was, is *maintext.Block) string {
	if was == nil || is == nil || was.Text != is.Text {
		return ""
	}
	fewer, more := was.Links, is.Links
	if len(fewer) > len(more) {
		fewer, more = more, fewer
	}
	extra := slices.DeleteFunc(slices.Clone(more), func(link string) bool { return slices.Contains(fewer, link) })
	if len(extra) == 0 || len(extra) > len(more)-len(fewer) {
		return ""
	}
	if !slices.ContainsFunc(extra, func(link string) bool { return !weburl.NamesPicture(link) }) && was.IsLink == is.IsLink {
		return "pictures"
	}
	if !isProse(was) || !isProse(is) {
		return ""
	}
	folderOf := func(link string) string { return path.Dir(strings.TrimSuffix(link, "/")) }
	if slices.ContainsFunc(extra, func(link string) bool { return !s.onSite(link) || folderOf(link) != folderOf(extra[0]) }) {
		return ""
	}
	return folderOf(extra[0])
}

// siteIsRelinked reports whether other sentences on other pages have gained or lost links into a folder, as with a glossary.
func siteIsRelinked(c *comparison, folder string) bool {
	agreeing := 0
	for s := range c.siblings() {
		before := map[uint64]*maintext.Block{}
		for i := range s.before.blocks {
			before[s.before.blocks[i].Hash] = &s.before.blocks[i]
		}
		// The same sentence on several pages is the news of each.
		if slices.ContainsFunc(s.after.blocks, func(b maintext.Block) bool {
			return b.Main && c.after.texts[b.Hash] == 0 && c.relinked(before[b.Hash], &b) == folder
		}) {
			agreeing++
		}
		if agreeing == minAgreeing {
			return true
		}
	}
	return false
}

// isWidget recognises an icon, a gauge, a form or an input element.
func isWidget(b *maintext.Block) bool {
	return b.Kind == maintext.Embed && (len(b.Links) == 0 || b.Text == maintext.Form)
}

// siteSharesWidgetChange reports whether the first few other pages have all made the same move since they were stored.
// That they show the same is not enough: most are "open" when this one opens.
func (q *inquiry) siteSharesWidgetChange(f *finding) bool {
	agreeing := 0
	for s := range q.siblings() {
		if f.Is != nil && s.gain(withLinks(f.Is)) <= 0 || f.Was != nil && s.gain(withLinks(f.Was)) >= 0 {
			return false
		}
		if agreeing++; agreeing == enoughPages {
			return true
		}
	}
	return false
}
