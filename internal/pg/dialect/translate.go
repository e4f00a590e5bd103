package dialect

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/sql/parse"
)

// Environment is what a statement's names refer to.
type Environment interface {
	// Relation finds a table by its path, which is folded to lower case where it was not quoted.
	Relation(path []string) (Relation, bool)
	// TypeOf returns the engine's name for the type of an expression of constants, or "" if it has none.
	TypeOf(sql string) string
	// Setting returns one of the session's settings.
	Setting(name string) (string, bool)
}

// Relation is a table or a view.
type Relation struct {
	Columns []Column
	// SQL replaces its name, unless it is empty.
	SQL string
	// Browsed replaces its name in a query that only lists rows, unless it is empty.
	Browsed string
	// Declared holds the expressions on which its synopses are defined.
	Declared []string
}

// Column is a relation's column. Its Type is the engine's name for it, or one such as regproc.
type Column struct{ Name, Type string }

// translator reads one statement. Its methods panic with a refusal, which Translate recovers.
type translator struct {
	statement *parse.Statement
	env       Environment
	tokens    []token
	at        int
	scope     *scope
	// depth counts the expressions that are open, and aggregates those calls that have been read.
	depth, aggregates int
	declared          []string
}

type refusal struct{ error }

// Translate returns the statement in DuckDB's dialect. One that is no query comes back as it is.
func Translate(statement *parse.Statement, env Environment) (translated *parse.Statement, err error) {
	t := &translator{statement: statement, env: env, scope: &scope{}}
	defer func() {
		switch fault := recover().(type) {
		case nil:
		case refusal:
			translated, err = nil, fault.error
		default:
			panic(fault)
		}
	}()
	t.tokens = t.lex()
	prefix := t.prefix()
	if !t.startsQuery(t.at) {
		return statement, nil
	}
	q := t.query(outermost)
	contract := ""
	if t.sees("with", "error") {
		contract = " " + t.copyUntil(len(t.tokens))
	}
	if t.peek().Kind != parse.End {
		t.unexpected()
	}
	return parse.Scan(hints(statement) + prefix + q.sql + contract)
}

// prefix copies the words that can come before a query.
func (t *translator) prefix() string {
	end := 0
	for t.token(end).isOneOf("explain", "analyze", "analyse", "verbose", "describe", "desc", "summarize") {
		end++
		if t.token(end).Is("(") && !t.startsQuery(end) {
			end = t.token(end).closing + 1
		}
	}
	if end == 0 {
		return ""
	}
	return t.copyUntil(end) + " "
}

var hint = regexp.MustCompile(`--.*|(?s:/\*.*?\*/)`)

// hints returns the statement's /*+ ... */ comments.
func hints(s *parse.Statement) string {
	if !strings.Contains(s.Source, "/*+") {
		return ""
	}
	var between, kept strings.Builder
	from := 0
	for _, token := range s.Tokens {
		between.WriteString(s.Source[from:token.From])
		from = token.To
	}
	for _, comment := range hint.FindAllString(between.String()+s.Source[from:], -1) {
		if strings.HasPrefix(comment, "/*+") && strings.Count(comment, "/*") == 1 {
			kept.WriteString(comment + " ")
		}
	}
	return kept.String()
}

// Locate moves a mistake that was found in a translation to the same word of the statement as it was written.
func Locate(mistake *parse.Error, translated, written *parse.Statement) *parse.Error {
	offset := len(string([]rune(translated.Source)[:max(0, mistake.Position-1)]))
	for i := 0; mistake.Position > 0 && i < len(translated.Tokens); i++ {
		if translated.Tokens[i].From != offset {
			continue
		}
		for _, token := range written.Tokens {
			if token.Kind != parse.Symbol && strings.EqualFold(token.Value, translated.Tokens[i].Value) {
				return written.Mistake(mistake.Fault, token.From, mistake.Message)
			}
		}
	}
	return written.Mistake(mistake.Fault, -1, mistake.Message)
}

// The failures that PostgreSQL gives states of their own.
var (
	badText        = answer.Code{Name: answer.DataError.Name, Status: answer.DataError.Status, SQLState: "22P02"}
	badTime        = answer.Code{Name: answer.DataError.Name, Status: answer.DataError.Status, SQLState: "22007"}
	unknownSetting = answer.Code{Name: answer.NotFound.Name, Status: answer.NotFound.Status, SQLState: "42704"}
)

func (t *translator) fail(code answer.Code, format string, args ...any) {
	panic(refusal{code.Fail(format, args...)})
}

// unsupported refuses a construct that PostgreSQL has.
func (t *translator) unsupported(format string, args ...any) {
	t.fail(answer.CannotAnswer, "stratad does not support %s", fmt.Sprintf(format, args...))
}

func (t *translator) unexpected() {
	next := t.peek()
	message := fmt.Sprintf("syntax error at or near %q", t.statement.Source[next.From:next.To])
	if next.Kind == parse.End {
		message = "syntax error at end of input"
	}
	panic(refusal{t.statement.Mistake(parse.Syntax, next.From, message)})
}

// maxDepth is the engine's own limit.
const maxDepth = 1000

// bounded refuses an expression that is too deep, or has grown too long from forms that repeat an operand.
func (t *translator) bounded(e expr) expr {
	if t.depth > maxDepth {
		t.fail(answer.TooLarge, "expressions nest deeper than %d; simplify the statement", maxDepth)
	}
	t.boundedSize(len(e.sql))
	return e
}

func (t *translator) boundedSize(bytes int) {
	if bytes > parse.MaxLength {
		t.fail(answer.TooLarge, "in DuckDB's dialect the statement is over %d bytes; simplify it", parse.MaxLength)
	}
}

func (t *translator) inUTC() bool {
	zone, _ := t.env.Setting("timezone")
	return zone == "UTC"
}
