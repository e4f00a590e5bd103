package config

// Engine limits the embedded SQL engine.
type Engine struct {
	// MemoryLimit, in bytes, is for both DuckDB instances together.
	MemoryLimit int64
}

func readEngine(s *section) Engine {
	return Engine{MemoryLimit: s.get("memory_limit").bytes(2e9, 128e6)}
}
