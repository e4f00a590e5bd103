package daemon

import (
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/stratad/stratad/internal/datadir"
	"github.com/stratad/stratad/internal/observe/metrics"
	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/synopsis"
	"github.com/stratad/stratad/internal/synopsis/sample"
	"golang.org/x/sys/unix"
)

// Queries returns the counts of statements.
func (d *Daemon) Queries() *metrics.Queries { return d.counts }

// Reading returns the status, and the use of the disk.
func (d *Daemon) Reading() (metrics.Reading, error) {
	free, err := datadir.Free(d.config.DataDir)
	use := metrics.Disk{Used: folderSize(d.config.DataDir), Free: free, MinFree: d.current.Load().Storage.MinFree}
	return metrics.Reading{Status: d.Status(), Disk: use, MemoryLimit: d.config.Engine.MemoryLimit}, err
}

// folderSize counts blocks, since Badger's files are sparse. It passes over files that vanish meanwhile.
func folderSize(dir string) (size int64) {
	// With the separator, a link to a folder is followed.
	_ = filepath.WalkDir(dir+string(filepath.Separator), func(path string, _ fs.DirEntry, _ error) error {
		var stat unix.Stat_t
		if unix.Lstat(path, &stat) == nil {
			size += stat.Blocks * 512
		}
		return nil
	})
	return size
}

// Ready reports whether the samples and rollups have been restored or built since the start, or have failed to be.
// It then stays true: one that is added later is no reason to send clients away.
func (d *Daemon) Ready() bool {
	building := func(t *table) bool {
		return slices.ContainsFunc(t.Keeper.Snapshot().Members, func(m synopsis.Member) bool {
			return m.State == synopsis.Building && !m.Failed() && !m.Definition.SelfBuilt()
		})
	}
	if !d.ready.Load() && !slices.ContainsFunc(d.allTables(), building) {
		d.ready.Store(true)
	}
	return d.ready.Load()
}

// Strata returns a sample's strata, or none while it is building.
func (d *Daemon) Strata(name string) ([]sample.Stratum, error) {
	for _, t := range d.allTables() {
		if m, found := t.Keeper.Snapshot().Member(name); found {
			if view, ok := m.View.(*sample.View); ok {
				return view.Strata(), nil
			}
			return nil, nil
		}
	}
	return nil, answer.NotFound.Fail("no sample %q", name)
}
