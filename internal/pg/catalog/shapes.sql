-- The relations of PostgreSQL 15's catalog that clients read, with all their columns. Those that rows.sql leaves out are empty.

CREATE SCHEMA shape;
CREATE TABLE shape.pg_aggregate (aggfnoid INT, aggkind TEXT, aggnumdirectargs INT2, aggtransfn INT, aggfinalfn INT,
  aggcombinefn INT, aggserialfn INT, aggdeserialfn INT, aggmtransfn INT, aggminvtransfn INT, aggmfinalfn INT,
  aggfinalextra BOOL, aggmfinalextra BOOL, aggfinalmodify TEXT, aggmfinalmodify TEXT, aggsortop INT, aggtranstype INT,
  aggtransspace INT, aggmtranstype INT, aggmtransspace INT, agginitval TEXT, aggminitval TEXT);
CREATE TABLE shape.pg_am (oid INT, amname TEXT, amhandler INT, amtype TEXT);
CREATE TABLE shape.pg_attrdef (oid INT, adrelid INT, adnum INT2, adbin TEXT);
CREATE TABLE shape.pg_attribute (attrelid INT, attname TEXT, atttypid INT, attstattarget INT, attlen INT2, attnum INT2,
  attndims INT, attcacheoff INT, atttypmod INT, attbyval BOOL, attalign TEXT, attstorage TEXT, attcompression TEXT,
  attnotnull BOOL, atthasdef BOOL, atthasmissing BOOL, attidentity TEXT, attgenerated TEXT, attisdropped BOOL,
  attislocal BOOL, attinhcount INT, attcollation INT, attacl TEXT[], attoptions TEXT[], attfdwoptions TEXT[],
  attmissingval TEXT);
CREATE TABLE shape.pg_auth_members (roleid INT, member INT, grantor INT, admin_option BOOL);
CREATE TABLE shape.pg_available_extensions (name TEXT, default_version TEXT, installed_version TEXT, comment TEXT);
CREATE TABLE shape.pg_cast (oid INT, castsource INT, casttarget INT, castfunc INT, castcontext TEXT, castmethod TEXT);
CREATE TABLE shape.pg_class (oid INT, relname TEXT, relnamespace INT, reltype INT, reloftype INT, relowner INT,
  relam INT, relfilenode INT, reltablespace INT, relpages INT, reltuples REAL, relallvisible INT, reltoastrelid INT,
  relhasindex BOOL, relisshared BOOL, relpersistence TEXT, relkind TEXT, relnatts INT2, relchecks INT2,
  relhasrules BOOL, relhastriggers BOOL, relhassubclass BOOL, relrowsecurity BOOL, relforcerowsecurity BOOL,
  relispopulated BOOL, relreplident TEXT, relispartition BOOL, relrewrite INT, relfrozenxid INT, relminmxid INT,
  relacl TEXT[], reloptions TEXT[], relpartbound TEXT);
CREATE TABLE shape.pg_collation (oid INT, collname TEXT, collnamespace INT, collowner INT, collprovider TEXT,
  collisdeterministic BOOL, collencoding INT, collcollate TEXT, collctype TEXT, colliculocale TEXT, collversion TEXT);
CREATE TABLE shape.pg_constraint (oid INT, conname TEXT, connamespace INT, contype TEXT, condeferrable BOOL,
  condeferred BOOL, convalidated BOOL, conrelid INT, contypid INT, conindid INT, conparentid INT, confrelid INT,
  confupdtype TEXT, confdeltype TEXT, confmatchtype TEXT, conislocal BOOL, coninhcount INT, connoinherit BOOL,
  conkey INT2[], confkey INT2[], conpfeqop INT[], conppeqop INT[], conffeqop INT[], confdelsetcols INT2[],
  conexclop INT[], conbin TEXT);
CREATE TABLE shape.pg_conversion (oid INT, conname TEXT, connamespace INT, conowner INT, conforencoding INT,
  contoencoding INT, conproc INT, condefault BOOL);
