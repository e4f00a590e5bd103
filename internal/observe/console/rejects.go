package console

import (
	"cmp"
	"fmt"

	"github.com/stratad/stratad/internal/sql/ast"
)

// maxMessage bounds a page of rejects, which is fetched again and again. It counts characters.
const maxMessage = 50_000

// RejectsSQL returns the query for one page, counted from 0, of the rejects, the latest first.
// until is a time or empty. It leaves out later rejects, which would shift the pages under their reader.
func RejectsSQL(until string, page int) string {
	return fmt.Sprintf(`
		WITH listed AS NOT MATERIALIZED (FROM stratad.rejects WHERE rejected_at <= CAST(%[1]s AS TIMESTAMP))
		SELECT rejected_at, table_name, partition, "offset"::VARCHAR AS "offset", reason,
			left(text, %[2]d) AS message, length(text) > %[2]d AS cut, (SELECT count(*) FROM listed) AS total
		FROM (
			SELECT *, coalesce(try(decode(message)), message::VARCHAR, '') AS text
			FROM (FROM listed ORDER BY %[3]s LIMIT %[4]d OFFSET %[5]d)
		) AS page ORDER BY %[3]s`,
		ast.Text(cmp.Or(until, "infinity")), maxMessage, rejectsOrder, pageRows, page*pageRows)
}

const rejectsOrder = `rejected_at DESC, table_name, partition, "offset"::BIGINT DESC`
