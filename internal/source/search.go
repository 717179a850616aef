package source

// Phrase is one or more words in a row, in lower case and without accents.
type Phrase struct {
	Words []string
	// Prefix is true if the last word may go on.
	Prefix bool
}

// Search is a parsed full-text query. A document matches if it has a phrase of each clause, and none of Without.
type Search struct {
	Clauses [][]Phrase
	Without []Phrase
}

// IndexEntry is a document as the full-text index takes it: its words, with spaces between them.
type IndexEntry struct {
	Ref
	Page, Title, Text string
	// Listing ranks it below all that are not.
	Listing bool
}

// IndexUpdate is one transaction on the index. Bookmarks say how far the index has got.
type IndexUpdate struct {
	// From must still be the index's bookmark, which To replaces.
	From, To string
	// Clear empties the index first.
	Clear  bool
	Put    []IndexEntry
	Delete []Ref
}

// Found is a document that matches a Search, with its Page.
type Found struct {
	Ref
	Page string
}
