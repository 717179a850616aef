package office

import (
	"cmp"
	"context"
	"encoding/xml"
	"slices"
	"strconv"
	"strings"

	"github.com/freshet/freshet/internal/extract/file"
	"github.com/freshet/freshet/internal/extract/maintext"
)

// ReadDOCX writes a Word document as it reads with its tracked changes accepted, and then its notes.
func ReadDOCX(ctx context.Context, body []byte, w *file.Writer) error {
	return read(ctx, "DOCX", body, w, func(a *archive) error {
		main, relations, err := a.mainPart()
		styles := map[string]style{}
		for _, part := range targets(relations, "styles") {
			err = cmp.Or(err, a.readStyles(part, styles))
		}
		if err != nil {
			return err
		}
		for _, part := range slices.Concat([]string{main}, targets(relations, "footnotes"), targets(relations, "endnotes")) {
			if err := a.readRuns(part, styles, w.Add); err != nil {
				return err
			}
		}
		for _, part := range slices.Concat(targets(relations, "header"), targets(relations, "footer")) {
			if err := a.readRuns(part, styles, func(b maintext.Block) { w.RunningHead(b.Text) }); err != nil {
				return err
			}
		}
		return nil
	})
}

// ReadPPTX writes the slides of a presentation in the order in which they are shown, each with its notes.
func ReadPPTX(ctx context.Context, body []byte, w *file.Writer) error {
	return read(ctx, "PPTX", body, w, func(a *archive) error {
		main, relations, err := a.mainPart()
		if err != nil {
			return err
		}
		var slides []string
		byID := targetsByID(relations)
		err = a.each(main, func(e xml.StartElement) {
			if slide := related(e, byID); e.Name.Local == "sldId" && slide != "" {
				slides = append(slides, slide)
			}
		})
		for i := 0; err == nil && i < len(slides); i++ {
			w.Section = "slide " + strconv.Itoa(i+1)
			relations, err = a.relations(slides[i])
			for _, part := range append([]string{slides[i]}, targets(relations, "notesSlide")...) {
				err = cmp.Or(err, a.readRuns(part, nil, w.Add))
			}
		}
		return err
	})
}

// style is what a paragraph style makes of its paragraphs.
type style struct {
	kind  maintext.Kind
	level int
}

// readStyles finds headings and lists by the names of their styles, which unlike the ids are English in every edition.
func (a *archive) readStyles(part string, styles map[string]style) error {
	var id string
	return a.each(part, func(e xml.StartElement) {
		switch value := attr(e, "val"); e.Name.Local {
		case "style":
			id = attr(e, "styleId")
		case "lang":
			a.w.Language = cmp.Or(a.w.Language, value)
		case "name":
			name, number, _ := strings.Cut(strings.ToLower(value), " ")
			if level, _ := strconv.Atoi(number); name == "heading" && level > 0 || name == "title" {
				styles[id] = style{maintext.Heading, level}
			} else if name == "list" && (strings.HasPrefix(number, "bullet") || strings.HasPrefix(number, "number")) {
				styles[id] = style{maintext.ListItem, 1}
			}
		}
	})
}

// runs reads the text of WordprocessingML and DrawingML, whose elements differ only in their namespaces.
type runs struct {
	flow
	styles map[string]style
	look
	inText bool
	// isTitle is true within the title of a slide.
	isTitle bool
}

func (a *archive) readRuns(part string, styles map[string]style, add func(maintext.Block)) error {
	r := runs{flow: flow{add: add}, styles: styles}
	return a.walk(part, visitor{start: r.start, end: r.end, text: func(text []byte) {
		if r.inText {
			r.write(string(text), r.look)
		}
	}})
}

func (r *runs) start(e xml.StartElement) bool {
	switch e.Name.Local {
	case "del", "moveFrom", "Fallback", "rPrChange", "pPrChange", "tabs", "tabLst", "rt":
		return false // what was deleted, or is there twice
	case "fld":
		return attr(e, "type") != "slidenum" && !strings.HasPrefix(attr(e, "type"), "datetime")
	case "ph":
		r.isTitle = attr(e, "type") == "title" || attr(e, "type") == "ctrTitle"
	case "p":
		if r.open(); r.isTitle {
			r.style(maintext.Heading, 1)
		}
	case "pStyle":
		if s, found := r.styles[attr(e, "val")]; found {
			r.style(s.kind, s.level)
		}
	case "ilvl":
		if level, _ := strconv.Atoi(attr(e, "val")); r.current().Kind != maintext.Heading {
			r.style(maintext.ListItem, level+1)
		}
	case "numId":
		if attr(e, "val") == "0" && r.current().Kind == maintext.ListItem {
			r.current().Kind = maintext.Paragraph
		}
	case "r":
		r.look = look{}
	case "rPr":
		r.struck = cmp.Or(attr(e, "strike"), "noStrike") != "noStrike"
		r.rise = riseOf(attr(e, "baseline"))
	case "vertAlign":
		r.rise = riseOf(attr(e, "val"))
	case "strike", "dstrike":
		r.struck = r.struck || isOn(e)
	case "vanish":
		r.hidden = isOn(e)
	case "t":
		r.inText = true
	case "tab", "br", "cr":
		r.write(" ", r.current().look)
	case "noBreakHyphen":
		r.write("-", r.look)
	case "tr":
		r.openRow()
	}
	return true
}

func (r *runs) end(name string) {
	switch name {
	case "t":
		r.inText = false
	case "p":
		r.close()
	case "sp":
		r.isTitle = false
	case "tc":
		r.closeCell(1)
	case "tr":
		r.addRow(r.closeRow())
	}
}

func isOn(e xml.StartElement) bool {
	return !slices.Contains([]string{"0", "false", "off"}, attr(e, "val"))
}

// riseOf reads a position such as "superscript", "sub 58%" or "-25000".
func riseOf(position string) int {
	position, _, _ = strings.Cut(position, " ")
	share, _ := strconv.ParseFloat(strings.TrimSuffix(position, "%"), 64)
	switch {
	case share > 0 || strings.HasPrefix(position, "super"):
		return 1
	case share < 0 || strings.HasPrefix(position, "sub"):
		return -1
	}
	return 0
}
