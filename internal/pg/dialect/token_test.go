package dialect

import (
	"strings"
	"testing"

	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/parse"
	"github.com/stretchr/testify/require"
)

// FuzzStringToken requires that a text keeps its value in each way of quoting it.
func FuzzStringToken(f *testing.F) {
	f.Add("it's \\n \\x41 é $$ -- /* \n")
	escaped := strings.NewReplacer(`\`, `\\`, `'`, `\'`, "\n", `\n`, "A", `\x41`, "B", `\102`, "é", `\u00e9`)
	f.Fuzz(func(t *testing.T, text string) {
		for _, sql := range []string{ast.Text(text), "E'" + escaped.Replace(text) + "'", "''\n" + ast.Text(text)} {
			statement, err := parse.Scan(sql)
			if err != nil || strings.Contains(text, "\x00") {
				continue
			}
			tokens := (&translator{statement: statement}).lex()
			require.Len(t, tokens, 1)
			require.Equal(t, text, tokens[0].Value)
		}
	})
}
