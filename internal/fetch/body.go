package fetch

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"

	"github.com/dustin/go-humanize"
)

const (
	headBytes      = 1024
	errorBodyBytes = 64 << 10
	// maxTrustedLength is the most memory that a Content-Length gets before its bytes arrive.
	maxTrustedLength = 4 << 20
	// Bodies of unknown length are gathered in a scratch buffer, which is reused unless it grew large.
	scratchBytes    = 64 << 10
	maxScratchBytes = 1 << 20
)

// errOverLimit is how a meter ends a stream that is too long.
var errOverLimit = errors.New("over the size limit")

// meter counts and bounds a stream. It repeats the stream's first error, which a look ahead would swallow.
type meter struct {
	r           io.Reader
	read, limit int64
	err         error
}

func (m *meter) Read(p []byte) (n int, err error) {
	if m.err == nil && m.read > m.limit {
		m.err = errOverLimit
	}
	if m.err == nil {
		n, m.err = m.r.Read(p)
		m.read += int64(n)
	}
	return n, m.err
}

// readBody reads in's body into resp, as req asks, and returns the bytes taken from the network.
func (p *pools) readBody(in *http.Response, req *Request, resp *Response) (received int64, err error) {
	success := resp.Status < http.StatusMultipleChoices
	if !success {
		if in.Body == http.NoBody {
			return 0, nil
		}
		req = &Request{MaxBytes: errorBodyBytes, Truncate: true}
	}
	limit := min(req.MaxBytes, math.MaxInt/4)
	// Compression adds little even to random bytes. Far more input than that is a stream of padding.
	wire := &meter{r: in.Body, limit: limit + limit/8 + scratchBytes}
	decoder := decoder{pools: p, body: wire}
	defer decoder.release()
	if err = decoder.open(in.Header["Content-Encoding"]); err == nil {
		length := in.ContentLength
		if decoder.decodes {
			length = -1
		}
		err = p.fill(resp, req, decoder.body, length, int(limit))
	}
	switch {
	case !success:
		return wire.read, nil
	case errors.Is(err, errOverLimit):
		err = &Error{Kind: TooLarge, URL: resp.URL, Err: fmt.Errorf("over the limit of %s", humanize.Bytes(uint64(max(limit, 0)))),
			Size: declaredSize(in.ContentLength, limit)}
	}
	return wire.read, err
}

// declaredSize hides a length under the limit, which can only be that of the compressed body.
func declaredSize(length, limit int64) int64 {
	if length > limit {
		return length
	}
	return 0
}

// fill sets resp.Body, also to what arrived before an error. length is -1 if unknown.
func (p *pools) fill(resp *Response, req *Request, body *meter, length int64, limit int) error {
	scratch, _ := p.scratch.Get().(*[]byte)
	if scratch == nil {
		scratch = new(make([]byte, 0, scratchBytes))
	}
	defer p.scratch.Put(scratch)

	buf, err := readUpTo(body, *scratch, headBytes)
	if err == nil && req.Accept != nil && !req.Accept(resp, buf) {
		resp.Declined = true
		return nil
	}
	if err == nil && length > int64(limit) && !req.Truncate {
		return errOverLimit
	}
	if err == nil && req.Spool && !req.Truncate && (length < 0 || length > SpoolBytes) && limit > SpoolBytes {
		if buf, err = readUpTo(body, buf, SpoolBytes); err == nil && len(buf) == SpoolBytes {
			if file := newSpool(); file != nil {
				if err = file.fill(buf, body, int64(limit)); err == nil {
					resp.spool = file
				}
				return err
			}
		}
	}
	exact := length >= 0 && length <= int64(min(limit, maxTrustedLength))
	if exact {
		// The spare byte lets the last read find the end without growing the buffer.
		buf = append(make([]byte, 0, length+1), buf...)
	}
	if err == nil {
		buf, err = readUpTo(body, buf, limit+1)
	}
	if !exact && cap(buf) <= maxScratchBytes {
		*scratch, buf = buf[:0], bytes.Clone(buf)
	}
	if len(buf) > limit {
		if !req.Truncate {
			return errOverLimit
		}
		buf, err = buf[:limit], nil
	}
	resp.Body = buf
	return err
}

// readUpTo appends to buf until it holds n bytes or r ends.
func readUpTo(r io.Reader, buf []byte, n int) ([]byte, error) {
	for len(buf) < n {
		if len(buf) == cap(buf) {
			buf = append(make([]byte, 0, min(2*cap(buf), n)), buf...)
		}
		read, err := r.Read(buf[len(buf):min(cap(buf), n)])
		buf = buf[:len(buf)+read]
		if err == io.EOF {
			break
		} else if err != nil {
			return buf, err
		}
	}
	return buf, nil
}
