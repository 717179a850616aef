package change

import (
	"net/url"
	"path"
	"regexp"
	"strings"
	"unicode"

	"github.com/freshet/freshet/internal/weburl"
)

// Picture identifies a picture on whatever host, and in whatever size and format, it is served.
type Picture struct {
	Name string
	// Version is from a parameter, or a Unix time at the end of the name. It may be "".
	Version string
}

// nameSuffix is what a site adds to a picture's name for each size, or at each release.
var nameSuffix = regexp.MustCompile(`[-_.](\d+x\d+|scaled|[0-9a-f]{8,})$`)

// PictureAt reports false for an address that names no picture.
func PictureAt(address string) (Picture, bool) {
	if !weburl.NamesPicture(address) {
		return Picture{}, false
	}
	file, query, _ := strings.Cut(address, "?")
	if rest, hasHost := strings.CutPrefix(file, "//"); hasHost {
		_, file, _ = strings.Cut(rest, "/")
	}
	parameters, _ := url.ParseQuery(query)
	p := Picture{
		Name:    strings.TrimPrefix(strings.TrimSuffix(file, path.Ext(file)), "/"),
		Version: parameters.Get("v") + parameters.Get("version"),
	}
	// Other digits are a date or a serial number, which a new picture gets.
	switch suffix := nameSuffix.FindStringSubmatch(p.Name); {
	case suffix == nil:
	case strings.ContainsFunc(suffix[1], unicode.IsLetter):
		p.Name = strings.TrimSuffix(p.Name, suffix[0])
	case p.Version == "" && isUnixTime(suffix[1]):
		p.Name, p.Version = strings.TrimSuffix(p.Name, suffix[0]), suffix[1]
	}
	return p, true
}

// embedKey identifies what an embedded element shows.
func embedKey(address string) string {
	if p, isPicture := PictureAt(address); isPicture {
		return p.Name + "?" + p.Version
	}
	return address
}
