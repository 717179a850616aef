// Package maintext cuts a page into blocks of text and tells its main content from what surrounds it.
package maintext

import (
	"strings"
	"unicode"
)

// Kind says how a block reads.
type Kind uint8

// The kinds of block.
const (
	Paragraph Kind = iota
	Heading
	ListItem
	TableRow // cells are joined by " | "
	Preformatted
	// Embed is a picture, a frame or a form. Its Text names it, and its one link is its address.
	Embed
	// Line is a line of text or a value in a file. Its position is part of what it says.
	Line
	// Printed is a Line that was put together from those of a PDF, where a hyphen may be the typesetter's.
	Printed
)

// Block is a run of text that a reader sees as one line or paragraph.
type Block struct {
	// Text has its white space collapsed, except in a Preformatted block. What is struck out is ~~marked~~.
	Text string
	// Links are the targets of the links in the block, as absolute addresses without fragments.
	Links []string
	// Entry is the address of the page that the block's card or list entry presents, or "".
	Entry string
	// Section names the part of a file that the block is in, such as "page 12". A diff shows it, and it is not compared.
	Section string
	// Hash identifies Text, and so the same block on other pages. It is stored, so it must stay stable.
	Hash uint64
	// Place identifies where the block stands: the markup and the subheading of the nearest division
	// around it. It is stored too. In a file it identifies the field, the row, or how the line begins.
	Place uint64
	// Unit numbers the card, list entry or post that the block belongs to; 0 outside any.
	Unit int32
	// Division is the element of the page tree that sets the block apart from the rest of the layout.
	Division int32
	// First and Last are the nodes of the page tree where the block's text starts and ends.
	First, Last int32
	Zone        Zone
	Kind        Kind
	// Level is a heading's rank or a list item's depth, from 1.
	Level uint8
	// Main is true for main content, judged from this page alone.
	Main bool
	// Inside is true for what stands within the content's part of the page, main or not.
	Inside bool
	// Ordered is true in a numbered list.
	Ordered bool
	// IsLink is true if most of the text is that of links or buttons.
	IsLink bool
}

// HasPrice reports whether the block's text has both a digit and the sign of a currency.
func (b *Block) HasPrice() bool {
	return strings.ContainsFunc(b.Text, isCurrencySign) && strings.ContainsFunc(b.Text, unicode.IsDigit)
}

func isCurrencySign(r rune) bool {
	// Most letters lie between the yen sign and the dram, and are spared the table.
	return r == '$' || r >= '¢' && (r <= '¥' || r >= '֏' && unicode.Is(unicode.Sc, r))
}

// Render returns the plain text of the blocks, one a line, with list items marked "- ".
func Render(blocks []Block) string { return render(blocks, false) }

// RenderMain is Render for the main blocks alone.
func RenderMain(blocks []Block) string { return render(blocks, true) }

func render(blocks []Block, mainOnly bool) string {
	size := 0
	for i := range blocks {
		if mainOnly && !blocks[i].Main {
			continue
		}
		size += len(blocks[i].Text) + 1
		if blocks[i].Kind == ListItem {
			size += 2 * max(int(blocks[i].Level), 1)
		}
	}
	var text strings.Builder
	text.Grow(size)
	separator := ""
	for i := range blocks {
		if mainOnly && !blocks[i].Main {
			continue
		}
		text.WriteString(separator)
		separator = "\n"
		if blocks[i].Kind == ListItem {
			for range int(blocks[i].Level) - 1 {
				text.WriteString("  ")
			}
			text.WriteString("- ")
		}
		text.WriteString(blocks[i].Text)
	}
	return text.String()
}

// MainOnly returns the main blocks, in a new slice.
func MainOnly(blocks []Block) []Block {
	count := 0
	for i := range blocks {
		if blocks[i].Main {
			count++
		}
	}
	main := make([]Block, 0, count)
	for i := range blocks {
		if blocks[i].Main {
			main = append(main, blocks[i])
		}
	}
	return main
}
