"""Serves Superset, and drives its REST API as its pages do, against stratad and against PostgreSQL."""
import math
import sys
import threading
import time

import psycopg2
import requests
from flask_migrate import upgrade
from superset.app import create_app
from werkzeug.serving import make_server

port, ours, theirs = sys.argv[1:]

# What `superset db upgrade`, `fab create-admin` and `init` do, in one process, since each start takes long.
app = create_app()
with app.app_context():
    from superset import appbuilder, security_manager

    upgrade()
    appbuilder.add_permissions(update_perms=True)
    security_manager.sync_role_definitions()
    security_manager.add_user("ada", "Ada", "Admin", "ada@example.org", security_manager.find_role("Admin"), "secret")
threading.Thread(target=make_server("127.0.0.1", int(port), app).serve_forever, daemon=True).start()

browser = requests.Session()
browser.trust_env = False


def api(path, body=None):
    response = browser.request("POST" if body else "GET", f"http://127.0.0.1:{port}/api/v1/{path}", json=body)
    assert response.ok, (path, response.text)
    return response.json()


login = api("security/login", {"username": "ada", "password": "secret", "provider": "db"})
browser.headers["Authorization"] = "Bearer " + login["access_token"]


def metric(aggregate, column):
    label = f"{aggregate}({column})"
    return {"expressionType": "SIMPLE", "aggregate": aggregate, "column": {"column_name": column}, "label": label}


def axis(grain):
    return {"columnType": "BASE_AXIS", "expressionType": "SQL", "sqlExpression": "invoice_date", "timeGrain": grain,
            "label": "invoice_date"}


REVENUE = metric("SUM", "amount")
RANGE = {"col": "invoice_date", "op": "TEMPORAL_RANGE", "val": "2011-01-01T00:00:00 : 2011-07-01T00:00:00"}
CHARTS = {
    "time series": {
        "columns": [axis("P1W")], "metrics": [REVENUE, "count"], "row_limit": 5001, "orderby": [[REVENUE, False]],
        "filters": [RANGE, {"col": "country", "op": "IN", "val": ["France", "Germany"]}],
    },
    "top ten": {"columns": ["country"], "metrics": [REVENUE], "orderby": [[REVENUE, False]], "row_limit": 10},
    "pivot": {
        "columns": [axis("P3M"), "country"], "metrics": [metric("AVG", "quantity")], "row_limit": 5003,
        "filters": [RANGE],
        "post_processing": [{"operation": "pivot", "options": {
            "index": ["invoice_date"], "columns": ["country"], "aggregates": {"AVG(quantity)": {"operator": "mean"}},
        }}, {"operation": "flatten"}],
    },
}
LAB = """SELECT to_char(invoice_date, 'YYYY-MM') AS Month, quantity / 10 * 10, count(*), round(avg(amount), 2)
FROM sales WHERE quantity BETWEEN 0 AND 29 AND id < 900 GROUP BY 1, 2 ORDER BY 1, 2 DESC"""


def scanned(url):
    """Tells whether any of the last refresh's charts read stratad's base table."""
    with psycopg2.connect(url) as connection, connection.cursor() as cursor:
        cursor.execute("SELECT route FROM stratad.queries WHERE sql ~ 'GROUP [B]Y' ORDER BY id DESC LIMIT 3")
        return ("base",) in cursor.fetchall()


def explore(name, url, sales):
    connection = {"database_name": name, "sqlalchemy_uri": url, "expose_in_sqllab": True}
    api("database/test_connection/", {key: connection[key] for key in ("database_name", "sqlalchemy_uri")})
    database = api("database/", connection)["id"]
    assert "public" in api(f"database/{database}/schemas/")["result"]
    tables = api(f"database/{database}/tables/?q=(schema_name:public)")["result"]
    dataset = api("dataset/", {"database": database, "schema": "public", "table_name": sales})["id"]
    seen = {
        "tables": sorted(table["value"] for table in tables if table["type"] == "table"),
        "columns": [[c["column_name"], c["type"], c["is_dttm"]] for c in api(f"dataset/{dataset}")["result"]["columns"]],
        "values": sorted(api(f"datasource/table/{dataset}/column/country/values/")["result"]),
        "preview": [c["name"] for c in api(f"database/{database}/table_metadata/?name=sales&schema=public")["columns"]],
    }
    # Nothing is declared, so stratad has to learn from the refreshes.
    for _ in range(60):
        for title, query in CHARTS.items():
            chart = api("chart/data", {"datasource": {"id": dataset, "type": "table"}, "queries": [query], "force": True})
            seen[title] = chart["result"][0]["data"]
        if url == theirs or not scanned(url):
            break
        time.sleep(0.5)
    lab = api("sqllab/execute/", {"database_id": database, "schema": "public", "sql": LAB, "runAsync": False})
    seen["SQL Lab"] = lab["data"]
    return seen


def same(got, truth):
    if isinstance(truth, dict):
        return list(got) == list(truth) and all(same(got[key], truth[key]) for key in truth)
    if isinstance(truth, list):
        return len(got) == len(truth) and all(map(same, got, truth))
    if isinstance(truth, float) and got is not None:
        return math.isclose(got, truth, rel_tol=1e-11)
    return got == truth


# With its settings in SQLite, Superset allows no two data sets of one name.
with psycopg2.connect(theirs) as postgres:
    postgres.cursor().execute("CREATE VIEW same_sales AS SELECT * FROM sales")
got, truth = explore("stratad", ours, "sales"), explore("postgres", theirs, "same_sales")
for title in truth:
    assert truth[title] and same(got[title], truth[title]), (title, got[title][:9], truth[title][:9])
