package testsite

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"fmt"
	"html"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
)

// Reply is a fixed answer. Status defaults to 200, and ContentType to one that fits the path.
//
// A 200 gets an ETag made from its body, unless Header has an ETag or a Last-Modified.
// A request that echoes the reply's validator, whichever it is, gets a 304.
type Reply struct {
	Status      int
	Header      http.Header
	ContentType string
	Body        string
}

func (r Reply) write(w http.ResponseWriter, req *http.Request, tag bool) {
	h := w.Header()
	for name, values := range r.Header {
		for _, value := range values {
			h.Add(name, value)
		}
	}
	h.Set("Content-Type", cmp.Or(r.ContentType, h.Get("Content-Type"), contentType(req.URL.Path)))
	status := cmp.Or(r.Status, http.StatusOK)
	if status == http.StatusOK {
		if tag && h.Get("ETag") == "" && h.Get("Last-Modified") == "" {
			sum := sha256.Sum256([]byte(r.Body))
			h.Set("ETag", fmt.Sprintf(`"%x"`, sum[:8]))
		}
		if unchanged(req.Header, h) {
			w.WriteHeader(http.StatusNotModified)
			return
		}
	}
	if h.Get("Content-Length") == "" {
		h.Set("Content-Length", strconv.Itoa(len(r.Body)))
	}
	w.WriteHeader(status)
	_, _ = io.WriteString(w, r.Body)
}

// unchanged lets If-None-Match override If-Modified-Since (RFC 9110 §13.1.3).
func unchanged(request, reply http.Header) bool {
	if tag := request.Get("If-None-Match"); tag != "" {
		return tag == reply.Get("ETag")
	}
	since := request.Get("If-Modified-Since")
	return since != "" && since == reply.Get("Last-Modified")
}

func contentType(path string) string {
	switch {
	case path == "/robots.txt":
		return "text/plain; charset=utf-8"
	case strings.HasSuffix(path, ".xml"):
		return "application/xml"
	default:
		return "text/html; charset=utf-8"
	}
}

// Page returns a small document: a menu of links, a main part with the title and the HTML given, and a footer.
func Page(title, main string, links ...string) string {
	var menu strings.Builder
	for _, link := range links {
		fmt.Fprintf(&menu, `<li><a href="%[1]s">%[1]s</a></li>`, html.EscapeString(link))
	}
	return fmt.Sprintf(`<!doctype html>
<html lang="en">
<head><meta charset="utf-8"><title>%[1]s</title></head>
<body>
<header><nav><ul>%[2]s</ul></nav></header>
<main>
<h1>%[1]s</h1>
%[3]s
</main>
<footer><p>Published by the Example Office. All rights reserved.</p></footer>
</body>
</html>
`, html.EscapeString(title), menu.String(), main)
}

// recorder notes a request's status before the client can see it.
type recorder struct {
	http.ResponseWriter
	site    *Site
	request *Request
}

func (r *recorder) note(status int) {
	r.site.edit(func() { r.request.Status = cmp.Or(r.request.Status, status) })
}

func (r *recorder) WriteHeader(status int) {
	r.note(status)
	r.ResponseWriter.WriteHeader(status)
}

func (r *recorder) Write(p []byte) (int, error) {
	r.note(http.StatusOK)
	return r.ResponseWriter.Write(p)
}

func (r *recorder) Flush() {
	r.note(http.StatusOK)
	_ = http.NewResponseController(r.ResponseWriter).Flush()
}

func (r *recorder) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	return http.NewResponseController(r.ResponseWriter).Hijack()
}
