//go:build unix

package datadir

import (
	"os"
	"path/filepath"
	"syscall"
)

func inheritOwner(path string) error {
	if os.Geteuid() != 0 {
		return nil
	}
	folder, err := os.Stat(filepath.Dir(path))
	if err != nil {
		return err
	}
	if owner, ok := folder.Sys().(*syscall.Stat_t); ok && owner.Uid != 0 {
		// Some file systems refuse this even to root. The file still serves this process.
		_ = os.Lchown(path, int(owner.Uid), int(owner.Gid))
	}
	return nil
}
