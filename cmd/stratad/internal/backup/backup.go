// Package backup writes and restores backups: a base file, and a manifest that is written last.
// Samples and rollups are left out, since a start builds them from the base file.
package backup

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/google/renameio/v2"
	"github.com/stratad/stratad/basetable/duckdb"
	"github.com/stratad/stratad/internal/datadir"
)

const (
	formatVersion = 1
	manifestFile  = "backup.json"
)

// Manifest describes a whole backup.
type Manifest struct {
	Format int       `json:"format"`
	Time   time.Time `json:"time"`
	// Rows is by table.
	Rows map[string]int64 `json:"rows"`
	// Bytes and SHA256 are the base file's.
	Bytes  int64  `json:"bytes"`
	SHA256 string `json:"sha256"`
}

// Write makes a backup in an empty or new folder, of the export that open starts.
func Write(ctx context.Context, dir string, open func(context.Context) (io.ReadCloser, error)) (m Manifest, err error) {
	if err := checkEmpty(dir, "give a new or empty folder for each backup"); err != nil {
		return m, err
	}
	m = Manifest{Format: formatVersion, Time: time.Now().UTC().Truncate(time.Second)}
	export, err := open(ctx)
	if err != nil {
		return m, err
	}
	defer export.Close()
	datadir.KeepPrivate()
	if err := os.MkdirAll(dir, datadir.Access); err != nil {
		return m, err
	}
	path := filepath.Join(dir, datadir.BaseFile)
	defer func() {
		if err != nil {
			err = errors.Join(err, os.RemoveAll(path), os.RemoveAll(path+".wal"))
		}
	}()
	if m.Rows, err = duckdb.Import(ctx, path, export); err != nil {
		return m, err
	}
	if m.Bytes, m.SHA256, err = copyHashed(io.Discard, path); err != nil {
		return m, err
	}
	text, err := json.MarshalIndent(m, "", "  ")
	if err != nil {
		return m, err
	}
	return m, renameio.WriteFile(filepath.Join(dir, manifestFile), append(text, '\n'), 0o640)
}

// Restore puts a backup into an empty or new data folder, wholly or not at all.
func Restore(dir, dataDir string) (Manifest, error) {
	m, err := readManifest(dir)
	if err != nil {
		return m, err
	}
	lock, err := datadir.Take(dataDir)
	if err != nil {
		return m, err
	}
	defer lock.Close()
	// A fixed name lets the next try take the place of one that was killed.
	const partial = datadir.BaseFile + ".partial"
	if err := checkEmpty(dataDir, "move it aside, or choose another data_dir", datadir.LockFile, partial); err != nil {
		return m, err
	}
	file, err := os.OpenFile(filepath.Join(dataDir, partial), os.O_CREATE|os.O_TRUNC|os.O_WRONLY, 0o640)
	if err != nil {
		return m, err
	}
	defer os.Remove(file.Name())
	_, sum, err := copyHashed(file, filepath.Join(dir, datadir.BaseFile))
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return m, err
	}
	if sum != m.SHA256 {
		return m, fmt.Errorf("%s has changed since the backup was made; restore another backup", filepath.Join(dir, datadir.BaseFile))
	}
	return m, os.Rename(file.Name(), filepath.Join(dataDir, datadir.BaseFile))
}

func readManifest(dir string) (m Manifest, err error) {
	path := filepath.Join(dir, manifestFile)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return m, fmt.Errorf("%s has no %s; it is not a backup, or not a finished one", dir, manifestFile)
	} else if err != nil {
		return m, err
	}
	if err := json.Unmarshal(text, &m); err != nil {
		return m, fmt.Errorf("read %s: %w", path, err)
	}
	if m.Format > formatVersion {
		return m, fmt.Errorf("%s has format %d and this stratad knows up to %d; run a newer stratad", dir, m.Format, formatVersion)
	}
	return m, nil
}

func checkEmpty(dir, remedy string, allowed ...string) error {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, e := range entries {
		// The folder may be the top of a disk.
		if e.Name() != "lost+found" && !slices.Contains(allowed, e.Name()) {
			return fmt.Errorf("%s is not empty: it holds %s; %s", dir, e.Name(), remedy)
		}
	}
	return err
}

func copyHashed(to io.Writer, path string) (size int64, sum string, err error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, "", err
	}
	defer file.Close()
	hash := sha256.New()
	size, err = io.Copy(io.MultiWriter(to, hash), file)
	return size, hex.EncodeToString(hash.Sum(nil)), err
}
