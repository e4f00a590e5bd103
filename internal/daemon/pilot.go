package daemon

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/query/catalog"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/synopsis/tune"
)

const (
	// A pilot has at most so many rows and bytes, and lets go of them when it has not needed them for pilotIdle.
	pilotRows, pilotBytes = 200_000, 24 << 20
	pilotIdle             = time.Minute
	mostCounts            = 5000
)

// pilot sizes a table's candidates, from its rows of lowest priority. One scan serves all the counts.
type pilot struct {
	// tableRows is the table's size when the pilot began.
	tableRows, rowBytes int64
	// counts is by the expressions, with 0 where they fail.
	counts map[string]int64

	rows  *row.Batch
	share float64
	// hashes has each expression's, by row.
	hashes map[string][]uint32
	used   time.Time
}

// newPilot measures the table's first rows.
func newPilot(ctx context.Context, db *engine.DB, t *catalog.Table) *pilot {
	const unknownRowBytes = 1 << 10
	at := t.Keeper.Snapshot()
	p := &pilot{tableRows: at.Rows, rowBytes: unknownRowBytes, counts: map[string]int64{}}
	if rows, err := db.Query(ctx, "FROM "+t.Base.Relation(at.Batch, nil)+" LIMIT 200"); err == nil && rows.Len() > 0 {
		p.rowBytes = int64(max(rows.Size()/rows.Len(), 1))
	}
	return p
}

// outdated reports whether a table of so many rows needs another.
func (p *pilot) outdated(rows int64) bool {
	return p == nil || rows > 2*p.tableRows || 2*rows < p.tableRows || len(p.counts) > mostCounts
}

func (p *pilot) releaseIfIdle() {
	if p != nil && time.Since(p.used) > pilotIdle {
		p.rows, p.hashes = nil, nil
	}
}

func (p *pilot) draw(ctx context.Context, db *engine.DB, t *catalog.Table) (err error) {
	at, within := t.Keeper.Snapshot(), "true"
	p.share = min(float64(min(pilotRows, pilotBytes/p.rowBytes+1))/float64(at.Rows), 1)
	if p.share < 1 {
		within = fmt.Sprintf("%s < %d::UBIGINT", row.PriorityColumn, uint64(p.share*0x1p64))
	}
	// Later rows may be wider than the first.
	ctx = engine.WithResultLimit(ctx, engine.ResultLimit{Rows: 2 * pilotRows, Bytes: 4 * pilotBytes})
	p.hashes = map[string][]uint32{}
	p.rows, err = db.Query(ctx, "FROM "+t.Base.Relation(at.Batch, []string{row.PriorityColumn})+" WHERE "+within)
	if err != nil {
		p.rowBytes *= 4
	}
	return err
}

// hash returns nil where the expression fails.
func (p *pilot) hash(ctx context.Context, compute *engine.DB, expression string) []uint32 {
	if known, ok := p.hashes[expression]; ok {
		return known
	}
	in := engine.InputOf(p.rows)
	defer in.Release()
	var hashes []uint32
	if hashed, err := compute.Query(ctx, "SELECT hash("+expression+") FROM "+in.SQL()); err == nil {
		for _, h := range row.Values[uint64](&hashed.Columns[0]) {
			hashes = append(hashes, uint32(h^h>>32))
		}
	}
	p.hashes[expression] = hashes
	return hashes
}

// count estimates how many values some expressions take together. It reports false if it cannot.
func (p *pilot) count(ctx context.Context, compute *engine.DB, expressions []string, draw func() error) (int64, bool) {
	if len(expressions) == 0 {
		return 1, true
	}
	keys := strings.Join(expressions, ", ")
	if known, counted := p.counts[keys]; counted {
		return known, known > 0
	}
	if p.rows == nil && draw() != nil {
		return 0, false
	}
	p.used = time.Now()
	var hashes [][]uint32
	for _, e := range expressions {
		hashes = append(hashes, p.hash(ctx, compute, e))
		if hashes[len(hashes)-1] == nil {
			return 0, false
		}
	}
	p.counts[keys] = tune.Census(hashes, p.share)
	return p.counts[keys], true
}
