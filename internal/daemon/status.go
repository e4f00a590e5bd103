package daemon

import (
	"context"
	"errors"
	"slices"

	"github.com/stratad/stratad/internal/api"
	"github.com/stratad/stratad/internal/observe/audit"
	"github.com/stratad/stratad/internal/synopsis"
	"github.com/stratad/stratad/internal/synopsis/rollup"
	"github.com/stratad/stratad/internal/synopsis/sample"
)

// Status says how the tables, synopses and jobs stand.
func (d *Daemon) Status() api.Status {
	status := api.Status{Tables: []api.TableStatus{}, Samples: []api.SampleStatus{}, Rollups: []api.RollupStatus{}}
	for _, t := range d.allTables() {
		// Ingest is read first: it reports a batch only once that is published, so a lag of 0 vouches for the rows.
		table := t.ingestStatus()
		snapshot := t.Keeper.Snapshot()
		table.Rows, table.Rejected, table.AsOfTime = snapshot.Rows, snapshot.Rejected, snapshot.Time.UTC()
		table.Warnings = append(table.Warnings, d.Router().TableWarnings(t.Table)...)
		status.Tables = append(status.Tables, table)
		for _, m := range snapshot.Members {
			common := api.SynopsisStatus{Name: m.Definition.Name(), Table: table.Name, State: string(m.State), Reason: m.Reason, Builds: m.Builds}
			common.Auto, common.SavedSeconds = m.Definition.SelfBuilt(), d.tuner.savedBy(common.Name).Seconds()
			if m.View != nil {
				common.AsOfRows = snapshot.Rows
			}
			if def, ok := m.Definition.(*rollup.Definition); ok {
				status.Rollups = append(status.Rollups, rollupStatus(common, def, m.View))
			}
			if def, ok := m.Definition.(*sample.Definition); ok {
				status.Samples = append(status.Samples, d.sampleStatus(common, def, m.View))
			}
		}
	}
	status.Reload = d.reloaded.Load()
	for _, j := range d.jobs {
		status.Jobs = append(status.Jobs, d.jobStatus(j))
	}
	return status
}

func (t *table) ingestStatus() api.TableStatus {
	if t.external != nil {
		return t.external.status(t.Config.Name)
	}
	ingest := t.ingester.Status()
	status := api.TableStatus{Name: t.Config.Name, State: string(ingest.State), Reason: ingest.Reason}
	if doubt := t.doubt.Load(); doubt != nil {
		status.Reason = *doubt
	}
	if objection := t.objection.Load(); objection != nil && *objection != "" {
		status.Warnings = append(status.Warnings, *objection)
	}
	if !ingest.LagKnown() {
		return status
	}
	var messages int64
	var seconds float64
	for _, p := range ingest.Partitions {
		messages, seconds = messages+p.LagMessages(), max(seconds, p.Lag().Seconds())
	}
	status.LagMessages, status.LagSeconds = &messages, &seconds
	return status
}

func (d *Daemon) sampleStatus(common api.SynopsisStatus, def *sample.Definition, view synopsis.View) api.SampleStatus {
	status := api.SampleStatus{SynopsisStatus: common, QCS: def.Config.QCS.Texts(), Fraction: def.Config.Policy.Fraction, Measures: []string{}, Warnings: []string{}}
	if v, ok := view.(*sample.View); ok {
		status.Rows, status.Budget, status.Strata, status.Warnings = v.Kept, v.Budget, v.StrataCount(), v.Warnings()
		status.Measures, status.Bytes = append(status.Measures, v.Measures()...), v.Bytes()
	}
	if def.SelfBuilt() && common.AsOfRows > 0 {
		status.Fraction = float64(status.Rows) / float64(common.AsOfRows)
	}
	status.Audit = d.history.auditor.Status(def)
	status.Warnings = append(append(status.Warnings, audit.Warnings(status.Audit)...), d.createdWarnings(def.Name())...)
	return status
}

// Verify checks every synopsis against its base table.
func (d *Daemon) Verify(ctx context.Context) (api.Verification, error) {
	verification := api.Verification{Reports: []api.Report{}}
	for _, t := range d.allTables() {
		reports, err := t.Keeper.Verify(ctx)
		if errors.Is(err, synopsis.ErrStopped) && !slices.Contains(d.allTables(), t) {
			return d.Verify(ctx) // a reload has replaced it
		}
		if err != nil {
			return verification, err
		}
		for _, report := range reports {
			verification.Reports = append(verification.Reports, api.Report(report))
		}
	}
	return verification, nil
}
