package rollup

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/synopsis"
)

// archiveVersion covers the columns that View.export gives, and the bytes of the sketches.
const archiveVersion = 1

// archiveMeta is stored beside the outlived groups.
type archiveMeta struct {
	Version int   `json:"version"`
	Lost    int64 `json:"lost"`
}

// ArchiveKey implements synopsis.Archiver. Deleting the retention line is too easy a way
// to lose a year of buckets, so it changes the key. Writing a shorter time does not.
func (d *Definition) ArchiveKey() string {
	return fmt.Sprintf("%s outlives=%t", d.meaning(), d.Config.Retention != 0 || d.Table.Retention == 0)
}

// Archive implements synopsis.Archiver.
func (d *Definition) Archive(ctx context.Context, old *basetable.Archive, expired basetable.Reader, at basetable.Position, e synopsis.Expiry) (*basetable.Archive, error) {
	grows := at.Rows > 0 && d.Config.Retention > d.Table.Retention
	if old == nil && !grows {
		return nil, nil
	}
	l := d.newLive(d.Config.MemoryLimit)
	if err := l.unpack(old, false); err != nil {
		return nil, err
	}
	if grows {
		if err := l.scan(ctx, expired, at.Batch); err != nil {
			return nil, err
		}
	}
	if l.Over {
		return nil, fmt.Errorf("they outgrow its memory_limit of %s, so no row was dropped; raise the limit", humanize.Bytes(uint64(l.limit)))
	}
	kept, err := l.unexpired(ctx, e.Now)
	switch {
	case err != nil || len(kept) == 0:
		return nil, err
	case !grows && len(kept) == l.index.count:
		return old, nil
	}
	meta, err := json.Marshal(archiveMeta{Version: archiveVersion, Lost: l.Lost + l.Failed})
	return &basetable.Archive{Meta: meta, Rows: l.view().export(kept)}, err
}

// OutlivedKept counts the buckets of expired rows that the rollup would keep under another retention.
func (d *Definition) OutlivedKept(ctx context.Context, base basetable.Reader, retention time.Duration, now time.Time) (int64, error) {
	archive, err := basetable.ArchiveOf(ctx, base, d.Name())
	if err != nil || archive == nil {
		return 0, err
	}
	other := &Definition{Config: d.Config, Table: d.Table, Engine: d.Engine, Base: d.Base}
	other.Config.Retention = retention
	l := other.newLive(math.MaxInt64)
	if err := l.unpack(archive, false); err != nil {
		return 0, err
	}
	kept, err := l.unexpired(ctx, now)
	return int64(len(kept)), err
}

// unpack takes in an archive, which may be nil.
func (l *live) unpack(a *basetable.Archive, outlived bool) error {
	if a == nil {
		return nil
	}
	var meta archiveMeta
	switch err := json.Unmarshal(a.Meta, &meta); {
	case err != nil:
		return fmt.Errorf("read its outlived buckets: %w", err)
	case meta.Version > archiveVersion:
		return fmt.Errorf("its outlived buckets have format %d and this stratad knows up to %d; run a newer stratad", meta.Version, archiveVersion)
	case a.Key != l.def.ArchiveKey():
		return fmt.Errorf("its outlived buckets were made with %s; put that definition back", a.Key)
	}
	l.Lost = meta.Lost
	l.absorb(a.Rows, outlived)
	l.enforceLimit()
	return nil
}

// unexpired returns the groups that the rollup's own retention keeps. Those with no time have no age, and stay while it outlives its rows.
func (l *live) unexpired(ctx context.Context, now time.Time) ([]int32, error) {
	c, groups := l.def.Config, row.Sequence(l.index.count)
	at := c.TimeGroup(l.def.Table.TimeColumn)
	if at < 0 || c.Retention == 0 || c.Retention == config.Forever {
		return groups, nil
	}
	d, cutoff := l.dimensions[at], now.Add(-c.Retention).UTC()
	column := row.Of(row.Timestamp.Type(), []int64{cutoff.UnixMicro()})
	if schema := l.def.Table.Schema(); schema[schema.Index(l.def.Table.TimeColumn)].Type.Kind == row.Date {
		column = row.Of(row.Date.Type(), []int32{int32(math.Floor(float64(cutoff.Unix()) / 86400))})
	}
	outlives, spared, times := c.Retention > l.def.Table.Retention, row.NoKey, d.values
	if d.bucketed() {
		// A bucket goes whole, so the one that the cutoff falls in stays.
		if outlives {
			codes, err := d.bucketsOf(ctx, l.def.Engine, column)
			if err != nil {
				return nil, err
			}
			spared = codes[0]
		}
		times = d.ends(row.Sequence(d.values.Len()), true)
	}
	last, before := micros(&times), micros(&column)[0]
	return slices.DeleteFunc(groups, func(g int32) bool {
		code := l.index.codes[at][g]
		if times.IsNull(int(code)) {
			return !outlives
		}
		return last[code] < before && code != spared
	}), nil
}
