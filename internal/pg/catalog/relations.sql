-- The relations of PostgreSQL 15's catalog, with the columns that its clients use.

CREATE VIEW pg_namespace AS SELECT s_id AS oid, s_name AS nspname, 10 AS nspowner, NULL::VARCHAR[] AS nspacl FROM store.schemas;

CREATE VIEW pg_class AS SELECT r_id AS oid, r_name AS relname, s_id AS relnamespace, r_kind AS relkind, r_width AS relnatts,
  10 AS relowner, 0 AS reltype, 0 AS reloftype, 0 AS relam, 0 AS reltablespace, 0 AS reltoastrelid, 0 AS relpages, -1::REAL AS reltuples,
  0::SMALLINT AS relchecks, 'p' AS relpersistence, 'd' AS relreplident, false AS relhasindex, false AS relhasrules, false AS relhastriggers,
  false AS relhassubclass, false AS relrowsecurity, false AS relforcerowsecurity, false AS relispartition, false AS relisshared,
  true AS relispopulated, NULL::VARCHAR[] AS relacl, NULL::VARCHAR[] AS reloptions, NULL::VARCHAR AS relpartbound
FROM store.relations JOIN store.schemas ON s_name = r_schema;

CREATE VIEW pg_attribute AS SELECT c_relation AS attrelid, c_name AS attname, c_type AS atttypid, c_number AS attnum, c_modifier AS atttypmod,
  t_size AS attlen, 0 AS attndims, -1 AS attstattarget, 0 AS attcollation, false AS attnotnull, false AS atthasdef, false AS attisdropped,
  true AS attislocal, '' AS attidentity, '' AS attgenerated, '' AS attcompression, 'p' AS attstorage,
  NULL::VARCHAR[] AS attacl, NULL::VARCHAR[] AS attoptions, NULL::VARCHAR[] AS attfdwoptions
FROM store.columns JOIN store.types ON t_id = c_type;

CREATE VIEW pg_type AS SELECT t_id AS oid, t_name AS typname, t_size AS typlen, t_array AS typarray, 11 AS typnamespace, 10 AS typowner,
  'b' AS typtype, ',' AS typdelim, t_name || 'in' AS typinput, 0 AS typelem, 0 AS typrelid, 0 AS typbasetype, 0 AS typcollation, -1 AS typtypmod,
  false AS typnotnull, true AS typisdefined, NULL::VARCHAR AS typdefault,
  CASE WHEN t_name = 'bool' THEN 'B' WHEN t_name = 'text' THEN 'S' WHEN t_name = 'interval' THEN 'T' WHEN regexp_matches(t_name, '^(date|time)') THEN 'D'
    WHEN regexp_matches(t_name, '^(int|float|numeric)') THEN 'N' ELSE 'U' END AS typcategory
FROM store.types;

CREATE VIEW pg_description AS SELECT r_id AS objoid, NULL::INTEGER AS classoid, 0 AS objsubid, r_comment AS description FROM store.relations WHERE r_comment IS NOT NULL;

CREATE VIEW pg_database AS SELECT 1 AS oid, current_database() AS datname, 10 AS datdba, 6 AS encoding, 'C' AS datcollate, 'C' AS datctype,
  'c' AS datlocprovider, NULL::VARCHAR AS daticulocale, false AS datistemplate, true AS datallowconn, -1 AS datconnlimit,
  1663 AS dattablespace, NULL::VARCHAR[] AS datacl;

CREATE VIEW pg_tablespace AS SELECT 1663 AS oid, 'pg_default' AS spcname;

CREATE VIEW pg_tables AS SELECT r_schema AS schemaname, r_name AS tablename, 'stratad' AS tableowner, NULL::VARCHAR AS "tablespace",
  false AS hasindexes, false AS hasrules, false AS hastriggers, false AS rowsecurity FROM store.relations WHERE r_kind = 'r';
CREATE VIEW pg_views AS SELECT r_schema AS schemaname, r_name AS viewname, 'stratad' AS viewowner, NULL::VARCHAR AS definition FROM store.relations WHERE r_kind = 'v';

CREATE SCHEMA standard;
CREATE VIEW standard.schemata AS SELECT main.current_database() AS catalog_name, s_name AS schema_name, 'stratad' AS schema_owner FROM store.schemas;
CREATE VIEW standard.tables AS SELECT main.current_database() AS table_catalog, r_schema AS table_schema, r_name AS table_name,
  if(r_kind = 'r', 'BASE TABLE', 'VIEW') AS table_type, 'NO' AS is_insertable_into FROM store.relations;
