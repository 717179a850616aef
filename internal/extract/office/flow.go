package office

import (
	"strings"

	"github.com/freshet/freshet/internal/extract/file"
	"github.com/freshet/freshet/internal/extract/maintext"
	"github.com/freshet/freshet/internal/extract/sheet"
)

// flow gathers paragraphs and the rows of tables, as all the formats have them.
type flow struct {
	add func(maintext.Block)
	// paragraphs are those that are open: a text box or a note stands inside another.
	paragraphs []*paragraph
	// rows counts the open rows. A table in a cell is part of that cell.
	rows  int
	cells []string
	cell  strings.Builder
	// rowSize stops a cell from being repeated far past the limit of text.
	rowSize int
}

type paragraph struct {
	maintext.Block
	marked
}

// marked is a text that shows what is struck out or raised in it, as a page's does.
type marked struct {
	text []byte
	// look is that of its end.
	look
}

const struckMark = "~~"

func (m *marked) write(text string, l look) {
	if l.hidden {
		return
	}
	if l.struck != m.struck {
		m.text = append(m.text, struckMark...)
	}
	if l.rise != m.rise {
		m.text = append(m.text, file.Between(string(m.text[max(len(m.text)-2, 0):]), text, m.rise, l.rise)...)
	}
	m.text, m.look = append(m.text, text...), l
}

// end returns the text, with its last mark closed.
func (m *marked) end() string {
	m.write("", look{})
	return string(m.text)
}

// look is what a run's style adds to its meaning.
type look struct {
	struck, hidden bool
	// rise is as for file.Between.
	rise int
}

func (f *flow) open() {
	f.paragraphs = append(f.paragraphs, &paragraph{Block: maintext.Block{Ordered: true}})
}

// current returns the innermost open paragraph. What is written outside any is lost.
func (f *flow) current() *paragraph {
	if len(f.paragraphs) == 0 {
		return &paragraph{}
	}
	return f.paragraphs[len(f.paragraphs)-1]
}

func (f *flow) write(text string, l look) { f.current().write(text, l) }

func (f *flow) style(kind maintext.Kind, level int) {
	p := f.current()
	p.Kind, p.Level = kind, uint8(min(max(level, 1), 9))
}

func (f *flow) close() {
	p := f.current()
	f.paragraphs = f.paragraphs[:max(len(f.paragraphs)-1, 0)]
	if p.Text = p.end(); f.rows > 0 {
		f.cell.WriteString(p.Text + " ")
	} else {
		f.add(p.Block)
	}
}

func (f *flow) openRow() { f.rows++ }

// closeCell adds a cell to its row, as many times as it is repeated.
func (f *flow) closeCell(times int) {
	if f.rows == 1 {
		for text := file.Plain(f.cell.String()); times > 0 && len(f.cells) < sheet.MaxColumns && f.rowSize <= int(file.MaxText); times-- {
			f.cells, f.rowSize = append(f.cells, text), f.rowSize+len(text)
		}
		f.cell.Reset()
	}
}

// closeRow returns the cells of an outermost row, up to the last that has text.
func (f *flow) closeRow() (cells []string) {
	if f.rows = max(f.rows-1, 0); f.rows == 0 {
		cells, f.cells, f.rowSize = f.cells, nil, 0
	}
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}

func (f *flow) addRow(cells []string) {
	f.add(maintext.Block{Text: strings.Join(cells, " | "), Kind: maintext.TableRow})
}
