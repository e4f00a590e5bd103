// Package fault lets the crash suite fail one step of a write, in the real binary.
//
// In a build with the tag faults, STRATAD_FAULT=STEP:N:error makes the Nth pass through a step fail,
// and STEP:N:kill kills the process there. Any other build has no such switch.
package fault

// Step is a point in a write.
type Step string

// The steps, in the order in which they are passed.
const (
	CommitLeavers  Step = "commit.leavers"
	CommitAdvanced Step = "commit.advanced"
	CommitRows     Step = "commit.rows"
	CommitRejects  Step = "commit.rejects"
	CommitOffsets  Step = "commit.offsets"
	CommitDone     Step = "commit.done"
	Fold           Step = "fold"
	Published      Step = "published"

	CheckpointPart     Step = "checkpoint.part"
	CheckpointManifest Step = "checkpoint.manifest"

	DeleteRows     Step = "delete.rows"
	DeleteArchives Step = "delete.archives"
	DeleteDone     Step = "delete.done"

	EraseState    Step = "erase.state"
	EraseCopied   Step = "erase.copied"
	EraseDetached Step = "erase.detached"
	EraseRenamed  Step = "erase.renamed"

	TableOpened Step = "table.opened"
)

// Steps lists them all.
var Steps = []Step{
	CommitLeavers, CommitAdvanced, CommitRows, CommitRejects, CommitOffsets, CommitDone, Fold, Published,
	CheckpointPart, CheckpointManifest, DeleteRows, DeleteArchives, DeleteDone,
	EraseState, EraseCopied, EraseDetached, EraseRenamed, TableOpened,
}
