package datadir

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

// Purpose starts the name of a temporary folder.
type Purpose string

// The purposes of temporary folders.
const (
	ForBackup  Purpose = ".freshet-backup-"
	ForRestore Purpose = ".freshet-restore-"
)

const inUse = "in-use"

// Temp is a temporary folder. Its process holds a file lock in it, which the system frees however
// the process ends, so that Sweep can tell when it has been abandoned.
type Temp struct {
	Path string
	lock *flock.Flock
}

// NewTemp sweeps parent, and creates a temporary folder in it.
func NewTemp(parent string, purpose Purpose) (*Temp, error) {
	Sweep(parent)
	for {
		path, err := os.MkdirTemp(parent, string(purpose))
		if err != nil {
			return nil, err
		}
		t := &Temp{Path: path, lock: flock.New(filepath.Join(path, inUse))}
		err = t.lock.Lock()
		if _, swept := os.Stat(path); swept != nil {
			t.Remove() // another process took it for abandoned before it was locked
			continue
		}
		if err != nil {
			t.Remove()
			return nil, err
		}
		return t, nil
	}
}

// Remove deletes the folder. Whatever it cannot delete is left to the next Sweep.
func (t *Temp) Remove() {
	_ = os.RemoveAll(t.Path)
	_ = t.lock.Close()
	_ = os.RemoveAll(t.Path) // Windows does not delete a file that is open
}

// Sweep deletes the temporary folders in parent whose processes were killed.
func Sweep(parent string) {
	entries, _ := os.ReadDir(parent) // a folder that cannot be listed cannot be swept
	for _, entry := range entries {
		name := entry.Name()
		if !entry.IsDir() || !strings.HasPrefix(name, string(ForBackup)) && !strings.HasPrefix(name, string(ForRestore)) {
			continue
		}
		t := Temp{Path: filepath.Join(parent, name), lock: flock.New(filepath.Join(parent, name, inUse))}
		if abandoned, _ := t.lock.TryLock(); abandoned {
			t.Remove()
		}
	}
}
