package backup_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/freshet/freshet/internal/transfer/backup"
)

var manifest = backup.Manifest{Version: "1.2.3", Made: time.Date(2027, 1, 4, 2, 0, 0, 0, time.UTC), Sources: 2}

// pack returns a backup of files that each hold their own name.
func pack(t *testing.T, names ...string) []byte {
	t.Helper()
	dir := t.TempDir()
	for _, name := range names {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(name), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var packed bytes.Buffer
	if err := backup.Pack(t.Context(), &packed, manifest, dir, names...); err != nil {
		t.Fatal(err)
	}
	return packed.Bytes()
}

func TestABackupGivesBackItsManifestAndFiles(t *testing.T) {
	packed, dir := pack(t, "a.db", "b.db"), t.TempDir()
	if got, isBackup := backup.Peek(bytes.NewReader(packed)); !isBackup || got != manifest {
		t.Errorf("Peek gives %+v, %t", got, isBackup)
	}
	if got, err := backup.Unpack(t.Context(), bytes.NewReader(packed), dir, "a.db", "b.db"); err != nil || got != manifest {
		t.Fatalf("Unpack gives %+v, %v", got, err)
	}
	for _, name := range []string{"a.db", "b.db"} {
		if content, err := os.ReadFile(filepath.Join(dir, name)); string(content) != name {
			t.Errorf("%s holds %q: %v", name, content, err)
		}
	}
}

func TestUnpackRefusesAllButAWholeBackup(t *testing.T) {
	good := pack(t, "a.db", "b.db")
	wrongChecksum := slices.Clone(good)
	wrongChecksum[len(good)-1] ^= 1
	for name, c := range map[string]struct {
		content []byte
		want    error
	}{
		"an empty file":    {nil, backup.ErrForeign},
		"another file":     {[]byte("a list of errands"), backup.ErrForeign},
		"a missing store":  {pack(t, "a.db"), backup.ErrDamaged},
		"another store":    {pack(t, "a.db", "c.db"), backup.ErrDamaged},
		"a cut end":        {good[:len(good)-1], backup.ErrDamaged},
		"a wrong checksum": {wrongChecksum, backup.ErrDamaged},
	} {
		if _, err := backup.Unpack(t.Context(), bytes.NewReader(c.content), t.TempDir(), "a.db", "b.db"); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
}
