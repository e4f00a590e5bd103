package catalog

import (
	"slices"
	"strings"

	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/parse"
)

// informationSchema stands in for information_schema, which the engine keeps for itself.
const informationSchema = "standard"

var (
	userWords = []string{"current_user", "session_user", "current_role", "user"}
	// catalogWords and catalogCalls are the names of ours that do not start with pg_.
	catalogWords = []string{"information_schema", "current_user", "session_user", "current_role", "current_schema", "current_catalog"}
	catalogCalls = []string{"version", "current_setting", "current_database", "current_schemas", "format_type", "to_regclass", "to_regtype", "quote_ident"}
	// afterRelation holds the words that can follow a relation and are no alias.
	afterRelation = []string{"where", "with", "order", "group", "limit", "join", "left", "cross", "inner", "on", "union"}
	// typeNames gives the engine's type for one of PostgreSQL's own.
	typeNames = map[string]string{"oid": "BIGINT", "regclass": "BIGINT", "regtype": "BIGINT", "regnamespace": "BIGINT", "regproc": "VARCHAR", "name": "VARCHAR"}
)

// mentionsCatalog is a quick test that no query of the catalog fails.
func mentionsCatalog(tokens []parse.Token) bool {
	for i, t := range tokens {
		if !t.IsName() {
			continue
		}
		name := strings.ToLower(t.Value)
		if strings.HasPrefix(name, "pg_") || slices.Contains(catalogWords, name) || (slices.Contains(catalogCalls, name) && i+1 < len(tokens) && tokens[i+1].Is("(")) {
			return true
		}
	}
	return false
}

// translation turns what is particular to PostgreSQL's dialect into the engine's, token by token.
// It is not what keeps a query in bounds: its result is checked as any query is.
type translation struct {
	tokens   []parse.Token
	texts    []string // by token
	settings map[string]string
	// settingsSQL is the settings as a map, once that is needed.
	settingsSQL string
}

func translate(s *parse.Statement, settings map[string]string) string {
	t := &translation{settings: settings}
	for i := 0; i < len(s.Tokens); i++ {
		if token := s.Tokens[i]; token.IsName() && strings.EqualFold(token.Value, "pg_catalog") && i+1 < len(s.Tokens) && s.Tokens[i+1].Is(".") {
			i++
		} else {
			t.tokens, t.texts = append(t.tokens, token), append(t.texts, s.Source[token.From:token.To])
		}
	}
	for i, size := 0, 0; i < len(t.tokens) && size <= parse.MaxLength; i++ {
		t.names(i)
		size += len(t.texts[max(0, i-1)]) // each mention of the settings is a copy of them
		t.operators(i)
		t.casts(i)
		t.scalarsInFrom(i)
	}
	var b strings.Builder
	for i, text := range t.texts {
		// The symbols of one operator must stay together.
		if i > 0 && t.tokens[i-1].To != t.tokens[i].From {
			b.WriteByte(' ')
		}
		if b.WriteString(text); b.Len() > parse.MaxLength {
			break // which Scan refuses
		}
	}
	return b.String()
}

func (t *translation) at(i int) parse.Token {
	if i < 0 || i >= len(t.tokens) {
		return parse.Token{}
	}
	return t.tokens[i]
}

func (t *translation) word(i int) string {
	if t.at(i).Kind != parse.Word {
		return ""
	}
	return strings.ToLower(t.at(i).Value)
}