CREATE TABLE shape.pg_database (oid INT, datname TEXT, datdba INT, encoding INT, datlocprovider TEXT,
  datistemplate BOOL, datallowconn BOOL, datconnlimit INT, datfrozenxid INT, datminmxid INT, dattablespace INT,
  datcollate TEXT, datctype TEXT, daticulocale TEXT, datcollversion TEXT, datacl TEXT[]);
CREATE TABLE shape.pg_db_role_setting (setdatabase INT, setrole INT, setconfig TEXT[]);
CREATE TABLE shape.pg_default_acl (oid INT, defaclrole INT, defaclnamespace INT, defaclobjtype TEXT, defaclacl TEXT[]);
CREATE TABLE shape.pg_depend (classid INT, objid INT, objsubid INT, refclassid INT, refobjid INT, refobjsubid INT,
  deptype TEXT);
CREATE TABLE shape.pg_description (objoid INT, classoid INT, objsubid INT, description TEXT);
CREATE TABLE shape.pg_enum (oid INT, enumtypid INT, enumsortorder REAL, enumlabel TEXT);
CREATE TABLE shape.pg_event_trigger (oid INT, evtname TEXT, evtevent TEXT, evtowner INT, evtfoid INT, evtenabled TEXT,
  evttags TEXT[]);
CREATE TABLE shape.pg_extension (oid INT, extname TEXT, extowner INT, extnamespace INT, extrelocatable BOOL,
  extversion TEXT, extconfig INT[], extcondition TEXT[]);
CREATE TABLE shape.pg_foreign_data_wrapper (oid INT, fdwname TEXT, fdwowner INT, fdwhandler INT, fdwvalidator INT,
  fdwacl TEXT[], fdwoptions TEXT[]);
CREATE TABLE shape.pg_foreign_server (oid INT, srvname TEXT, srvowner INT, srvfdw INT, srvtype TEXT, srvversion TEXT,
  srvacl TEXT[], srvoptions TEXT[]);
CREATE TABLE shape.pg_foreign_table (ftrelid INT, ftserver INT, ftoptions TEXT[]);
CREATE TABLE shape.pg_index (indexrelid INT, indrelid INT, indnatts INT2, indnkeyatts INT2, indisunique BOOL,
  indnullsnotdistinct BOOL, indisprimary BOOL, indisexclusion BOOL, indimmediate BOOL, indisclustered BOOL,
  indisvalid BOOL, indcheckxmin BOOL, indisready BOOL, indislive BOOL, indisreplident BOOL, indkey INT2[],
  indcollation INT[], indclass INT[], indoption INT2[], indexprs TEXT, indpred TEXT);
CREATE TABLE shape.pg_indexes (schemaname TEXT, tablename TEXT, indexname TEXT, tablespace TEXT, indexdef TEXT);
CREATE TABLE shape.pg_inherits (inhrelid INT, inhparent INT, inhseqno INT, inhdetachpending BOOL);
CREATE TABLE shape.pg_language (oid INT, lanname TEXT, lanowner INT, lanispl BOOL, lanpltrusted BOOL, lanplcallfoid INT,
  laninline INT, lanvalidator INT, lanacl TEXT[]);
CREATE TABLE shape.pg_locks (locktype TEXT, database INT, relation INT, page INT, tuple INT2, virtualxid TEXT,
  transactionid INT, classid INT, objid INT, objsubid INT2, virtualtransaction TEXT, pid INT, mode TEXT, granted BOOL,
  fastpath BOOL, waitstart TIMESTAMPTZ);
CREATE TABLE shape.pg_matviews (schemaname TEXT, matviewname TEXT, matviewowner TEXT, tablespace TEXT, hasindexes BOOL,
  ispopulated BOOL, definition TEXT);
CREATE TABLE shape.pg_namespace (oid INT, nspname TEXT, nspowner INT, nspacl TEXT[]);
CREATE TABLE shape.pg_opclass (oid INT, opcmethod INT, opcname TEXT, opcnamespace INT, opcowner INT, opcfamily INT,
  opcintype INT, opcdefault BOOL, opckeytype INT);
