package file

// maxName bounds, in bytes, a value that stands for its record in a path.
const maxName = 80

// Names returns what tells the records of a list apart: their values of the first usual field that
// all have and no two share. It is nil if there is none. A path with a name in it stays the same when
// another record is put before it, and tells the reader of a diff which record has changed.
func Names(records int, field func(record int, name string) string) []string {
	if records == 0 {
		return nil
	}
	// The id of a lone record tells nothing apart, and may be that of the request.
	fields := []string{"name", "title", "label", "sku", "code", "slug", "key", "symbol", "id"}
	if records == 1 {
		fields = fields[:3]
	}
	for _, name := range fields {
		var names []string
		for seen := map[string]bool{}; len(names) < records; {
			value := Plain(field(len(names), name))
			if value == "" || len(value) > maxName || seen[value] {
				break
			}
			names, seen[value] = append(names, value), true
		}
		if len(names) == records {
			return names
		}
	}
	return nil
}
