//go:build interop

package datasketches_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"testing"

	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// job and reply are what testdata/peer.py reads and prints.
type job struct {
	Sketch, Column, Width string
	From, To              int
}

type reply struct {
	Estimate, UnionEstimate   float64
	Compact, Updatable, Union string
}

func askPeer(t *testing.T, j job) (r reply) {
	in, err := json.Marshal(j)
	require.NoError(t, err)
	peer := exec.CommandContext(t.Context(), testbed.Tool(t, "python/bin/python"), "testdata/peer.py")
	peer.Stdin, peer.Stderr = bytes.NewReader(in), os.Stderr
	out, err := peer.Output()
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(out, &r))
	return r
}

func TestPythonAndWeCountSharedValuesOnce(t *testing.T) {
	bed := testbed.New(t, `
tables: [{name: items, topic: items, columns: {i: int, text: string, small: int, large: bigint, real: double}}]
rollups: [{name: parts, table: items, group_by: ["i < 4 AS few", "i < 200 AS hundreds", "i < 40000 AS many"], distinct: [text, small, large, real]}]`)
	bed.Load("items", "SELECT i, 'é' || i AS text, i - 5 AS small, (i - 5) * 1000000000000 AS large, i / 4 AS real FROM range(60000) t(i)")
	for k, column := range []string{"text", "small", "large", "real"} {
		// One size for each form of sketch: a list, a set and registers.
		for m, size := range []struct {
			group string
			n     int
		}{{"few", 4}, {"hundreds", 200}, {"many", 40_000}} {
			t.Run(column+"/"+size.group, func(t *testing.T) {
				ours := bed.Ask(fmt.Sprintf("SELECT hex(hll_export(s)), hll_estimate(s) FROM (SELECT hll_combine(%s_hll) AS s FROM stored.parts WHERE %s)", column, size.group)).Rows
				exported, all := ours.Columns[0].Text(0), size.n*3/2
				theirs := askPeer(t, job{Sketch: exported, Column: column, Width: []string{"HLL_4", "HLL_6", "HLL_8"}[(k+m)%3], From: size.n / 2, To: all})
				assert.InDelta(t, ours.Columns[1].Float(0), theirs.Estimate, 0.501)

				whole := bed.Ask(fmt.Sprintf("SELECT hex(hll_accumulate(%[1]s)), hll_estimate(hll_accumulate(%[1]s)) FROM items WHERE i < %d", column, all)).Rows
				assert.InEpsilon(t, all, whole.Columns[1].Float(0), 0.05)
				assert.InDelta(t, whole.Columns[1].Float(0), theirs.UnionEstimate, 0.501)
				// Whoever makes the union, it is the sketch of all the values, byte for byte.
				for _, sketches := range [][2]string{{exported, theirs.Compact}, {exported, theirs.Updatable}, {theirs.Union, theirs.Union}} {
					union := bed.Ask(fmt.Sprintf("SELECT hex(hll_combine(hll_import(from_hex(s)))) FROM (VALUES ('%s'), ('%s')) t(s)", sketches[0], sketches[1]))
					assert.Equal(t, whole.Columns[0].Text(0), union.Rows.Columns[0].Text(0))
				}
			})
		}
	}
}
