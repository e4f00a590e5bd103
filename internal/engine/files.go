package engine

/*
#include <stdlib.h>

int stratadAllowFile(void *, const char *);
*/
import "C"

import (
	"crypto/rand"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unsafe"

	duck "github.com/duckdb/duckdb-go-bindings"
	"github.com/stratad/stratad/internal/row"
)

// AllowFiles opens the instance to these files, and to nothing beside them, for as long as it runs.
func (db *DB) AllowFiles(paths []string) error {
	return db.With(func(c *Conn) error {
		var client duck.ClientContext
		duck.ConnectionGetClientContext(c.handle, &client)
		defer duck.DestroyClientContext(&client)
		for _, path := range paths {
			text := C.CString(path)
			allowed := C.stratadAllowFile(client.Ptr, text)
			C.free(unsafe.Pointer(text))
			if allowed == 0 {
				return fmt.Errorf("cannot open the SQL engine to %s", path)
			}
		}
		return nil
	})
}

// Guard fails the statements that have read files which are no longer as they should be. DuckDB opens a file by
// its name and reads whatever is there, so a statement's rows count only if the check passes after they were read.
type Guard struct {
	key   string
	check func(version int64) error
}

var guards sync.Map // key to *Guard

// NewGuard guards the statements that hold its Alias, in any instance, until it is released.
func NewGuard(check func(version int64) error) *Guard {
	g := &Guard{key: rand.Text(), check: check}
	guards.Store(g.key, g)
	return g
}

// Release fails the statements that start later.
func (g *Guard) Release() { guards.Delete(g.key) }

const aliasPrefix = "stratad_guard_"

var aliasPattern = regexp.MustCompile(aliasPrefix + `([A-Z2-7]{26})_(\d+)`)

// Alias returns a name for the files of one version in a FROM clause.
func (g *Guard) Alias(version int64) string {
	return fmt.Sprintf(`"%s%s_%d"`, aliasPrefix, g.key, version)
}

type guardedVersion struct {
	guard   *Guard
	version int64
}

// guarded is what one statement reads under guard.
type guarded []guardedVersion

const tableClosed = "the table has been closed"

func guardedIn(sql string) (guarded, error) {
	if !strings.Contains(sql, aliasPrefix) {
		return nil, nil
	}
	var reads guarded
	for _, match := range aliasPattern.FindAllStringSubmatch(sql, -1) {
		found, _ := guards.Load(match[1])
		guard, known := found.(*Guard)
		version, err := strconv.ParseInt(match[2], 10, 64)
		if !known || err != nil {
			return nil, errors.New(tableClosed)
		}
		if read := (guardedVersion{guard, version}); !slices.Contains(reads, read) {
			reads = append(reads, read)
		}
	}
	return reads, nil
}

// judge returns a statement's outcome. A changed file explains any failure, and spoils a success.
func (reads guarded) judge(outcome error) error {
	for _, read := range reads {
		if err := read.guard.check(read.version); err != nil {
			return err
		}
	}
	return outcome
}

// ahead checks before rows are passed on while the statement still runs, in about a tenth of its time at most.
func (reads guarded) ahead(next nextBatch) nextBatch {
	if reads == nil {
		return next
	}
	const fewBytes = 64 << 10 // no reader passes on less
	var due time.Time
	return func(b *row.Batch) (*row.Batch, error) {
		if started := time.Now(); b.Size() >= fewBytes && started.After(due) {
			if err := reads.judge(nil); err != nil {
				return nil, err
			}
			due = started.Add(10 * time.Since(started))
		}
		return next(b)
	}
}
