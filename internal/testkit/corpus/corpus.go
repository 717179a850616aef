// Package corpus finds and reads the public test data, which lives outside the repository.
package corpus

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
)

// Find returns the folder of the named corpus: under $FRESHET_CORPORA if that is set, and
// otherwise under the nearest shared/corpora above the working directory.
func Find(name string) (string, error) {
	if root := os.Getenv("FRESHET_CORPORA"); root != "" {
		dir := filepath.Join(root, name)
		_, err := os.Stat(dir)
		return dir, err
	}
	above, err := os.Getwd()
	if err != nil {
		return "", err
	}
	for {
		dir := filepath.Join(above, "shared", "corpora", name)
		if _, err := os.Stat(dir); err == nil {
			return dir, nil
		}
		if filepath.Dir(above) == above {
			return "", fmt.Errorf("corpus %s not found: put it in ../shared/corpora or set FRESHET_CORPORA", name)
		}
		above = filepath.Dir(above)
	}
}

// Dir returns the folder of the named corpus, and skips the test where it is absent.
func Dir(t testing.TB, name string) string {
	t.Helper()
	dir, err := Find(name)
	if err != nil {
		Missing(t, err.Error())
	}
	return dir
}

// Missing skips a test that lacks data or a server. With FRESHET_NO_SKIP set, as in CI, it fails it.
func Missing(t testing.TB, why string) {
	t.Helper()
	if os.Getenv("FRESHET_NO_SKIP") != "" {
		t.Fatal(why)
	}
	t.Skip(why)
}

// ReadFile returns a file's content, unpacked if its name ends in .gz.
func ReadFile(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if err != nil || !strings.HasSuffix(path, ".gz") {
		return data, err
	}
	unpacked, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return io.ReadAll(unpacked)
}

// ReadLines decodes a JSON Lines file.
func ReadLines[T any](path string) ([]T, error) {
	data, err := ReadFile(path)
	if err != nil {
		return nil, err
	}
	var records []T
	for decoder := json.NewDecoder(bytes.NewReader(data)); ; {
		var record T
		if err := decoder.Decode(&record); errors.Is(err, io.EOF) {
			return records, nil
		} else if err != nil {
			return nil, fmt.Errorf("%s: record %d: %w", path, len(records)+1, err)
		}
		records = append(records, record)
	}
}

// Cases returns the records of one JSON Lines file of the named corpus.
func Cases[T any](t testing.TB, name, file string) []T {
	t.Helper()
	records, err := ReadLines[T](filepath.Join(Dir(t, name), file))
	if err != nil {
		t.Fatal(err)
	}
	if len(records) == 0 {
		t.Fatalf("%s/%s holds no cases", name, file)
	}
	return records
}

// ReadArchive returns the files in a .tar.zst, by their names.
func ReadArchive(name string) (map[string][]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	stream, err := zstd.NewReader(file)
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	files := map[string][]byte{}
	for archive := tar.NewReader(stream); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return files, nil
		} else if err != nil {
			return nil, err
		}
		if files[path.Clean(header.Name)], err = io.ReadAll(archive); err != nil {
			return nil, err
		}
	}
}

// Pages returns what reads a corpus's pages by name, be they loose in its folder or packed in html.tar.zst.
func Pages(dir string) (read func(name string) ([]byte, error), err error) {
	packed, err := ReadArchive(filepath.Join(dir, "html.tar.zst"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return func(name string) ([]byte, error) {
		if page, found := packed[name]; found {
			return page, nil
		}
		return ReadFile(filepath.Join(dir, name))
	}, nil
}
