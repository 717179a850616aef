// Package maintext cuts a page into blocks of text and tells its main content from what surrounds it.
package maintext

// Kind says how a block reads.
type Kind uint8

// The kinds of block.
const (
	Paragraph Kind = iota
	Heading
	ListItem
	TableRow // cells are joined by " | "
	Preformatted
)

// Block is a run of text that a reader sees as one line or paragraph.
type Block struct {
	// Text has its white space collapsed, except in a Preformatted block.
	Text string
	// Links are the targets of the links in the block, as absolute addresses without fragments.
	Links []string
	// Hash identifies Text, and so the same block on other pages. It is stored, so it must stay stable.
	Hash uint64
	// Unit numbers the card, list entry or post that the block belongs to; 0 outside any.
	Unit int32
	// Node is the element of the page tree that holds the block.
	Node int32
	Kind Kind
	// Level is a heading's rank or a list item's depth, from 1.
	Level uint8
	// Main is true for main content, judged from this page alone.
	Main bool
}
