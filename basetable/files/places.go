package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/config"
)

// maxFiles bounds the manifest, which is held in memory and stored whole.
const maxFiles = 100_000

// places reaches the local disks and S3 for one refresh or scan, so that each takes up changed credentials.
type places struct {
	s3    func() (*bucketStore, error)
	close func()
}

func (t *Table) places() *places {
	p := &places{}
	var opened *bucketStore
	p.s3 = sync.OnceValues(func() (_ *bucketStore, err error) {
		opened, err = connect(t.def.Files.S3, t.options)
		return opened, err
	})
	p.close = func() {
		if opened != nil {
			opened.transport.CloseIdleConnections()
		}
	}
	return p
}

func remote(path string) bool { return strings.HasPrefix(path, config.S3Scheme) }

// commonRoot returns the folder, with its last slash, that holds whatever the patterns match.
func commonRoot(patterns []string) string {
	root, _ := doublestar.SplitPattern(patterns[0])
	for root += "/"; root != ""; root = root[:strings.LastIndexByte(root[:len(root)-1], '/')+1] {
		if !slices.ContainsFunc(patterns, func(pattern string) bool {
			folder, _ := doublestar.SplitPattern(pattern)
			return !strings.HasPrefix(folder+"/", root)
		}) {
			break
		}
	}
	return root
}

// list returns the files that the patterns match, by path, each once.
func (p *places) list(ctx context.Context, patterns []string) ([]file, error) {
	var files []file
	for _, pattern := range patterns {
		folder, rest := doublestar.SplitPattern(pattern)
		literal, found := !strings.ContainsAny(rest, "*?[{"), false
		add := func(name string, size int64, version string) error {
			// Spark and its kin write under such names until a file is complete.
			unfinished := slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool { return strings.HasPrefix(part, ".") || strings.HasPrefix(part, "_") })
			if found = true; size > 0 && (literal || !unfinished) {
				files = append(files, file{Path: strings.TrimSuffix(folder, "/") + "/" + name, Size: size, Version: version})
			}
			if len(files) > maxFiles {
				return fmt.Errorf("more than %d files match; narrow the pattern, or merge small files", maxFiles)
			}
			return context.Cause(ctx)
		}
		var err error
		if remote(pattern) {
			err = p.listRemote(ctx, folder, rest, add)
		} else {
			err = listLocal(folder, rest, add)
		}
		if err == nil && literal && !found {
			err = errors.New("there is no such file; to read a folder's, write a pattern such as trips/*.parquet")
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", pattern, err)
		}
	}
	slices.SortStableFunc(files, func(a, b file) int { return cmp.Compare(a.Path, b.Path) })
	return slices.CompactFunc(files, func(a, b file) bool { return a.Path == b.Path }), nil
}

// adder takes a file that matches, by its path from the pattern's folder.
type adder func(name string, size int64, version string) error

func listLocal(folder, pattern string, add adder) error {
	// A disk that is not mounted must not pass for an empty table.
	if _, err := os.Stat(folder); err != nil {
		return err
	}
	root := os.DirFS(folder)
	return doublestar.GlobWalk(root, pattern, func(name string, _ fs.DirEntry) error {
		info, err := fs.Stat(root, name)
		if err != nil || !info.Mode().IsRegular() {
			return err
		}
		return add(name, info.Size(), localVersion(info))
	}, doublestar.WithFilesOnly(), doublestar.WithFailOnIOErrors(), doublestar.WithNoFollow())
}

func localVersion(info fs.FileInfo) string { return info.ModTime().UTC().Format(time.RFC3339Nano) }

func (f file) is(info fs.FileInfo) bool {
	return info.Size() == f.Size && localVersion(info) == f.Version
}

// handle is an open file that the engine can read, whatever then happens to its name.
type handle struct {
	*os.File
	// need makes sure that the given bytes are there to read. It is nil for a local file.
	need func(context.Context, []span) error
	// unchanged fails if what was read may not be of the listed version.
	unchanged func(context.Context) error
}

func (p *places) open(f file) (*handle, error) {
	if remote(f.Path) {
		s3, err := p.s3()
		if err != nil {
			return nil, err
		}
		return s3.open(f)
	}
	opened, err := os.Open(f.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, basetable.ErrChanged
	} else if err != nil {
		return nil, err
	}
	h := &handle{File: opened, unchanged: func(context.Context) error {
		info, err := opened.Stat()
		if err == nil && !f.is(info) {
			return basetable.ErrChanged
		}
		return err
	}}
	if err := h.unchanged(context.Background()); err != nil {
		return nil, errors.Join(err, h.Close())
	}
	return h, nil
}
