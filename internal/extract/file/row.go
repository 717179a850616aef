package file

// Row says where the values of a printed table's row stand. Its text is the same when a mark goes from Monday to Tuesday.
type Row struct {
	// Key is equal for rows with the same text, under headers that are laid out alike.
	Key     uint64
	Section string
	Cells   []string
	// Columns has one for each of the Cells.
	Columns []Column
	Header  []string
}

// Column counts the headings of a table and the spaces around them, from the left. A value that is aligned
// otherwise than its heading may stand in such a space.
type Column int

// Under returns the column of the heading with an index.
func Under(heading int) Column { return Column(2*heading + 1) }

// IsBetween reports whether the column is a space beside a heading.
func (c Column) IsBetween() bool { return c%2 == 0 }

// IsApartFrom reports whether the two are further apart than a heading is from the space beside it.
func (c Column) IsApartFrom(other Column) bool { return max(c, other)-min(c, other) > 1 }

// In words the column by a header.
func (c Column) In(header []string) string {
	switch i := int(c / 2); {
	case !c.IsBetween():
		return "under " + header[i]
	case i == 0:
		return "before " + header[0]
	case i == len(header):
		return "after " + header[i-1]
	default:
		return "between " + header[i-1] + " and " + header[i]
	}
}
