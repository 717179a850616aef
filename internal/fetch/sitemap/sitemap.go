// Package sitemap reads the lists of addresses that sites publish: XML sitemaps and their
// indexes, text lists, RSS and Atom. It fetches nothing.
package sitemap

import (
	"bufio"
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"strings"
	"time"
)

const (
	// MaxBytes is how much of a sitemap is read, after unpacking (sitemaps.org).
	MaxBytes = 50 << 20
	// MaxEntries is how many entries of one file are read (sitemaps.org).
	MaxEntries = 50_000
	// MaxEntryBytes is how far reading goes on without finding an entry. It is what ends
	// compression bombs, endless tags and deep nesting early.
	MaxEntryBytes = 1 << 20
	// MaxLocLength is the most bytes in an entry's address (sitemaps.org).
	MaxLocLength = 2048
)

// Entry is one listed address.
type Entry struct {
	Loc     string    // as written, which in XML may be relative
	LastMod time.Time // in UTC; zero if absent or unreadable
}

// File is what could be read of one sitemap.
type File struct {
	Index    bool // the entries are sitemaps, not pages
	Entries  []Entry
	Warnings []error // why some of it was not read; none if Entries is the whole list
}

// Parse reads a sitemap, recognising compression, encoding and format from the bytes. Of a file
// that is damaged or over a limit it returns the entries before the fault, with a warning.
func Parse(body []byte) (File, error) {
	text, isXML := open(body)
	var err error
	r := reader{input: allowance{text, MaxEntryBytes, errNoEntry}}
	if isXML {
		err = r.readXML()
	} else {
		err = r.readLines()
	}
	if errors.Is(err, ErrNotSitemap) {
		return File{}, err
	}
	if r.skipped > 0 {
		r.file.Warnings = append(r.file.Warnings, errSkipped.With(MaxLocLength, r.skipped))
	}
	if endsEarly(err) {
		err = errCutShort
	}
	if err != nil {
		r.file.Warnings = append(r.file.Warnings, errRestUnread.With(err))
	}
	return r.file, nil
}

func endsEarly(err error) bool {
	syntax, isSyntax := errors.AsType[*xml.SyntaxError](err)
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || isSyntax && strings.HasPrefix(syntax.Msg, "unexpected EOF")
}

type reader struct {
	input   allowance // renewed by each entry
	file    File
	skipped int
}

func (r *reader) add(loc string, lastMod time.Time) error {
	switch {
	case loc == "" || len(loc) > MaxLocLength:
		r.skipped++
	case len(r.file.Entries) == MaxEntries:
		return errTooMany
	default:
		r.file.Entries = append(r.file.Entries, Entry{loc, lastMod})
		r.input.left = MaxEntryBytes
	}
	return nil
}

// readLines reads a text sitemap, which has an address on each line.
func (r *reader) readLines() error {
	for lines := bufio.NewReader(&r.input); ; {
		line, err := lines.ReadBytes('\n')
		// After a fault the last line may be half an address.
		if line = bytes.TrimSpace(line); len(line) > 0 && (err == nil || errors.Is(err, io.EOF)) {
			if err := r.add(absoluteOrNothing(string(line)), time.Time{}); err != nil {
				return err
			}
		}
		switch {
		case err == nil:
		case len(r.file.Entries) == 0:
			return notSitemap(err)
		case errors.Is(err, io.EOF):
			return nil
		default:
			return err
		}
	}
}

// notSitemap explains why reading ended before any sign of a sitemap.
func notSitemap(cause error) error {
	if errors.Is(cause, io.EOF) {
		return ErrNotSitemap
	}
	return errBecause.With(ErrNotSitemap, cause)
}

// absoluteOrNothing returns text if it looks like an absolute web address.
func absoluteOrNothing(text string) string {
	if scheme, _, found := strings.Cut(text, "://"); found && (strings.EqualFold(scheme, "https") || strings.EqualFold(scheme, "http")) {
		return text
	}
	return ""
}
