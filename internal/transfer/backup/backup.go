// Package backup packs files into a backup and unpacks them. A backup is a tar archive compressed
// with Zstandard, whose checksum covers every byte.
package backup

import (
	"archive/tar"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/klauspost/compress/zstd"
)

const (
	manifestName     = "freshet-backup.json"
	format           = 1
	maxManifestBytes = 1 << 16
	maxWindowBytes   = 128 << 20
)

// The reasons for which a file is refused.
var (
	ErrForeign = errors.New("it is not a backup of Freshet: name a file that `freshet backup` wrote")
	ErrDamaged = errors.New("the backup is damaged or incomplete: use another copy")
	ErrNewer   = errors.New("it was written by a newer version of Freshet: upgrade Freshet")
)

// Manifest says what a backup holds.
type Manifest struct {
	// Version is that of the Freshet that made it.
	Version string    `json:"version,omitempty"`
	Made    time.Time `json:"made"`
	Sources int       `json:"sources"`
}

type stored struct {
	Format int `json:"format"`
	Manifest
}

// Pack writes a backup of the named files in dir.
func Pack(ctx context.Context, out io.Writer, manifest Manifest, dir string, names ...string) error {
	encoded, err := json.Marshal(stored{format, manifest})
	if err != nil {
		return err
	}
	// Most of an archive is compressed already.
	compressor, err := zstd.NewWriter(out, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1))
	if err != nil {
		return err
	}
	packer := tar.NewWriter(compressor)
	begin := func(name string, size int64) error {
		return packer.WriteHeader(&tar.Header{Name: name, Size: size, Mode: 0o600, ModTime: manifest.Made})
	}
	add := func(name string) error {
		file, err := os.Open(filepath.Join(dir, name))
		if err != nil {
			return err
		}
		defer file.Close()
		info, err := file.Stat()
		if err == nil {
			err = begin(name, info.Size())
		}
		if err == nil {
			_, err = io.Copy(packer, interruptible{ctx, file})
		}
		return err
	}
	if err = begin(manifestName, int64(len(encoded))); err == nil {
		_, err = packer.Write(encoded)
	}
	for _, name := range names {
		if err == nil {
			err = add(name)
		}
	}
	if err != nil {
		return err
	}
	return errors.Join(packer.Close(), compressor.Close())
}

func newDecompressor(in io.Reader) (*zstd.Decoder, error) {
	return zstd.NewReader(in, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindowBytes))
}

// Peek reports whether a file begins as a backup does, and returns as much of its manifest as can be read.
func Peek(in io.Reader) (manifest Manifest, isBackup bool) {
	decompressor, err := newDecompressor(in)
	if err != nil {
		return manifest, false
	}
	defer decompressor.Close()
	unpacker := tar.NewReader(decompressor)
	if header, err := unpacker.Next(); err != nil || header.Name != manifestName {
		return manifest, false
	}
	_ = json.NewDecoder(io.LimitReader(unpacker, maxManifestBytes)).Decode(&manifest)
	return manifest, true
}

// Unpack reads a backup to its end, and puts the files in dir. It must hold exactly those named, in that order.
func Unpack(ctx context.Context, in io.Reader, dir string, names ...string) (manifest Manifest, err error) {
	decompressor, err := newDecompressor(interruptible{ctx, in})
	if err != nil {
		return manifest, err
	}
	defer decompressor.Close()
	var found stored
	unpacker := tar.NewReader(decompressor)
	header, err := unpacker.Next()
	switch {
	case errors.Is(err, zstd.ErrMagicMismatch), errors.Is(err, io.EOF), err == nil && header.Name != manifestName:
		return manifest, ErrForeign
	case err == nil:
		err = json.NewDecoder(io.LimitReader(unpacker, maxManifestBytes)).Decode(&found)
	}
	if manifest = found.Manifest; err == nil && found.Format > format {
		return manifest, ErrNewer
	}
	for _, name := range names {
		if err == nil {
			err = unpackFile(unpacker, dir, name)
		}
	}
	if err == nil {
		_, err = io.Copy(io.Discard, decompressor) // the checksum comes last
	}
	if err != nil && ctx.Err() == nil && !errors.As(err, new(*fs.PathError)) {
		err = fmt.Errorf("%w (%w)", ErrDamaged, err)
	}
	return manifest, err
}

func unpackFile(unpacker *tar.Reader, dir, name string) error {
	header, err := unpacker.Next()
	if err != nil {
		return err
	}
	if header.Name != name || header.Size == 0 {
		return fmt.Errorf("%s is not in it", name)
	}
	file, err := os.OpenFile(filepath.Join(dir, name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, unpacker)
	return errors.Join(err, file.Close())
}

type interruptible struct {
	ctx context.Context
	io.Reader
}

func (r interruptible) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	return r.Reader.Read(p)
}