CREATE TABLE shape.pg_operator (oid INT, oprname TEXT, oprnamespace INT, oprowner INT, oprkind TEXT, oprcanmerge BOOL,
  oprcanhash BOOL, oprleft INT, oprright INT, oprresult INT, oprcom INT, oprnegate INT, oprcode INT, oprrest INT,
  oprjoin INT);
CREATE TABLE shape.pg_partitioned_table (partrelid INT, partstrat TEXT, partnatts INT2, partdefid INT, partattrs INT2[],
  partclass INT[], partcollation INT[], partexprs TEXT);
CREATE TABLE shape.pg_policies (schemaname TEXT, tablename TEXT, policyname TEXT, permissive TEXT, roles TEXT[],
  cmd TEXT, qual TEXT, with_check TEXT);
CREATE TABLE shape.pg_policy (oid INT, polname TEXT, polrelid INT, polcmd TEXT, polpermissive BOOL, polroles INT[],
  polqual TEXT, polwithcheck TEXT);
CREATE TABLE shape.pg_proc (oid INT, proname TEXT, pronamespace INT, proowner INT, prolang INT, procost REAL,
  prorows REAL, provariadic INT, prosupport INT, prokind TEXT, prosecdef BOOL, proleakproof BOOL, proisstrict BOOL,
  proretset BOOL, provolatile TEXT, proparallel TEXT, pronargs INT2, pronargdefaults INT2, prorettype INT,
  proargtypes INT[], proallargtypes INT[], proargmodes TEXT[], proargnames TEXT[], proargdefaults TEXT,
  protrftypes INT[], prosrc TEXT, probin TEXT, prosqlbody TEXT, proconfig TEXT[], proacl TEXT[]);
CREATE TABLE shape.pg_publication (oid INT, pubname TEXT, pubowner INT, puballtables BOOL, pubinsert BOOL,
  pubupdate BOOL, pubdelete BOOL, pubtruncate BOOL, pubviaroot BOOL);
CREATE TABLE shape.pg_publication_namespace (oid INT, pnpubid INT, pnnspid INT);
CREATE TABLE shape.pg_publication_rel (oid INT, prpubid INT, prrelid INT, prqual TEXT, prattrs INT2[]);
CREATE TABLE shape.pg_range (rngtypid INT, rngsubtype INT, rngmultitypid INT, rngcollation INT, rngsubopc INT,
  rngcanonical INT, rngsubdiff INT);
CREATE TABLE shape.pg_rewrite (oid INT, rulename TEXT, ev_class INT, ev_type TEXT, ev_enabled TEXT, is_instead BOOL,
  ev_qual TEXT, ev_action TEXT);
CREATE TABLE shape.pg_roles (rolname TEXT, rolsuper BOOL, rolinherit BOOL, rolcreaterole BOOL, rolcreatedb BOOL,
  rolcanlogin BOOL, rolreplication BOOL, rolconnlimit INT, rolpassword TEXT, rolvaliduntil TIMESTAMPTZ,
  rolbypassrls BOOL, rolconfig TEXT[], oid INT);
CREATE TABLE shape.pg_rules (schemaname TEXT, tablename TEXT, rulename TEXT, definition TEXT);
CREATE TABLE shape.pg_seclabel (objoid INT, classoid INT, objsubid INT, provider TEXT, label TEXT);
CREATE TABLE shape.pg_sequence (seqrelid INT, seqtypid INT, seqstart INT8, seqincrement INT8, seqmax INT8, seqmin INT8,
  seqcache INT8, seqcycle BOOL);
CREATE TABLE shape.pg_sequences (schemaname TEXT, sequencename TEXT, sequenceowner TEXT, data_type INT,
  start_value INT8, min_value INT8, max_value INT8, increment_by INT8, cycle BOOL, cache_size INT8, last_value INT8);
CREATE TABLE shape.pg_settings (name TEXT, setting TEXT, unit TEXT, category TEXT, short_desc TEXT, extra_desc TEXT,
  context TEXT, vartype TEXT, source TEXT, min_val TEXT, max_val TEXT, enumvals TEXT[], boot_val TEXT, reset_val TEXT,
  sourcefile TEXT, sourceline INT, pending_restart BOOL);
