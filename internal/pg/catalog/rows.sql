-- The rows of the relations in shapes.sql. A column that is left out here is NULL.

CREATE SCHEMA filled;

CREATE VIEW filled.pg_namespace AS SELECT s_id AS oid, s_name AS nspname, 10 AS nspowner FROM store.schemas;

CREATE VIEW filled.pg_class AS SELECT r_id AS oid, r_name AS relname, s_id AS relnamespace, r_kind AS relkind,
  r_width AS relnatts, 10 AS relowner, 0 AS reltype, 0 AS reloftype, 0 AS relam, 0 AS reltablespace,
  0 AS reltoastrelid, 0 AS relpages, -1::REAL AS reltuples, 0::INT2 AS relchecks, 'p' AS relpersistence,
  'd' AS relreplident, false AS relhasindex, false AS relhasrules, false AS relhastriggers, false AS relhassubclass,
  false AS relrowsecurity, false AS relforcerowsecurity, false AS relispartition, false AS relisshared,
  true AS relispopulated, r_id AS relfilenode
FROM store.relations JOIN store.schemas ON s_name = r_schema;

CREATE VIEW filled.pg_attribute AS SELECT c_relation AS attrelid, c_name AS attname, c_type AS atttypid,
  c_number AS attnum, c_modifier AS atttypmod, t_size::INT2 AS attlen, 0 AS attndims, -1 AS attstattarget,
  0 AS attcollation, false AS attnotnull, false AS atthasdef, false AS attisdropped, true AS attislocal,
  0 AS attinhcount, '' AS attidentity, '' AS attgenerated, '' AS attcompression, 'p' AS attstorage
FROM store.columns JOIN store.types ON t_id = c_type;

CREATE VIEW filled.pg_type AS SELECT t_id AS oid, t_name AS typname, t_size::INT2 AS typlen, t_array AS typarray,
  11 AS typnamespace, 10 AS typowner, if(t_category IN ('P', 'X'), 'p', 'b') AS typtype, t_category AS typcategory,
  ',' AS typdelim, t_element AS typelem, 0 AS typrelid, 0 AS typbasetype, 0 AS typcollation, -1 AS typtypmod,
  0 AS typndims, false AS typnotnull, true AS typisdefined, t_size BETWEEN 1 AND 8 AS typbyval,
  main.to_regproc(t_stem || 'in') AS typinput, main.to_regproc(t_stem || 'out') AS typoutput,
  main.to_regproc(t_stem || 'recv') AS typreceive, main.to_regproc(t_stem || 'send') AS typsend
FROM store.types;

CREATE VIEW filled.pg_proc AS SELECT f_id AS oid, f_name AS proname, 11 AS pronamespace, 10 AS proowner, 'f' AS prokind
FROM store.functions;

CREATE VIEW filled.pg_description AS SELECT r_id AS objoid, 1259 AS classoid, 0 AS objsubid, r_comment AS description
FROM store.relations WHERE r_comment IS NOT NULL;

CREATE VIEW filled.pg_database AS SELECT 1 AS oid, 'stratad' AS datname, 10 AS datdba, 6 AS encoding,
  'C' AS datcollate, 'C.UTF-8' AS datctype, 'c' AS datlocprovider, false AS datistemplate, true AS datallowconn,
  -1 AS datconnlimit, 1663 AS dattablespace;

CREATE VIEW filled.pg_tablespace AS SELECT 1663 AS oid, 'pg_default' AS spcname, 10 AS spcowner;

-- The owner of everything. Who else can log in is not told.
CREATE VIEW filled.pg_roles AS SELECT 10 AS oid, 'stratad' AS rolname, false AS rolsuper, true AS rolinherit,
  false AS rolcreaterole, false AS rolcreatedb, false AS rolcanlogin, false AS rolreplication, -1 AS rolconnlimit,
  false AS rolbypassrls;

CREATE VIEW filled.pg_tables AS SELECT r_schema AS schemaname, r_name AS tablename, 'stratad' AS tableowner,
  false AS hasindexes, false AS hasrules, false AS hastriggers, false AS rowsecurity
FROM store.relations WHERE r_kind = 'r';

CREATE VIEW filled.pg_views AS SELECT r_schema AS schemaname, r_name AS viewname, 'stratad' AS viewowner,
  r_definition AS definition
FROM store.relations WHERE r_kind = 'v';

CREATE VIEW filled.pg_stat_user_tables AS SELECT r_id AS relid, r_schema AS schemaname, r_name AS relname
FROM store.relations WHERE r_kind = 'r';

CREATE VIEW filled.pg_stat_all_tables AS FROM filled.pg_stat_user_tables;

CREATE VIEW filled.pg_statio_user_tables AS FROM filled.pg_stat_user_tables;

CREATE VIEW filled.character_sets AS SELECT 'UTF8' AS character_set_name, 'UCS' AS character_repertoire,
  'UTF8' AS form_of_use, 'stratad' AS default_collate_catalog;

CREATE VIEW filled.schemata AS SELECT 'stratad' AS catalog_name, s_name AS schema_name, 'stratad' AS schema_owner
FROM store.schemas;

CREATE VIEW filled.tables AS SELECT 'stratad' AS table_catalog, r_schema AS table_schema, r_name AS table_name,
  if(r_kind = 'r', 'BASE TABLE', 'VIEW') AS table_type, 'NO' AS is_insertable_into, 'NO' AS is_typed
FROM store.relations;

CREATE VIEW filled.views AS SELECT 'stratad' AS table_catalog, r_schema AS table_schema, r_name AS table_name,
  r_definition AS view_definition, 'NO' AS is_updatable
FROM store.relations WHERE r_kind = 'v';

CREATE VIEW filled.columns AS SELECT 'stratad' AS table_catalog, r_schema AS table_schema, r_name AS table_name,
  c_name AS column_name, c_number::INT AS ordinal_position, 'YES' AS is_nullable, t_sql AS data_type,
  coalesce(main.precision_of(c_modifier), CASE t_name WHEN 'float8' THEN 53 WHEN 'float4' THEN 24 END,
    if(t_name LIKE 'int_', 8 * t_size, NULL)) AS numeric_precision,
  CASE WHEN t_name = 'numeric' THEN 10 WHEN t_category = 'N' THEN 2 END AS numeric_precision_radix,
  if(t_name LIKE 'int_', 0, main.scale_of(c_modifier)) AS numeric_scale,
  CASE WHEN t_name LIKE 'time%' THEN 6 WHEN t_name = 'date' THEN 0 END AS datetime_precision,
  'stratad' AS udt_catalog, 'pg_catalog' AS udt_schema, t_name AS udt_name, 'NO' AS is_identity,
  'NEVER' AS is_generated, 'NO' AS is_updatable
FROM store.columns JOIN store.relations ON r_id = c_relation JOIN store.types ON t_id = c_type ORDER BY r_id, c_number;

CREATE VIEW filled.pg_stat_activity AS SELECT 'stratad' AS datname, 'client backend' AS backend_type, * REPLACE (
  timezone('UTC', backend_start) AS backend_start, timezone('UTC', xact_start) AS xact_start,
  timezone('UTC', query_start) AS query_start, timezone('UTC', state_change) AS state_change)
FROM (SELECT unnest(CAST(getvariable('clients') AS STRUCT(pid INT, usename TEXT, application_name TEXT, client_addr TEXT,
  client_port INT, backend_start TIMESTAMP, xact_start TIMESTAMP, query_start TIMESTAMP, state_change TIMESTAMP,
  state TEXT, query TEXT)[]), recursive := true));
