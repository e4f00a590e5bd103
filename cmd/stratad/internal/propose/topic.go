package propose

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/ingest/decode"
	"github.com/stratad/stratad/internal/ingest/kafka"
	"github.com/stratad/stratad/internal/ingest/protoschema"
)

// FromTopic looks at the latest messages of each partition.
func FromTopic(ctx context.Context, o Options) (Proposal, error) {
	d := &draft{Options: o, source: "topic " + o.Topic, registry: decode.NewRegistry(o.Kafka.Registry, o.Topic)}
	file, err := d.loadProto(ctx)
	if err != nil {
		return Proposal{}, fmt.Errorf("--proto: %w", err)
	}
	d.binary = decode.NewBinary(d.registry, file.Descriptor())
	d.keyReader = decode.NewKeys(config.Messages{}, d.registry)
	client := kafka.NewClient(o.Kafka, o.Topic)
	defer client.Reset()
	partitions, err := client.Partitions(ctx, o.Topic)
	if err != nil {
		return Proposal{}, err
	}
	for _, p := range partitions {
		if err := d.read(ctx, client, p, len(partitions)); err != nil {
			return Proposal{}, err
		}
	}
	if d.keys.count > 0 {
		if d.compacted, err = client.Compacted(ctx, o.Topic); err != nil {
			d.warn("if the topic is compacted, give the table a key; init cannot %v", err)
		}
	}
	return d.finish(ctx)
}

func (d *draft) loadProto(ctx context.Context) (t protoschema.Type, err error) {
	if d.Proto == "" {
		return t, nil
	}
	if d.Proto, err = filepath.Abs(d.Proto); err != nil {
		return t, err
	}
	files, err := protoschema.Load(ctx, d.Proto, nil)
	if err != nil {
		return t, err
	}
	if t, err = protoschema.Choose(files, d.Message); err != nil {
		return t, fmt.Errorf("with --message, %w", err)
	}
	d.Message = string(t.Name)
	return t, nil
}

// read takes a partition's share of the messages.
func (d *draft) read(ctx context.Context, client *kafka.Client, p kafka.Partition, partitions int) error {
	first, err := client.Offset(ctx, p, kafka.Earliest)
	if err != nil {
		return err
	}
	end, err := client.Offset(ctx, p, kafka.Latest)
	if err != nil {
		return err
	}
	d.messages += end - first
	next := max(first, end-int64(trialMessages/partitions))
	cursor := client.NewCursor(kafka.Position{Next: next, LeaderEpoch: kafka.NoEpoch})
	for size := d.trialSize; next < end && d.trialSize-size < trialBytes/partitions; {
		fetched, err := cursor.Fetch(ctx, p, time.Second, nil)
		if err != nil {
			return err
		}
		for i := range fetched.Messages {
			m := &fetched.Messages[i]
			if err := errors.Join(d.keys.seeKey(ctx, m, d.keyReader), d.take(ctx, m)); err != nil {
				return err
			}
		}
		if fetched.Next == next && fetched.End <= next {
			break
		}
		next = fetched.Next
	}
	return nil
}

func (d *draft) take(ctx context.Context, m *kafka.Message) error {
	if d.binary.IsTombstone(m) {
		if len(m.Key) > 0 {
			d.tombstones++
		}
		return nil
	}
	text := decode.JSONText(m.Value)
	if d.Proto != "" || (decode.Framed(m) && !bytes.HasPrefix(text, []byte(`{"`))) {
		if d.Proto == "" && d.Kafka.Registry.URL == "" {
			return fmt.Errorf("%s holds a Schema Registry's messages; give --config with a file that has "+
				"kafka.schema_registry", d.source)
		}
		switch converted, err := d.binary.JSON(ctx, m); {
		case errors.As(err, new(*decode.Outage)):
			return err
		case err == nil:
			text, d.messageFormat = converted, d.binary.Format()
			d.declare(d.binary.Declared())
		}
	}
	if len(text) > 0 && d.see(text) {
		d.keep(*m)
	}
	return nil
}
