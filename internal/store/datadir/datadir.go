// Package datadir creates files and folders in the data folder.
//
// They are private to their owner. What root creates gets the owner of the folder that it is in, so
// that a command run with sudo does not lock the service out of its own data.
package datadir

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// Mkdir creates a folder unless it exists.
func Mkdir(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	if err := os.Mkdir(path, 0o700); err != nil {
		return ignoreExisting(err)
	}
	return inheritOwner(path)
}

// Touch creates an empty file unless one exists.
func Touch(path string) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return ignoreExisting(err)
	}
	return errors.Join(file.Close(), inheritOwner(path))
}

// Lock returns the file lock at path, which is not yet taken.
func Lock(path string) *flock.Flock {
	_ = Touch(path) // taking the lock reports the same failure
	return flock.New(path)
}

func ignoreExisting(err error) error {
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}

// MakePrivate creates a file unless it exists. If it or its companions are open to everyone, it closes them.
// Access that the operator has given to a group alone stays.
func MakePrivate(path string, companions ...string) error {
	for _, name := range append(companions, path) {
		if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() && info.Mode().Perm()&0o007 != 0 {
			_ = os.Chmod(name, info.Mode().Perm()&0o700) // only its owner can
		}
	}
	return Touch(path)
}