CREATE TABLE shape.pg_shdescription (objoid INT, classoid INT, description TEXT);
CREATE TABLE shape.pg_stat_all_tables (relid INT, schemaname TEXT, relname TEXT, seq_scan INT8, seq_tup_read INT8,
  idx_scan INT8, idx_tup_fetch INT8, n_tup_ins INT8, n_tup_upd INT8, n_tup_del INT8, n_tup_hot_upd INT8,
  n_live_tup INT8, n_dead_tup INT8, n_mod_since_analyze INT8, n_ins_since_vacuum INT8, last_vacuum TIMESTAMPTZ,
  last_autovacuum TIMESTAMPTZ, last_analyze TIMESTAMPTZ, last_autoanalyze TIMESTAMPTZ, vacuum_count INT8,
  autovacuum_count INT8, analyze_count INT8, autoanalyze_count INT8);
CREATE TABLE shape.pg_stat_user_tables (relid INT, schemaname TEXT, relname TEXT, seq_scan INT8, seq_tup_read INT8,
  idx_scan INT8, idx_tup_fetch INT8, n_tup_ins INT8, n_tup_upd INT8, n_tup_del INT8, n_tup_hot_upd INT8,
  n_live_tup INT8, n_dead_tup INT8, n_mod_since_analyze INT8, n_ins_since_vacuum INT8, last_vacuum TIMESTAMPTZ,
  last_autovacuum TIMESTAMPTZ, last_analyze TIMESTAMPTZ, last_autoanalyze TIMESTAMPTZ, vacuum_count INT8,
  autovacuum_count INT8, analyze_count INT8, autoanalyze_count INT8);
CREATE TABLE shape.pg_stat_user_indexes (relid INT, indexrelid INT, schemaname TEXT, relname TEXT, indexrelname TEXT,
  idx_scan INT8, idx_tup_read INT8, idx_tup_fetch INT8);
CREATE TABLE shape.pg_statio_user_tables (relid INT, schemaname TEXT, relname TEXT, heap_blks_read INT8,
  heap_blks_hit INT8, idx_blks_read INT8, idx_blks_hit INT8, toast_blks_read INT8, toast_blks_hit INT8,
  tidx_blks_read INT8, tidx_blks_hit INT8);
CREATE TABLE shape.pg_statistic_ext (oid INT, stxrelid INT, stxname TEXT, stxnamespace INT, stxowner INT,
  stxstattarget INT, stxkeys INT2[], stxkind TEXT[], stxexprs TEXT);
CREATE TABLE shape.pg_stats (schemaname TEXT, tablename TEXT, attname TEXT, inherited BOOL, null_frac REAL,
  avg_width INT, n_distinct REAL, most_common_vals TEXT, most_common_freqs REAL[], histogram_bounds TEXT,
  correlation REAL, most_common_elems TEXT, most_common_elem_freqs REAL[], elem_count_histogram REAL[]);
CREATE TABLE shape.pg_tables (schemaname TEXT, tablename TEXT, tableowner TEXT, tablespace TEXT, hasindexes BOOL,
  hasrules BOOL, hastriggers BOOL, rowsecurity BOOL);
CREATE TABLE shape.pg_tablespace (oid INT, spcname TEXT, spcowner INT, spcacl TEXT[], spcoptions TEXT[]);
CREATE TABLE shape.pg_trigger (oid INT, tgrelid INT, tgparentid INT, tgname TEXT, tgfoid INT, tgtype INT2,
  tgenabled TEXT, tgisinternal BOOL, tgconstrrelid INT, tgconstrindid INT, tgconstraint INT, tgdeferrable BOOL,
  tginitdeferred BOOL, tgnargs INT2, tgattr INT2[], tgargs TEXT, tgqual TEXT, tgoldtable TEXT, tgnewtable TEXT);
CREATE TABLE shape.pg_type (oid INT, typname TEXT, typnamespace INT, typowner INT, typlen INT2, typbyval BOOL,
  typtype TEXT, typcategory TEXT, typispreferred BOOL, typisdefined BOOL, typdelim TEXT, typrelid INT, typsubscript INT,
  typelem INT, typarray INT, typinput INT, typoutput INT, typreceive INT, typsend INT, typmodin INT, typmodout INT,
  typanalyze INT, typalign TEXT, typstorage TEXT, typnotnull BOOL, typbasetype INT, typtypmod INT, typndims INT,
  typcollation INT, typdefaultbin TEXT, typdefault TEXT, typacl TEXT[]);
