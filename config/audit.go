package config

// Audit bounds the work of one run of the audit job, for each sample.
type Audit struct {
	// Share of the approximate answers since the last run, rounded up, are rerun exactly.
	Share      float64
	MaxQueries int
}

func readAudit(s *section) Audit {
	a := Audit{Share: 0.1, MaxQueries: int(s.get("max_queries").integer(10, 1, 100))}
	if share := s.get("share"); share.present() {
		a.Share = share.fraction()
	}
	return a
}
