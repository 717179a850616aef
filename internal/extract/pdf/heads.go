package pdf

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"sync"
)

const (
	// marginShare is the part of a page's height, at its top and at its foot, in which running heads stand.
	marginShare = 0.16
	// maxHeadLines bounds the lines of a running head, and maxHeadNumbers the numbers tried as its page's.
	maxHeadLines   = 6
	maxHeadNumbers = 12
)

type patterns struct{ number, pageNumber *regexp.Regexp }

var compiled = sync.OnceValue(func() patterns {
	return patterns{
		number:     regexp.MustCompile(`\d+`),
		pageNumber: regexp.MustCompile(`(?i)^[-–— ]*(?:(?:page|pagina|página|pag|seite|p|стр|страница)\.? ?)?(\d+|[ivx]+)(?: ?(?:/|of|di|de|von|sur|из) ?\d+)?[-–— ]*$`),
	}
})

// takeRunningHeads removes page numbers and running heads, and returns each head once. A running head stands
// apart in a margin, and at the same height on a page nearby with at most its page number changed. A total
// that differs from page to page is therefore none.
func takeRunningHeads(pages []page) (heads []string) {
	type sighting struct {
		form
		page, top int
	}
	margins, seen := make([][]int, len(pages)), map[sighting]bool{}
	topOf := func(i, at int) int { return int(math.Round(pages[i].lines[at].top - pages[i].top)) }
	for i := range pages {
		margins[i] = pages[i].marginLines()
		for _, at := range margins[i] {
			for _, f := range formsOf(pages[i].lines[at].text, i) {
				for leeway := -2; leeway <= 2; leeway++ {
					seen[sighting{f, i, topOf(i, at) + leeway}] = true
				}
			}
		}
	}
	listed := map[string]bool{}
	for i := range pages {
		for _, at := range margins[i] {
			l := &pages[i].lines[at]
			forms := formsOf(l.text, i)
			// Left and right pages may have different heads.
			repeated := slices.IndexFunc(forms, func(f form) bool {
				return slices.ContainsFunc([]int{i - 2, i - 1, i + 1, i + 2}, func(near int) bool { return seen[sighting{f, near, topOf(i, at)}] })
			})
			switch {
			case isPageNumber(l.text, i), repeated >= 0 && compiled().pageNumber.MatchString(l.text):
				l.text = ""
			case repeated >= 0:
				if head := forms[repeated].text; !listed[head] {
					heads, listed[head] = append(heads, head), true
				}
				l.text = ""
			}
		}
		pages[i].lines = slices.DeleteFunc(pages[i].lines, func(l line) bool { return l.text == "" })
	}
	return heads
}

// form is a line with one of its numbers taken as that of its page, which it leads by offset; or with none.
type form struct {
	text   string
	offset int
}

func formsOf(text string, pageIndex int) []form {
	forms := []form{{text: text}}
	for _, at := range compiled().number.FindAllStringIndex(text, maxHeadNumbers) {
		if number, err := strconv.Atoi(text[at[0]:at[1]]); err == nil {
			forms = append(forms, form{text[:at[0]] + "#" + text[at[1]:], number - pageIndex})
		}
	}
	return forms
}

// isPageNumber needs no second page to be sure: the number is the page's own, or a Roman one.
func isPageNumber(text string, pageIndex int) bool {
	match := compiled().pageNumber.FindStringSubmatch(text)
	return match != nil && (match[1] == strconv.Itoa(pageIndex+1) || match[1][0] > '9')
}

// marginLines returns the indexes of the few lines at the top and at the foot that a gap parts from the rest.
func (p page) marginLines() (found []int) {
	byHeight := make([]int, len(p.lines))
	for i := range byHeight {
		byHeight[i] = i
	}
	slices.SortStableFunc(byHeight, func(a, b int) int { return cmp.Compare(p.lines[a].top, p.lines[b].top) })
	margin := marginShare * p.height()
	found = p.setApart(byHeight, func(l *line) bool { return l.bottom < p.top+margin })
	rest := byHeight[len(found):]
	slices.Reverse(rest)
	return slices.Concat(found, p.setApart(rest, func(l *line) bool { return l.top > p.bottom-margin }))
}

// setApart takes lines from the edge inwards, and returns those before the last gap that is clearly wider than the next.
func (p page) setApart(inwards []int, inMargin func(*line) bool) []int {
	gap := func(i int) float64 {
		a, b := &p.lines[inwards[i]], &p.lines[inwards[i+1]]
		return max(a.top, b.top) - min(a.bottom, b.bottom)
	}
	count := 0
	for i := 0; i < min(maxHeadLines, len(inwards)-1) && inMargin(&p.lines[inwards[i]]); i++ {
		size := p.lines[inwards[i]].size
		// In text with double spacing, every line has a gap under it.
		evenlySpaced := i+2 < len(inwards) && math.Abs(gap(i)-gap(i+1)) < size/10
		if gap(i) > 0.7*size && !evenlySpaced {
			count = i + 1
		}
	}
	return inwards[:count]
}
