package row

// The columns that a table has beside its declared ones. SELECT * hides them.
const (
	PriorityColumn     = "_priority"
	BatchColumn        = "_batch"
	PartitionColumn    = "_partition"
	OffsetColumn       = "_offset"
	KafkaTimeColumn    = "_kafka_time"
	SampleKeyColumn    = "_sample_key"
	SampleFactorColumn = "_sample_factor"
)

// Hidden lists those columns. Tables may not declare them, nor a name that
// starts with "#", which marks the columns of the SQL that we generate.
var Hidden = Schema{
	{PriorityColumn, Uint64.Type()},
	{PartitionColumn, Int32.Type()},
	{OffsetColumn, Int64.Type()},
	{KafkaTimeColumn, Timestamp.Type()},
	{BatchColumn, Int64.Type()},
	{SampleKeyColumn, Uint64.Type()},
	{SampleFactorColumn, Float64.Type()},
}

// Prioritised returns a table's columns followed by _priority: what samples take in.
func (s Schema) Prioritised() Schema { return s.With(Hidden[0]) }

// Ingested returns Prioritised followed by _partition, _offset and _kafka_time: what decoders give out.
func (s Schema) Ingested() Schema { return s.With(Hidden[:4]...) }
