package propose

import (
	"bytes"
	"testing"

	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stretchr/testify/require"
)

// FuzzShape requires that whatever fields the messages have, one to a line, the proposal is valid and has them all.
func FuzzShape(f *testing.F) {
	db, err := engine.Open(engine.Options{Threads: 1})
	require.NoError(f, err)
	f.Cleanup(db.Close)
	f.Add([]byte(`{"a":{"b.c":1.50,"B":[1]},"at":1700000000,"_offset":"x","#":null}` + "\n" + `[{"A":true,"d":"1.2.2026"}]`))
	f.Add([]byte(`{"schema":{},"payload":{"op":"c","after":{"$id":"007","n":{"m":1e3}}}}`))
	f.Add([]byte(`{"id":7,"a":{"b[0]":1,"items":[{"id":1,"d":{"scale":1,"value":"GQ=="}}]}}`))
	f.Fuzz(func(t *testing.T, messages []byte) {
		var s draft
		for message := range bytes.Lines(messages) {
			s.see(message)
		}
		l, err := s.layout()
		require.NoError(t, err)
		if l.Columns == nil {
			return
		}
		s.proposeKey(&l)
		options := Options{Kafka: config.Kafka{Brokers: []string{"127.0.0.1:9092"}}, Topic: "t"}
		p := page{Options: options, Table: "t", layout: l}
		file, err := config.Read("/init/stratad.yaml", []byte(p.text()))
		require.NoError(t, err, p.text())
		c, err := file.Bind(t.Context(), db)
		require.NoError(t, err, p.text())
		require.Len(t, c.Tables[0].Columns, len(l.Columns))
	})
}
