package decode

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/ingest/kafka"
	"github.com/stratad/stratad/internal/row"
)

// op is what an event of Debezium's says has happened.
type op byte

const (
	opCreate   op = 'c'
	opSnapshot op = 'r'
	opUpdate   op = 'u'
	opDelete   op = 'd'
	opTruncate op = 't'
	opMessage  op = 'm'
)

func opOf(value []byte) op {
	if len(value) != len(`"c"`) || value[0] != '"' {
		return 0
	}
	return op(value[1])
}

// envelope has the fields of an event, but for `after`, which leads to the rows.
type envelope struct {
	*wrapper
	op, before, micros *field
}

func newEnvelope(root *field) *envelope {
	child := func(name string) *field { return root.descend([]string{name}) }
	return &envelope{wrapper: newWrapper(root), op: child("op"), before: child("before"), micros: child("ts_us")}
}

// datesInDays gives a unit to the dates that have none. Unlike its timestamps, Debezium's dates have only one.
func datesInDays(columns []config.Column) []config.Column {
	columns = slices.Clone(columns)
	for i, c := range columns {
		if c.Type.Kind == row.Date && c.Unit == "" && c.Layout == "" {
			columns[i].Unit = "d"
		}
	}
	return columns
}

var errNoEvent = errors.New("not an event of Debezium's, which is one object with an op; " +
	"if a transform takes the envelope off, remove `envelope`")

// enterEvent returns where the event lies, or broken with no error for a tombstone that has a wrapper.
func (d *jsonFormat) enterEvent(message []byte, columns []row.Column) (at int, err error) {
	d.start(JSONText(message), columns)
	d.rows, at = 0, d.blanks(0)
	e := d.envelope
	switch {
	case d.at(at) != '{' && message[0] <= byGUID:
		return broken, errFramed
	case d.err != nil:
		return broken, d.err
	case d.at(at) != '{':
		return broken, errNoEvent
	}
	end := d.enter(e.root, at, 0)
	switch {
	case end == broken:
		return broken, d.err
	case d.blanks(end) < len(d.text):
		return broken, errNoEvent
	}
	d.readSchema(e.wrapper, "")
	if e.op.match == absent && e.payload.match != absent {
		if at = e.payload.from; d.at(at) == 'n' {
			return broken, nil
		}
		if d.at(at) == '{' {
			d.enter(e.root, at, 0)
		}
	}
	if e.op.match != exact && e.op.match != otherCase {
		return broken, errNoEvent
	}
	return at, nil
}

// event reads a message of a table with `envelope: debezium`.
func (d *Decoder) event(ctx context.Context, m *kafka.Message, text []byte, columns []row.Column) (int, error) {
	at, err := d.json.enterEvent(text, columns)
	switch {
	case err != nil:
		return 0, err
	case at == broken:
		return d.tombstone(ctx, m, columns)
	}
	micros, places, ok := parseShort(d.json.valueOf(d.json.envelope.micros))
	if ok && places == 0 && micros > 0 && micros <= latest && d.table.Keyed() {
		d.eventTime = micros
	}
	said := d.json.valueOf(d.json.envelope.op)
	switch op := opOf(said); {
	case op == opMessage:
		return 0, nil
	case op == opCreate || op == opSnapshot || (op == opUpdate && d.table.KeyNone):
		return d.version(ctx, m, at, columns)
	case changeNames[op] == "":
		return 0, fmt.Errorf("its op is %.20s, and Debezium's are c, u, d, r, t and m", said)
	case d.table.KeyNone:
		return 0, nil
	case !d.table.Keyed():
		return 0, &Unapplied{Change: changeNames[op]}
	case op == opUpdate:
		return d.update(ctx, m, at, columns)
	case op == opDelete:
		if err := d.deleteLogged(ctx, m, at, columns); err != nil {
			return 0, err
		}
		return d.move(m, columns), nil
	default:
		d.json.mark(row.Mark{Kind: row.Truncated})
		d.resize(columns, columns[d.identity[0]].Len()+1)
		return 1, nil
	}
}

// version reads the row as the event leaves it.
func (d *Decoder) version(ctx context.Context, m *kafka.Message, at int, columns []row.Column) (int, error) {
	if after := d.json.valueOf(d.json.levels[0].next); len(after) == 0 || after[0] != '{' {
		return 0, fmt.Errorf("its `after` is %.40q, and not a row", after)
	}
	if d.json.below(0, at, 0) == broken {
		return 0, d.json.err
	}
	return 1, d.keys.fillOwn(ctx, m, columns, 1)
}

