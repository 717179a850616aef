package fetch

import (
	"fmt"
	"io"
	"os"
)

// SpoolBytes is how much of a body stays in memory under Request.Spool.
const SpoolBytes = 256 << 10

// spool is a temporary file that holds a large body until its reader has the memory for it.
type spool struct {
	file *os.File
	size int64
}

// newSpool returns nil where no temporary file can be made. The body then stays in memory.
func newSpool() *spool {
	file, err := os.CreateTemp("", "freshet-body-")
	if err != nil {
		return nil
	}
	_ = os.Remove(file.Name()) // so that a killed process leaves nothing; close tries again
	return &spool{file: file}
}

// fill writes head and then the rest of a body, which may be limit bytes long in all.
func (s *spool) fill(head []byte, rest io.Reader, limit int64) error {
	n, err := s.file.Write(head)
	if err == nil {
		s.size, err = io.Copy(s.file, io.LimitReader(rest, limit+1-int64(n)))
	}
	if s.size += int64(n); s.size > limit {
		err = errOverLimit
	}
	if err != nil {
		s.close()
	}
	return err
}

func (s *spool) close() {
	_ = s.file.Close()
	_ = os.Remove(s.file.Name())
}

// Size returns the length of the body, whether or not it is loaded.
func (r *Response) Size() int64 {
	if r.spool != nil {
		return r.spool.size
	}
	return int64(len(r.Body))
}

// Load brings a body that Request.Spool has put aside into Body. It does nothing to any other.
func (r *Response) Load() error {
	s := r.spool
	if s == nil {
		return nil
	}
	defer r.Discard()
	body := make([]byte, s.size)
	if _, err := s.file.ReadAt(body, 0); err != nil {
		return fmt.Errorf("reading a downloaded body from its temporary file: %w", err)
	}
	r.Body = body
	return nil
}

// Discard drops a body that was put aside and is not going to be loaded.
func (r *Response) Discard() {
	if r.spool != nil {
		r.spool.close()
		r.spool = nil
	}
}
