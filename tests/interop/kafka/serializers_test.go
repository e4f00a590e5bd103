//go:build interop

package kafka

import (
	"fmt"
	"os/exec"
	"strings"

	"github.com/stratad/stratad/internal/testutil/kafkatest"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
)

func pythonProtobuf(r *kafkatest.Rig, c *cluster) {
	serializers(r, c, "protobuf", 201)
	assert.Equal(r.T, "-1|NULL", r.Values("SELECT id, amount FROM t WHERE id < 0"))
}

func pythonAvro(r *kafkatest.Rig, c *cluster) { serializers(r, c, "avro", 200) }

// serializers changes the schema under a running daemon.
func serializers(r *kafkatest.Rig, c *cluster, format string, rows int64) {
	t, registry := r.T, startRegistry(r.T)
	r.Kafka = fmt.Sprintf("{brokers: [%q], schema_registry: {url: %q}}", c.Address(0), registry)
	r.Table = "format: " + format + `, columns: {id: bigint, amount: double, placed: timestamp, coupon: string,
		status: string, city: {type: string, path: address.city}, tax: "decimal(9,2)", due: date,
		tag: {type: string, path: tags.1}, sizes: string}`
	send := func(version string) {
		run(t, exec.CommandContext(t.Context(), testbed.Tool(t, "serializers/bin/python"),
			"testdata/serializers/send.py", format, version, c.Address(0), registry, r.Topic), "")
	}
	r.Start()
	send("1")
	r.Expect(100, 0)
	send("2")
	r.Expect(rows, 3)
	assert.Equal(t, strings.Join([]string{
		`50|7450|3725|2026-01-05 10:00:00.123|NULL|NEW|Köln|-19.99|2026-02-01|b|{"w":3}`,
		`50|7500|3750|2026-01-05 10:00:00.123|NULL|PAID|Köln|-19.99|2026-02-01|b|{"w":3}`,
		`100|4950|2475|2026-01-05 10:00:00.123|c|NULL|NULL|NULL|NULL|NULL|NULL`,
	}, "\n"), r.Values("SELECT count(*), sum(id), sum(amount), * EXCLUDE (id, amount) FROM t WHERE id >= 0 "+
		"GROUP BY placed, coupon, status, city, tax, due, tag, sizes ORDER BY status NULLS LAST"))
	reasons := r.Values("SELECT reason FROM stratad.rejects")
	for _, reason := range []string{"ends too soon", "has no /schemas/ids/256", "not a Schema Registry's message"} {
		assert.Contains(t, reasons, reason)
	}
}
