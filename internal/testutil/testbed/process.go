package testbed

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/gofrs/flock"
	"github.com/prometheus/procfs"
	"github.com/stratad/stratad/internal/api"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var binary = sync.OnceValues(func() (string, error) {
	if path := os.Getenv("STRATAD_BINARY"); path != "" {
		return path, nil
	}
	// `go tool` keeps what it links in the build cache, so test packages share one binary.
	// They take turns, since it cannot be run while another writes it.
	turn := flock.New(filepath.Join(os.TempDir(), fmt.Sprintf("stratad-link-%d.lock", os.Getuid())))
	if err := turn.Lock(); err != nil {
		return "", err
	}
	defer turn.Close()
	out, err := exec.CommandContext(context.Background(), "go", "tool", "-n", "stratad").Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%w: %s", err, exit.Stderr)
	}
	return string(bytes.TrimSpace(out)), err
})

// Binary returns the path of stratad as built from this tree, or $STRATAD_BINARY if that is set.
func Binary(t testing.TB) string {
	path, err := binary()
	require.NoError(t, err)
	return path
}

// Command runs stratad to its end.
func Command(t testing.TB, args ...string) (stdout, stderr string, exit int) {
	var out, errs bytes.Buffer
	command := exec.CommandContext(t.Context(), Binary(t), args...)
	command.Stdout, command.Stderr = &out, &errs
	if err := command.Run(); !errors.As(err, new(*exec.ExitError)) {
		require.NoError(t, err)
	}
	return out.String(), errs.String(), command.ProcessState.ExitCode()
}

// deaths has, by top-level test, the last words of a server that has died.
var deaths sync.Map

// Died ends every Await of a top-level test, or with "" of all tests.
func Died(test, words string) { deaths.Store(test, words) }

func topLevel(t testing.TB) string {
	name, _, _ := strings.Cut(t.Name(), "/")
	return name
}

// Await waits for something that another process or goroutine does. The limit is only to end a hung test.
func Await(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(3 * time.Minute); !done(); time.Sleep(10 * time.Millisecond) {
		for _, test := range []string{topLevel(t), ""} {
			if words, died := deaths.Load(test); died {
				require.FailNow(t, "a server died during the wait for "+what, words)
			}
		}
		require.True(t, time.Now().Before(deadline), "gave up waiting for %s", what)
	}
}

// Process is `stratad serve` in a process of its own.
type Process struct {
	*api.Client
	T testing.TB
	// Dir holds ConfigFile, LogFile and the data folder.
	Dir, ConfigFile, LogFile, HTTP string

	command *exec.Cmd
	exited  chan struct{}
}

var crashed = regexp.MustCompile(`(?m)^(SIG[A-Z]+|panic|fatal error): `)

// NewProcess readies a daemon. Its YAML gets $HTTP replaced with a free address.
func NewProcess(t testing.TB, yaml string) *Process {
	p := &Process{T: t, Dir: Dir(t), HTTP: FreeAddress(t)}
	p.Client, p.ConfigFile, p.LogFile = api.NewClient(p.HTTP), filepath.Join(p.Dir, "stratad.yaml"), filepath.Join(p.Dir, "log")
	p.Configure(yaml)
	t.Cleanup(func() {
		if p.Kill(); t.Failed() {
			log, _ := os.ReadFile(p.LogFile)
			// A crash says most at its start.
			from := max(0, len(log)-4000)
			if crash := crashed.FindIndex(log); crash != nil {
				from = crash[0]
			}
			t.Logf("from the daemon's log:\n%s", log[from:min(from+4000, len(log))])
		}
	})
	return p
}

// Configure writes the configuration file.
func (p *Process) Configure(yaml string) {
	require.NoError(p.T, os.WriteFile(p.ConfigFile, bytes.ReplaceAll([]byte(yaml), []byte("$HTTP"), []byte(p.HTTP)), 0o600))
}

// Launch starts the daemon with more of an environment.
func (p *Process) Launch(environment ...string) {
	log, err := os.OpenFile(p.LogFile, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	require.NoError(p.T, err)
	defer log.Close()
	command, exited := exec.CommandContext(context.WithoutCancel(p.T.Context()), Binary(p.T), "serve", "--config", p.ConfigFile), make(chan struct{})
	command.Stderr, command.Env = log, append(os.Environ(), environment...)
	require.NoError(p.T, command.Start())
	p.command, p.exited = command, exited
	go func() {
		defer close(exited)
		_ = command.Wait() // Stop reads the exit code
	}()
}

// Start is Launch, and waits until the daemon answers.
func (p *Process) Start(environment ...string) {
	p.Launch(environment...)
	Await(p.T, "the daemon to answer", func() bool {
		select {
		case <-p.exited:
			require.FailNow(p.T, "the daemon has exited")
		default:
		}
		_, err := p.Status(p.T.Context())
		return err == nil
	})
}

// Pid returns the running daemon's process ID.
func (p *Process) Pid() int { return p.command.Process.Pid }

// CPUSeconds returns the CPU time that a process has taken so far.
func CPUSeconds(t testing.TB, pid int) float64 {
	process, err := procfs.NewProc(pid)
	require.NoError(t, err)
	stat, err := process.Stat()
	require.NoError(t, err)
	return stat.CPUTime()
}

// Signal sends the running daemon a signal.
func (p *Process) Signal(signal os.Signal) { require.NoError(p.T, p.command.Process.Signal(signal)) }

// Kill is kill -9, if the daemon runs.
func (p *Process) Kill() {
	if p.command != nil {
		_ = p.command.Process.Kill() // it may have exited
		<-p.exited
		p.command = nil
	}
}

// Stop sends SIGTERM and expects a clean exit.
func (p *Process) Stop() {
	p.Signal(syscall.SIGTERM)
	p.Wait()
}

// Wait expects a clean exit of a daemon that has been told to stop.
func (p *Process) Wait() {
	<-p.exited
	assert.Zero(p.T, p.command.ProcessState.ExitCode())
	p.command = nil
}

// AwaitStatus returns the first status that done accepts.
func (p *Process) AwaitStatus(what string, done func(api.Status) bool) (status api.Status) {
	p.T.Helper()
	Await(p.T, what, func() bool {
		var err error
		status, err = p.Status(p.T.Context())
		require.NoError(p.T, err)
		return done(status)
	})
	return status
}

// Command runs a client command against this daemon.
func (p *Process) Command(args ...string) (stdout, stderr string, exit int) {
	return Command(p.T, append(args, "--addr", p.HTTP)...)
}
