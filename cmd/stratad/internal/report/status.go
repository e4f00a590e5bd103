package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/stratad/stratad/internal/api"
)

// Status prints the tables, synopses and jobs, and then whatever needs attention.
func Status(w io.Writer, s api.Status) {
	var notes []string
	note := func(name string, texts ...string) {
		for _, text := range texts {
			if text != "" {
				notes = append(notes, name+": "+text)
			}
		}
	}
	section(w, []string{"table", "state", ">rows", ">rejected", ">lag", ">lag seconds"}, s.Tables, func(t api.TableStatus) []string {
		note(t.Name, t.Reason)
		note(t.Name, t.Warnings...)
		lag, seconds := "unknown", "unknown"
		if t.LagMessages != nil {
			lag, seconds = humanize.Comma(*t.LagMessages), fmt.Sprintf("%.1f", *t.LagSeconds)
		}
		return []string{t.Name, t.State, humanize.Comma(t.Rows), humanize.Comma(t.Rejected), lag, seconds}
	})
	section(w, []string{"sample", "table", "state", "QCS", "measures", ">rows", ">budget", ">strata"}, s.Samples, func(m api.SampleStatus) []string {
		note(m.Name, m.Reason)
		note(m.Name, m.Warnings...)
		return []string{
			m.Name, m.Table, m.State, strings.Join(m.QCS, ", "), strings.Join(m.Measures, ", "),
			humanize.Comma(m.Rows), humanize.Comma(m.Budget), humanize.Comma(int64(m.Strata)),
		}
	})
	section(w, []string{"rollup", "table", "state", "group by", ">groups", ">memory", ">times smaller"}, s.Rollups, func(r api.RollupStatus) []string {
		note(r.Name, r.Reason)
		note(r.Name, r.Warnings...)
		return []string{
			r.Name, r.Table, r.State, strings.Join(r.GroupBy, ", "),
			humanize.Comma(r.Groups), humanize.Bytes(uint64(r.Bytes)), humanize.CommafWithDigits(r.TimesSmaller, 1),
		}
	})
	selfBuilt(w, s)
	section(w, []string{"job", "schedule", "next", "last run"}, s.Jobs, func(j api.JobStatus) []string {
		note(j.Name, j.Error)
		last := moment(j.LastRun)
		if j.Running {
			last = "running"
		}
		return []string{j.Name, cmp.Or(j.Schedule, "off"), moment(j.Next), last}
	})
	if r := s.Reload; r != nil && r.Error != "" {
		note("the reload of "+moment(r.Time)+" was refused", strings.Split(r.Error, "\n")...)
	}
	if s.Reload != nil {
		note("changed, but in force only after a restart", strings.Join(s.Reload.NeedsRestart, ", "))
	}
	for _, text := range notes {
		fmt.Fprintln(w, printable(text))
	}
}

// selfBuilt shows what the synopses that the daemon has chosen cost and save.
func selfBuilt(w io.Writer, s api.Status) {
	var rows [][]string
	add := func(m api.SynopsisStatus, bytes int64) {
		if m.Auto {
			rows = append(rows, []string{m.Name, humanize.Bytes(uint64(bytes)), fmt.Sprintf("%.1f s", m.SavedSeconds)})
		}
	}
	for _, m := range s.Samples {
		add(m.SynopsisStatus, m.Bytes)
	}
	for _, r := range s.Rollups {
		add(r.SynopsisStatus, r.Bytes)
	}
	section(w, []string{"self-built", ">memory", ">time saved"}, rows, func(cells []string) []string { return cells })
}

func section[T any](w io.Writer, header []string, items []T, cells func(T) []string) {
	var rows [][]string
	for _, item := range items {
		rows = append(rows, cells(item))
	}
	if rows != nil {
		Grid(w, header, rows)
		fmt.Fprintln(w)
	}
}

func moment(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Format(time.RFC3339)
}
