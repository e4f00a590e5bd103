package state

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/dgraph-io/badger/v4"
	"github.com/dgraph-io/badger/v4/table"
)

// checkTables reads the files that Badger's manifest lists. Badger itself would
// panic on a damaged one, in a goroutine where we cannot recover.
func checkTables(options badger.Options) (err error) {
	defer func() {
		if recover() != nil {
			err = errors.New("a table file cannot be read")
		}
	}()
	file, err := os.Open(filepath.Join(options.Dir, badger.ManifestFilename))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer file.Close()
	manifest, _, err := badger.ReplayManifestFile(file, options.ExternalMagicVersion, options)
	if err != nil {
		return err
	}
	for id := range manifest.Tables {
		if err := checkTable(options.Dir, id); err != nil {
			return fmt.Errorf("%s: %w", table.IDToFilename(id), err)
		}
	}
	return nil
}

func checkTable(dir string, id uint64) error {
	data, err := os.ReadFile(table.NewFilename(id, dir))
	if err != nil {
		return err
	}
	t, err := table.OpenInMemoryTable(data, id, &table.Options{})
	if err != nil {
		return err
	}
	return t.VerifyChecksum()
}
