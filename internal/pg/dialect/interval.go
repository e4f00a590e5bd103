package dialect

import (
	"regexp"
	"slices"
	"strings"

	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/sql/ast"
)

var intervalUnits = []string{"year", "month", "day", "hour", "minute", "second"}

// intervalFields reads what may follow INTERVAL, and returns the last unit.
func (t *translator) intervalFields() string {
	unit := t.takeOneOf(intervalUnits...)
	if unit != "" && t.take("to") {
		return t.takeOneOf(intervalUnits...)
	}
	return unit
}

var (
	isoInterval = regexp.MustCompile(
		`^P(?:([-\d.]+)Y)?(?:([-\d.]+)M)?(?:([-\d.]+)W)?(?:([-\d.]+)D)?` +
			`(?:T(?:([-\d.]+)H)?(?:([-\d.]+)M)?(?:([-\d.]+)S)?)?$`)
	isoUnits = []string{"years", "months", "weeks", "days", "hours", "minutes", "seconds"}
	// The standard's forms: 1-2 is years and months, and 3 04:05 has days.
	yearsAndMonths = regexp.MustCompile(`^(-?)(\d+)-(\d+)`)
	daysAndTime    = regexp.MustCompile(`(^| )(-?\d+) +([-+]?\d+:)`)
)

func (t *translator) castToInterval(e expr, lastUnit string) expr {
	typ := typeOf(interval)
	switch {
	case !e.isString():
		e = engineCast(e, typ)
	case lastUnit != "" && integerText.MatchString(strings.TrimSpace(e.value)):
		return intervalLiteral(strings.TrimSpace(e.value) + " " + lastUnit)
	case lastUnit != "" && numberText.MatchString(strings.TrimSpace(e.value)):
		e = intervalLiteral(e.value + " " + lastUnit)
	default:
		e = intervalLiteral(plainInterval(e.value))
	}
	if lastUnit == "" || lastUnit == "second" {
		return e
	}
	return call(typ, "date_trunc", stringLiteral(lastUnit), e)
}

func intervalLiteral(value string) expr {
	return expr{sql: "INTERVAL " + ast.Text(value), typ: typeOf(interval), constant: true, value: value, level: signed}
}

// plainInterval rewrites the forms that the engine lacks as numbers with units.
func plainInterval(value string) string {
	value = strings.TrimSpace(value)
	if parts := isoInterval.FindStringSubmatch(value); parts != nil {
		var plain []string
		for i, amount := range parts[1:] {
			if amount != "" {
				plain = append(plain, amount, isoUnits[i])
			}
		}
		return strings.Join(plain, " ")
	}
	value = yearsAndMonths.ReplaceAllString(value, "$1$2 years $1$3 months")
	value = daysAndTime.ReplaceAllString(value, "$1$2 days $3")
	return strings.NewReplacer("+", "", ",", " ", "- ", "-").Replace(value)
}

var intervalArguments = []string{"years", "months", "weeks", "days", "hours", "mins", "secs"}

func makeInterval(t *translator, args []expr) expr {
	total := intervalLiteral("0 days")
	for i, arg := range args {
		if arg.label != "" {
			i, arg = slices.Index(intervalArguments, arg.label), arg.items[0]
		}
		if i < 0 {
			t.fail(answer.InvalidQuery, "make_interval takes %s", strings.Join(intervalArguments, ", "))
		}
		if isoUnits[i] != "seconds" {
			arg = engineCast(arg, typeOf(int4))
		}
		total = infix(total.typ, sum, total, "+", call(total.typ, "to_"+isoUnits[i], arg))
	}
	return total
}
