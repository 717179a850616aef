package sitemap

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"io"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"
)

const (
	maxGzipLayers = 2 // servers are known to compress a .gz file once more
	headLength    = 4096
)

// open returns body as a stream of clean UTF-8, so that a bomb is never unpacked whole.
func open(body []byte) (text io.Reader, isXML bool, err error) {
	raw := bufio.NewReader(&allowance{bytes.NewReader(body), MaxBytes, errTooLarge})
	head := peek(raw)
	for layer := 0; layer < maxGzipLayers && bytes.HasPrefix(head, []byte("\x1f\x8b")); layer++ {
		unpacked, err := gzip.NewReader(raw)
		if err != nil {
			return nil, false, notSitemap(err)
		}
		raw = bufio.NewReader(&allowance{unpacked, MaxBytes, errTooLarge})
		head = peek(raw)
	}

	decoder := unicode.BOMOverride(encodingOf(head).NewDecoder())
	// Noise becomes spaces rather than nothing, so that a run of it counts towards MaxEntryBytes.
	clean := bufio.NewReader(transform.NewReader(raw, transform.Chain(decoder, runes.Map(noiseToSpace))))
	head = peek(clean)
	// Scripts print their warnings ahead of the document.
	if start := bytes.Index(head, []byte("<?xml ")); start >= 0 {
		_, err = clean.Discard(start)
		return clean, true, err
	}
	return clean, bytes.HasPrefix(bytes.TrimSpace(head), []byte("<")), nil
}

// peek returns the first bytes of a stream. A fault within them can be ignored: each of the
// readers here repeats it once the bytes before it have been read.
func peek(stream *bufio.Reader) []byte {
	head, _ := stream.Peek(headLength)
	return head
}

// encodingOf finds the encoding of a body that has no byte order mark (XML 1.0, appendix F).
func encodingOf(head []byte) encoding.Encoding {
	switch {
	case len(head) > 1 && head[0] != 0 && head[1] == 0:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case len(head) > 1 && head[0] == 0 && head[1] != 0:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	_, declaration, _ := strings.Cut(string(head), "<?xml ")
	declaration, _, _ = strings.Cut(declaration, "?>")
	_, label, _ := strings.Cut(declaration, "encoding")
	words := strings.FieldsFunc(label, func(r rune) bool { return r <= ' ' || r == '=' || r == '"' || r == '\'' })
	// A declaration of UTF-16 that could be read as ASCII is wrong.
	if len(words) > 0 && !strings.HasPrefix(strings.ToLower(words[0]), "utf") {
		if declared, err := htmlindex.Get(words[0]); err == nil {
			return declared
		}
	}
	return unicode.UTF8
}

// noiseToSpace blanks stray byte order marks and the characters that would stop an XML parser.
func noiseToSpace(r rune) rune {
	switch {
	case r == '\r': // alone, it ends a line too
		return '\n'
	case r < ' ' && r != '\n' && r != '\t', r == 0xFEFF, r == 0xFFFE, r == 0xFFFF:
		return ' '
	}
	return r
}

// allowance is a reader that fails with exceeded, rather than ending, when its bytes run out.
type allowance struct {
	source   io.Reader
	left     int
	exceeded error
}

func (a *allowance) Read(p []byte) (int, error) {
	if a.left < 0 {
		return 0, a.exceeded
	}
	// One byte more than is left tells a stream that is too long from one that just fits.
	n, err := a.source.Read(p[:min(len(p), a.left+1)])
	if a.left -= n; a.left < 0 {
		return n - 1, a.exceeded
	}
	return n, err
}