CREATE TABLE shape.pg_user (usename TEXT, usesysid INT, usecreatedb BOOL, usesuper BOOL, userepl BOOL,
  usebypassrls BOOL, passwd TEXT, valuntil TIMESTAMPTZ, useconfig TEXT[]);
CREATE TABLE shape.pg_views (schemaname TEXT, viewname TEXT, viewowner TEXT, definition TEXT);
CREATE TABLE shape.character_sets (character_set_catalog TEXT, character_set_schema TEXT, character_set_name TEXT,
  character_repertoire TEXT, form_of_use TEXT, default_collate_catalog TEXT, default_collate_schema TEXT,
  default_collate_name TEXT);
CREATE TABLE shape.check_constraints (constraint_catalog TEXT, constraint_schema TEXT, constraint_name TEXT,
  check_clause TEXT);
CREATE TABLE shape.columns (table_catalog TEXT, table_schema TEXT, table_name TEXT, column_name TEXT,
  ordinal_position INT, column_default TEXT, is_nullable TEXT, data_type TEXT, character_maximum_length INT,
  character_octet_length INT, numeric_precision INT, numeric_precision_radix INT, numeric_scale INT,
  datetime_precision INT, interval_type TEXT, interval_precision INT, character_set_catalog TEXT,
  character_set_schema TEXT, character_set_name TEXT, collation_catalog TEXT, collation_schema TEXT,
  collation_name TEXT, domain_catalog TEXT, domain_schema TEXT, domain_name TEXT, udt_catalog TEXT, udt_schema TEXT,
  udt_name TEXT, scope_catalog TEXT, scope_schema TEXT, scope_name TEXT, maximum_cardinality INT, dtd_identifier TEXT,
  is_self_referencing TEXT, is_identity TEXT, identity_generation TEXT, identity_start TEXT, identity_increment TEXT,
  identity_maximum TEXT, identity_minimum TEXT, identity_cycle TEXT, is_generated TEXT, generation_expression TEXT,
  is_updatable TEXT);
CREATE TABLE shape.constraint_column_usage (table_catalog TEXT, table_schema TEXT, table_name TEXT, column_name TEXT,
  constraint_catalog TEXT, constraint_schema TEXT, constraint_name TEXT);
CREATE TABLE shape.domains (domain_catalog TEXT, domain_schema TEXT, domain_name TEXT, data_type TEXT,
  character_maximum_length INT, character_octet_length INT, character_set_catalog TEXT, character_set_schema TEXT,
  character_set_name TEXT, collation_catalog TEXT, collation_schema TEXT, collation_name TEXT, numeric_precision INT,
  numeric_precision_radix INT, numeric_scale INT, datetime_precision INT, interval_type TEXT, interval_precision INT,
  domain_default TEXT, udt_catalog TEXT, udt_schema TEXT, udt_name TEXT, scope_catalog TEXT, scope_schema TEXT,
  scope_name TEXT, maximum_cardinality INT, dtd_identifier TEXT);
CREATE TABLE shape.key_column_usage (constraint_catalog TEXT, constraint_schema TEXT, constraint_name TEXT,
  table_catalog TEXT, table_schema TEXT, table_name TEXT, column_name TEXT, ordinal_position INT,
  position_in_unique_constraint INT);
CREATE TABLE shape.parameters (specific_catalog TEXT, specific_schema TEXT, specific_name TEXT, ordinal_position INT,
  parameter_mode TEXT, is_result TEXT, as_locator TEXT, parameter_name TEXT, data_type TEXT,
  character_maximum_length INT, character_octet_length INT, character_set_catalog TEXT, character_set_schema TEXT,
  character_set_name TEXT, collation_catalog TEXT, collation_schema TEXT, collation_name TEXT, numeric_precision INT,
  numeric_precision_radix INT, numeric_scale INT, datetime_precision INT, interval_type TEXT, interval_precision INT,
  udt_catalog TEXT, udt_schema TEXT, udt_name TEXT, scope_catalog TEXT, scope_schema TEXT, scope_name TEXT,
  maximum_cardinality INT, dtd_identifier TEXT, parameter_default TEXT);
