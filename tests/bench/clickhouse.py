"""Runs each request on standard input in an embedded ClickHouse, and prints what it took."""

import json
import sys
import time

from chdb import session

clickhouse = session.Session(sys.argv[1])
clickhouse.query("SET session_timezone = 'UTC'")
for line in sys.stdin:
    request = json.loads(line)
    wall, cpu = time.perf_counter_ns(), time.process_time_ns()
    result = clickhouse.query(request["SQL"], request["Format"])
    reply = {"Wall": time.perf_counter_ns() - wall, "CPU": time.process_time_ns() - cpu}
    if request["Format"] == "TSV":
        reply["Text"] = result.bytes().decode()
    print(json.dumps(reply), flush=True)
clickhouse.close()
