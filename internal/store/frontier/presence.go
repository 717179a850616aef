package frontier

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/freshet/freshet/internal/store/datadir"
)

// Presence shows the other processes of a machine that the holder of some leases is alive. It is
// a file lock, which the system frees however the process ends.
type Presence struct{ lock *flock.Flock }

// Announce makes a holder present in dir.
func Announce(dir, holder string) (*Presence, error) {
	if err := errors.Join(datadir.Mkdir(filepath.Dir(dir)), datadir.Mkdir(dir)); err != nil {
		return nil, err
	}
	lock := datadir.Lock(filepath.Join(dir, holder))
	return &Presence{lock}, lock.Lock()
}

// Close ends the presence of a holder that has no leases left.
func (p *Presence) Close() error {
	_ = os.Remove(p.lock.Path()) // if it stays, the next process clears it away
	return p.lock.Close()
}

// ReleaseDead calls release for each holder that was present in dir and has died, and then forgets it.
func ReleaseDead(dir string, release func(holder string) error) error {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		p := Presence{flock.New(filepath.Join(dir, entry.Name()))}
		if free, _ := p.lock.TryLock(); !free {
			continue // in doubt, its leases are left to lapse
		}
		if err := release(entry.Name()); err != nil {
			return errors.Join(err, p.lock.Close())
		}
		err = errors.Join(err, p.Close())
	}
	return err
}
