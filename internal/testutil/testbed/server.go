//go:build interop

package testbed

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

// Server is a peer in a process of its own. If it dies, its test fails with its output, and every Await there ends.
type Server struct {
	command  *exec.Cmd
	exited   chan struct{}
	stopping atomic.Bool
}

// StartServer runs a command until Stop, or the test's end. logs are the files in which it writes more than it prints.
func StartServer(t testing.TB, command *exec.Cmd, logs ...string) *Server {
	output, err := os.Create(filepath.Join(t.TempDir(), "output"))
	require.NoError(t, err)
	defer output.Close()
	// A test that times out runs no clean-up.
	command.Stdout, command.Stderr, command.SysProcAttr = output, output, &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	s, started := &Server{command: command, exited: make(chan struct{})}, make(chan error)
	go func() {
		defer close(s.exited)
		// Pdeathsig comes when the thread that started the process ends, so no other goroutine may have that thread.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := command.Start()
		if started <- err; err != nil {
			return
		}
		if err := command.Wait(); !s.stopping.Load() && t.Context().Err() == nil {
			words := fmt.Sprintf("%s has died (%v):\n%s", command.Path, err, tails(append(logs, output.Name())))
			Died(topLevel(t), words)
			t.Error(words)
		}
	}()
	require.NoError(t, <-started)
	t.Cleanup(func() {
		s.Stop(syscall.SIGKILL)
		deaths.Delete(topLevel(t))
		if t.Failed() {
			t.Logf("the output of %s ends:\n%s", command.Path, tails(append(logs, output.Name())))
		}
	})
	return s
}

func tails(paths []string) (text string) {
	for _, path := range paths {
		log, _ := os.ReadFile(path) // it may have died before it wrote any
		text += string(log[max(0, len(log)-3000):])
	}
	return text
}

// Stop sends a signal, and waits for the server to exit.
func (s *Server) Stop(signal os.Signal) {
	s.stopping.Store(true)
	_ = s.command.Process.Signal(signal) // it may have exited
	<-s.exited
}
