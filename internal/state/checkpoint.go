package state

import (
	"crypto/rand"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/dgraph-io/badger/v4"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/testutil/fault"
)

// ErrNoCheckpoint is returned for a name that has none.
var ErrNoCheckpoint = errors.New("there is no checkpoint")

// Header says what a checkpoint is of.
type Header struct {
	TableID    string `json:"table_id"`
	Generation int64  `json:"generation"`
	Batch      int64  `json:"batch"`
	Definition string `json:"definition"`
}

// Content is a sample or rollup as it is stored.
type Content struct {
	Meta  json.RawMessage
	Parts []Part
}

// Part is a batch that never changes, so that it is written once however many checkpoints hold it.
type Part struct {
	ID    string
	Batch *row.Batch
	// Make, if set, gives the batch, and is called only if the part is not yet stored.
	Make func() *row.Batch
}

// NewPart gives a batch its identity.
func NewPart(b *row.Batch) Part { return Part{ID: rand.Text(), Batch: b} }

// manifest is written last and in one transaction: a checkpoint is too large for one.
type manifest struct {
	Header
	Meta  json.RawMessage `json:"meta"`
	Parts []storedPart    `json:"parts"`
}

type storedPart struct {
	ID     string `json:"id"`
	Chunks int    `json:"chunks"`
	CRC    uint32 `json:"crc"`
}

const (
	chunkSize      = 4 << 20
	manifestPrefix = "checkpoint/"
	partsPrefix    = "part/"
)

func partPrefix(name string) string { return partsPrefix + name + "/" }

func (p storedPart) key(name string, chunk int) string {
	return fmt.Sprintf("%s%s/%d", partPrefix(name), p.ID, chunk)
}

func (s *Store) manifest(name string) (manifest, error) {
	data, err := s.get(nil, manifestPrefix+name)
	switch {
	case errors.Is(err, badger.ErrKeyNotFound):
		return manifest{}, ErrNoCheckpoint
	case err != nil:
		return manifest{}, err
	case len(data) < 4 || binary.LittleEndian.Uint32(data) != crc32.ChecksumIEEE(data[4:]):
		return manifest{}, errors.New("the checkpoint's manifest is damaged")
	}
	var m manifest
	err = json.Unmarshal(data[4:], &m)
	return m, err
}

// Save replaces a name's checkpoint: wholly, or not at all. One name takes one call at a time.
func (s *Store) Save(name string, header Header, content Content) error {
	old, _ := s.manifest(name) // without one, every part is new
	m := manifest{Header: header, Meta: content.Meta}
	keep := map[string]bool{}
	for _, part := range content.Parts {
		stored, err := s.savePart(name, part, old.Parts)
		if err := fault.After(fault.CheckpointPart, err); err != nil {
			return err
		}
		m.Parts = append(m.Parts, stored)
		for chunk := range stored.Chunks {
			keep[stored.key(name, chunk)] = true
		}
	}
	data, err := json.Marshal(m)
	if err != nil {
		return err
	}
	err = s.put(manifestPrefix+name, append(binary.LittleEndian.AppendUint32(nil, crc32.ChecksumIEEE(data)), data...))
	if err := fault.After(fault.CheckpointManifest, err); err != nil {
		return err
	}
	return s.remove(partPrefix(name), keep)
}

func (s *Store) savePart(name string, part Part, have []storedPart) (storedPart, error) {
	if i := slices.IndexFunc(have, func(p storedPart) bool { return p.ID == part.ID }); i >= 0 {
		return have[i], nil
	}
	if part.Make != nil {
		part.Batch = part.Make()
	}
	data, err := part.Batch.Encode()
	if err != nil {
		return storedPart{}, err
	}
	stored := storedPart{ID: part.ID, CRC: crc32.ChecksumIEEE(data)}
	for chunk := range slices.Chunk(data, chunkSize) {
		if err := s.put(stored.key(name, stored.Chunks), chunk); err != nil {
			return storedPart{}, err
		}
		stored.Chunks++
	}
	return stored, nil
}

// Load returns a name's checkpoint, or an error if it is missing or damaged.
func (s *Store) Load(name string) (Header, Content, error) {
	m, err := s.manifest(name)
	if err != nil {
		return Header{}, Content{}, err
	}
	content := Content{Meta: m.Meta}
	for _, stored := range m.Parts {
		var data []byte
		for chunk := 0; chunk < stored.Chunks && err == nil; chunk++ {
			data, err = s.get(data, stored.key(name, chunk))
		}
		if err != nil || crc32.ChecksumIEEE(data) != stored.CRC {
			return Header{}, Content{}, errors.Join(errors.New("the checkpoint is damaged"), err)
		}
		b, err := row.Decode(data)
		if err != nil {
			return Header{}, Content{}, err
		}
		content.Parts = append(content.Parts, Part{ID: stored.ID, Batch: b})
	}
	return m.Header, content, nil
}

// Lacks reports whether a name surely has no checkpoint.
func (s *Store) Lacks(name string) bool {
	_, err := s.manifest(name)
	return errors.Is(err, ErrNoCheckpoint)
}

// Drop deletes a name's checkpoint. Its parts go with the next Save.
func (s *Store) Drop(name string) error {
	if err := s.reserve(0); err != nil {
		return err
	}
	return s.update(func(txn *badger.Txn) error { return txn.Delete([]byte(manifestPrefix + name)) })
}

// Sweep deletes the checkpoints whose names start with prefix, and any parts that a failure left, but for those to keep.
func (s *Store) Sweep(prefix string, keep []string) error {
	manifests, err := s.keys(manifestPrefix + prefix)
	if err != nil {
		return err
	}
	parts, err := s.keys(partsPrefix + prefix)
	if err != nil {
		return err
	}
	kept := map[string]bool{}
	for _, key := range slices.Concat(manifests, parts) {
		kept[key] = slices.ContainsFunc(keep, func(name string) bool {
			return key == manifestPrefix+name || strings.HasPrefix(key, partPrefix(name))
		})
	}
	return errors.Join(s.remove(manifestPrefix+prefix, kept), s.remove(partsPrefix+prefix, kept))
}
