package source

import "time"

// PageOrder is what a list of pages is sorted by.
type PageOrder string

// The orders. Pages that tie are in the order of their addresses.
const (
	ByAddress      PageOrder = ""
	ByVisit        PageOrder = "visited"
	ByModification PageOrder = "modified"
	BySize         PageOrder = "size"
)

// Rank is the number that places a page in the order: Unix seconds, or bytes.
func (o PageOrder) Rank(p *Page) int64 {
	var date time.Time
	switch o {
	case BySize:
		return p.Size
	case ByVisit:
		date = p.LastVisited
	case ByModification:
		date, _ = p.LastModified()
	}
	if date.IsZero() {
		return 0
	}
	return date.Unix()
}
