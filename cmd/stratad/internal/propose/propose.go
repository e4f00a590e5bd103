// Package propose writes a first configuration from a file's rows or a topic's messages.
package propose

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/datafile"
	"github.com/stratad/stratad/internal/ingest/decode"
	"github.com/stratad/stratad/internal/ingest/kafka"
	"github.com/stratad/stratad/internal/row"
)

// Options are what the user has already chosen.
type Options struct {
	Kafka config.Kafka
	Topic string
	// QCS is nil for a proposed one.
	QCS []string
	// Rows leads to the array whose items are the rows. It is "." for the message, and empty for a proposed one.
	Rows string
	// Proto is the file that has the messages' type, if any, and Message names that.
	Proto, Message string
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
	// trial has some of them.
	trial     []kafka.Message
	trialSize int
	warnings  []string

	// format is that of the file which the messages are from, if any.
	format string
	// fileTypes, unless nil, gives the types that the file has for some paths, or zero.
	fileTypes func(paths [][]string) ([]row.Type, error)

	// The rest is for a topic. messageFormat is empty for JSON.
	registry      *decode.Registry
	binary        *decode.Binary
	messageFormat string
	keyReader     *decode.Keys
	keys          keyShape
	tombstones    int64
	// flattened is true for Debezium's rows with their envelope taken off.
	compacted, flattened bool
}

func (d *draft) warn(format string, args ...any) {
	d.warnings = append(d.warnings, fmt.Sprintf(format, args...))
}

func (d *draft) keep(m kafka.Message) {
	if d.trialSize < trialBytes {
		m.Key, m.Value, m.Headers = bytes.Clone(m.Key), bytes.Clone(m.Value), bytes.Clone(m.Headers)
		d.trial, d.trialSize = append(d.trial, m), d.trialSize+len(m.Key)+len(m.Value)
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

func (d *draft) finish(ctx context.Context) (Proposal, error) {
	l, err := d.layout()
	switch {
	case err != nil:
		return Proposal{}, err
	case l.Columns == nil && d.unread != nil:
		return Proposal{}, fmt.Errorf("%s holds no JSON objects, but such as %.60q; for Protobuf, give --proto, "+
			"and for CSV messages, write the columns by hand with `format: csv`", d.source, d.unread)
	case l.Columns == nil:
		return Proposal{}, fmt.Errorf("%s has no rows to learn the columns from; add some first", d.source)
	case d.unread != nil:
		d.warn("not every message is a JSON object, and those such as %.60q will be rejected", d.unread)
	}
	d.proposeKey(&l)
	p := page{Options: d.Options, Source: d.source, Table: tableName(d.Topic), Format: d.messageFormat, layout: l}
	bare, err := p.parse()
	if err != nil {
		return Proposal{}, err
	}
	if err := d.choose(ctx, bare.Tables[0], &p); err != nil {
		return Proposal{}, err
	}
	whole, err := p.parse()
	if err != nil {
		return Proposal{}, err
	}
	return Proposal{YAML: p.text(), Warnings: append(d.warnings, whole.Warnings...)}, nil
}