// update also deletes the row's old key, if that has changed. Debezium sends a delete of its own for that
// only when the message's key changes, and the table's key may be other columns, or the source table have none.
func (d *Decoder) update(ctx context.Context, m *kafka.Message, at int, columns []row.Column) (int, error) {
	now := columns[d.identity[0]].Len()
	if _, err := d.version(ctx, m, at, columns); err != nil {
		return 0, err
	}
	if !d.json.hasBefore() {
		return 1, nil
	}
	marks := len(d.marks)
	err := d.delete(ctx, m, at, columns)
	if errors.As(err, new(*Outage)) {
		return 0, err
	}
	differs := func(i int) bool { return !bytes.Equal(columns[i].Bytes(now), columns[i].Bytes(now+1)) }
	if err == nil && slices.ContainsFunc(d.identity, differs) {
		return 2, nil
	}
	d.marks = d.marks[:marks]
	d.resize(columns, now+1)
	return 1, nil
}

func (d *jsonFormat) hasBefore() bool {
	before := d.valueOf(d.envelope.before)
	return len(before) > 0 && before[0] == '{'
}

var errKeyNotLogged = errors.New("it is a delete whose key is not the table's, and whose `before` has only zeros there, " +
	"as for columns that the database did not log; make the table's key the source table's primary key, " +
	"or give the source table REPLICA IDENTITY FULL")

// deleteLogged refuses a delete that may name its row by stand-ins. It would leave that row, and could take another.
func (d *Decoder) deleteLogged(ctx context.Context, m *kafka.Message, at int, columns []row.Column) error {
	n := columns[d.identity[0]].Len()
	if err := d.delete(ctx, m, at, columns); err != nil {
		return err
	}
	tells := func(i int) bool { return len(bytes.Trim(columns[i].Bytes(n), "\x00")) > 0 }
	if slices.ContainsFunc(d.identity, tells) {
		return nil
	}
	other, err := d.keys.namesOthers(ctx, m, d.table.Schema())
	if other {
		return errKeyNotLogged
	}
	return err
}

// delete takes the key from the message's if it can. `before` has zeros for the columns that the database did not log.
func (d *Decoder) delete(ctx context.Context, m *kafka.Message, at int, columns []row.Column) error {
	n := columns[d.identity[0]].Len()
	d.json.mark(row.Mark{Kind: row.Deleted})
	keyErr := d.keys.fillIdentity(ctx, m, columns)
	if errors.As(keyErr, new(*Outage)) {
		return keyErr
	}
	lacks := func(i int) bool {
		return d.table.Columns[i].From == config.FromRow && (columns[i].Len() == n || columns[i].IsNull(n))
	}
	if d.json.hasBefore() && (keyErr != nil || slices.ContainsFunc(d.identity, lacks)) {
		d.resize(columns, n)
		keyErr = errors.Join(d.json.fillIdentity(d.json.envelope.before.from, 1), d.keys.fillOwn(ctx, m, columns, 1))
	}
	if err := errors.Join(keyErr, d.json.fillOwn(&d.json.levels[0], at, 0, 1)); err != nil {
		return err
	}
	d.resize(columns, n+1)
	if lacking := d.lacking(columns, n); lacking != "" {
		return fmt.Errorf("it is a delete, and neither its key nor its `before` has %s; "+
			"make the table's key the source table's primary key", lacking)
	}
	return nil
}

// placeholder is what Debezium sends for a large value that an update has left as it was, and so out of the log.
const placeholder = "__debezium_unavailable_value"

// placeholders has its JSON for each type of column that can be large.
var placeholders = func() map[string]bool {
	var codes []string
	for _, c := range []byte(placeholder) {
		codes = append(codes, strconv.Itoa(int(c)))
	}
	asMap := fmt.Sprintf("{%q:%[1]q}", placeholder)
	all := map[string]bool{"[" + strings.Join(codes, ",") + "]": true, asMap: true, strconv.Quote(asMap): true}
	for _, text := range []string{
		placeholder, base64.StdEncoding.EncodeToString([]byte(placeholder)), hex.EncodeToString([]byte(placeholder)),
	} {
		all[`"`+text+`"`], all[`["`+text+`"]`] = true, true
	}
	all[`["`+placeholderUUID+`"]`] = true
	return all
}()

// placeholderUUID is what Java's nameUUIDFromBytes makes of the placeholder, for an array of UUIDs.
const placeholderUUID = "b68a35a7-17ad-35b3-af2a-ae46edb4545a"

// IsUnavailable reports whether a JSON value is Debezium's placeholder.
func IsUnavailable(value []byte) bool {
	return len(value) >= len(placeholder) && len(value) <= 5*len(placeholder) && placeholders[string(value)]
}
