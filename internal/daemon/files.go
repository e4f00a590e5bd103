package daemon

import (
	"sync"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/basetable/files"
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/datafile"
	"github.com/stratad/stratad/internal/engine"
)

// fileReader is the engine that reads files. It starts with the first table that has any.
type fileReader struct {
	mu sync.Mutex
	db *engine.DB
}

func (r *fileReader) open(limits config.Engine) (db *engine.DB, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.db == nil {
		r.db, err = engine.Open(engine.Options{
			MemoryLimit: max(limits.MemoryLimit/4, 256e6), Threads: min(limits.Threads, 4), ReadFiles: true,
			Setup: []string{datafile.NoCache},
		})
	}
	return r.db, err
}

func (r *fileReader) close() {
	if r.db != nil {
		r.db.Close()
	}
}

// BaseEngine returns the instance in which the tables' relations can be read.
func (d *Daemon) BaseEngine() *engine.DB { return d.store.Engine() }

func (d *Daemon) openFiles(def config.Table) (basetable.External, error) {
	reader, err := d.fileReader.open(d.config.Engine)
	if err != nil {
		return nil, err
	}
	return files.Open(def, files.Options{
		Base: d.store, Reader: reader, State: d.state,
		TempDir: d.config.Engine.SpillDir, MinFree: d.config.Storage.MinFree,
	})
}
