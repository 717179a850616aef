package fetch

import (
	"bytes"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"

	"github.com/freshet/freshet/internal/testkit/testsite"
)

// pack compresses text with each of the named formats in turn.
func pack(text, formats string) string {
	for format := range strings.FieldsSeq(formats) {
		var out bytes.Buffer
		var w io.WriteCloser
		switch format {
		case "gzip":
			w = gzip.NewWriter(&out)
		case "zlib":
			w = zlib.NewWriter(&out)
		case "deflate":
			w, _ = flate.NewWriter(&out, flate.BestSpeed)
		case "br":
			w = brotli.NewWriterLevel(&out, 2)
		case "zstd":
			w, _ = zstd.NewWriter(&out, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<17))
		}
		_, _ = io.WriteString(w, text)
		_ = w.Close()
		text = out.String()
	}
	return text
}

func encoded(label, body string) testsite.Reply {
	return testsite.Reply{Header: http.Header{"Content-Encoding": strings.Split(label, "\n")}, Body: body}
}

// read decodes a 200 of unknown length without a network.
func read(p *pools, label string, body io.Reader, req Request) ([]byte, error) {
	in := &http.Response{Header: encoded(label, "").Header, Body: io.NopCloser(body), ContentLength: -1}
	resp := &Response{Status: http.StatusOK}
	_, err := p.readBody(in, &req, resp)
	return resp.Body, err
}

func TestEncodings(t *testing.T) {
	r := newRig(t, nil)
	var peers []string
	for _, text := range []string{"", "User-agent: *\nDisallow: /private\n", strings.Repeat("citt\xe0 ", 20_000)} {
		for _, c := range [][2]string{
			{"gzip", "gzip"}, {"deflate", "zlib"}, {"deflate", "deflate"}, {"br", "br"}, {"zstd", "zstd"},
			{" X-GZip ", "gzip"}, {"identity, gzip,", "gzip"}, {"none", ""}, {"UTF-8", ""},
			{"gzip, br", "gzip br"}, {"gzip\ngzip", "gzip gzip"}, {"gzip, gzip", "gzip"}, {"br\nbr", "br"},
			{"gzip", ""}, {"br", ""}, {"deflate", "gzip"}, {"br", "gzip"}, {"gzip", "zlib"}, {"gzip", "zstd"},
		} {
			r.Handle("/", func(w http.ResponseWriter, req *http.Request) {
				peers = append(peers, req.RemoteAddr)
				w.Header()["Content-Encoding"] = strings.Split(c[0], "\n")
				_, _ = io.WriteString(w, pack(text, c[1]))
			})
			equal(t, c[1]+" labelled "+c[0], string(r.get("/", Request{}).Body), text)
		}
	}
	equal(t, "the last connection", peers[len(peers)-1], peers[0])

	archive := pack("<urlset/>", "gzip")
	for _, c := range [][3]string{
		{"gzip", pack("a", "gzip") + pack("b", "gzip") + "\n<!-- cached -->", "ab"},
		{"gzip, gzip", pack("\x00\x01", "gzip"), "\x00\x01"},
		{"", archive, archive},
		{"gzip", pack(archive, "gzip"), archive},
	} {
		r.Serve("/", encoded(c[0], c[1]))
		equal(t, "body", string(r.get("/", Request{}).Body), c[2])
	}
}

func TestUndecodableBodies(t *testing.T) {
	r := newRig(t, nil)
	corrupt := []byte(pack("some text", "gzip"))
	corrupt[len(corrupt)-5]++
	for _, c := range [][2]string{
		{"gzip", string(corrupt)}, {"gzip", "\x00\x01\x02"}, {"br", "\xff\xff\x00\x01"}, {"compress", "\x1f\x9d"},
		{"gzip, gzip, gzip, gzip", pack("a", "gzip gzip gzip gzip")},
		{"zstd", zstdMagic + "\x00\x88\x09\x00\x00a"}, // asks for a window of 128 MB
	} {
		r.Serve("/", encoded(c[0], c[1]))
		r.fails("/", Request{}, Broken)
	}
}

