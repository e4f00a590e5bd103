package files

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stratad/stratad/internal/sql/ast"
)

// refuseMisspelling fails for a column that no file has, which would be all NULL.
// A JSON file does not say which it has: its rows may leave out those that are NULL.
func (t *Table) refuseMisspelling(entries []entry) error {
	filled := slices.DeleteFunc(slices.Clone(entries), func(e entry) bool { return e.Rows == 0 })
	if len(filled) == 0 {
		return nil
	}
	for _, c := range t.def.ReadColumns() {
		mayHave := func(e entry) bool { return e.Layout.Checked || !slices.Contains(e.Lacks, c.Name) }
		if slices.ContainsFunc(filled, mayHave) {
			continue
		}
		name, last := strings.Join(c.Path, "."), filled[len(filled)-1]
		hint := "check its name"
		if names := t.checked[last.file].Names; names != nil {
			hint = ast.Suggest(name, names)
		}
		return fmt.Errorf("%s has no column %q, nor has any other file; %s", last.Path, name, hint)
	}
	return nil
}

// Note implements basetable.External. It tells of the first file that is not read just as it stands.
func (t *Table) Note() string {
	entries := t.manifest.Load().Files
	if len(entries) == 0 {
		return "no file matches " + strings.Join(t.def.Files.Patterns, ", ")
	}
	note, others := "", 0
	for _, e := range entries {
		remarks := slices.Clip(e.Warnings)
		if e.Rows > 0 && e.Lacks != nil {
			remarks = append(remarks, "it has no "+strings.Join(e.Lacks, " or ")+", which is NULL in its rows")
		}
		switch {
		case remarks == nil:
		case note == "":
			note = e.Path + ": " + strings.Join(remarks, "; ")
		default:
			others++
		}
	}
	if others > 0 {
		note += fmt.Sprintf(" (and remarks on %d more of the files)", others)
	}
	return note
}
