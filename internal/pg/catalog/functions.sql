-- PostgreSQL's functions, as far as its clients use them. These hide the engine's own of the same names.

CREATE MACRO pg_is_in_recovery() AS false;
CREATE MACRO pg_get_userbyid(id) AS 'stratad';
CREATE MACRO pg_encoding_to_char(id) AS 'UTF8';

CREATE MACRO parse_ident(path) AS list_transform(regexp_extract_all(path, '"(?:[^"]|"")*"|[^."\s]+'),
  lambda part: CASE WHEN part LIKE '"%' THEN replace(part[2:-2], '""', '"') ELSE lower(part) END);

-- A numeric's precision and scale, from its modifier.
CREATE MACRO precision_of(modifier) AS CASE WHEN modifier > 0 THEN (modifier - 4) >> 16 END;
CREATE MACRO scale_of(modifier) AS CASE WHEN modifier > 0 THEN (modifier - 4) & 65535 END;
CREATE MACRO regtype_name(id) AS (SELECT map(list(t_id), list(t_sql)) FROM store.types)[CAST(id AS INTEGER)];
CREATE MACRO format_type(id, modifier) AS regtype_name(id) || coalesce('(' || precision_of(modifier) || ',' || scale_of(modifier) || ')', '');
CREATE MACRO to_regtype(wanted) AS (SELECT t_id FROM store.types WHERE lower(wanted) IN (t_name, t_sql));

CREATE MACRO regproc_name(id) AS coalesce((SELECT f_name FROM store.functions WHERE f_id = id), '-');
CREATE MACRO to_regproc(wanted) AS (SELECT f_id FROM store.functions WHERE f_name = replace(wanted, 'pg_catalog.', ''));
CREATE MACRO regnamespace_name(id) AS (SELECT s_name FROM store.schemas WHERE s_id = id);
CREATE MACRO to_regnamespace(wanted) AS (SELECT s_id FROM store.schemas WHERE s_name = replace(wanted, '"', ''));

CREATE MACRO regclass_name(id) AS (SELECT if(r_schema = 'public', '', r_schema || '.') || r_name FROM store.relations WHERE r_id = id);
-- Descriptions name pg_class as the catalog of what they describe.
CREATE MACRO to_regclass(wanted) AS coalesce((SELECT r_id FROM store.relations WHERE lower(replace(wanted, '"', ''))
  IN (lower(r_schema || '.' || r_name), CASE WHEN r_schema = 'public' THEN lower(r_name) END, CAST(r_id AS VARCHAR))),
  CASE WHEN wanted IN ('pg_class', 'pg_catalog.pg_class') THEN 1259 END);
CREATE MACRO pg_table_is_visible(id) AS id IN (SELECT r_id FROM store.relations WHERE r_schema = 'public');
CREATE MACRO obj_description(id) AS (SELECT r_comment FROM store.relations WHERE r_id = id),
  (id, kind) AS (SELECT r_comment FROM store.relations WHERE r_id = id);

-- There are no defaults, indexes, constraints or sequences to tell of, and sizes are not known here.
CREATE MACRO no_text() AS CAST(NULL AS VARCHAR);
CREATE MACRO col_description(id, n) AS no_text();
CREATE MACRO shobj_description(id, kind) AS no_text();
CREATE MACRO pg_get_expr(tree, id) AS no_text(), (tree, id, pretty) AS no_text();
CREATE MACRO pg_get_indexdef(id) AS no_text(), (id, n, pretty) AS no_text();
CREATE MACRO pg_get_constraintdef(id) AS no_text(), (id, pretty) AS no_text();
CREATE MACRO pg_get_viewdef(id) AS (SELECT r_definition FROM store.relations WHERE r_id = id),
  (id, pretty) AS (SELECT r_definition FROM store.relations WHERE r_id = id);
CREATE MACRO pg_get_serial_sequence(relation, attribute) AS no_text();
CREATE MACRO pg_get_partkeydef(id) AS no_text();
CREATE MACRO pg_get_triggerdef(id) AS no_text(), (id, pretty) AS no_text();
CREATE MACRO pg_get_ruledef(id) AS no_text(), (id, pretty) AS no_text();
CREATE MACRO pg_get_functiondef(id) AS no_text();
CREATE MACRO pg_get_function_identity_arguments(id) AS no_text();
CREATE MACRO pg_tablespace_location(id) AS '';
CREATE MACRO pg_indexes_size(id) AS CAST(0 AS BIGINT);
CREATE MACRO pg_stat_get_numscans(id) AS CAST(NULL AS BIGINT);
CREATE MACRO pg_get_statisticsobjdef_columns(id) AS no_text();
CREATE MACRO pg_get_function_result(id) AS no_text();
CREATE MACRO pg_get_function_arguments(id) AS no_text();
CREATE MACRO pg_database_size(id) AS CAST(NULL AS BIGINT);
CREATE MACRO pg_table_size(id) AS CAST(NULL AS BIGINT);
CREATE MACRO pg_relation_size(id) AS CAST(NULL AS BIGINT);
CREATE MACRO pg_total_relation_size(id) AS CAST(NULL AS BIGINT);
CREATE MACRO pg_relation_is_publishable(id) AS false;

-- Pools call this to clean a connection. No lock can be taken.
-- asyncpg turns jit off in the query that reads it. It is always off.
CREATE MACRO set_config(setting, wanted, is_local) AS
  if(setting = 'jit', 'off', error('set_config must be the whole of its statement'));
CREATE MACRO pg_backend_pid() AS CAST(getvariable('pid') AS INT);
CREATE MACRO pg_cancel_backend(id) AS stratad_act(CAST(getvariable('cancel') AS TEXT), CAST(id AS INT8));
CREATE MACRO pg_terminate_backend(id) AS stratad_act(CAST(getvariable('terminate') AS TEXT), CAST(id AS INT8));
CREATE MACRO pg_advisory_unlock_all() AS '';
CREATE MACRO pg_is_wal_replay_paused() AS false;

CREATE VIEW pg_get_keywords AS SELECT keyword_name AS word, keyword_category AS catdesc,
  CASE keyword_category WHEN 'reserved' THEN 'R' WHEN 'type_function' THEN 'T' WHEN 'column_name' THEN 'C' ELSE 'U' END
    AS catcode
FROM duckdb_keywords();
CREATE VIEW pg_timezone_names AS SELECT name, abbrev, utc_offset, is_dst FROM system.main.pg_timezone_names();

-- This is only ever given the columns of an index.
CREATE SCHEMA standard;
CREATE MACRO standard._pg_expandarray(items) AS {'x': items[1], 'n': 1};
