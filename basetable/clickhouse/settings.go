package clickhouse

import (
	"context"
	"maps"

	ch "github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/lib/proto"
)

// meanings pins the settings that a statement's meaning depends on, whatever the user's profile has.
var meanings = ch.Settings{
	// The dialect that the translation is written for.
	"dialect": "clickhouse", "compatibility": "", "enable_analyzer": 1,
	"enable_positional_arguments": 0, "prefer_column_name_to_alias": 0,
	"join_use_nulls": 1, "join_default_strictness": "ALL", "transform_null_in": 0,
	"intersect_default_mode": "ALL", "except_default_mode": "ALL",
	"short_circuit_function_evaluation": "force_enable", "least_greatest_legacy_null_behavior": 0,
	"cast_keep_nullable": 0, "data_type_default_nullable": 0, "decimal_check_overflow": 1,
	"enable_extended_results_for_datetime_functions": 1, "date_time_overflow_behavior": "ignore",
	"max_query_size": 1 << 28, "max_ast_elements": 1 << 20, "max_expanded_ast_elements": 1 << 24,
	"allow_custom_error_code_in_throwif": 1,

	// Aggregates.
	"count_distinct_implementation": "uniqExact", "optimize_arithmetic_operations_in_aggregate_functions": 0,
	"aggregate_functions_null_for_empty": 0, "empty_result_for_aggregation_by_empty_set": 0,
	"empty_result_for_aggregation_by_constant_keys_on_empty_set": 1, "extremes": 0,

	// Values as text.
	"date_time_output_format": "simple", "output_format_decimal_trailing_zeros": 0,
	"bool_true_representation": "true", "bool_false_representation": "false",
	"formatdatetime_f_prints_single_zero": 0, "formatdatetime_parsedatetime_m_is_month_name": 1,
	"formatdatetime_format_without_leading_zeros": 0,

	// Every row of every shard is read, and comes back.
	"limit": 0, "offset": 0, "additional_table_filters": "{}", "additional_result_filter": "",
	"apply_deleted_mask": 1, "use_query_cache": 0, "parallel_replicas_count": 0,
	"skip_unavailable_shards": 0, "optimize_skip_unused_shards": 0, "distributed_group_by_no_merge": 0,
	"fallback_to_stale_replicas_for_distributed_queries": 0,

	// No limit cuts an answer short. Those on rows read and on time stay, and fail the query.
	"read_overflow_mode": "throw", "read_overflow_mode_leaf": "throw",
	"timeout_overflow_mode": "throw", "timeout_overflow_mode_leaf": "throw",
	// clickhouse.max_memory does the work of the others.
	"max_rows_to_group_by": 0, "max_rows_to_sort": 0, "max_bytes_to_sort": 0,
	"max_rows_in_set": 0, "max_bytes_in_set": 0, "max_rows_in_join": 0, "max_bytes_in_join": 0,
	"max_rows_in_distinct": 0, "max_bytes_in_distinct": 0, "max_rows_to_transfer": 0, "max_bytes_to_transfer": 0,
	"max_result_rows": 0, "max_result_bytes": 0,
	"group_by_overflow_mode": "throw", "sort_overflow_mode": "throw", "set_overflow_mode": "throw",
	"join_overflow_mode": "throw", "distinct_overflow_mode": "throw", "transfer_overflow_mode": "throw",
	"result_overflow_mode": "throw",
}

// laterMeanings came with laterVersion. An earlier server would refuse them.
var (
	laterVersion  = proto.Version{Major: 26, Minor: 8}
	laterMeanings = ch.Settings{
		"select": "", "filter": "", "order": "", "sort": "", "page": 0,
		"format": "", "input_format": "", "output_format": "", "framing_output_format": "None",
	}
)

// reading makes a server that shares its storage with others, as in ClickHouse Cloud, catch up first.
var reading = ch.Settings{
	"readonly": 2, "cancel_http_readonly_queries_on_client_close": 1,
	"select_sequential_consistency": 1, "insert_quorum": 0,
}

// writing returns the settings with which a write has reached every shard and replica once it is acknowledged.
func writing(replicas int) ch.Settings {
	settings := ch.Settings{
		"async_insert": 0, "insert_distributed_sync": 1, "mutations_sync": 2, "wait_end_of_query": 1,
		"max_partitions_per_insert_block": 0, "insert_deduplication_token": "",
		"input_format_allow_errors_num": 0, "input_format_allow_errors_ratio": 0,
		// Replaced rows are removed by a subquery, of entries that stay until all replicas are done.
		"allow_nondeterministic_mutations": 1,
	}
	if replicas > 1 {
		settings["insert_quorum"] = replicas
	}
	return settings
}

func (c *client) with(ctx context.Context, more ch.Settings) context.Context {
	settings := ch.Settings{
		"max_memory_usage": c.MaxMemory, "distributed_aggregation_memory_efficient": 1,
		"max_bytes_before_external_group_by": c.MaxMemory / 2, "max_bytes_before_external_sort": c.MaxMemory / 2,
	}
	if c.Threads > 0 {
		settings["max_threads"] = c.Threads
	}
	maps.Copy(settings, meanings)
	if c.later.Load() {
		maps.Copy(settings, laterMeanings)
	}
	maps.Copy(settings, more)
	return ch.Context(ctx, ch.WithSettings(settings))
}