CREATE VIEW standard.views AS SELECT table_catalog, table_schema, table_name, NULL::VARCHAR AS view_definition FROM standard.tables WHERE table_type = 'VIEW';
CREATE VIEW standard.columns AS SELECT main.current_database() AS table_catalog, r_schema AS table_schema, r_name AS table_name, c_name AS column_name,
  c_number::INTEGER AS ordinal_position, NULL::VARCHAR AS column_default, 'YES' AS is_nullable, t_sql AS data_type,
  NULL::INTEGER AS character_maximum_length, main.precision_of(c_modifier) AS numeric_precision, main.scale_of(c_modifier) AS numeric_scale,
  CASE WHEN t_name LIKE 'time%' THEN 6 END AS datetime_precision, 'pg_catalog' AS udt_schema, t_name AS udt_name, 'NO' AS is_identity, 'NEVER' AS is_generated
FROM store.columns JOIN store.relations ON r_id = c_relation JOIN store.types ON t_id = c_type ORDER BY r_id, c_number;

-- Clients ask after all of these, and stratad has none. The macro is only ever given the columns of an index.
CREATE MACRO standard._pg_expandarray(items) AS {'x': items[1], 'n': 1};
CREATE TABLE standard.table_constraints (constraint_schema TEXT, constraint_name TEXT, table_catalog TEXT, table_schema TEXT, table_name TEXT, constraint_type TEXT);
CREATE TABLE standard.key_column_usage (constraint_schema TEXT, constraint_name TEXT, table_catalog TEXT, table_schema TEXT, table_name TEXT, column_name TEXT, ordinal_position INT);
CREATE TABLE pg_am (oid INT, amname TEXT, amtype TEXT);
CREATE TABLE pg_attrdef (oid INT, adrelid INT, adnum SMALLINT, adbin TEXT);
CREATE TABLE pg_collation (oid INT, collname TEXT, collnamespace INT);
CREATE TABLE pg_constraint (oid INT, conname TEXT, connamespace INT, contype TEXT, conrelid INT, contypid INT, conindid INT, conparentid INT, confrelid INT,
  conkey SMALLINT[], confkey SMALLINT[], confupdtype TEXT, confdeltype TEXT, condeferrable BOOL, condeferred BOOL, convalidated BOOL);
CREATE TABLE pg_enum (oid INT, enumtypid INT, enumsortorder REAL, enumlabel TEXT);
CREATE TABLE pg_extension (oid INT, extname TEXT, extversion TEXT, extnamespace INT);
CREATE TABLE pg_index (indexrelid INT, indrelid INT, indnatts SMALLINT, indnkeyatts SMALLINT, indisunique BOOL, indnullsnotdistinct BOOL, indisprimary BOOL,
  indisclustered BOOL, indisvalid BOOL, indisreplident BOOL, indkey SMALLINT[], indcollation INT[], indclass INT[], indoption SMALLINT[], indexprs TEXT, indpred TEXT);
CREATE TABLE pg_inherits (inhrelid INT, inhparent INT, inhseqno INT, inhdetachpending BOOL);
CREATE TABLE pg_matviews (schemaname TEXT, matviewname TEXT, matviewowner TEXT, definition TEXT);
CREATE TABLE pg_opclass (oid INT, opcname TEXT, opcdefault BOOL);
CREATE TABLE pg_policy (oid INT, polname TEXT, polrelid INT, polcmd TEXT, polpermissive BOOL, polroles INT[], polqual TEXT, polwithcheck TEXT);
CREATE TABLE pg_proc (oid INT, proname TEXT, pronamespace INT, prokind TEXT, prorettype INT);
CREATE TABLE pg_publication (oid INT, pubname TEXT, puballtables BOOL);
CREATE TABLE pg_publication_namespace (oid INT, pnpubid INT, pnnspid INT);
CREATE TABLE pg_publication_rel (oid INT, prpubid INT, prrelid INT, prqual TEXT, prattrs SMALLINT[]);
CREATE TABLE pg_roles (oid INT, rolname TEXT);
CREATE TABLE pg_sequence (seqrelid INT, seqtypid INT, seqstart BIGINT, seqincrement BIGINT, seqmax BIGINT, seqmin BIGINT, seqcache BIGINT, seqcycle BOOL);
CREATE TABLE pg_statistic_ext (oid INT, stxrelid INT, stxname TEXT, stxnamespace INT, stxstattarget INT, stxkind TEXT[]);
