package pgwire

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/jackc/pgx/v5/pgtype"
	pgvalue "github.com/stratad/stratad/internal/pg/value"
	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/sql/parse"
)

// statement is a prepared statement: text, with places for values.
type statement struct {
	source, word string
	empty        bool
	places       []place
	types        []pgvalue.OID
	// fields is what the client was told of the rows, if described.
	fields    []pgproto3.FieldDescription
	described bool
}

// place is one mention of a parameter.
type place struct {
	parse.Span
	// index counts from 0.
	index int
	// member is set for = ANY ($1) and <> ALL ($1), all of which the span then covers.
	member membership
	// clause is set where the value belongs to a clause that takes no expression.
	clause *clauseValue
}

type clauseValue struct {
	oid     pgvalue.OID
	example string
}

// clauseValues is by the word before the parameter.
var clauseValues = map[string]*clauseValue{
	"error": {pgtype.Float8OID, "0.5"}, "absolute": {pgtype.Float8OID, "0.5"}, "confidence": {pgtype.Float8OID, "0.5"},
	"behavior": {pgtype.TextOID, "'strict'"}, "behaviour": {pgtype.TextOID, "'strict'"},
	"sample": {pgtype.NumericOID, "0.5"}, "limit": {pgtype.Int8OID, "1"},
}

func newStatement(source string, declared []pgvalue.OID) (*statement, error) {
	scanned, err := parse.Scan(source)
	if err != nil {
		return nil, err
	}
	tokens := scanned.Tokens
	s := &statement{source: source, word: firstWord(scanned), empty: len(tokens) == 0, types: slices.Clone(declared)}
	// PREPARE's parameters are those of the statement that it makes.
	for i := 1; i+1 < len(tokens) && s.word != "prepare"; i++ {
		digits := tokens[i+1]
		if !tokens[i].Is("$") || digits.Kind != parse.NumberToken || digits.From != tokens[i].To {
			continue
		}
		number, err := strconv.Atoi(digits.Value)
		if err != nil || number < 1 || number > math.MaxUint16 {
			return nil, scanned.Mistake(parse.Syntax, tokens[i].From, "parameters go from $1 to $65535")
		}
		p := place{Span: parse.Span{From: tokens[i].From, To: digits.To}, index: number - 1}
		if tokens[i-1].Kind == parse.Word {
			p.clause = clauseValues[strings.ToLower(tokens[i-1].Value)]
		}
		s.types = append(s.types, make([]pgvalue.OID, max(0, number-len(s.types)))...)
		first, last := i, i+1
		// The engine would take $1::text[] for a cast of text.
		if array, from, to := arrayCast(tokens, first, last); array != 0 && cmp.Or(s.types[p.index], array) == array {
			s.types[p.index], first, last = array, from, to
		}
		if span, member := membershipAround(tokens, first, last); member != "" {
			p.member, p.Span = member, span
		}
		s.places = append(s.places, p)
	}
	return s, nil
}

func (s *statement) size() int { return len(s.source) + 4*len(s.types) }

// fill returns the text with something in each place. It stops once that is too long, since one long value can fill many.
func (s *statement) fill(text func(place) string) string {
	var b strings.Builder
	at := 0
	for _, p := range s.places {
		if b.WriteString(s.source[at:p.From] + " " + text(p) + " "); b.Len() > parse.MaxLength {
			return b.String()
		}
		at = p.To
	}
	return b.String() + s.source[at:]
}

// blame drops a failure's position where that counts in the text as it was filled.
func (s *statement) blame(err error) error {
	if s.places == nil {
		return err
	}
	return withoutPosition(err)
}

func withoutPosition(err error) error {
	if err == nil {
		return nil
	}
	if f := *answer.Classify(err); f.Position > 0 {
		f.Position = 0
		return &f
	}
	return err
}

func (c *conn) example(s *statement, p place) string {
	switch {
	case p.clause != nil:
		return p.clause.example
	case p.member != "":
		return p.member.of("NULL")
	}
	return c.codec.Example(s.types[p.index])
}

// exampleFields describes a statement's rows before its parameters have values.
func (c *conn) exampleFields(ctx context.Context, s *statement) ([]pgproto3.FieldDescription, error) {
	fields, err := c.fields(ctx, s.fill(func(p place) string { return c.example(s, p) }))
	if err == nil || s.places == nil {
		return fields, err
	}
	// An example may not suit, as where a function checks a format.
	fields, err = c.fields(ctx, s.fill(func(p place) string {
		if p.clause != nil || p.member != "" {
			return c.example(s, p)
		}
		return "NULL"
	}))
	return fields, s.blame(err)
}

// withValues returns the text with the SQL that value gives for each place.
func (s *statement) withValues(value func(place) (string, error)) (sql string, failure error) {
	type use struct {
		index  int
		member membership
	}
	literals := map[use]string{}
	sql = s.fill(func(p place) string {
		key := use{p.index, p.member}
		if literals[key] == "" && failure == nil {
			var err error
			if literals[key], err = value(p); err != nil {
				failure = badParameter.Fail("parameter $%d: %v", p.index+1, err)
			}
		}
		return literals[key]
	})
	if len(sql) > parse.MaxLength {
		return "", answer.TooLarge.Fail("with its parameters the statement is over %d bytes; shorten it", parse.MaxLength)
	}
	return sql, failure
}

func (c *conn) literal(p place, oid pgvalue.OID, format int16, value []byte) (string, error) {
	switch {
	case p.member == "":
		return c.codec.Literal(oid, format, value)
	case value == nil:
		return p.member.of("NULL"), nil
	case !c.codec.IsArray(oid):
		return "", fmt.Errorf("ANY and ALL take an array, and not type %d", oid)
	}
	items, err := c.codec.Elements(oid, format, value)
	return p.member.of(items...), err
}
