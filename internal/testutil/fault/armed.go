//go:build faults

package fault

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
)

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