CREATE TABLE shape.referential_constraints (constraint_catalog TEXT, constraint_schema TEXT, constraint_name TEXT,
  unique_constraint_catalog TEXT, unique_constraint_schema TEXT, unique_constraint_name TEXT, match_option TEXT,
  update_rule TEXT, delete_rule TEXT);
CREATE TABLE shape.routines (specific_catalog TEXT, specific_schema TEXT, specific_name TEXT, routine_catalog TEXT,
  routine_schema TEXT, routine_name TEXT, routine_type TEXT, data_type TEXT, type_udt_name TEXT, routine_body TEXT,
  routine_definition TEXT, external_language TEXT);
CREATE TABLE shape.schemata (catalog_name TEXT, schema_name TEXT, schema_owner TEXT, default_character_set_catalog TEXT,
  default_character_set_schema TEXT, default_character_set_name TEXT, sql_path TEXT);
CREATE TABLE shape.sequences (sequence_catalog TEXT, sequence_schema TEXT, sequence_name TEXT, data_type TEXT,
  numeric_precision INT, numeric_precision_radix INT, numeric_scale INT, start_value TEXT, minimum_value TEXT,
  maximum_value TEXT, increment TEXT, cycle_option TEXT);
CREATE TABLE shape.table_constraints (constraint_catalog TEXT, constraint_schema TEXT, constraint_name TEXT,
  table_catalog TEXT, table_schema TEXT, table_name TEXT, constraint_type TEXT, is_deferrable TEXT,
  initially_deferred TEXT, enforced TEXT, nulls_distinct TEXT);
CREATE TABLE shape.table_privileges (grantor TEXT, grantee TEXT, table_catalog TEXT, table_schema TEXT, table_name TEXT,
  privilege_type TEXT, is_grantable TEXT, with_hierarchy TEXT);
CREATE TABLE shape.role_table_grants (grantor TEXT, grantee TEXT, table_catalog TEXT, table_schema TEXT,
  table_name TEXT, privilege_type TEXT, is_grantable TEXT, with_hierarchy TEXT);
CREATE TABLE shape.tables (table_catalog TEXT, table_schema TEXT, table_name TEXT, table_type TEXT,
  self_referencing_column_name TEXT, reference_generation TEXT, user_defined_type_catalog TEXT,
  user_defined_type_schema TEXT, user_defined_type_name TEXT, is_insertable_into TEXT, is_typed TEXT,
  commit_action TEXT);
CREATE TABLE shape.triggers (trigger_catalog TEXT, trigger_schema TEXT, trigger_name TEXT, event_manipulation TEXT,
  event_object_catalog TEXT, event_object_schema TEXT, event_object_table TEXT, action_order INT, action_condition TEXT,
  action_statement TEXT, action_orientation TEXT, action_timing TEXT, action_reference_old_table TEXT,
  action_reference_new_table TEXT, action_reference_old_row TEXT, action_reference_new_row TEXT, created TEXT);
CREATE TABLE shape.views (table_catalog TEXT, table_schema TEXT, table_name TEXT, view_definition TEXT,
  check_option TEXT, is_updatable TEXT, is_insertable_into TEXT, is_trigger_updatable TEXT, is_trigger_deletable TEXT,
  is_trigger_insertable_into TEXT);
CREATE TABLE shape.pg_stat_activity (datid INT, datname TEXT, pid INT, leader_pid INT, usesysid INT, usename TEXT,
  application_name TEXT, client_addr TEXT, client_hostname TEXT, client_port INT, backend_start TIMESTAMPTZ,
  xact_start TIMESTAMPTZ, query_start TIMESTAMPTZ, state_change TIMESTAMPTZ, wait_event_type TEXT, wait_event TEXT,
  state TEXT, backend_xid INT, backend_xmin INT, query_id INT8, query TEXT, backend_type TEXT);
