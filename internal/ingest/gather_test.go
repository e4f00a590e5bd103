package ingest

import (
	"testing"
	"time"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/row"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEachBatchHoldsJustTheMessagesBeforeItsOffset(t *testing.T) {
	const messages, perPiece = 700_000, 7001
	schema := row.Schema{}.Ingested()
	for _, rowsEach := range []int{1, 7} {
		// Of every ten messages, the first is a tombstone and the second is rejected.
		pieces, tombstones := make(chan piece, messages/perPiece+1), int64(0)
		for next := int64(0); next < messages; {
			p := piece{rows: row.NewBatch(schema), ready: time.Now(), behind: true}
			for end := next + perPiece; next < end; next++ {
				switch next % 10 {
				case 0:
					tombstones, p.tombstones = tombstones+1, append(p.tombstones, next)
				case 1:
					p.rejects = append(p.rejects, basetable.Reject{Offset: next})
				default:
					for i := range rowsEach * len(schema) {
						p.rows.Columns[i%len(schema)].AppendInt(row.Wide(next))
					}
				}
			}
			p.offset = basetable.Offset{Next: next, Tombstones: tombstones}
			pieces <- p
		}
		in := &Ingester{Storage: config.Storage{CommitInterval: time.Hour}}
		var over *piece
		var rows, rejects int64
		for range 2 {
			commit := basetable.Commit{Rows: row.NewBatch(schema)}
			var latest map[int32]piece
			latest, over = in.gather(t.Context(), &commit, over, pieces)
			at := latest[0].offset
			rows, rejects = rows+int64(commit.Rows.Len()), rejects+int64(len(commit.Rejects))
			assert.Equal(t, (at.Next+9)/10, at.Tombstones)
			assert.Equal(t, (at.Next+8)/10, rejects)
			assert.Equal(t, (at.Next-at.Tombstones-rejects)*int64(rowsEach), rows)
			if rowsEach == 1 {
				require.Equal(t, batchGroups*groupRows, commit.Rows.Len())
			}
		}
	}
}
