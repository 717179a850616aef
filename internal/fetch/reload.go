package fetch

import (
	"bytes"
	"html"
	"net/http"
	"regexp"

	"github.com/freshet/freshet/internal/weburl"
)

// maxReloadBytes is the most that a page has whose only point is to be loaded again, or to lead on.
const maxReloadBytes = 4 << 10

var (
	metaRefresh = regexp.MustCompile(`(?i)<meta\s[^>]*http-equiv\s*=\s*["']?refresh[^>]*>`)
	metaContent = regexp.MustCompile(`(?i)content\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))`)
	soonRefresh = regexp.MustCompile(`(?i)^\s*[0-5](?:\.\d*)?\s*(?:[;,]\s*(?:url\s*=\s*)?['"]?([^'"]*)['"]?\s*)?$`)
)

// reloadsForCookie reports whether a small page sets a cookie and asks, without a script, to be loaded again.
func reloadsForCookie(r *Response) bool {
	if len(r.Header["Set-Cookie"]) == 0 {
		return false
	}
	target, refreshes := r.refresh()
	return refreshes && target.Key() == r.URL.Key()
}

// Forwards returns the other address to which a small page sends every visitor within seconds, as static hosts redirect.
func (r *Response) Forwards() (weburl.URL, bool) {
	target, refreshes := r.refresh()
	return target, refreshes && target.Key() != r.URL.Key() && !bytes.Contains(bytes.ToLower(r.Body), []byte("<noscript"))
}

func (r *Response) refresh() (weburl.URL, bool) {
	if r.Status != http.StatusOK || r.Size() > maxReloadBytes {
		return weburl.URL{}, false
	}
	refresh := r.Header.Get("Refresh")
	if content := metaContent.FindSubmatch(metaRefresh.Find(r.Body)); content != nil {
		refresh = html.UnescapeString(string(bytes.Join(content[1:], nil)))
	}
	parts := soonRefresh.FindStringSubmatch(refresh)
	if parts == nil {
		return weburl.URL{}, false
	}
	target, err := r.URL.Resolve(parts[1])
	return target, err == nil
}
