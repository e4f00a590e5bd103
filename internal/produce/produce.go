// Package produce sends the rows of files to Kafka as JSON messages.
package produce

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/kafka"
	"github.com/stratad/stratad/internal/row"
)

// Producer writes to one topic.
type Producer struct {
	db     *engine.DB
	client *kafka.Client
	writer *kafkago.Writer
}

const batchMessages = 2048

// Open returns a producer, which connects when it first sends.
func Open(c config.Kafka, topic string) (*Producer, error) {
	db, err := engine.Open(engine.Options{ReadFiles: true})
	if err != nil {
		return nil, err
	}
	client := kafka.NewClient(c)
	return &Producer{db: db, client: client, writer: client.NewWriter(topic, batchMessages)}, nil
}

// Close waits for what is still being sent.
func (p *Producer) Close() error {
	defer p.client.Reset()
	p.db.Close()
	return p.writer.Close()
}

// Messages returns a query with one message for each row of a relation.
func Messages(relation string) string {
	return `SELECT CAST(to_json("#row") AS VARCHAR) FROM ` + relation + ` AS "#row"`
}

// FileMessages returns a query with one message for each row of a CSV, JSON Lines or Parquet file.
func FileMessages(path string) (string, error) {
	if _, err := os.Stat(path); err != nil {
		return "", err
	}
	name := engine.Text(path)
	switch strings.ToLower(filepath.Ext(strings.TrimSuffix(strings.TrimSuffix(path, ".gz"), ".zst"))) {
	case ".parquet":
		return Messages("read_parquet(" + name + ")"), nil
	case ".json", ".jsonl", ".ndjson":
		return "SELECT CAST(json AS VARCHAR) FROM read_json_objects(" + name + ")", nil
	case ".csv", ".tsv", ".txt":
		return Messages("read_csv(" + name + ")"), nil
	}
	return "", fmt.Errorf("cannot tell the format of %s; name it .csv, .jsonl or .parquet", path)
}

// Count returns how many messages a query gives.
func (p *Producer) Count(ctx context.Context, messages string) (int64, error) {
	count, err := p.db.Query(ctx, "SELECT count(*) FROM ("+messages+")")
	if err != nil {
		return 0, err
	}
	return count.Columns[0].Int64(0), nil
}

// Send writes a query's messages in order, and reports each lot once Kafka has it.
func (p *Producer) Send(ctx context.Context, messages string, sent func(count int)) error {
	var lot []kafkago.Message
	return p.db.Stream(ctx, messages, func(b *row.Batch) error {
		lot = lot[:0]
		for i := range b.Len() {
			lot = append(lot, kafkago.Message{Value: b.Columns[0].Bytes(i)})
		}
		if err := p.writer.WriteMessages(ctx, lot...); err != nil {
			return fmt.Errorf("send to topic %s at %s: %w", p.writer.Topic, p.writer.Addr, err)
		}
		sent(len(lot))
		return nil
	})
}