func (t *translation) names(i int) {
	switch word, call := t.word(i), t.at(i+1).Is("("); {
	case strings.EqualFold(t.at(i).Value, "information_schema") && t.at(i).IsName() && t.at(i+1).Is("."):
		t.texts[i] = informationSchema
	case t.at(i-1).Is(".") || t.at(i-1).Is("as"):
	case slices.Contains(userWords, word) && !call:
		t.texts[i] = ast.Text(t.settings["session_authorization"])
	case word == "current_schema" && !call:
		t.texts[i] = "current_schema()"
	case word == "current_catalog" && !call:
		t.texts[i] = "current_database()"
	case word == "current_setting" && call:
		t.texts[i], t.texts[i+1] = "setting_in", "("+t.settingsMap()+", "
	case word == "pg_settings" && t.inFrom(i):
		t.texts[i] = "(SELECT unnest(map_keys(m)) AS name, unnest(map_values(m)) AS setting FROM (SELECT " + t.settingsMap() + " AS m))"
		if !t.at(i+1).IsName() || slices.Contains(afterRelation, t.word(i+1)) {
			t.texts[i] += " AS pg_settings"
		}
	case word == "pg_get_keywords" && call && t.at(i+2).Is(")"):
		t.texts[i+1], t.texts[i+2] = "", ""
	case (word == "typreceive" || word == "typsend") && t.at(i+3).Value == "0":
		t.texts[i+3] = "'-'"
	case word == "collate" && t.at(i+1).IsName():
		t.texts[i], t.texts[i+1] = "", ""
	}
	// PostgreSQL names a column for the function that is all of it.
	end := i
	if t.at(i + 1).Is("(") {
		end += slices.IndexFunc(t.tokens[i:min(i+6, len(t.tokens))], func(token parse.Token) bool { return token.Is(")") })
	}
	if word := t.word(i); i == 1 && end == len(t.tokens)-1 && t.at(0).Is("select") && word != "" {
		t.texts[end] += " AS " + ast.Ident(word)
	}
}

func (t *translation) settingsMap() string {
	if t.settingsSQL == "" {
		var pairs []string
		for name, value := range t.settings {
			pairs = append(pairs, ast.Text(name)+": "+ast.Text(value))
		}
		slices.Sort(pairs)
		t.settingsSQL = "MAP {" + strings.Join(pairs, ", ") + "}"
	}
	return t.settingsSQL
}

// operators unwraps OPERATOR(~), and makes ~ match anywhere in the text, where the engine's matches all of it.
func (t *translation) operators(i int) {
	if !t.at(i).Is("~") {
		return
	}
	next, flags := i+1, "s"
	if t.at(next).Is("*") {
		t.texts[next], next, flags = "", next+1, "si"
	}
	open := i - 1
	if t.at(open).Is("!") {
		open--
	}
	if t.at(open-1).Is("operator") && t.at(open).Is("(") && t.at(next).Is(")") {
		t.texts[open-1], t.texts[open], t.texts[next], next = " ", " ", " ", next+1
	}
	if t.at(next).Kind == parse.StringToken && !t.at(i-1).Is("~") {
		t.texts[next] = " ('(?" + flags + ").*(?:' || " + t.texts[next] + " || ').*')"
	}
}

// casts replaces the types of object numbers. A cast to regclass or regtype turns a name into a number, and a column of numbers into names.
func (t *translation) casts(i int) {
	word, postfix := t.word(i), t.at(i-1).Is(":") && t.at(i-2).Is(":")
	if typeNames[word] == "" || (!postfix && !t.inCast(i)) {
		return
	}
	t.texts[i] = typeNames[word]
	operand := i - 2
	if postfix {
		operand--
	}
	switch {
	case word != "regclass" && word != "regtype":
	case t.at(operand).Kind == parse.StringToken:
		t.texts[operand] = "to_" + word + "(" + t.texts[operand] + ")"
	case t.at(operand - 1).Is("$"):
		t.texts[operand-1], t.texts[operand] = "to_"+word+"(CAST($", t.texts[operand]+" AS VARCHAR))"
	case postfix && t.at(operand).IsName() && !t.at(operand-1).Is(":"):
		first := operand
		for t.at(first-1).Is(".") && first >= 2 && operand-first < 4 {
			first -= 2
		}
		t.texts[first] = word + "_name(" + t.texts[first]
		t.texts[operand] += ")"
		t.texts[i] = "VARCHAR"
	}
}

// inCast reports whether a token is the type of CAST(x AS type). An alias is never last in brackets, unless a subquery has no FROM.
func (t *translation) inCast(i int) bool { return t.at(i-1).Is("as") && t.at(i+1).Is(")") }
