package fetch

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
)

const (
	acceptEncoding = "gzip, deflate, br, zstd"
	maxCodings     = 3
	// maxZstdWindow is the limit for HTTP (RFC 9659 §3). Brotli's format stops at 16 MB, and deflate's at 32 KB.
	maxZstdWindow = 8 << 20
	sniffBytes    = 256
	// maxTrailingBytes is how much is read past the end of compressed data, to keep the connection.
	maxTrailingBytes = 4096

	gzipMagic = "\x1f\x8b"
	zstdMagic = "\x28\xb5\x2f\xfd"
)

type coding int

const (
	identity coding = iota
	gzipCoding
	zlibCoding
	deflateCoding
	brotliCoding
	zstdCoding
	codingCount
)

// pools keeps buffers and decoders between requests.
type pools struct {
	scratch sync.Pool
	layers  [codingCount]sync.Pool
	inputs  sync.Pool
}

// parseCodings lists the codings that a response claims, in the order in which they were applied.
func parseCodings(labels []string) ([]coding, error) {
	var codings []coding
	for _, line := range labels {
		for label := range strings.FieldsFuncSeq(strings.ToLower(line), func(r rune) bool { return strings.ContainsRune(",; \t\"'", r) }) {
			// Any other label is a server's slip, such as "none" or "utf-8".
			switch strings.TrimPrefix(label, "x-") {
			case "gzip":
				codings = append(codings, gzipCoding)
			case "deflate":
				codings = append(codings, deflateCoding)
			case "br", "brotli":
				codings = append(codings, brotliCoding)
			case "zstd":
				codings = append(codings, zstdCoding)
			case "compress", "dcb", "dcz", "aes128gcm", "exi", "pack200-gzip":
				return nil, fmt.Errorf("it uses the encoding %q, which was not asked for", label)
			}
		}
	}
	if len(codings) > maxCodings {
		return nil, fmt.Errorf("it is compressed more than the limit of %d times", maxCodings)
	}
	return codings, nil
}

// sniff weighs a label against the first bytes of the body.
func sniff(claimed coding, head []byte) coding {
	switch {
	case bytes.HasPrefix(head, []byte(gzipMagic)):
		return gzipCoding
	case bytes.HasPrefix(head, []byte(zstdMagic)):
		return zstdCoding
	case len(head) == 0 || isText(head):
		return identity
	case isZlib(head) && claimed != brotliCoding:
		return zlibCoding
	default:
		// Brotli and bare deflate have no signature. For the others, the decoder reports the fault.
		return claimed
	}
}

// isZlib checks the header of RFC 1950 §2.2.
func isZlib(head []byte) bool {
	return len(head) >= 2 && head[0]&0x8f == 8 && (int(head[0])<<8|int(head[1]))%31 == 0
}

// isText reports whether head cannot be compressed data, which soon holds a control character.
func isText(head []byte) bool {
	hasControl := slices.ContainsFunc(head, func(b byte) bool { return b < ' ' && b != '\t' && b != '\n' && b != '\r' })
	// One printable byte can be a whole, empty Brotli stream.
	return !hasControl && len(head) > 1 && (len(head) == sniffBytes || utf8.Valid(head))
}

// decoder undoes the content codings of one body.
type decoder struct {
	pools   *pools
	body    *meter
	decodes bool
	inputs  []*bufio.Reader
	layers  []*layer
}

// open puts a decoder in front of d.body for each coding that the labels and the bytes agree on.
func (d *decoder) open(labels []string) error {
	codings, err := parseCodings(labels)
	if err != nil {
		return err
	}
	for _, claimed := range slices.Backward(codings) {
		in, _ := d.pools.inputs.Get().(*bufio.Reader)
		if in == nil {
			in = bufio.NewReaderSize(nil, 16<<10)
		}
		in.Reset(d.body)
		d.inputs = append(d.inputs, in)
		d.body = &meter{r: in, limit: d.body.limit}

		head, _ := in.Peek(sniffBytes) // The meter below repeats any error.
		c := sniff(claimed, head)
		// A doubled label has nothing left to undo, even if the content is not text.
		doubled := d.decodes && c == gzipCoding && !bytes.HasPrefix(head, []byte(gzipMagic))
		if c == identity || doubled {
			continue
		}
		l, _ := d.pools.layers[c].Get().(*layer)
		if l == nil {
			l = &layer{coding: c}
		}
		if err := l.reset(in); err != nil {
			return err
		}
		d.layers = append(d.layers, l)
		d.body.r, d.decodes = l, true
	}
	return nil
}

func (d *decoder) release() {
	for _, l := range d.layers {
		d.pools.layers[l.coding].Put(l)
	}
	for _, in := range d.inputs {
		in.Reset(nil)
		d.pools.inputs.Put(in)
	}
}

// layer is a reusable decompressor.
type layer struct {
	coding coding
	in     *bufio.Reader
	out    io.Reader
}

func (l *layer) reset(in *bufio.Reader) (err error) {
	l.in = in
	switch out := l.out.(type) {
	case nil:
		l.out, err = newDecompressor(l.coding, in)
	case *gzip.Reader:
		err = out.Reset(in)
	case *zstd.Decoder:
		err = out.Reset(in)
	case *brotli.Reader:
		err = out.Reset(in)
	case flate.Resetter:
		err = out.Reset(in, nil)
	}
	if z, ok := l.out.(*gzip.Reader); ok && err == nil {
		z.Multistream(false)
	}
	return err
}

func newDecompressor(c coding, in *bufio.Reader) (io.Reader, error) {
	switch c {
	case gzipCoding:
		return gzip.NewReader(in)
	case zlibCoding:
		return zlib.NewReader(in)
	case brotliCoding:
		return brotli.NewReader(in), nil
	case zstdCoding:
		// With a concurrency of 1 the decoder starts no goroutine, so it needs no Close.
		return zstd.NewReader(in, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
	default:
		return flate.NewReader(in), nil
	}
}

// Read goes on to a further gzip member (RFC 1952 §2.2) and, like browsers, ignores other trailing bytes.
func (l *layer) Read(p []byte) (int, error) {
	n, err := l.out.Read(p)
	if err != io.EOF {
		return n, err
	}
	if next, _ := l.in.Peek(2); l.coding == gzipCoding && string(next) == gzipMagic {
		return n, l.reset(l.in)
	}
	_, _ = l.in.Discard(maxTrailingBytes)
	return n, io.EOF
}
