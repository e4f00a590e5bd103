package httpapi

import (
	"encoding/json"
	"math"
	"net/http"
	"time"

	"github.com/go-faster/jx"
	"github.com/stratad/stratad/internal/api"
	"github.com/stratad/stratad/internal/query/admit"
	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/query/contract"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/router"
)

// sendAnswer writes an answer, which counts as unread meanwhile.
func sendAnswer(w http.ResponseWriter, r *router.Router, a *answer.Answer) error {
	// With no deadline to set, the writer is no socket and cannot stall.
	hold, err := r.Hold(a, func() { _ = http.NewResponseController(w).SetWriteDeadline(time.Now()) })
	if err != nil {
		return err
	}
	defer hold.Release()
	return writeAnswer(progressWriter{w, hold}, a)
}

// progressWriter notes each write that the client has taken.
type progressWriter struct {
	http.ResponseWriter
	hold *admit.Hold
}

func (w progressWriter) Write(p []byte) (int, error) {
	defer w.hold.Progress()
	return w.ResponseWriter.Write(p)
}

// writeAnswer streams an answer in the shape of api.Answer.
func writeAnswer(w http.ResponseWriter, a *answer.Answer) error {
	columns := make([]api.Column, len(a.Columns))
	for i, c := range a.Columns {
		columns[i] = api.Column{Name: c.Name, Type: c.SQLType}
	}
	head, err := json.Marshal(columns)
	if err != nil {
		return err
	}
	facts, err := json.Marshal(api.Facts{
		Route: a.Route, Exact: a.Exact, AllGroups: a.AllGroups, Confidence: a.Confidence, MissedGroups: a.MissedGroups,
		AsOfBatch: int64(a.AsOf.Batch), AsOfTime: a.AsOf.Time, ElapsedMS: float64(a.Elapsed.Microseconds()) / 1000, Summary: a.Summary(),
		Command: a.Command,
	})
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/json")
	out := jx.NewStreamingEncoder(w, 32<<10)
	grid := func(name string, write func(column, i int)) {
		out.FieldStart(name)
		out.ArrStart()
		for i := range a.Len() {
			out.ArrStart()
			for column := range a.Columns {
				write(column, i)
			}
			out.ArrEnd()
		}
		out.ArrEnd()
	}
	out.ObjStart()
	out.FieldStart("columns")
	out.Raw(head)
	grid("rows", func(column, i int) { writeValue(out, &a.Rows.Columns[column], i, a.Columns[column].Nested()) })
	grid("bounds", func(column, i int) { writeBound(out, a.Bound(column, i)) })
	out.Raw(facts[1 : len(facts)-1]) // its fields, which join this object's
	out.ObjEnd()
	_ = out.Close() // fails only if the client has gone
	return nil
}

func writeValue(out *jx.Encoder, c *row.Column, i int, nested bool) {
	switch kind := c.Type.Kind; {
	case c.IsNull(i):
		out.Null()
	case nested && json.Valid(c.Bytes(i)): // the engine's JSON can hold a bare NaN
		out.Raw(c.Bytes(i))
	case kind == row.String:
		out.ByteStr(c.Bytes(i))
	case kind == row.Bool, c.Type.Numeric() && (!c.Type.Float() || finite(c.Float(i))):
		out.RawStr(c.Text(i))
	default:
		out.Str(textOf(c, i))
	}
}

func textOf(c *row.Column, i int) string {
	if c.Type.Kind == row.Timestamp || c.Type.Kind == row.TimestampTZ {
		if t, ok := c.Time(i); ok {
			return t.Format(time.RFC3339Nano)
		}
	}
	return c.Text(i)
}

func finite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }

func writeBound(out *jx.Encoder, in contract.Interval) {
	switch in.Certainty {
	case contract.Exact:
		out.Null()
	case contract.Unbounded:
		out.RawStr("[null,null]")
	case contract.Bounded:
		out.ArrStart()
		out.Float64(in.Low)
		out.Float64(in.High)
		out.ArrEnd()
	}
}
