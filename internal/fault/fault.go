// Package fault lets the crash suite fail one step of a write, in the binary that users run.
//
// STRATAD_FAULT=STEP:N:error makes the Nth pass through a step fail, and STEP:N:kill kills the process there.
package fault

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
)

// Step is a point in a write.
type Step string

// The steps, in the order in which they are passed.
const (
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

	TableOpened Step = "table.opened"
)

// Steps lists them all.
var Steps = []Step{
	CommitAdvanced, CommitRows, CommitRejects, CommitOffsets, CommitDone, Fold, Published,
	CheckpointPart, CheckpointManifest, DeleteRows, DeleteArchives, DeleteDone, TableOpened,
}

var (
	armed  = strings.Split(os.Getenv("STRATAD_FAULT"), ":")
	passes atomic.Int64
)

// After returns err, or else the fault that is due once a step has been done.
func After(step Step, err error) error {
	if err != nil || len(armed) != 3 || armed[0] != string(step) || armed[1] != strconv.FormatInt(passes.Add(1), 10) {
		return err
	}
	err = fmt.Errorf("STRATAD_FAULT failed %s", step)
	fmt.Fprintln(os.Stderr, err)
	if armed[2] == "kill" && syscall.Kill(os.Getpid(), syscall.SIGKILL) == nil {
		select {}
	}
	return err
}
