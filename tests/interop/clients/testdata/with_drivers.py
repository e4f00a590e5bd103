"""Uses the daemon at the address given through the driver named, and checks what it reads against the made-up flights."""
import asyncio
import datetime as dt
import decimal
import sys

driver, address = sys.argv[1:]
url = f"postgresql://ada@{address}/stratad?sslmode=disable"
FIRST = "SELECT date, origin FROM flights ORDER BY date LIMIT 2"
FIRST_ROWS = [(dt.datetime(2001, 1, 1), "ORD"), (dt.datetime(2001, 1, 1, 0, 0, 10), "DFW")]
# Enough rows to stream.
MANY = "SELECT i FROM flights, generate_series(1, 15) AS t(i)"
MANY_SUM = 20_000 * sum(range(1, 16))


def same(got, want):
    assert got == want, f"got {got!r}, want {want!r}"


def adbc():
    import adbc_driver_postgresql.dbapi
    import polars

    with adbc_driver_postgresql.dbapi.connect(url) as conn, conn.cursor() as cursor:
        cursor.execute(FIRST)
        same(cursor.fetchall(), FIRST_ROWS)
        cursor.execute("SELECT true, 1::smallint, 0.5::float8, -12.50, DATE '1969-12-31', NULL::text, 'é'")
        same(cursor.fetchone(), (True, 1, 0.5, "-12.50", dt.date(1969, 12, 31), None, "é"))
        cursor.execute("SELECT count(*) FROM flights WHERE origin = $1", ("O'Hare",))
        same(cursor.fetchall(), [(5000,)])
        same(conn.adbc_get_table_schema("flights").names, ["date", "delay", "distance", "origin", "destination"])
        catalog = conn.adbc_get_objects(db_schema_filter="public", table_name_filter="flights").read_all().to_pylist()
        table = catalog[0]["catalog_db_schemas"][0]["db_schema_tables"][0]
        same((table["table_name"], len(table["table_columns"])), ("flights", 5))
    same(polars.read_database_uri(MANY, url, engine="adbc")["i"].sum(), MANY_SUM)


def connectorx():
    import polars

    for protocol in ("binary", "csv", "cursor"):
        same(polars.read_database_uri(FIRST, url, protocol=protocol).rows(), FIRST_ROWS)
    same(polars.read_database_uri(MANY, url)["i"].sum(), MANY_SUM)
    whole = polars.read_database_uri("SELECT * FROM flights", url)
    parts = polars.read_database_uri("SELECT * FROM flights", url, partition_on="distance", partition_num=3)
    same((len(whole), parts.sort("date").rows()), (20_000, whole.sort("date").rows()))


async def with_asyncpg():
    import asyncpg

    async with asyncpg.create_pool(url, min_size=1, max_size=2) as pool:
        count = "SELECT count(*) FROM flights WHERE origin = ANY($1::text[])"
        same(await asyncio.gather(*(pool.fetchval(count, ["ORD", "O'Hare"]) for _ in range(6))), [10_000] * 6)
        same(await pool.fetchval(count, []), 0)
        same(await pool.fetchval("SELECT count(*) FROM flights WHERE delay <> ALL($1::int[])", [1, 2]), 20_000)
        same(await pool.fetchval("SELECT $1::numeric + 1", decimal.Decimal("1.25")), decimal.Decimal("2.25"))
        async with pool.acquire() as conn:
            await conn.execute("SET stratad.error = 0.5")
            same([tuple(r) for r in await conn.fetch(FIRST)], FIRST_ROWS)
            async with conn.transaction():
                same(sum([r["i"] async for r in conn.cursor(MANY, prefetch=20_000)]), MANY_SUM)
                cursor = await conn.cursor(FIRST)
                same(await cursor.forward(1), 1)
                same(tuple(await cursor.fetchrow()), FIRST_ROWS[1])
            lines = []

            async def keep(data):
                lines.append(data)

            same(await conn.copy_from_query(FIRST, output=keep, format="csv", header=True), "COPY 2")
            same(b"".join(lines), b"date,origin\n2001-01-01 00:00:00,ORD\n2001-01-01 00:00:10,DFW\n")
        same(await asyncio.gather(*(pool.fetchval("SHOW stratad.error") for _ in range(2))), ["0.1"] * 2)


def odbc():
    import pyodbc

    host, port = address.split(":")
    settings = f"Driver=PostgreSQL Unicode;Server={host};Port={port};Database=stratad;Uid=ada;UseDeclareFetch=1;Fetch=5000"
    cursor = pyodbc.connect(settings).cursor()
    same([tuple(r) for r in cursor.execute(FIRST)], FIRST_ROWS)
    cursor.execute(MANY)
    same(cursor.connection.execute("SELECT count(*) FROM flights WHERE origin = ?", "O'Hare").fetchval(), 5000)
    same(sum(r.i for r in cursor), MANY_SUM)
    same([r.table_name for r in cursor.tables(schema="public", tableType="TABLE")], ["flights"])
    same([r.type_name for r in cursor.columns("flights")], ["timestamp", "int4", "int4", "text", "text"])
    cursor.commit()


{"adbc": adbc, "connectorx": connectorx, "asyncpg": lambda: asyncio.run(with_asyncpg()), "odbc": odbc}[driver]()
