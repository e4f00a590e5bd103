// Package produce sends the rows of files to Kafka as JSON messages.
package produce

import (
	"context"

	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/ingest/kafka"
)

// Producer writes to one topic.
type Producer struct {
	client *kafka.Client
	topic  string
	// writer is nil until the first send.
	writer *kafka.Writer
}

// A lot is what is handed to the writer at once, which sends it to several partitions together.
const lotMessages, lotBytes = 1 << 16, 16 << 20

// Open returns a producer, which connects when it first sends.
func Open(c config.Kafka, topic string) (*Producer, error) {
	if c.TLS != nil {
		if _, err := c.TLS.Load(); err != nil {
			return nil, err
		}
	}
	return &Producer{client: kafka.NewClient(c), topic: topic}, nil
}

// Close ends the connections.
func (p *Producer) Close() error {
	if p.writer != nil {
		p.writer.Close()
	}
	p.client.Reset()
	return nil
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
	if p.writer == nil {
		writer, err := p.client.NewWriter(ctx, p.topic)
		if err != nil {
			return err
		}
		p.writer = writer
	}
	var lot [][]byte
	var values []byte
	flush := func() error {
		if err := p.writer.Write(ctx, lot); err != nil {
			return err
		}
		sent(len(lot))
		lot, values = lot[:0], values[:0]
		return nil
	}
	err := f.Each(ctx, func(message []byte) error {
		values = append(values, message...)
		lot = append(lot, values[len(values)-len(message):])
		if len(lot) < lotMessages && len(values) < lotBytes {
			return nil
		}
		return flush()
	})
	if err != nil {
		return err
	}
	return flush()
}
