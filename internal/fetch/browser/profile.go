package browser

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const (
	profilePrefix = "freshet-browser-"
	// maxTempPath leaves room for the socket that Chromium makes there, whose path has at most 107 bytes.
	maxTempPath = 60
)

// profile is the temporary folder of one browser. It is locked while in use, so that one which a killed
// process has left can be told and removed.
type profile struct {
	dir  string
	lock *flock.Flock
}

func profileAt(dir string) *profile {
	return &profile{dir: dir, lock: flock.New(filepath.Join(dir, "lock"))}
}

func newProfile(parent string) (*profile, error) {
	removeAbandoned(parent)
	dir, err := os.MkdirTemp(parent, profilePrefix)
	if err != nil {
		return nil, err
	}
	p := profileAt(dir)
	if err = p.lock.Lock(); err == nil {
		err = os.Mkdir(p.data(), 0o700)
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	return p, nil
}

func (p *profile) data() string { return filepath.Join(p.dir, "data") }

// environment keeps the browser's files in the profile, and Freshet's secrets from the browser.
func (p *profile) environment() []string {
	variables := slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "FRESHET_") })
	variables = append(variables, "XDG_CONFIG_HOME="+p.dir, "XDG_CACHE_HOME="+p.dir, "XDG_DATA_HOME="+p.dir)
	if len(p.dir) <= maxTempPath {
		variables = append(variables, "TMPDIR="+p.dir)
	}
	return variables
}

// remove tries for a while, as the browser's helpers may write for a moment after it has gone.
func (p *profile) remove() {
	const attempts, pause = 40, 50 * time.Millisecond
	_ = p.lock.Close()
	for range attempts {
		if os.RemoveAll(p.dir) == nil {
			return
		}
		time.Sleep(pause)
	}
}

func removeAbandoned(parent string) {
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), profilePrefix) {
			continue
		}
		p := profileAt(filepath.Join(parent, entry.Name()))
		// Without its data, a profile may be one that is about to be locked.
		if _, err := os.Stat(p.data()); err != nil {
			continue
		}
		if locked, _ := p.lock.TryLock(); locked {
			p.remove()
		}
	}
}
