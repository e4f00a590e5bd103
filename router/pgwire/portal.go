package pgwire

import (
	"slices"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/stratad/stratad/internal/query/answer"
)

const maxPortals = 16

// portal is a statement with its values, and its output once it has run. Bind makes one, and so does DECLARE.
type portal struct {
	statement *statement
	sql       string
	formats   []int16
	// fields is how the client takes the rows to be. It is nil until they are described or there.
	fields []pgproto3.FieldDescription
	output *output
	// number counts the connection's portals, so that a rollback can close those that came after a savepoint.
	number int
	// held is true of a cursor that outlasts COMMIT.
	held bool
}

func (c *conn) portal(name string) (*portal, error) {
	if p := c.portals[name]; p != nil {
		return p, nil
	}
	return nil, unknownPortal.Fail("no cursor or portal %q; one lasts until its transaction ends", name)
}

// checkNewPortal fails unless a portal of this name can be added.
func (c *conn) checkNewPortal(name string) error {
	// The unnamed portal is not counted, so that it can always carry a FETCH or a CLOSE.
	named := len(c.portals)
	if c.portals[""] != nil {
		named--
	}
	switch {
	case c.portals[name] != nil:
		return duplicatePortal.Fail("the cursor or portal %q already exists", name)
	case name != "" && named >= maxPortals:
		return answer.TooLarge.Fail("a connection may have %d cursors and portals open; close some", maxPortals)
	}
	return nil
}

func (c *conn) addPortal(name string, p *portal) {
	c.lastPortal++
	p.number = c.lastPortal
	c.portals[name] = p
}

func (c *conn) closePortal(name string) {
	if p := c.portals[name]; p != nil && p.output != nil {
		p.output.close()
	}
	delete(c.portals, name)
}

// closePortalsAfter closes those that came after the portal with the given number, which is 0 for all.
func (c *conn) closePortalsAfter(number int) {
	for name, p := range c.portals {
		if p.number > number {
			c.closePortal(name)
		}
	}
}

// closeUnheldPortals is for the end of a transaction.
func (c *conn) closeUnheldPortals() {
	for name, p := range c.portals {
		if !p.held {
			c.closePortal(name)
		}
	}
}

const binaryFormat = pgtype.BinaryFormatCode

// formatOf reads a list of formats, which has one for each value, one for all, or none for text.
func formatOf(formats []int16, i int) int16 {
	if len(formats) == 0 {
		return pgtype.TextFormatCode
	}
	return formats[min(i, len(formats)-1)]
}

func formatsFit(formats []int16, values int) bool {
	return (len(formats) <= 1 || len(formats) == values) &&
		!slices.ContainsFunc(formats, func(f int16) bool { return f != pgtype.TextFormatCode && f != pgtype.BinaryFormatCode })
}

// settle fixes how a portal's rows are sent: as its statement was described, if it was, and in the formats asked for.
func (p *portal) settle(own []pgproto3.FieldDescription) error {
	if p.statement.described {
		// With no parameters to blame, other types mean that a reload has changed the table.
		same := func(a, b pgproto3.FieldDescription) bool {
			return a.DataTypeOID == b.DataTypeOID || len(p.statement.places) > 0
		}
		if !slices.EqualFunc(own, p.statement.fields, same) {
			// Drivers know these words, and prepare the statement again.
			return answer.CannotAnswer.Fail("cached plan must not change result type")
		}
		own = slices.Clone(p.statement.fields)
	}
	if own != nil && !formatsFit(p.formats, len(own)) {
		return answer.BadRequest.Fail("the query has %d columns, but got %d formats", len(own), len(p.formats))
	}
	for i := range own {
		own[i].Format = formatOf(p.formats, i)
	}
	p.fields = own
	return nil
}
