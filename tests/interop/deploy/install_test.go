//go:build interop

// Package deploy tests what deploy/ holds, and the two ways to install stratad.
//
// Installing needs root, or sudo. It happens under overlays in a mount, network and process namespace
// of its own, so the machine's own files, users and ports are left as they were.
package deploy

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const root = "../../.."

// run returns the output of a command that must succeed. The limit is only to end a hung one.
func run(t *testing.T, args ...string) string {
	ctx, cancel := context.WithTimeout(t.Context(), 9*time.Minute)
	defer cancel()
	output, err := exec.CommandContext(ctx, args[0], args[1:]...).CombinedOutput()
	require.NoError(t, err, "%v:\n%s", args, output)
	return string(output)
}

// onScratchSystem runs a function of testdata/install.sh as root.
func onScratchSystem(t *testing.T, function string, paths ...string) string {
	args := append([]string{"unshare", "--mount", "--net", "--pid", "--fork", "--kill-child", "--mount-proc", "bash", "testdata/install.sh", t.TempDir(), function}, paths...)
	if os.Getuid() != 0 {
		args = append([]string{"sudo", "-n"}, args...)
	}
	return run(t, args...)
}

func TestPackages(t *testing.T) {
	t.Parallel()
	dist := t.TempDir()
	run(t, "make", "-C", root, "package", "VERSION=1.2.3", "DIST="+dist)
	built, err := filepath.Glob(dist + "/stratad_1.2.3*")
	require.NoError(t, err)
	require.Len(t, built, 2)
	deb, tarball := built[0], built[1]

	output := onScratchSystem(t, "from_deb", deb)
	assert.Contains(t, output, "stratad version 1.2.3")
	assertServed(t, output)
	listing := run(t, "tar", "-tvzf", tarball)
	assert.Regexp(t, `(?m)^-rwxr-xr-x .* stratad/stratad$`, listing)
	for _, name := range []string{"deploy/stratad.service", "deploy/stratad.yaml", "completions/stratad.zsh", "docs/install.md"} {
		assert.Contains(t, listing, " stratad/"+name+"\n")
	}
}

func TestGoInstallFromAClone(t *testing.T) {
	t.Parallel()
	checkout, err := filepath.Abs(root)
	require.NoError(t, err)
	// Go's build cache goes by path, so a lasting one spares later runs most of the build.
	clone, bin := filepath.Join(testbed.Tool(t, "."), "clone"), t.TempDir()
	require.NoError(t, os.RemoveAll(clone))
	defer os.RemoveAll(clone)
	run(t, "git", "clone", "--quiet", "--depth=1", "file://"+checkout, clone)
	run(t, "env", "GOBIN="+bin, "go", "install", "-C", clone, "-mod=readonly", "./cmd/stratad")
	assertServed(t, onScratchSystem(t, "from_source", bin+"/stratad", clone+"/deploy/stratad.yaml"))
}

func assertServed(t *testing.T, output string) {
	assert.Contains(t, output, "route: sample by_shop", "the demo")
	assert.Contains(t, output, "origin,n\nACY,1\nORD,2\n", "the example configuration")
	assert.Contains(t, output, "psql counts 3")
}
