"""An HTTP proxy on loopback, which tunnels every CONNECT to one local port, whatever host it names."""

import select
import socket
import threading
from base64 import b64decode
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

_READ_BYTES = 65536


class Proxy(ThreadingHTTPServer):
    """Serves for the length of a `with` block, and notes each request's method, path and login in `requests`.

    With no target, it refuses everything.
    """

    def __init__(self, target_port):
        super().__init__(("127.0.0.1", 0), _Tunnel)
        self.target_port = target_port
        self.port = self.server_port
        self.requests = []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Tunnel(BaseHTTPRequestHandler):
    def parse_request(self):
        parsed = super().parse_request()
        if parsed:
            encoded_login = self.headers.get("Proxy-Authorization", "").removeprefix("Basic ")
            login = b64decode(encoded_login).decode()
            self.server.requests.append((self.command, self.path, login))
        return parsed

    def do_CONNECT(self):
        if not self.server.target_port:
            self.send_error(HTTPStatus.PROXY_AUTHENTICATION_REQUIRED)
            return
        with socket.create_connection(("127.0.0.1", self.server.target_port)) as target, suppress(ConnectionError):
            self.send_response(HTTPStatus.OK)
            self.end_headers()
            relay(self.connection, target)

    def log_message(self, *_):
        pass


def relay(client, target):
    """Copies bytes both ways until either socket closes."""
    other_end = {client: target, target: client}
    while True:
        readable, _, _ = select.select([client, target], [], [])
        for source in readable:
            data = source.recv(_READ_BYTES)
            if not data:
                return
            other_end[source].sendall(data)
