package config

import "slices"

// Kafka says how to reach the cluster.
type Kafka struct {
	Brokers []string
	// Group is told the offsets so that lag monitors work. They are never read back.
	Group string
}

func readKafka(s *section, tables []Table) Kafka {
	k := Kafka{Group: s.get("group").text("stratad")}
	brokers := s.get("brokers")
	for _, broker := range brokers.list() {
		k.Brokers = append(k.Brokers, broker.address(""))
	}
	if k.Brokers == nil && slices.ContainsFunc(tables, func(t Table) bool { return t.Topic != "" }) {
		brokers.fail("missing; add `kafka: {brokers: [127.0.0.1:9092]}`")
	}
	return k
}
