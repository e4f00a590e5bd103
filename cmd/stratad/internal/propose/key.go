package propose

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/go-faster/jx"
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/ingest/decode"
	"github.com/stratad/stratad/internal/ingest/kafka"
)

// keyShape is what the messages' keys have been.
type keyShape struct {
	shape
	// Of the keys: those that have fields, those that have none, and those that could not be read.
	objects, plain, failed int64
	// integers counts those of the size of a binary number. failure is the first.
	count, integers int64
	failure         error
}

// seeKey fails only if the registry does.
func (k *keyShape) seeKey(ctx context.Context, m *kafka.Message, keys *decode.Keys) error {
	if len(m.Key) == 0 {
		return nil
	}
	if k.count++; len(m.Key) == 4 || len(m.Key) == 8 {
		k.integers++
	}
	text, declared, err := keys.JSON(ctx, m)
	switch {
	case errors.As(err, new(*decode.Outage)):
		return err
	case err != nil:
		if k.failed++; k.failure == nil {
			k.failure = err
		}
	case jx.DecodeBytes(text).Next() == jx.Object && k.see(text):
		k.objects++
		k.declare(declared)
	default:
		k.plain++
	}
	return nil
}

// replaces reports whether the topic itself says that a message replaces the last with its key.
func (d *draft) replaces() bool { return d.compacted || d.tombstones > 0 }

// proposeKey gives a change stream's table, or a compacted topic's, the key that its messages have.
func (d *draft) proposeKey(l *layout) {
	k, changes := &d.keys, l.Debezium || d.flattened
	if !changes && !d.replaces() {
		return
	}
	if l.items {
		d.warn("a message of this topic replaces an earlier one, but a table of an array's items can have no key, " +
			"so it keeps the items of every version; for only the last of each message, give --rows-path .")
		return
	}
	fields, way := &k.root, []string(nil)
	if k.isWrapped() {
		fields, way = k.root.child("payload"), []string{"payload"}
	}
	switch {
	case k.count == 0:
		d.guessKey(l, changes)
	case k.failed > 0 && k.integers == k.count:
		l.KeyFormat = config.KeyInteger
		l.addWholeKey("bigint")
	case k.failed == k.count:
		d.warn("no key is proposed, because the messages' keys cannot be read: %v", k.failure)
	case k.plain == 0 && fields.children != nil:
		for _, f := range fields.leaves(nil) {
			// That is the key of a logical message, which is no row.
			if l.Debezium && f.name == "prefix" && len(fields.children) > 1 && l.column(f.name) == nil {
				continue
			}
			d.addKeyField(l, f, k.declaredAt(slices.Concat(way, f.path)), changes)
		}
	default:
		if k.plain > 0 && k.objects > 0 {
			l.KeyFormat = config.KeyText
		}
		l.addWholeKey("string")
	}
}

func (l *layout) addWholeKey(typeName string) {
	name := l.freeName("message_key")
	whole := column{Name: name, Path: []string{name}, From: config.FromKey, reading: reading{Type: typeName}}
	l.Columns, l.Key = append(l.Columns, whole), []string{name}
}

// addKeyField uses the row's column of that name. Only Debezium vouches that it holds the key's value.
func (d *draft) addKeyField(l *layout, f leaf, schemas []*decode.Declared, debezium bool) {
	i := slices.IndexFunc(l.Columns, func(c column) bool {
		return c.From == config.FromRow && slices.EqualFunc(c.Path, f.path, strings.EqualFold)
	})
	if i < 0 {
		i, l.Columns = len(l.Columns), append(l.Columns, column{Name: l.freeName(strings.Join(f.path, "_"))})
	} else if debezium {
		l.Key = append(l.Key, l.Columns[i].Name)
		return
	}
	c := &l.Columns[i]
	c.Path, c.From, c.reading = f.path, config.FromKey, d.readingOf(f.node, c.Name, schemas, debezium)
	l.Key = append(l.Key, c.Name)
}

// guessKey is for messages that have none, as those of a file.
func (d *draft) guessKey(l *layout, changes bool) {
	switch id := l.column("id"); {
	case !changes:
	case id != nil:
		l.Key = []string{id.Name}
		d.warn("the messages have no keys, so %s is taken for the source table's primary key; check that it is",
			id.Name)
	default:
		d.warn("the messages have no keys, so the table will stop at the first update or delete; " +
			"add `key: [...]` with the columns that tell one row from another, or `key: none` to keep every version")
	}
}
