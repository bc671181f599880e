"""An HTTP proxy on loopback, which tunnels every CONNECT to one local port, whatever host it names."""

import select
import socket
import threading
from base64 import b64decode
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Proxy(ThreadingHTTPServer):
    def __init__(self, target_port):
        """With no target, it refuses everything."""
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
        if parsed := super().parse_request():
            login = b64decode(self.headers.get("Proxy-Authorization", "").removeprefix("Basic ")).decode()
            self.server.requests.append((self.command, self.path, login))
        return parsed

    def do_CONNECT(self):
        if not self.server.target_port:
            self.send_error(407)
            return
        with socket.create_connection(("127.0.0.1", self.server.target_port)) as target, suppress(ConnectionError):
            self.send_response(200)
            self.end_headers()
            other_end = {self.connection: target, target: self.connection}
            while True:
                for source in select.select(list(other_end), [], [])[0]:
                    if not (data := source.recv(65536)):
                        return
                    other_end[source].sendall(data)

    def log_message(self, *_):
        pass
