"""Serves chdb over as much of ClickHouse's HTTP interface as stratad uses. It prints its port, and ends with its input."""
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import chdb

NOT_SETTINGS = {"query", "default_format", "client_protocol_version", "wait_end_of_query"}
connections, lock = {}, threading.Lock()


def connection(settings):
    """There is one for each set of settings, so that no request's reach another."""
    key = tuple(sorted(settings.items(), key=lambda setting: (setting[0] == "readonly", setting)))
    if key not in connections:
        opened = chdb.connect(sys.argv[1])
        for name, value in key:
            opened.query(f"SET {name} = '{value}'")
        connections[key] = opened
    return connections[key]


def run(parameters, body):
    session = connection({name: value for name, value in parameters.items() if name not in NOT_SETTINGS})
    if "query" not in parameters:
        return session.query(body.decode(), parameters["default_format"]).bytes()
    with tempfile.NamedTemporaryFile() as rows:
        rows.write(body)
        rows.flush()
        session.query(parameters["query"].replace(" FORMAT ", f" FROM INFILE '{rows.name}' FORMAT "))
    return b""


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        try:
            with lock:
                reply = run(dict(parse_qsl(urlsplit(self.path).query, keep_blank_values=True)), body)
            self.send_response(200)
        except Exception as failure:
            reply = str(failure).encode()
            self.send_response(500)
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    def log_message(self, *_):
        pass


connection({})
server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
threading.Thread(target=server.serve_forever, daemon=True).start()
print(server.server_port, flush=True)
sys.stdin.read()
