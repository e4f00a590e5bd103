package config

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Auto says how much the daemon may build for itself.
type Auto struct {
	// MemoryLimit is for all self-built samples and rollups together. It is 0 where they are off.
	MemoryLimit int64
}

// DefaultAutoMemory is the limit where none is given.
const DefaultAutoMemory = 512_000_000

func readAuto(v value) Auto {
	if !v.present() || v.node.Kind == yaml.MappingNode {
		return Auto{MemoryLimit: v.section().get("memory_limit").bytes(DefaultAutoMemory, 1e6)}
	}
	switch text := strings.ToLower(v.text("")); {
	case slices.Contains([]string{"on", "true", "yes"}, text):
		return Auto{MemoryLimit: DefaultAutoMemory}
	case !slices.Contains([]string{"off", "false", "no"}, text):
		v.fail("give off, or a mapping such as {memory_limit: 512MB}")
	}
	return Auto{}
}
