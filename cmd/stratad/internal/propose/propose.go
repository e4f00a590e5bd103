// Package propose writes a first configuration from a file's rows or a topic's messages.
package propose

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/datafile"
	"github.com/stratad/stratad/internal/ingest/decode"
	"github.com/stratad/stratad/internal/ingest/kafka"
)

// Options are what the user has already chosen.
type Options struct {
	Kafka config.Kafka
	Topic string
	// QCS is nil for a proposed one.
	QCS []string
	// File settles what a file leaves open.
	File datafile.Options
}

// Proposal is a configuration that has been checked, and has read the rows.
type Proposal struct {
	YAML     string
	Warnings []string
}

// The most that is kept to choose a QCS and measures by.
const (
	trialMessages = 200_000
	trialBytes    = 128 << 20
)

// draft is a proposal in the making.
type draft struct {
	Options
	shape
	// source says where the rows came from, and messages how many it has.
	source   string
	messages int64
	avro     bool
	// trial has some of them, as JSON.
	trial     [][]byte
	trialSize int
	warnings  []string
}

func (d *draft) warn(format string, args ...any) {
	d.warnings = append(d.warnings, fmt.Sprintf(format, args...))
}

func (d *draft) keep(message []byte) {
	if d.trialSize < trialBytes {
		d.trial, d.trialSize = append(d.trial, bytes.Clone(message)), d.trialSize+len(message)
	}
}

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// tableName makes a name that SQL needs no quotes for, and that leaves room for the sample's.
func tableName(text string) string {
	name := cmp.Or(strings.Trim(notInName.ReplaceAllString(strings.ToLower(text), "_"), "_"), "events")
	if name[0] <= '9' || name == "stratad" || name == "stored" || sqlName(name) != name {
		name = "t_" + name
	}
	return name[:min(len(name), 50)]
}

// FromTopic looks at the latest messages of each partition.
func FromTopic(ctx context.Context, o Options) (Proposal, error) {
	client := kafka.NewClient(o.Kafka, o.Topic)
	defer client.Reset()
	partitions, err := client.Partitions(ctx, o.Topic)
	if err != nil {
		return Proposal{}, err
	}
	d, avro := &draft{Options: o, source: "topic " + o.Topic}, decode.NewAvro(decode.NewRegistry(o.Kafka.Registry, o.Topic))
	for _, p := range partitions {
		first, err := client.Offset(ctx, p, kafka.Earliest)
		if err != nil {
			return Proposal{}, err
		}
		end, err := client.Offset(ctx, p, kafka.Latest)
		if err != nil {
			return Proposal{}, err
		}
		d.messages += end - first
		next := max(first, end-int64(trialMessages/len(partitions)))
		cursor := client.NewCursor(kafka.Position{Next: next, LeaderEpoch: kafka.NoEpoch})
		for size := d.trialSize; next < end && d.trialSize-size < trialBytes/len(partitions); {
			fetched, err := cursor.Fetch(ctx, p, time.Second, nil)
			if err != nil {
				return Proposal{}, err
			}
			for _, message := range fetched.Messages {
				if err := d.take(ctx, &message, avro); err != nil {
					return Proposal{}, err
				}
			}
			if fetched.Next == next && fetched.End <= next {
				break
			}
			next = fetched.Next
		}
	}
	return d.finish(ctx)
}

func (d *draft) take(ctx context.Context, message *kafka.Message, avro *decode.Avro) error {
	text := decode.JSONText(message.Value)
	if len(text) > 0 && decode.Framed(message) && !bytes.HasPrefix(text, []byte(`{"`)) {
		if d.Kafka.Registry.URL == "" {
			return fmt.Errorf("%s holds a Schema Registry's messages; give --config with a file that has kafka.schema_registry", d.source)
		}
		converted, err := avro.JSON(ctx, message)
		if errors.As(err, new(*decode.Outage)) {
			return err
		} else if err == nil {
			text, d.avro = converted, true
		}
	}
	if len(text) > 0 && d.see(text) {
		d.keep(text)
	}
	return nil
}

func (d *draft) finish(ctx context.Context) (Proposal, error) {
	rowsPath, columns, err := d.columns(d.warn)
	switch {
	case err != nil:
		return Proposal{}, err
	case columns == nil && d.unread != nil:
		return Proposal{}, fmt.Errorf("%s holds no JSON objects, but such as %.60q; for CSV messages, write the columns by hand with `format: csv`", d.source, d.unread)
	case columns == nil:
		return Proposal{}, fmt.Errorf("%s has no rows to learn the columns from; add some first", d.source)
	case d.unread != nil:
		d.warn("not every message is a JSON object, and those such as %.60q will be rejected", d.unread)
	}
	p := page{Options: d.Options, Source: d.source, Table: tableName(d.Topic), RowsPath: rowsPath, Columns: columns}
	// The trial's messages are JSON, whatever the topic's are.
	bare, err := p.parse()
	if err != nil {
		return Proposal{}, err
	}
	if err := d.choose(ctx, bare.Tables[0], &p); err != nil {
		return Proposal{}, err
	}
	p.Avro = d.avro
	whole, err := p.parse()
	if err != nil {
		return Proposal{}, err
	}
	return Proposal{YAML: p.text(), Warnings: append(d.warnings, whole.Warnings...)}, nil
}
