package export

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"net/url"
	"os"
	"path"
	"regexp"
	"strings"

	"github.com/freshet/freshet/internal/source"
)

// idDigits is how much of a record's id its files' names carry.
const idDigits = 16

// ownName matches the files that a Folder writes, which are the only ones that it deletes.
var ownName = regexp.MustCompile(`^[a-z0-9-]+-([0-9a-f]{16})\.[a-z0-9-]+$`)

// Folder holds the files of an export, as SOURCE/NAME-ID.TYPE. Nothing can be written outside it,
// not even through a link.
type Folder struct {
	root *os.Root
	// earlier lists the files that were there before, by source and id.
	earlier map[string]map[string][]string
}

// OpenFolder creates the folder if need be. The caller closes it.
func OpenFolder(dir string) (*Folder, error) {
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(dir)
	return &Folder{root: root, earlier: map[string]map[string][]string{}}, err
}

// Close closes the folder.
func (f *Folder) Close() error { return f.root.Close() }

// Create makes a file at the top of the folder.
func (f *Folder) Create(name string) (*os.File, error) { return f.root.Create(name) }

// Save writes one of a record's files, and returns its path within the folder.
func (f *Folder) Save(r *Record, extension string, content []byte) (string, error) {
	stem := r.Title
	if address, err := url.Parse(r.URL); err == nil && address.Path != "" {
		stem = strings.TrimSuffix(address.Path, path.Ext(address.Path))
	}
	name := path.Join(folderOf(r), cmp.Or(source.Slug(stem), "index")+"-"+r.ID[:idDigits]+"."+cmp.Or(source.Slug(extension), "bin"))
	if err := f.root.MkdirAll(folderOf(r), 0o750); err != nil {
		return "", err
	}
	if err := f.remove(r, func(old string) bool { return old != name && path.Ext(old) == path.Ext(name) }); err != nil {
		return "", err
	}
	return name, f.root.WriteFile(name, content, 0o666)
}

// Remove deletes the files that earlier exports wrote for a record.
func (f *Folder) Remove(r *Record) error {
	err := f.remove(r, func(string) bool { return true })
	if err == nil && len(f.earlier[folderOf(r)][r.ID[:idDigits]]) > 0 {
		_ = f.root.Remove(folderOf(r)) // which works once the source's last file has gone
	}
	return err
}

func (f *Folder) remove(r *Record, picks func(name string) bool) error {
	if f.earlier[folderOf(r)] == nil {
		entries, err := fs.ReadDir(f.root.FS(), folderOf(r))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		byID := map[string][]string{}
		for _, entry := range entries {
			if parts := ownName.FindStringSubmatch(entry.Name()); parts != nil {
				byID[parts[1]] = append(byID[parts[1]], path.Join(folderOf(r), entry.Name()))
			}
		}
		f.earlier[folderOf(r)] = byID
	}
	for _, name := range f.earlier[folderOf(r)][r.ID[:idDigits]] {
		if !picks(name) {
			continue
		}
		if err := f.root.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// folderOf is the name of a record's source, less what some file system would refuse.
// Two watches of an address have files of the same names, so "Price < 30" must not meet "Price > 30".
func folderOf(r *Record) string {
	const maxBytes = 200
	name := strings.Map(func(c rune) rune {
		if strings.ContainsRune(`<>:"|?*`, c) {
			return '_'
		}
		return c
	}, r.Source)
	if name = strings.ToValidUTF8(name[:min(len(name), maxBytes)], ""); name != r.Source {
		name += fmt.Sprintf("-%08x", crc32.ChecksumIEEE([]byte(r.Source)))
	}
	return name
}
