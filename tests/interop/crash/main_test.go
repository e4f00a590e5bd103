//go:build interop

package crash

import (
	"context"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// TestMain gives the test bed a stratad whose faults can be armed. `go tool`, which builds its usual one, takes no tags.
func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "stratad")
	if err != nil {
		log.Panic(err)
	}
	defer os.RemoveAll(dir)
	binary := filepath.Join(dir, "stratad")
	if out, err := exec.CommandContext(context.Background(), "go", "build", "-tags", "faults", "-o", binary, "../../../cmd/stratad").CombinedOutput(); err != nil {
		log.Panicf("build stratad: %v\n%s", err, out)
	}
	if err := os.Setenv("STRATAD_BINARY", binary); err != nil {
		log.Panic(err)
	}
	m.Run()
}