func TestCutBodiesNeverPassAndSpoilNoDecoder(t *testing.T) {
	var p pools
	text := testsite.Page("Fees", "<p>Open on Monday</p>")
	for format, label := range map[string]string{"gzip": "gzip", "zlib": "deflate", "deflate": "deflate", "br": "br", "zstd": "zstd"} {
		packed := pack(text, format)
		for n := 8; n < len(packed); n++ {
			if got, err := read(&p, label, strings.NewReader(packed[:n]), Request{MaxBytes: 1e6}); err == nil && string(got) != text {
				t.Errorf("%s cut at %d of %d passed as %q", format, n, len(packed), got)
			}
			if got, err := read(&p, label, strings.NewReader(packed), Request{MaxBytes: 1e6}); err != nil || string(got) != text {
				t.Fatalf("%s after a cut at %d: %v", format, n, err)
			}
		}
	}
}

func TestLimitIsExact(t *testing.T) {
	r := newRig(t, nil)
	for _, size := range []int{2, headBytes, scratchBytes, 100_000} {
		text := strings.Repeat("ab", size/2)
		for _, format := range []string{"", "gzip", "deflate", "br", "zstd"} {
			r.Serve("/", encoded(format, pack(text, format)))
			equal(t, "at the limit", string(r.get("/", Request{MaxBytes: int64(size)}).Body), text)
			equal(t, "truncated", string(r.get("/", Request{MaxBytes: int64(size - 1), Truncate: true}).Body), text[:size-1])
			r.fails("/", Request{MaxBytes: int64(size - 1)}, TooLarge)
		}
	}
}

// endless sends start, then piece until the client leaves.
func endless(label, start, piece string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", label)
		for _, err := io.WriteString(w, start); err == nil; {
			_, err = io.WriteString(w, piece)
		}
	}
}

func TestBombsAndEndlessBodies(t *testing.T) {
	r := newRig(t, nil)
	zeros := strings.Repeat("\x00", 4<<20)
	emptyBlocks := strings.Repeat("\x00\x00\x00\xff\xff", 20_000)
	gzipHeader := pack("", "gzip")[:10]
	for _, h := range []http.HandlerFunc{
		endless("", "", "more text "),
		endless("gzip", "", pack(zeros, "gzip")),
		endless("zstd", "", pack(zeros, "zstd")),
		endless("br", pack(zeros, "br"), "\x00"),
		endless("gzip", gzipHeader, emptyBlocks),
		endless("gzip", "", pack("", "gzip")),
		endless("gzip, gzip", pack(gzipHeader, "gzip"), pack(emptyBlocks, "gzip")),
	} {
		r.Handle("/", h)
		r.fails("/", Request{MaxBytes: 100_000}, TooLarge)
	}
	if _, received := r.session.Totals(); received > 1e6 {
		t.Errorf("read %d bytes", received)
	}
}

func TestAcceptComesBeforeTheLimitAndTheDownload(t *testing.T) {
	r := newRig(t, nil)
	r.Serve("/", testsite.Reply{ContentType: "application/pdf", Body: "%PDF" + strings.Repeat("x", 1e6)})
	resp := r.get("/", Request{MaxBytes: 10, Accept: func(resp *Response, head []byte) bool {
		equal(t, "type", resp.Header.Get("Content-Type"), "application/pdf")
		equal(t, "head", string(head), "%PDF"+strings.Repeat("x", headBytes-4))
		return false
	}})
	if _, received := r.session.Totals(); !resp.Declined || resp.Body != nil || received != headBytes {
		t.Errorf("declined: %t, with %d bytes kept and %d read", resp.Declined, len(resp.Body), received)
	}
	yes := func(*Response, []byte) bool { return true }
	equal(t, "size", r.fails("/", Request{MaxBytes: 10, Accept: yes}, TooLarge).Size, 1e6+4)
	equal(t, "length", len(r.get("/", Request{Accept: yes}).Body), 1e6+4)
}

func FuzzDecode(f *testing.F) {
	for _, format := range []string{"", "gzip", "deflate", "br", "zstd", "gzip br"} {
		f.Add(format, pack("some text, some text", format))
	}
	var p pools
	f.Fuzz(func(t *testing.T, label, body string) {
		if got, _ := read(&p, label, strings.NewReader(body), Request{MaxBytes: 5000}); len(got) > 5000 {
			t.Errorf("kept %d bytes", len(got))
		}
	})
}
