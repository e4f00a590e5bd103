"""Uses the daemon at the URL given through SQLAlchemy and pandas."""
import datetime as dt
import sys

import pandas as pd
import sqlalchemy as sa


def same(got, want):
    assert got == want, f"got {got!r}, want {want!r}"


engine = sa.create_engine(sys.argv[1].replace("postgresql:", "postgresql+psycopg:"), pool_pre_ping=True)
inspector = sa.inspect(engine)
same(inspector.get_table_names(), ["flights"])
same(sorted(inspector.get_view_names()), ["by_hour", "by_origin", "hourly"])
same((inspector.has_table("flights"), inspector.has_table("nothing")), (True, False))
flights = sa.Table("flights", sa.MetaData(), autoload_with=engine)
same([f"{c.name} {c.type}" for c in flights.c], ["date TIMESTAMP", "delay INTEGER", "distance INTEGER", "origin TEXT", "destination TEXT"])

frame = pd.read_sql_table("flights", engine, schema="public")
same((len(frame), [t.kind for t in frame.dtypes[:3]]), (20000, ["M", "i", "i"]))

total = sa.func.sum(flights.c.delay).label("total")
for query, want, route in [
    (sa.select(total).where(flights.c.origin.in_(["ORD", "O'Hare"])), frame[frame.origin.isin(["ORD", "O'Hare"])], "totals"),
    (sa.select(total).where(flights.c.date >= dt.datetime(2001, 1, 2)).limit(5), frame[frame.date >= "2001-01-02"], "totals"),
    (sa.select(total).where(flights.c.destination == "LAX"), frame[frame.destination == "LAX"], "rollup"),
    (sa.select(total).where(flights.c.distance > 500).suffix_with("WITH ERROR 0"), frame[frame.distance > 500], "base"),
]:
    same(pd.read_sql(query, engine).total[0], want.delay.sum())
    same((str(query), pd.read_sql("SELECT route FROM stratad.queries WHERE sql LIKE 'SELECT sum(%%' ORDER BY started_at DESC LIMIT 1", engine).route[0]), (str(query), route))

sql = sa.text("SELECT origin, avg(delay) AS d, absolute_error(d) AS e FROM flights WHERE distance > :least GROUP BY origin ORDER BY origin")
estimates = pd.read_sql(sql, engine, params={"least": 500}, index_col="origin")
truth = frame[frame.distance > 500].groupby("origin").delay.mean()
assert (estimates.e > 0).all() and ((estimates.d - truth).abs() < 2.5 * estimates.e).all(), (estimates, truth)

with engine.connect().execution_options(stream_results=True) as conn:
    rows = conn.execute(sa.text("SELECT * FROM flights WHERE distance >= :least"), {"least": 0})
    same(type(rows.cursor).__name__, "ServerCursor")
    same([len(part) for part in rows.partitions(8000)], [8000, 8000, 4000])
