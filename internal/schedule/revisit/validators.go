package revisit

import (
	"strconv"
	"strings"
	"time"

	"github.com/freshet/freshet/internal/source"
)

const (
	// downloadEvery is how often a page is fetched without validators, and how long a site's validators are ignored
	// after a wrong 304.
	downloadEvery = 30 * day
	// auditAfter is how long a page must have been believed for a download to test its site's validators.
	auditAfter = 36 * time.Hour
)

// NeedsDownload reports whether it is time to fetch a page without validators, in case they lie.
func NeedsDownload(page *source.Page, now time.Time) bool {
	return !page.LastDownloaded.IsZero() && now.Sub(page.LastDownloaded) > downloadEvery
}

// Distrusts reports whether a site's validators have lied too recently to be used.
func Distrusts(lied, now time.Time) bool { return !lied.IsZero() && now.Sub(lied) < downloadEvery }

// WorthAudit reports whether downloading a page could show that its site's validators lie.
func WorthAudit(page *source.Page, c *source.Copy, now time.Time) bool {
	return c.Stored() && c.FileType == source.HTMLType && c.ETag+c.LastModified != "" &&
		now.Sub(page.LastDownloaded) > auditAfter && !fromFile(c.ETag, c.LastModified)
}

// fromFile reports whether an ETag holds its file's time, as those of nginx (in seconds) and Apache (in microseconds) do.
// Such a body is the file itself, and no template can change behind it.
func fromFile(etag, lastModified string) bool {
	date, err := time.Parse(time.RFC1123, lastModified)
	if err != nil {
		return false
	}
	for part := range strings.SplitSeq(strings.Trim(etag, `W/"`), "-") {
		if n, err := strconv.ParseInt(part, 16, 64); err == nil && (n == date.Unix() || n/1e6 == date.Unix()) {
			return true
		}
	}
	return false
}
