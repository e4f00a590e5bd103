package basetable

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/sql/ast"
)

// RenameNeedsRestart refuses a rename while queries may be reading the column under its old name.
func RenameNeedsRestart(r config.Rename) error {
	return fmt.Errorf("column %s is stored as %s; this rename loses nothing, but only a restart can make it", r.To, r.From)
}

// renameKeys is for a map by the columns' names in lower case.
func renameKeys[V any](renames config.Renames, byColumn map[string]V) map[string]V {
	if byColumn == nil {
		return nil
	}
	renamed := make(map[string]V, len(byColumn))
	for name, value := range byColumn {
		renamed[strings.ToLower(renames.Name(name))] = value
	}
	return renamed
}

// RenameFormulas returns what config.Table.Formulas would after the renames.
func RenameFormulas(renames config.Renames, formulas map[string]string) map[string]string {
	renamed := renameKeys(renames, formulas)
	for name, formula := range renamed {
		renamed[name] = renames.SQL(formula)
	}
	return renamed
}

// Renamed keeps each column's path, so a rename that also reads another field waits for consent.
func (s Sources) Renamed(renames config.Renames) Sources {
	s.Columns = renameKeys(renames, s.Columns)
	return s
}

// Renamed returns the same rule in the new names.
func (r Retention) Renamed(renames config.Renames) Retention {
	column, formula, computed := strings.Cut(r.Clock, " CAST(")
	r.Clock = strings.ToLower(renames.Name(column))
	if computed {
		r.Clock += " " + renames.SQL("CAST("+formula)
	}
	return r
}

// Renamed returns the same key in the new names.
func (k Key) Renamed(renames config.Renames) (renamed Key) {
	for _, column := range k {
		typeAt := strings.LastIndexByte(column, ' ')
		renamed = append(renamed, strings.ToLower(renames.Name(column[:typeAt]))+column[typeAt:])
	}
	return renamed
}

// RenameArchives gives the archives the keys that their rollups have in the new names. Their columns go by place.
// A key that comes out otherwise has the change refused, as any that would lose an archive is.
func RenameArchives(renames config.Renames, archives []*Archive) {
	for _, r := range renames {
		// Literals, functions and the key's own labels are matched whole, so that they stay.
		quoted := ast.Ident(r.From)
		words := regexp.MustCompile(regexp.QuoteMeta(quoted) + `|'(?:[^']|'')*'|[\pL\d_]+[(=]?`)
		next := map[string]string{quoted: ast.Ident(r.To), r.From: ast.Name(r.To)}
		for _, a := range archives {
			a.Key = words.ReplaceAllStringFunc(a.Key, func(word string) string { return cmp.Or(next[word], word) })
		}
	}
}
