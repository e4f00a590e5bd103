package ddl

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/parse"
)

// foreignTable is what can be made out of a CREATE TABLE that is refused whatever its mistakes.
type foreignTable struct {
	name, provider, from string
	// columns has each as "name: type".
	columns []string
	options []option
}

// foreign refuses CREATE EXTERNAL TABLE and USING COLUMN_SAMPLE, and returns nil for any other statement.
func (r *reader) foreign() error {
	external := r.Take("create", "external", "table")
	if !external && !r.Take("create", "table") {
		return nil
	}
	r.Take("if", "not", "exists")
	t := foreignTable{name: r.name("a name")}
	if r.Take("(") {
		t.columns = r.columns()
	}
	for r.Peek().Kind != parse.End {
		switch {
		case r.Take("using"), r.Take("stored", "as"):
			t.provider = strings.ToLower(r.Next().Value)
		case r.Take("options"):
			t.options = append(t.options, r.options()...)
		case r.Take("location"):
			t.options = append(t.options, option{parse.Token{Value: "path"}, r.Next()})
		case r.Take("from"), r.Take("on"):
			t.from = r.name("a name")
		default:
			r.Next()
		}
	}
	switch {
	case t.provider == "column_sample":
		return answer.NotAllowed.Fail("stratad has no USING COLUMN_SAMPLE: a sample follows its base table, and takes no inserts. Write:\n%s", t.sampleSQL())
	case external:
		return answer.NotAllowed.Fail("SQL cannot name files. Add the table to the configuration, and reload it with SIGHUP:\n%s", t.yaml())
	}
	return nil
}

// columnTypes has the types of Spark and SQL that the YAML spells otherwise.
var columnTypes = map[string]string{
	"varchar": "string", "char": "string", "clob": "string", "text": "string", "long": "bigint", "float": "double", "real": "double",
	"integer": "int", "smallint": "int", "short": "int", "tinyint": "int", "byte": "int",
}

func (r *reader) columns() (columns []string) {
	for r.Peek().IsName() {
		name, kind := r.Next().Value, strings.ToLower(r.Next().Value)
		size := ""
		if r.Peek().Is("(") {
			for !strings.HasSuffix(size, ")") && r.Peek().Kind != parse.End {
				size += r.Next().Value
			}
		}
		if kind == "decimal" || kind == "numeric" {
			kind += size
		}
		columns = append(columns, yamlText(name)+": "+cmp.Or(columnTypes[kind], kind))
		for !r.Take(",") && !r.Peek().Is(")") && r.Peek().Kind != parse.End {
			r.Next()
		}
	}
	return columns
}

func (t foreignTable) option(keys ...string) string {
	if i := slices.IndexFunc(t.options, func(o option) bool { return slices.Contains(keys, o.key.Value) }); i >= 0 {
		return t.options[i].value.Value
	}
	return ""
}

func yamlText(text string) string {
	if ast.Name(text) == text {
		return text
	}
	return strconv.Quote(text)
}

func (t foreignTable) sampleSQL() string {
	options := []string{"qcs " + ast.Text(t.option("qcs")), "fraction " + ast.Text(cmp.Or(t.option("fraction"), "0.01"))}
	if size := t.option("stratareservoirsize"); size != "" {
		options = append(options, "strataReservoirSize "+ast.Text(size))
	}
	return fmt.Sprintf("CREATE SAMPLE TABLE %s ON %s OPTIONS (%s)", ast.Name(t.name), ast.Name(cmp.Or(t.option("basetable"), t.from, "base_table")), strings.Join(options, ", "))
}

// hadoopS3 matches Hadoop's schemes for S3, and the keys that they may carry.
var hadoopS3 = regexp.MustCompile(`^s3[an]?://(?:[^/:]*:[^@]*@)?`)

func (t foreignTable) yaml() string {
	format := "parquet"
	if t.provider == "csv" || t.provider == "textfile" {
		format = "csv"
	}
	files := hadoopS3.ReplaceAllString(strings.TrimPrefix(cmp.Or(t.option("path"), t.name), "file://"), "s3://")
	if path.Ext(files) == "" && !strings.Contains(files, "*") {
		files = strings.TrimSuffix(files, "/") + "/**/*." + format
	}
	text := fmt.Sprintf("tables:\n  - name: %s\n    files: [%q]\n    format: %s\n", yamlText(t.name), files, format)
	if delimiter := t.option("delimiter", "sep"); delimiter != "" && format == "csv" {
		text += fmt.Sprintf("    csv: {delimiter: %q}\n", delimiter)
	}
	if t.columns == nil {
		return text + "    columns: # each as `name: type`; `stratad init FILE` lists those of a file"
	}
	return text + "    columns:\n      " + strings.Join(t.columns, "\n      ")
}
