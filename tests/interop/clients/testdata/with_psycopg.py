"""Uses the daemon at the DSN given through psycopg 3."""
import datetime as dt
import os
import sys
import threading
import uuid
from decimal import Decimal
from zoneinfo import ZoneInfo

import psycopg
from psycopg import errors

ESTIMATED = "SELECT avg(delay) FROM flights WHERE distance > %s"


def same(got, want):
    assert got == want, f"got {got!r}, want {want!r}"


def fails(kind, sql):
    try:
        conn.execute(sql)
    except kind:
        return
    raise AssertionError(f"{sql} should raise {kind}")


conn = psycopg.connect(sys.argv[1])
notices = []
conn.add_notice_handler(lambda notice: notices.append(notice.message_primary))

values = [
    None, True, -7, 70_000, 2**40, Decimal(2**70), 0.1, float("inf"), Decimal("-12.50"), "it's é\\", b"\x00'\xff", dt.date(1969, 12, 31), dt.time(1, 2, 3, 4),
    dt.datetime(2001, 1, 1, 2, 3, 4, 5), dt.datetime(2001, 6, 1, tzinfo=ZoneInfo("Asia/Kolkata")), dt.timedelta(days=-2, seconds=5), uuid.UUID(int=7), [1, 2],
]
for value in values:
    for placeholder, binary in [("%t", False), ("%b", True), ("%s", False)]:
        (got,) = conn.execute(f"SELECT {placeholder}", [value], binary=binary).fetchone()
        same((got, type(got)), (value, type(value)))

for sql, parameters, route in [
    ("SELECT count(*) FROM flights WHERE origin = %s", ["O'Hare"], "totals"),
    ("SELECT count(*) FROM flights WHERE date >= %s AND date < %s", [dt.datetime(2001, 1, 1, 5), dt.date(2001, 1, 2)], "totals"),
    ("SELECT count(*) FROM flights WHERE date >= %s", ["2001-01-02"], "totals"),
    ("SELECT sum(delay) FROM flights WHERE destination = ANY(%s)", [["LAX", "SEA"]], "rollup"),
    ("SELECT sum(delay) FROM flights WHERE destination <> ALL(%s)", [["LAX", "SEA"]], "rollup"),
    ("SELECT count(*) FROM flights WHERE hour(date) = ANY(%s)", [[1, 2]], "totals"),
    (ESTIMATED, [500], "sample"),
    (ESTIMATED + " WITH ERROR %s", [500, 0], "base"),
]:
    same((sql, conn.execute("EXPLAIN " + sql, parameters).fetchone()[0]), (sql, route))
    literal = psycopg.ClientCursor(conn).execute(sql, parameters).fetchall()
    for prepare in (False, True, True):
        same(conn.execute(sql, parameters, prepare=prepare).fetchall(), literal)

with conn.pipeline():
    cursors = [conn.execute("SELECT count(*) FROM flights WHERE origin = %s", [origin]) for origin in ("ORD", "none")]
same([c.fetchone() for c in cursors], [(5000,), (0,)])

fails(errors.UndefinedColumn, "SELECT dealy FROM flights")
fails(errors.InFailedSqlTransaction, "SELECT 1")
conn.rollback()

for error, approximate in [("0", False), ("0.2", True)]:
    notices.clear()
    with conn.transaction(), conn.transaction():
        conn.execute(f"SET LOCAL stratad.error = {error}")
        conn.execute(ESTIMATED, [500])
    same([n.startswith("approximate answer from sample") for n in notices], [True] * approximate)

conn.autocommit = True
same(conn.execute("SELECT set_config('stratad.error', %s, false)", ["0"]).fetchone(), ("0",))
same(conn.execute("SHOW stratad.error").fetchone(), ("0",))
conn.execute("SET TIME ZONE 'America/New_York'")
for binary in (False, True):
    same(conn.execute("SELECT TIMESTAMPTZ '2001-07-01 00:00:00Z'", binary=binary).fetchone()[0].isoformat(), "2001-06-30T20:00:00-04:00")


def keep_canceling():
    # A request that comes before the query does nothing.
    while not done.wait(0.1):
        conn.cancel_safe()


done = threading.Event()
threading.Thread(target=keep_canceling, daemon=True).start()
fails(errors.QueryCanceled, os.environ["SLOW_QUERY"])
done.set()
