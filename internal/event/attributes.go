package event

import "strings"

// The attributes that all formats share.
const (
	Title      = "title"
	Summary    = "summary"
	ObjectURL  = "objecturl"
	Author     = "author"
	Categories = "categories"
	Language   = "language"
	ImageURL   = "imageurl"
	Published  = "published"
	Latitude   = "latitude"
	Longitude  = "longitude"
	PageType   = "pagetype"
)

// Attributes are the named values that were extracted from a page or an item. Of several prices,
// the lowest comes first.
type Attributes map[string][]string

// Add appends a value to a name, unless the value is empty.
func (a Attributes) Add(name, value string) {
	if value != "" {
		a[name] = append(a[name], value)
	}
}

// First returns the first value of a name, or "".
func (a Attributes) First(name string) string {
	if values := a[name]; len(values) > 0 {
		return values[0]
	}
	return ""
}

// FlatName keeps what CloudEvents allows of a name: "offers.priceCurrency" becomes "offerspricecurrency".
func FlatName(name string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r >= 'a' && r <= 'z', r >= '0' && r <= '9':
			return r
		case r >= 'A' && r <= 'Z':
			return r - 'A' + 'a'
		}
		return -1
	}, name)
}

// AttributeName is the FlatName of an extracted property, with "prop" before one that the envelope uses.
func AttributeName(property string) string {
	name := FlatName(property)
	if Reserved(name) {
		return "prop" + name
	}
	return name
}

// Reserved reports whether a name belongs to the envelope of an event.
func Reserved(name string) bool {
	switch name {
	case "id", "source", "specversion", "type", "time", "subject", "datacontenttype", "dataschema", "data", "database64",
		"sequence", "sourcename", "pageid", "itemid", "revision", "kind", "format", "baseline", "org", "subscription", "truncated",
		"movedto", "movedfrom", "returned":
		return true
	}
	return strings.HasPrefix(name, "freshet")
}

// Availabilities are the values of offersavailability: schema.org's constants.
var Availabilities = []string{
	"InStock", "OutOfStock", "SoldOut", "PreOrder", "PreSale", "BackOrder", "Discontinued",
	"LimitedAvailability", "InStoreOnly", "OnlineOnly", "MadeToOrder", "Reserved",
}
