package decode

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestRowsKeepTheirParentsFields(t *testing.T) {
	expect(t, configured(t, `rows_path: items, columns: {orderId: {type: bigint, from: message}, sku: string}`), nil,
		`{"orderId":7,"items":[{"sku":"a"},{"sku":"b"}]}`, "7|a;7|b",
		`{"items":[{"sku":"a","orderId":1},{"sku":"b"}],"ORDERID":8}`, "8|a;8|b",
		`{"items":{"sku":"a"}}`, "NULL|a",
		`[{"orderId":1,"items":[{"sku":"a"}]},{"orderId":2,"items":[]},{"items":[{"sku":"b"},{"sku":"c"}]}]`,
		"1|a;NULL|b;NULL|c",
		`{"orderId":"x","items":[{"sku":"a"}]}`, "!orderId",
	)
	expect(t, configured(t, `rows_path: orders.items, columns: {shop: {type: string, from: message, path: shop.name},
		id: {type: int, from: message, path: orders.id}, sku: string,
		first: {type: string, from: message, path: orders.items.0.sku}, top: {type: int, from: message, path: orders.0.id}}`), nil,
		`{"orders":[{"id":1,"items":[{"sku":"a"},{"sku":"b"}]},{"items":[{"sku":"c"}],"id":2}],"shop":{"name":"s"}}`,
		"s|1|a|a|1;s|1|b|a|1;s|2|c|c|1",
	)
	expect(t, configured(t, `rows_path: tags, columns: {id: {type: int, from: message}, tag: {type: string,
	path: $}}`), nil,
		`{"id":1,"tags":["a",null,{"b":2}]}`, `1|a;1|NULL;1|{"b":2}`,
	)
}

func TestAParentsValueIsNotRepeatedWithoutEnd(t *testing.T) {
	expect(t, configured(t, `rows_path: i, columns: {note: {type: string, from: message}, x: int}`), nil,
		`{"note":"`+strings.Repeat("n", 1e6)+`","i":[`+strings.Repeat(`{"x":1},`, 1e5)+`{"x":1}]}`, "!its rows share")
}

func TestPositionsInAPath(t *testing.T) {
	expect(t, configured(t, `columns: {a: {type: string, path: items.0.sku}, b: {type: string, path: "$.items[1].sku"},
		c: {type: int, path: [grid, 1, 0]}, d: {type: int, path: ["x[0]"]}}`), nil,
		`{"orderId":7,"items":[{"sku":"a"},{"sku":"b"}],"grid":[[1],[2,3]],"x[0]":4}`, "a|b|2|4",
		`{"items":[ {"sku":"a"} ],"grid":[]}`, "a|NULL|NULL|NULL",
		`{"items":[]}`, "NULL|NULL|NULL|NULL",
		`{"items":{"0":{"sku":"named"}}}`, "named|NULL|NULL|NULL",
		`{"items":[3]}`, "!items.0: \"3\" is not an object",
	)
	expect(t, configured(t, `columns: {a: {type: string, path: items.sku}}`), nil, `{"items":[{"sku":"a"}]}`,
		"!as in items.0")
	expect(t, configured(t, `rows_path: results.1.rows, columns: {n: {type: string, from: message,
	path: results.1.name},
		a: {type: int, path: "0"}, b: {type: int, path: "1"}}`), nil,
		`{"results":[{"rows":[[9,9]]},{"name":"n","rows":[[1,2],[3]]}]}`, "n|1|2;n|3|NULL",
		`{"results":[{}]}`, "!it has no results.1",
	)
}

func TestMistakesInHowRowsLie(t *testing.T) {
	for keys, want := range map[string]string{
		`envelope: debezium, rows_path: after, columns: {x: int}`: "the envelope says where the row is",
		`envelope: debezium, format: csv, columns: {x: int}`:      "has no envelope",
		`format: csv, columns: {x: {type: int, from: message}}`:   "remove `from: message`",
		`columns: {x: {type: int, from: parent}}`:                 `"parent" is not known`,
		`columns: {x: int, y: {expr: x, from: key}}`:              "a computed column",
	} {
		_, err := parseTable(t, keys)
		assert.ErrorContains(t, err, want, keys)
	}
}
