package sitemap

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"io"

	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"github.com/freshet/freshet/internal/charset"
)

const (
	maxGzipLayers = 2 // servers are known to compress a .gz file once more
	headLength    = 4096
)

// open returns the text of a body. If unpacking failed, the stream ends in that error.
func open(body []byte) (text io.Reader, isXML bool) {
	body, fault := unpack(body)
	body = charset.Decode(body, "")
	head := bytes.Map(noiseToSpace, body[:min(len(body), headLength)])
	isXML = bytes.HasPrefix(bytes.TrimSpace(head), []byte("<"))
	// Scripts print their warnings ahead of the document.
	if start := bytes.Index(body[:min(len(body), headLength)], []byte("<?xml ")); start >= 0 {
		body, isXML = body[start:], true
	}
	// Noise becomes spaces rather than nothing, so that a run of it counts towards MaxEntryBytes.
	text = transform.NewReader(bytes.NewReader(body), runes.Map(noiseToSpace))
	if fault != nil {
		text = io.MultiReader(text, failing{fault})
	}
	return text, isXML
}

// unpack returns up to MaxBytes of a body's content, and the reason if that is not all of it.
func unpack(body []byte) (content []byte, fault error) {
	for layer := 0; layer < maxGzipLayers && bytes.HasPrefix(body, []byte("\x1f\x8b")); layer++ {
		packed, err := gzip.NewReader(bytes.NewReader(body))
		if err != nil {
			return nil, err
		}
		body, err = io.ReadAll(&allowance{packed, MaxBytes, errTooLarge})
		fault = cmp.Or(fault, err)
	}
	if len(body) > MaxBytes {
		return body[:MaxBytes], errTooLarge
	}
	return body, fault
}

// failing is a reader that only fails.
type failing struct{ err error }

func (f failing) Read([]byte) (int, error) { return 0, f.err }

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
