"""Runs a JSON list of statements from standard input in ClickHouse, and prints the rows of each as JSON."""

import json
import sys

from chdb import session

clickhouse = session.Session()
results = [clickhouse.query(sql, "JSONCompactStringsEachRow").bytes().decode() for sql in json.load(sys.stdin)]
json.dump([[json.loads(line) for line in result.splitlines()] for result in results], sys.stdout)
