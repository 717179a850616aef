package errorpage

import (
	"regexp"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/freshet/freshet/internal/detect/change"
	"github.com/freshet/freshet/internal/extract/maintext"
)

// particulars are what a notice says of the request that it answers: an address, a time, a reference.
var particulars = regexp.MustCompile(`[\w.:%?=&-]*[\d/][\w./:%?=&-]*`)

// Gist identifies a title and main text by their wording alone, so that it is the same for each
// copy of a notice.
func Gist(title string, blocks []maintext.Block) uint64 {
	text := change.Head(title+"\n"+maintext.RenderMain(blocks), maxShownBytes)
	return xxh3.HashString(particulars.ReplaceAllString(text, ""))
}

// Gained returns the main blocks whose text the page did not have before.
func Gained(before, after []maintext.Block) []maintext.Block {
	had := make(map[string]bool, len(before))
	for i := range before {
		had[before[i].Text] = true
	}
	return slices.DeleteFunc(maintext.MainOnly(after), func(b maintext.Block) bool { return had[b.Text] })
}
