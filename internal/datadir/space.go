package datadir

import (
	"errors"
	"fmt"

	"github.com/dustin/go-humanize"
	"golang.org/x/sys/unix"
)

// ErrFull is returned where a disk has less free space than it must.
var ErrFull = errors.New("the disk is nearly full")

// Free returns the bytes that an unprivileged process can still write on dir's disk.
func Free(dir string) (int64, error) {
	var stat unix.Statfs_t
	if err := unix.Statfs(dir, &stat); err != nil {
		return 0, fmt.Errorf("check the free space of %s: %w", dir, err)
	}
	return int64(stat.Bavail * uint64(stat.Bsize)), nil
}

// CheckSpace fails with ErrFull if dir's disk has less than need bytes free.
func CheckSpace(dir string, need int64) error {
	free, err := Free(dir)
	if err == nil && free < need {
		return fmt.Errorf("%w: %s has %s free and needs %s; free some space or lower storage.min_free",
			ErrFull, dir, humanize.Bytes(uint64(free)), humanize.Bytes(uint64(need)))
	}
	return err
}
