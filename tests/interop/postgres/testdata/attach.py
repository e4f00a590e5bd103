"""Attaches stratad and PostgreSQL to DuckDB, and requires each query to give the same rows from both."""
import pathlib
import sys

import duckdb
import duckdb_extension_postgres_scanner as package

ours, theirs, *queries = sys.argv[1:]
db = duckdb.connect(config={"autoinstall_known_extensions": False})
db.load_extension(str(next(pathlib.Path(package.__file__).parent.rglob("*.duckdb_extension"))))
db.execute(f"ATTACH '{ours}' AS ours (TYPE postgres, READ_ONLY)")
db.execute(f"ATTACH '{theirs}' AS theirs (TYPE postgres, READ_ONLY)")
for query in queries + ["SELECT column_name, column_type FROM (DESCRIBE remote.sales)"]:
    got, truth = (db.execute(query.replace("remote.", name + ".public.")).fetchall() for name in ("ours", "theirs"))
    assert truth and got == truth, (query, got[:3], truth[:3])
