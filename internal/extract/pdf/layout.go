package pdf

import (
	"slices"

	"github.com/klippa-app/go-pdfium/structs"
)

// maxStacks bounds the stacks of lines that are put in order, which takes time by their square.
const maxStacks = 400

// box is a rectangle, in points. Its y grows downwards.
type box struct{ left, top, right, bottom float64 }

func boxOf(r structs.FPDF_FS_RECTF) box {
	return box{float64(r.Left), -float64(r.Top), float64(r.Right), -float64(r.Bottom)}
}

func (b box) width() float64  { return b.right - b.left }
func (b box) height() float64 { return b.bottom - b.top }

func (b box) union(c box) box {
	return box{min(b.left, c.left), min(b.top, c.top), max(b.right, c.right), max(b.bottom, c.bottom)}
}

// sharesColumn reports whether one box is over or under the other, at least in part.
func (b box) sharesColumn(c box) bool { return b.left < c.right && c.left < b.right }

// turned returns the box after some quarter turns anticlockwise.
func (b box) turned(quarters int) box {
	for range quarters {
		b = box{b.top, -b.right, b.bottom, -b.left}
	}
	return b
}

// line is a line on a page that is held upright.
type line struct {
	text string
	box
	// size is the height of its characters.
	size float64
	// column is the box of the lines that stand close above and below it.
	column box
	// cells are its parts, from the left. They are known only in and around a table.
	cells []cell
}

type page struct {
	box
	// lines are in reading order.
	lines    []line
	pictures uint64
}

func (p page) size() (bytes int) {
	for _, l := range p.lines {
		bytes += len(l.text)
	}
	return bytes
}

// follows reports whether a line stands right under another, with no room for a third between them.
func (l *line) follows(above *line) bool {
	size := min(l.size, above.size)
	return l.sharesColumn(above.box) && l.top > above.top+size/2 && l.top < above.bottom+size
}

// inReadingOrder keeps the order of drawing, which follows the columns, except that nothing comes before
// what stands above it: programs draw footers first, and an editor draws a corrected line last.
func inReadingOrder(drawn []line) (lines []line) {
	stacks := stacksOf(drawn)
	if len(stacks) > maxStacks {
		return slices.Concat(stacks...)
	}
	placed := make([]bool, len(stacks))
	var place func(i int)
	place = func(i int) {
		placed[i] = true
		own := stacks[i][0].column
		for j, other := range stacks {
			if above := other[0].column; !placed[j] && above.sharesColumn(own) && above.bottom < own.top+stacks[i][0].size/2 && above.top < own.top {
				place(j)
			}
		}
		lines = append(lines, stacks[i]...)
	}
	for i := range stacks {
		if !placed[i] {
			place(i)
		}
	}
	return lines
}

// stacksOf groups the lines that were drawn one under the other, and tells each its column.
func stacksOf(drawn []line) (stacks [][]line) {
	for _, l := range drawn {
		switch n := len(stacks) - 1; {
		case l.text == "":
		case n >= 0 && l.follows(&stacks[n][len(stacks[n])-1]):
			stacks[n] = append(stacks[n], l)
		default:
			stacks = append(stacks, []line{l})
		}
	}
	for _, stack := range stacks {
		column := stack[0].box
		for _, l := range stack {
			column = column.union(l.box)
		}
		for i := range stack {
			stack[i].column = column
		}
	}
	return stacks
}
