package propose_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/twmb/franz-go/pkg/kgo"
)

func TestAChangeStreamWorksAsPrinted(t *testing.T) {
	event := func(op, after string) string { return fmt.Sprintf(`{"before":null,"after":%s,"op":%q}`, after, op) }
	order := func(no, amount int) string { return fmt.Sprintf(`{"no":%d,"amount":%d,"due_date":19700}`, no, amount) }
	wrap := func(payload string) string { return `{"schema":{},"payload":` + payload + `}` }
	const one, two = `{"no":1}`, `{"no":2}`
	compacted := func(one, two string) []string {
		return []string{one, `{"amount":10}`, two, `{"amount":7}`, one, "", two, `{"amount":5}`}
	}
	for name, test := range map[string]struct {
		// messages has keys and values in turn.
		messages, lines []string
	}{
		"Debezium": {
			[]string{
				one, event("c", order(1, 10)), one, event("u", order(1, 20)), one, event("u", order(1, 30)),
				one, event("d", "null"), one, "", two, event("c", order(2, 5)),
				`{"prefix":"p"}`, `{"op":"m","message":{"prefix":"p"}}`,
			},
			[]string{"envelope: debezium", `key: ["no"]`, `"no": bigint`, "due_date: {type: date, unit: d}", "time_bounds: off"},
		},
		"with schemas": {
			[]string{wrap(one), wrap(event("r", order(1, 10))), wrap(one), wrap(event("u", order(1, 5)))},
			[]string{"envelope: debezium", `key: ["no"]`},
		},
		"flattened": {
			[]string{one, order(1, 10), one, `{"no":1,"__deleted":"true"}`, two, order(2, 5)},
			[]string{`key: ["no"]`},
		},
		"keys with fields": {compacted(one, two), []string{`key: ["no"]`, `"no": {type: bigint, from: key}`}},
		"keys of text":     {compacted("7", "07"), []string{"message_key: {type: string, from: key}"}},
		"binary keys":      {compacted("\x00\x00\x00\x01", "\x00\x00\x00\xff"), []string{"key_format: integer"}},
	} {
		t.Run(name, func(t *testing.T) {
			r, options := newRig(t)
			for i := 0; i < len(test.messages); i += 2 {
				value := append([]byte(nil), test.messages[i+1]...)
				r.SendRecords(&kgo.Record{Key: []byte(test.messages[i]), Value: value})
			}
			p := proposed(r, options, test.lines...)
			assert.Empty(t, p.Warnings)
			serve(r, p)
			testbed.Await(t, "one row of 5", func() bool {
				return r.Values("SELECT count(*), sum(amount) FROM "+r.Topic) == "1|5"
			})
			r.Expect(1, 0)
		})
	}
}

func TestOnlyACompactedTopicsKeysAreProposed(t *testing.T) {
	r, options := newRig(t)
	for _, policy := range []string{"delete", "compact", "compact,delete"} {
		r.Topic = strings.ReplaceAll(policy, ",", "_")
		options.Topic = r.Topic
		r.Create(1, "cleanup.policy="+policy)
		r.SendRecords(&kgo.Record{Key: []byte("a"), Value: []byte(`{"n":1}`)})
		assert.Equal(t, policy != "delete", strings.Contains(proposed(r, options).YAML, "key: [message_key]"), policy)
	}
}

func TestNoKeyIsProposedForAnArraysItems(t *testing.T) {
	r, options := newRig(t)
	r.Topic, options.Topic = "carts", "carts"
	r.Create(1, "cleanup.policy=compact")
	r.SendRecords(&kgo.Record{Key: []byte("a"), Value: []byte(`{"items":[{"n":1}]}`)})
	assert.NotContains(t, proposed(r, options, "key: [message_key]").YAML, "rows_path")
	options.Rows = "items"
	p := proposed(r, options, "rows_path: items")
	assert.NotContains(t, p.YAML, "message_key")
	assert.Contains(t, strings.Join(p.Warnings, " "), "every version")
}
