// Package produce sends the rows of files to Kafka as JSON messages.
package produce

import (
	"context"
	"fmt"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/ingest/kafka"
)

// Producer writes to one topic.
type Producer struct {
	client *kafka.Client
	writer *kafkago.Writer
}

const (
	batchMessages = 2048
	// A lot is what is handed to the writer at once, which sends it to several partitions together.
	lotMessages, lotBytes = 32 * batchMessages, 16 << 20
)

// Open returns a producer, which connects when it first sends.
func Open(c config.Kafka, topic string) (*Producer, error) {
	if c.TLS != nil {
		if _, err := c.TLS.Load(); err != nil {
			return nil, err
		}
	}
	client := kafka.NewClient(c)
	return &Producer{client: client, writer: client.NewWriter(topic, batchMessages)}, nil
}

// Close waits for what is still being sent.
func (p *Producer) Close() error {
	defer p.client.Reset()
	return p.writer.Close()
}

// Messages returns a query with one message for each row of a relation.
func Messages(relation string) string {
	return `SELECT CAST(to_json("#row") AS VARCHAR) FROM ` + relation + ` AS "#row"`
}

// Send is SendFile for a query's messages.
func (p *Producer) Send(ctx context.Context, messages string, sent func(count int)) error {
	db, err := engine.Open(engine.Options{ReadFiles: true})
	if err != nil {
		return err
	}
	defer db.Close()
	return p.SendFile(ctx, &File{Each: func(ctx context.Context, yield func([]byte) error) error { return eachResult(ctx, db, messages, yield) }}, sent)
}

// SendFile writes a file's messages in order, and reports each lot once Kafka has it.
func (p *Producer) SendFile(ctx context.Context, f *File, sent func(count int)) error {
	if err := p.client.AwaitTopic(ctx, p.writer.Topic); err != nil {
		return err
	}
	var lot []kafkago.Message
	var values []byte
	flush := func() error {
		if err := p.writer.WriteMessages(ctx, lot...); err != nil {
			return fmt.Errorf("send to topic %s at %s: %w", p.writer.Topic, p.writer.Addr, err)
		}
		sent(len(lot))
		lot, values = lot[:0], values[:0]
		return nil
	}
	err := f.Each(ctx, func(message []byte) error {
		values = append(values, message...)
		if lot = append(lot, kafkago.Message{Value: values[len(values)-len(message):]}); len(lot) < lotMessages && len(values) < lotBytes {
			return nil
		}
		return flush()
	})
	if err != nil {
		return err
	}
	return flush()
}
