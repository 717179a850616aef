// Package watchlist reads the files in which people and other programs keep the addresses that they watch.
package watchlist

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/freshet/freshet/internal/charset"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

const (
	maxBytes   = 256 * source.MB
	maxEntries = 10_000
)

// List is what a file holds.
type List struct {
	Entries []Entry
	// Notes say what was left out of the file as a whole.
	Notes []string
}

// Entry is one thing to watch.
type Entry struct {
	// Line is where it starts; 0 in a format whose lines mean nothing to people.
	Line    int
	Address string
	// Title is what it is called, which may not be fit for a name.
	Title string
	// Kind is what the format implies, and Choices are what the entry says.
	Kind    source.Kind
	Choices source.Choices
	Paused  bool
	// Alert is nil for an entry that tells nobody, and has no trigger.
	Alert *Alert
	// Problem says why it cannot be taken, and Notes what is lost if it is.
	Problem string
	Notes   []string
}

var (
	yamlJob   = regexp.MustCompile(`(?m)^[ \t{-]*["']?(url|navigate|command)["']? *:(\s|$)`)
	jsonStart = regexp.MustCompile(`^((//|/\*).*\s*)*(\{|\[\s*[\]{"])`)
	// fence is what comes along when a file is copied out of a chat or a wiki.
	fence       = regexp.MustCompile("(?m)^```\\w*$")
	markupStart = regexp.MustCompile(`^<([?!]|[a-zA-Z]+[\s>])`)
	// hostFirst matches an address without its scheme, but no number, file path or plain word.
	hostFirst = regexp.MustCompile(`^(([\pL\pN-]+\.)+\pL[\pL\pN-]+\.?|localhost|\d+(\.\d+){3})(:\d+)?([/?#]\S*)?$`)
)

// Read tells a file's format by its content. Its name only helps to tell a table from a list.
func Read(in io.Reader, name string) (list List, err error) {
	data, err := io.ReadAll(io.LimitReader(in, int64(maxBytes)+1))
	switch {
	case err != nil:
		return list, err
	case len(data) > int(maxBytes):
		return list, fmt.Errorf("it is over the limit of %s: split it", maxBytes)
	case bytes.HasPrefix(data, []byte("PK\x03\x04")):
		list, err = readChangedetectionZip(data)
	default:
		list, err = readText(decode(data), strings.ToLower(filepath.Ext(name)))
	}
	for i := range list.Entries {
		list.Entries[i].Address = weburl.Unquoted(list.Entries[i].Address)
	}
	switch {
	case err != nil:
		return List{}, err
	case len(list.Entries) > maxEntries:
		return List{}, fmt.Errorf("it has more than %d entries: split it", maxEntries)
	case !slices.ContainsFunc(list.Entries, func(e Entry) bool { return isAddress(e.Address) || e.Kind != "" }):
		return List{}, errors.New("it holds no web address: give OPML, a list with an address on each line, CSV with a column url, " +
			"urlwatch's urls.yaml, or changedetection.io's backup")
	}
	return list, nil
}

// decode returns text in UTF-8, with line feeds, whatever it was saved as.
func decode(data []byte) string {
	text := string(charset.Decode(data, ""))
	text = strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n", "\ufeff", "", "\u200b", "", "\u00a0", " ").Replace(text)
	return strings.TrimRight(fence.ReplaceAllString(text, ""), "\x1a\x00")
}

func readText(text, extension string) (List, error) {
	switch start := strings.TrimSpace(text); {
	case strings.ContainsRune(text, 0):
		return List{}, errors.New("it is not text: from a spreadsheet, save it as CSV")
	case markupStart.MatchString(start):
		return readOPML(text)
	case jsonStart.MatchString(start):
		return readChangedetection(text)
	case yamlJob.MatchString(text):
		return readURLWatch(text), nil
	}
	if t, ok := findTable(text, extension == ".csv" || extension == ".tsv"); ok {
		return t.read()
	}
	return readLines(text), nil
}

// isAddress reports whether a text is meant as a web address or an account's handle, which it may yet fail to be.
func isAddress(text string) bool {
	text = weburl.Unquoted(text)
	profile, _ := source.ProfileOf(text)
	return hasScheme(text) || hostFirst.MatchString(profile)
}

func hasScheme(text string) bool {
	scheme, _, found := strings.Cut(text, "://")
	return found && !strings.ContainsAny(scheme, " ,;\t|/\"([")
}

func (e *Entry) notef(format string, args ...any) {
	e.Notes = append(e.Notes, fmt.Sprintf(format, args...))
}
